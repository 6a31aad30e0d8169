#include <bary/data/dataset.hpp>
#include <bary/io/columns/encoded_blocks.hpp>
#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/columns/kinds.hpp>
#include <bary/io/columns/looks.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/survey.hpp>
#include <bary/io/columns/targets.hpp>
#include <bary/io/columns/weights.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// Columns that stand in one table.
struct Side {
  std::vector<Candidate> columns;
  std::vector<Scrutiny> scrutiny;
  std::vector<Profile> profiles;  // of the present pass

  void begin_pass() { profiles.assign(columns.size(), {}); }
  void end_pass(const Team& team) {
    for (std::size_t k = 0; k < columns.size(); ++k)
      columns[k].profile = team.size > 1 ? Profile() : std::move(profiles[k]);
    if (team.size == 1) return;
    ByteWriter writer;
    for (Profile& profile : profiles) profile.transfer(writer);
    for (const std::string& bytes : team.gather(writer.take())) {
      ByteReader reader(bytes);
      for (Candidate& column : columns) {
        Profile other;
        other.transfer(reader);
        column.profile.add(other);
      }
    }
  }
};

// Rows, of the whole table.
struct RowCounts {
  double all = 0;
  double unlabelled = 0;
  double decorated = 0;  // in pieces where some number has more than digits and a point
  double with_semicolons = 0;
  double with_second_header = 0;
  double with_weights = 0;  // of their format
  // Of LIBSVM. In a precomputed kernel, the index 0 holds the number of the row.
  double with_index_zero = 0;
  double numbered = 0;
  double index_zero_sum = 0;
  double width = 0;

  void add(const Table& piece, std::size_t labelled) {
    for (std::size_t i = 0; i < piece.size() && piece.indexed && !piece.is_matrix; ++i) {
      piece.numbers.for_each(i, [&](std::size_t j, double x) {
        if (j > 0) return;
        with_index_zero += 1;
        index_zero_sum += x;
        numbered += x == all + static_cast<double>(i + 1) ? 1 : 0;
      });
    }
    const auto rows = static_cast<double>(piece.size());
    all += rows;
    unlabelled += rows - static_cast<double>(labelled);
    decorated += piece.plain && (!piece.outputs || piece.outputs->plain) ? 0 : rows;
    with_semicolons += piece.semicolons ? rows : 0;
    with_second_header += piece.second_header ? rows : 0;
    with_weights += piece.weights.empty() ? 0 : rows;
    width = std::max(width, static_cast<double>(piece.width()));
  }

  void sum_over(const Team& team) {
    for (double* count : {&all, &unlabelled, &decorated, &with_semicolons, &with_second_header, &with_weights,
                          &with_index_zero, &numbered, &index_zero_sum})
      team.sum({count, 1});
    std::vector<double> widths(team.size);
    widths[team.rank] = width;
    team.sum(widths);
    width = std::ranges::max(widths);
  }
};

// Of some of the column's values. If it reads none, the column is not what it looked like.
bool reads_any(Encoder encoder, const Profile& profile) {
  constexpr std::size_t kTried = 20;
  std::size_t tried = 0;
  for (const auto& [text, count] : profile.values) {
    if (sdk::is_missing(text)) continue;
    try {
      const Cells cell{text};
      encoder.observe({&cell, 1});
      return true;
    } catch (const InputError&) {
      if (++tried == kTried) break;
    }
  }
  return false;
}

class Surveyor {
 public:
  Surveyor(const Pieces& table, const ReadOptions& options, bool with_targets, const Monitor& monitor)
      : table_(table),
        heading_(table.heading),
        options_(options),
        with_targets_(with_targets),
        monitor_(monitor),
        choices_(options, table.heading) {
    assign_roles();
  }

  Survey run() {
    pass(false);
    if (with_targets_) decide_targets({.given = sdk::Decimal::point});  // enough to tell which are missing
    if (look_closer()) pass(true);
    if (found_.unlabelled == found_.rows && found_.weighted)
      throw InputError(concat(heading_.source, ": no row has both a target and a weight above 0"));
    if (found_.unlabelled == found_.rows)
      throw InputError(concat(heading_.source, ": no row has a target; --target names its column"));
    const FileMarks marks = file_marks();
    if (with_targets_) decide_targets(marks);
    if (!weight_.columns.empty()) found_.schema.weight = {as_target(weight_.columns[0], marks)};
    if (target_by_default_ && identifies_rows(targets_.columns[0])) {
      throw InputError(
          concat(heading_.source, ": ", targets_.columns[0].title(), " would be the target because it ",
                 "comes last, but it holds dates or identifiers; name the target with --target"));
    }
    if (heading_.indexed) {
      decide_indices();
    } else {
      decide_features(marks);
    }
    choices_.require_all_used();
    if (!encoders_.empty()) observe_columns();
    if (found_.schema.features.empty() && !heading_.indexed) throw no_inputs();
    return std::move(found_);
  }

 private:
  void assign_roles() {
    const auto select = [&](const std::string& list, std::string_view option) {
      return select_columns(heading_, list, option);
    };
    Schema& schema = found_.schema;
    schema = {.width = heading_.width(),
              .names = heading_.names,
              .form = options_.form,
              .missing = options_.missing};
    schema.group = select(options_.group, "--group");
    if (options_.outputs.empty()) schema.targets = select(options_.target, "--target");
    schema.kept = select(options_.keep, "--keep");
    schema.split_by = select(options_.split_by, "--split-by");
    const auto ignored = select(options_.ignore, "--ignore");
    const auto weighing = select(options_.weight, "--weight");
    if (const auto column = locate_weight(heading_, schema, options_.weight, true))
      schema.weight = {{*column}};
    if (!weighing.empty() && std::ranges::count(schema.targets, weighing[0]) > 0)
      throw UsageError(concat("--weight and --target both name ", heading_.title(weighing[0])));
    const bool lacks_target = with_targets_ && !heading_.outputs && schema.targets.empty();
    if (lacks_target) schema.targets = heading_.default_targets;

    std::vector<bool> taken(heading_.indexed ? 0 : heading_.width());
    for (const auto& columns :
         {schema.targets, schema.kept, schema.group, ignored, schema.split_by, weighing}) {
      for (const std::size_t j : columns) taken[j] = true;
    }
    inputs_at_ = indices(taken.size());
    std::erase_if(inputs_at_, [&](std::size_t j) { return taken[j]; });
    target_by_default_ = lacks_target && schema.targets.empty();
    if (target_by_default_ && inputs_at_.size() < 2) throw no_inputs();
    if (target_by_default_) {
      schema.targets = {inputs_at_.back()};
      inputs_at_.pop_back();
    }

    auto said = what_is_said();
    const auto enlist = [&](Side& side, const Table& table, std::size_t j) {
      const bool is_said = &table == &heading_ && said.contains(j);
      side.columns.push_back({&table, j, is_said ? said[j] : Candidate::Said::nothing});
      side.scrutiny.push_back(side.columns.back().first_scrutiny());
    };
    for (const std::size_t j : inputs_at_) enlist(inputs_, heading_, j);
    for (const std::size_t j : weighing) enlist(weight_, heading_, j);
    if (!with_targets_) return;
    const Targets targets(heading_, schema, options_);
    for (const std::size_t j : targets.positions()) enlist(targets_, targets.table(), j);
    schema.target_names = pick(targets.table().names, targets.positions());
  }

  std::map<std::size_t, Candidate::Said> what_is_said() const {
    using Said = Candidate::Said;
    const std::array<std::tuple<const std::string&, std::string_view, Said>, 5> lists{
        {{options_.categorical, "--categorical", Said::categorical},
         {options_.numeric, "--numeric", Said::numeric},
         {options_.text, "--text", Said::text},
         {options_.date, "--date", Said::date},
         {options_.pictures, "--pictures", Said::pictures}}};
    std::map<std::size_t, Said> said;
    std::map<std::size_t, std::string_view> said_by;
    for (const auto& [list, option, kind] : lists) {
      for (const std::size_t j : select_columns(heading_, list, option)) {
        if (!said_by.emplace(j, option).second)
          throw UsageError(concat(option, " and ", said_by[j], " both name ", heading_.title(j)));
        const bool needs_input = kind != Said::categorical && kind != Said::numeric;
        if (needs_input && !std::ranges::binary_search(inputs_at_, j))
          throw UsageError(concat(option, " names ", heading_.title(j), ", which is no input"));
        said[j] = kind;
      }
    }
    for (const std::size_t j : choices_.named_columns()) said.emplace(j, Said::encoded);
    return said;
  }

  InputError no_inputs() const {
    return InputError(
        concat(heading_.source, ": of its ", heading_.width(), heading_.width() == 1 ? " column" : " columns",
               ", none is left as an input",
               found_.left_out.empty() ? "" : "; --numeric, --categorical or --text keeps one"));
  }

  Table labelled_rows_of(const Table& all) const {
    const Schema& schema = found_.schema;
    if (!with_targets_) return all;
    const auto weight = locate_weight(all, schema, "", true);
    return all.select(counted_rows(all, schema, weight, Targets(all, schema, options_).labelled_rows()));
  }

  void pass(bool labelled_only) {
    const Schema& schema = found_.schema;
    const MissingCodes codes(schema.missing);
    for (Side* side : {&inputs_, &targets_, &weight_}) side->begin_pass();
    rows_ = {};
    table_.pass([&](const Table& all) {
      const auto weight = locate_weight(all, schema, "", true);
      const bool selects = labelled_only && with_targets_;
      const Table piece = selects ? labelled_rows_of(all) : all;
      rows_.add(all, piece.size());
      if (weight) add_to_profiles(piece, {&*weight, 1}, weight_.scrutiny, codes, weight_.profiles);
      if (!all.indexed) {
        add_to_profiles(piece, schema.locate(piece, inputs_at_), inputs_.scrutiny, codes, inputs_.profiles,
                        selects ? weights_of(piece, schema, weight) : std::vector<double>());
      }
      if (!with_targets_) return;
      const Targets targets(piece, schema, options_);
      if (targets.positions().size() != targets_.columns.size())
        throw InputError(concat(targets.table().source, ": the first file has ", targets_.columns.size(),
                                " target columns"));
      add_to_profiles(targets.table(), targets.positions(), targets_.scrutiny, codes, targets_.profiles);
    });
    for (Side* side : {&inputs_, &targets_, &weight_}) side->end_pass(table_.team);
    rows_.sum_over(table_.team);
    found_.rows = static_cast<std::size_t>(rows_.all);
    found_.unlabelled = static_cast<std::size_t>(rows_.unlabelled);
    found_.schema.semicolons = rows_.with_semicolons > 0;
    found_.schema.second_header = rows_.with_second_header > 0;
  }

  // Whether the first pass left something open. It then raises the scrutiny for a second.
  bool look_closer() {
    const auto may_have_thousands = [](const Candidate& column) {
      const bool is_text = column.heading->has_lines && column.type() == Declared::nothing;
      return is_text && column.profile.hundreds > 0 && column.profile.by_point.fractions > 0;
    };
    const bool by_text =
        rows_.decorated > 0 || options_.decimal == sdk::Decimal::comma ||
        (!file_marks().points && (std::ranges::any_of(inputs_.columns, may_have_thousands) ||
                                  std::ranges::any_of(targets_.columns, may_have_thousands)));
    found_.weighted = rows_.with_weights > 0 || !weight_.columns.empty();
    bool again = by_text || found_.weighted;
    for (Side* side : {&inputs_, &targets_, &weight_}) {
      for (std::size_t k = 0; k < side->columns.size(); ++k) {
        const Profile& profile = side->columns[k].profile;
        const bool mixed = side == &inputs_ && profile.words > 0 && profile.numbers > 0;
        const Scrutiny needed = mixed ? Scrutiny::values : by_text ? Scrutiny::spellings : Scrutiny::numbers;
        again = again || needed > side->scrutiny[k] || (side == &targets_ && profile.missing > 0);
        side->scrutiny[k] = std::max(side->scrutiny[k], needed);
      }
    }
    return again;
  }

  // Between commas, a target such as "1,2" is more likely a list than a sign of decimal commas.
  FileMarks file_marks() const {
    FileMarks marks{.semicolons = found_.schema.semicolons,
                    .given = options_.decimal,
                    .mixed = found_.schema.semicolons && rows_.with_semicolons < rows_.all};
    for (const Side* side : {&inputs_, &targets_, &weight_}) {
      for (const Candidate& column : side->columns) {
        if (column.profile.words > 0) continue;
        const bool may_be_lists = side == &targets_ && heading_.format != Format::tsv && !marks.semicolons;
        marks.points = marks.points || column.profile.points > 0;
        marks.commas = marks.commas || (column.profile.commas > 0 && !may_be_lists);
      }
    }
    return marks;
  }

  void decide_targets(const FileMarks& marks) {
    found_.schema.target_columns.clear();
    for (const Candidate& column : targets_.columns)
      found_.schema.target_columns.push_back(as_target(column, marks));
  }

  void decide_features(const FileMarks& marks) {
    const Profile* target = targets_.columns.size() == 1 ? &targets_.columns[0].profile : nullptr;
    const bool sorted =
        target != nullptr && target->changes > 0 && 5 * (target->changes + 1) <= target->cells();
    for (const bool last_resort : {false, true}) {
      if (!found_.schema.features.empty()) break;
      found_.left_out.clear();
      for (const Candidate& column : inputs_.columns) {
        if (add_encoded(column, last_resort)) continue;
        if (const auto why = why_left_out(column, sorted, inputs_.columns.size() == 1); !why.empty()) {
          found_.left_out.emplace_back(column.position, why);
        } else {
          found_.schema.features.push_back(as_feature(column, marks, options_.encodes));
          found_.gaps[column.position] = column.profile.missing;
        }
      }
    }
  }

  // False unless it is a column for encoders.
  bool add_encoded(const Candidate& column, bool last_resort) {
    const std::string usual =
        options_.encodes || column.is_asked_to_encode() ? usual_encoder(column, last_resort) : "";
    if (usual.empty()) return false;
    std::size_t gaps = column.profile.missing;
    for (const auto& [text, count] : column.profile.values) gaps += is_no_date(text) ? count : 0;
    const auto content = usual == "pixels" ? sdk::Content::picture : sdk::Content::cell;
    auto encoders = choices_.open(column.position, content, usual, usual == "text" || usual == "pixels");
    if (usual == "date" && !column.is_asked_to_encode() && !reads_any(encoders[0].fresh(), column.profile))
      return false;
    encoders_[column.position] = std::move(encoders);
    found_.schema.features.push_back(
        {.position = column.position, .kind = Column::Kind::words, .has_gaps = gaps > 0});
    found_.gaps[column.position] = gaps;
    return true;
  }

  // A pass of its own, since the encoders are known only now.
  void observe_columns() {
    Schema& schema = found_.schema;
    const MissingCodes codes(schema.missing);
    table_.pass([&](const Table& all) {
      const Table piece = labelled_rows_of(all);
      for (auto& [position, encoders] : encoders_) {
        const std::size_t at = schema.locate(piece, {&position, 1})[0];
        for (Encoder& encoder : encoders)
          observe(encoder, Items::of_column(piece, at, encoder.content(), codes), monitor_);
      }
    });
    for (Column& column : schema.features) {
      if (!encoders_.contains(column.position)) continue;
      const std::string subject = concat(heading_.source, ": ", heading_.title(column.position));
      for (const Encoder& encoder : encoders_.at(column.position)) {
        const auto saved = frozen(encoder, table_.team, subject, monitor_);
        if (column.has_gaps || !saved->encoder().blocks().empty()) column.encoders.push_back(saved);
      }
      if (column.encoders.empty()) found_.left_out.emplace_back(column.position, "all alike");
    }
    std::erase_if(schema.features, [&](const Column& column) {
      return encoders_.contains(column.position) && column.encoders.empty();
    });
  }

  void decide_indices() {
    found_.schema.index_base = 0;
    if (heading_.is_matrix) return;
    const double n = rows_.all;
    const bool is_kernel = n > 2 && rows_.with_index_zero == n && rows_.width == n + 1 &&
                           rows_.index_zero_sum == n * (n + 1) / 2;
    if (is_kernel && rows_.numbered < n)
      throw InputError(heading_.source + ": this is a precomputed kernel; sort its rows by the index 0");
    found_.schema.width = static_cast<std::size_t>(rows_.width);
    found_.schema.index_base = (rows_.with_index_zero > 0 && !is_kernel) || rows_.width == 0 ? 0 : 1;
    found_.schema.index_zero_counts = is_kernel;
  }

  const Pieces& table_;
  const Table& heading_;
  const ReadOptions& options_;
  bool with_targets_;
  const Monitor& monitor_;
  bool target_by_default_ = false;
  std::vector<std::size_t> inputs_at_;
  Side inputs_;
  Side targets_;
  Side weight_;
  RowCounts rows_;
  EncoderChoices choices_;
  std::map<std::size_t, std::vector<Encoder>> encoders_;  // by column, until they are frozen
  Survey found_;
};

}  // namespace

Survey survey(const Pieces& table, const ReadOptions& options, bool with_targets, const Monitor& monitor) {
  return Surveyor(table, options, with_targets, monitor).run();
}

}  // namespace bary::io
