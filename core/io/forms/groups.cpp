// Examples that are several rows of a table: those that share a qid, or a value of --group.
#include <unordered_map>

#include <bary/algebra/machine.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/io/forms/token_roles.hpp>
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

using Members = std::vector<std::vector<std::size_t>>;

Cells stack_features(const Rows& features, std::span<const std::size_t> rows) {
  // A space expects some feature, though encoders may make them all.
  Array numbers = Array::filled({rows.size(), std::max<std::size_t>(features.width(), 1)});
  for (std::size_t t = 0; t < rows.size(); ++t)
    features.for_each(rows[t], [&](std::size_t j, double x) { numbers[t * features.width() + j] = x; });
  return Cells(numbers);
}

Cells stack_targets(const std::vector<Cells>& targets, std::span<const std::size_t> rows) {
  Cells cells;
  for (const std::size_t i : rows) {
    for (std::size_t j = 0; j < targets[i].size(); ++j)
      cells.add(targets[i].text(j), targets[i].numbers()[j]);
  }
  cells.reshape({rows.size(), cells.size() / rows.size()});
  return cells;
}

std::vector<Cells> by_row(const Members& members, std::size_t rows, const std::vector<Cells>& predictions) {
  std::vector<Cells> cells(rows);
  for (std::size_t s = 0; s < members.size(); ++s) {
    const Shape shape = predictions.at(s).shape();
    if (shape.rows != members[s].size())
      throw Error(concat(shape.rows, " tags were predicted for ", members[s].size(), " rows"));
    for (std::size_t k = 0; k < shape.size(); ++k)
      cells[members[s][k / (shape.size() / shape.rows)]].add(predictions[s].text(k));
  }
  return cells;
}

// In the order of their first rows. A row that is only to be predicted and names no group stands alone.
Members members_of(const Table& table, const Schema& schema, bool with_targets) {
  if (schema.group.empty() && table.query_ids.empty()) {
    throw InputError(concat(table.place(0),
                            ": the row names no query; LIBSVM rows need a qid, a table --group, ",
                            "and a file of user, item, rating --format ratings"));
  }
  const std::vector<std::size_t> keys =
      schema.group.empty() ? table.query_ids : keys_of(table, schema, schema.group);
  std::unordered_map<std::size_t, std::size_t> numbers;
  Members members;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const bool is_empty = !schema.group.empty() && keys[i] == sdk::hash_of("");
    if (is_empty && with_targets) throw InputError(table.place(i) + ": the row's group is empty");
    const std::size_t number =
        is_empty ? members.size() : numbers.emplace(keys[i], members.size()).first->second;
    members.resize(std::max(members.size(), number + 1));
    members[number].push_back(i);
  }
  return members;
}

// A query's documents are dense, however sparse the file is.
void require_documents(const Dataset& rows) {
  for (std::size_t i = 0; i < rows.targets.size(); ++i) {
    const Cells& grade = rows.targets[i];
    if (grade.size() != 1) throw UsageError("a document has one grade, so the target must be one column");
    if (!std::isfinite(grade.numbers()[0]))
      throw InputError(concat(rows.where(i), ": the grade ", quote(grade.text(0)), " is not a number"));
  }
  const std::size_t width = plain_columns(rows.features, rows.blocks).width();
  const double bytes = 1.0 * sizeof(double) * rows.size() * width;
  if (2 * bytes <= static_cast<double>(available_memory())) return;
  throw InputError(concat(rows.size(), " documents with ", width, " features need ", spell_bytes(bytes),
                          ", since queries are stored densely; use fewer features"));
}

// The space sees the plain columns. The other blocks stand beside its input.
void take_encoded(const Dataset& flat, const Members& members, Dataset& joined) {
  if (flat.blocks.empty()) return;
  const std::size_t first = plain_columns(flat.features, flat.blocks).width();
  const Rows rest = columns_of(flat.features, first, flat.features.width() - first, flat.features.sparse());
  joined.encoded.clear();
  for (const auto& own : members) joined.encoded.push_back(rest.select(own));
  joined.blocks.assign(flat.blocks.begin() + (first > 0 ? 1 : 0), flat.blocks.end());
  for (FeatureBlock& block : joined.blocks) block.first -= first;
}

Examples join_rows(const Table& table, Examples rows) {
  Members members = members_of(table, rows.schema, !rows.data.targets.empty());
  if (rows.schema.form == Form::queries) require_documents(rows.data);
  std::vector<std::size_t> firsts;
  for (const auto& own : members) firsts.push_back(own.front());
  const Dataset flat = std::exchange(rows.data, {});
  Examples joined{{.groups = pick(flat.groups, firsts),
                   .target_names = flat.target_names,
                   .locate = [locate = flat.locate, firsts](std::size_t s) { return locate(firsts[s]); },
                   .weights = pick(flat.weights, firsts)},
                  rows.schema};
  joined.data.locate_row = [locate = flat.locate, members](std::size_t s, std::size_t k) {
    return locate(members[s][k]);
  };
  take_encoded(flat, members, joined.data);
  if (flat.encode_anew) {
    joined.data.encode_anew = [anew = flat.encode_anew, members](std::span<const std::size_t> observed,
                                                                 Dataset& all) {
      std::vector<std::size_t> observed_rows;
      for (const std::size_t s : observed) std::ranges::copy(members[s], std::back_inserter(observed_rows));
      std::ranges::sort(observed_rows);
      Dataset again;
      anew(observed_rows, again);
      take_encoded(again, members, all);
    };
  }
  joined.pictures = std::move(rows.pictures);
  const Rows plain = plain_columns(flat.features, flat.blocks);
  for (const auto& own : members) {
    for (const std::size_t row : own) {
      if (weight_of(flat.weights, row) == weight_of(flat.weights, own.front())) continue;
      throw InputError(
          concat(flat.where(row), ": the rows of a group are one example, so they need one weight"));
    }
    joined.data.inputs.push_back(stack_features(plain, own));
    if (!flat.targets.empty()) joined.data.targets.push_back(stack_targets(flat.targets, own));
  }
  if (const auto names = split(entry_of(rows.schema.form).predicted, ","); !names.empty())
    rows.schema.target_names.assign(names.begin(), names.end());
  joined.format = [rows = std::move(rows), members = std::move(members), count = table.size()](
                      const std::vector<Cells>& predictions, Formulas formulas) {
    return format_predictions(rows, by_row(members, count, predictions), formulas);
  };
  return joined;
}

// A query can do without a document. A sequence without one of its tokens would be another.
ReadOptions for_groups(ReadOptions options) {
  options.reads_empty_target = [form = options.form](std::size_t /*cells*/) { return form != Form::queries; };
  return options;
}

// The columns of a list, which counts from 1.
std::string list_of(const std::vector<std::size_t>& columns) {
  std::vector<std::string> positions;
  positions.reserve(columns.size());
  for (const std::size_t j : columns) positions.push_back(concat(j + 1));
  return join(positions, ",");
}

// Those that have no part if the inputs are the space's own. None if the table lacks those, or the user
// chooses.
std::vector<std::size_t> spare_columns(const Table& table, const ReadOptions& options) {
  std::vector<std::size_t> used = columns_named(options.token_columns.inputs, table.names);
  const std::string chosen =
      options.ignore + options.categorical + options.numeric + options.text + options.date + options.pictures;
  if (used.empty() || !chosen.empty() || !options.encoders.empty()) return {};
  const std::array<std::pair<const char*, std::string>, 5> roles{
      {{"--group", options.group},
       {"--keep", options.keep},
       {"--split-by", options.split_by},
       {"--weight", options.weight},
       {"--target", options.outputs.empty() ? options.target : ""}}};
  for (const auto& [option, list] : roles)
    std::ranges::copy(select_columns(table, list, option), std::back_inserter(used));
  if (options.target.empty() && options.outputs.empty()) used.push_back(table.width() - 1);
  std::vector<std::size_t> spare = indices(table.width());
  std::erase_if(spare, [&](std::size_t j) { return std::ranges::count(used, j) > 0; });
  return spare;
}

// With the columns that the space names, where the user has named none.
ReadOptions with_token_columns(const Table& table, ReadOptions options) {
  const TokenColumns& usual = options.token_columns;
  if (options.target.empty())
    options.target =
        list_of(columns_named(usual.targets, table.outputs ? table.outputs->names : table.names));
  if (options.target.empty() && options.outputs.empty() && usual.target_count > 1)
    options.target = concat("last:", usual.target_count);
  if (const auto spare = spare_columns(table, options); !spare.empty()) options.ignore = list_of(spare);
  return options;
}

}  // namespace

Dataset as_one_group(const Dataset& rows) {
  const Members members{indices(rows.size())};
  Dataset joined{.inputs = {stack_features(plain_columns(rows.features, rows.blocks), members[0])}};
  take_encoded(rows, members, joined);
  return joined;
}

Examples read_training_groups(const Origin& origin, const ReadOptions& options, const Monitor& monitor) {
  Table table = whole_table(origin, options, {}, {}, monitor);
  Examples rows = training_rows(table, for_groups(with_token_columns(table, options)), monitor);
  if (options.token_columns.target_count > 1)
    require_target_count(rows.data.targets.at(0).size(), options.token_columns);
  return join_rows(table, std::move(rows));
}

void read_groups(const Origin& origin, const Request& request, const VisitExamples& visit) {
  const ReadOptions options = for_groups(request.options);
  later_rows(origin, {request.schema, request.with_targets, options, kWholeFile, request.monitor},
             [&](const Table& table, Examples& rows) {
               Examples joined = join_rows(table, std::move(rows));
               visit(joined);
             });
}

const FormEntry kQueriesForm{.form = Form::queries,
                             .options =
                                 "outputs target ignore keep categorical numeric split-by weight decimal "
                                 "missing group text date pictures encoder",
                             .predicted = "rank, score",
                             .read_training = read_training_groups,
                             .read = read_groups,
                             .open_records = open_group_records,
                             // As LETOR files count.
                             .bare_schema =
                                 [](std::size_t features, const std::vector<std::string>& /*names*/) {
                                   return Schema{.width = 1 + features, .index_base = 1};
                                 },
                             .is_shown_by =
                                 [](const Table& table, const ReadOptions& options) {
                                   return options.format != Format::ratings &&
                                          (!options.group.empty() || !table.query_ids.empty());
                                 }};

}  // namespace bary::io
