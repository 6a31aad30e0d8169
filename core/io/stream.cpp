#include <deque>
#include <mutex>
#include <set>

#include <glob.h>

#include <bary/io/corpus.hpp>
#include <bary/io/stream.hpp>
#include <bary/io/survey.hpp>
#include <bary/io/table_reader.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/hashing.hpp>

#include "table_examples.hpp"

namespace bary::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPredictionPiece = std::size_t{4} << 20;

// Pieces and passes would repeat a message with other counts, so only the first of its kind gets through.
Monitor without_repeats(const Monitor& monitor) {
  Monitor quiet = monitor.muted();
  quiet.on_message = [monitor, said = std::make_shared<std::pair<std::mutex, std::set<std::string>>>()](
                         Level level, const std::string& message) {
    std::string kind = message.substr(message.find(": ") + 1);
    kind.resize(std::min(kind.size(), kind.find_first_of(":0123456789", 12)));
    const std::scoped_lock lock(said->first);
    if (said->second.insert(kind).second && monitor.on_message) monitor.on_message(level, message);
  };
  return quiet;
}

// The targets of a second file, in step with the pieces of the first.
class SecondFile {
 public:
  SecondFile(const fs::path& path, ReadOptions options, std::vector<std::string> names,
             std::size_t piece_bytes)
      : reader_(path, {.expected_names = names, .spaces_may_be_text = true}, piece_bytes),
        options_(std::move(options)),
        names_(std::move(names)),
        path_(path.string()) {}

  void give(Dataset& data) {
    while (waiting_.size() < data.size()) {
      if (!read())
        throw InputError(concat(path_, ": there are fewer targets than examples; ",
                                data.where(waiting_.size()), " has none"));
    }
    const auto end = waiting_.begin() + static_cast<std::ptrdiff_t>(data.size());
    data.targets.assign(std::make_move_iterator(waiting_.begin()), std::make_move_iterator(end));
    waiting_.erase(waiting_.begin(), end);
    data.target_names = names_;
  }

  void finish() {
    if (!waiting_.empty() || read()) throw InputError(path_ + ": there are more targets than examples");
  }

 private:
  bool read() {
    const auto table = reader_.next();
    if (!table) return false;
    const auto columns = output_columns(*table, options_, names_);
    if (names_.empty()) names_ = pick(table->names, columns);
    std::ranges::move(table->cells(columns), std::back_inserter(waiting_));
    return true;
  }

  TableReader reader_;
  ReadOptions options_;
  std::vector<std::string> names_;
  std::string path_;
  std::deque<Cells> waiting_;
};

// visit(piece, its examples)
template <class Visit>
void for_each_piece(const fs::path& path, const Schema& schema, bool with_targets, const ReadOptions& options,
                    std::size_t piece_bytes, const Monitor& monitor, Visit visit) {
  TableReader reader(path, table_options(schema, options), piece_bytes, monitor);
  std::optional<SecondFile> outputs;
  // A short target takes a hundred times its bytes as cells.
  if (with_targets && !options.outputs.empty())
    outputs.emplace(options.outputs, options, schema.target_names, piece_bytes / 32);
  while (const auto piece = reader.next()) {
    Examples examples = examples_of(*piece, schema, with_targets, options, monitor);
    if (outputs) outputs->give(examples.data);
    visit(*piece, examples);
  }
  if (outputs) outputs->finish();
}

class ShardReader {
 public:
  ShardReader(Shards shards, ReadOptions options, Team team, std::size_t piece_bytes, const Monitor& monitor)
      : shards_(std::move(shards)),
        options_(std::move(options)),
        team_(std::move(team)),
        piece_bytes_(piece_bytes),
        monitor_(monitor),
        quiet_(without_repeats(monitor)) {}

  const Schema& schema() const { return roles_.schema; }

  // The start of the first file decides the columns' roles. False if its rows are not examples.
  bool read_heading() {
    constexpr std::size_t kHeadingBytes = std::size_t{1} << 18;
    ByteWriter writer;
    if (team_.leads()) {
      heading_ = TableReader(shards_.files[0], {options_.format, options_.header}, kHeadingBytes, quiet_)
                     .next()
                     .value_or(Table());
      writer(form_of(heading_, options_) == Form::table, static_cast<int>(heading_.format), heading_.source,
             heading_.names, heading_.nominal, heading_.width());
    }
    const std::string bytes = team_.gather(writer.take()).front();
    ByteReader reader(bytes);
    if (!reader.read<bool>()) return false;
    heading_ = {.source = "", .format = static_cast<Format>(reader.read<int>())};
    reader(heading_.source, heading_.names, heading_.nominal);
    heading_.numbers = SparseMatrix(reader.read<std::size_t>());
    roles_ = assign_roles(heading_, options_);
    return true;
  }

  void learn_schema() {
    Schema& schema = roles_.schema;
    Survey survey(roles_.inputs, roles_.categorical);
    // The rows, whether the index 0 occurs, and each process's width.
    std::vector<double> totals(2 + team_.size);
    over_tables([&](const Table& piece) {
      if (totals[0] == 0 && team_.rank == 0) doubt_default_target(piece, schema, options_, monitor_);
      totals[0] += static_cast<double>(piece.size());
      if (!schema.index_base) return survey.count(piece, schema.locate(piece, roles_.inputs));
      totals[1] += uses_index_zero(piece.numbers) ? 1 : 0;
      totals[2 + team_.rank] = std::max(totals[2 + team_.rank], static_cast<double>(piece.width()));
    });
    team_.sum(totals);
    const std::size_t files = shards_.files.size();
    monitor_.note(concat(describe(heading_), files > 1 ? concat(", and ", files - 1, " more like it") : "",
                         ", ", static_cast<std::size_t>(totals[0]), " rows, read in pieces"));
    if (schema.index_base) {
      schema.width = static_cast<std::size_t>(*std::max_element(totals.begin() + 2, totals.end()));
      schema.index_base = totals[1] > 0 || schema.width == 0 ? 0 : 1;
      return;
    }
    survey.agree(team_);
    if (survey.needs_values()) {
      over_tables([&](const Table& piece) { survey.tally(piece, schema.locate(piece, roles_.inputs)); });
      survey.agree(team_);
    }
    schema.features = survey.encodings(heading_, monitor_);
    require_features(heading_, schema);
  }

  // Parsing a number takes as long as some thousand operations of a matrix product.
  double replay_cost() const {
    const double each = heading_.is_binary() && shards_.files[0].extension() != ".gz" ? 100 : 1500;
    return each *
           static_cast<double>(std::min<std::size_t>(schema().width, schema().index_base ? 100 : SIZE_MAX));
  }

  void replay(bool targets, const Stream::Visit& visit) const {
    for (std::size_t file = team_.rank; file < shards_.files.size(); file += team_.size) {
      ReadOptions options = options_;
      if (!shards_.outputs.empty()) options.outputs = shards_.outputs[file];
      Batch batch{{}, file, 0};
      const auto take = [&](const Table& piece, Examples& examples) {
        monitor_.stop_if_cancelled();
        batch.data = std::move(examples.data);
        if (targets) batch.data.groups = groups_of(piece);
        visit(batch);
        batch.first += std::exchange(batch.data, {}).size();
      };
      for_each_piece(shards_.files[file], schema(), targets, options, piece_bytes_, quiet_, take);
    }
  }

 private:
  template <class Visit>
  void over_tables(Visit visit) const {
    for (std::size_t file = team_.rank; file < shards_.files.size(); file += team_.size) {
      TableReader reader(shards_.files[file], table_options(schema(), options_), piece_bytes_, quiet_);
      while (const auto piece = reader.next()) {
        monitor_.progress("reading", static_cast<double>(file) + reader.share_read(), shards_.files.size());
        visit(*piece);
      }
    }
  }

  std::vector<std::size_t> groups_of(const Table& piece) const {
    if (roles_.split_by.empty()) return piece.query_ids;
    std::vector<std::size_t> groups;
    for (const Cells& key : piece.cells(schema().locate(piece, roles_.split_by)))
      groups.push_back(sdk::hash_of(join(texts_of(key), "\n")));
    return groups;
  }

  Shards shards_;
  ReadOptions options_;
  Team team_;
  std::size_t piece_bytes_;
  Monitor monitor_;
  Monitor quiet_;
  Table heading_;  // without rows
  ColumnRoles roles_;
};

}  // namespace

std::vector<fs::path> expand(const std::string& pattern) {
  std::error_code unknown;
  if (fs::exists(pattern, unknown) || pattern.find_first_of("*?[") == std::string::npos) return {pattern};
  glob_t found{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> closer(&found, globfree);
  if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &found) != 0) throw Error("no file matches " + pattern);
  std::vector<fs::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  std::sort(files.begin(), files.end());
  return files;
}

// Text is kept beside its numbers, and its targets become cells.
double bytes_in_memory(const fs::path& path) {
  std::error_code unknown;
  const auto size = fs::file_size(path, unknown);
  const std::string extension = lower_case(path.extension().string());
  return unknown ? 0 : static_cast<double>(size) * (extension == ".gz" ? 20 : 6);
}

std::optional<TrainingStream> open_training(const Shards& shards, const ReadOptions& options,
                                            const Team& team, std::size_t piece_bytes,
                                            const Monitor& monitor) {
  if (options.form != Form::table || !options.group.empty()) return std::nullopt;
  if (!shards.outputs.empty() && shards.outputs.size() != shards.files.size()) {
    throw UsageError(concat("--outputs names ", shards.outputs.size(), " files for ", shards.files.size(),
                            " files of inputs"));
  }
  for (const auto* paths : {&shards.files, &shards.outputs}) {
    for (const fs::path& path : *paths) {
      std::error_code unknown;
      if (path != "-" && !fs::is_other(path, unknown)) continue;
      throw UsageError(concat(
          path.string(), " can be read only once, and streaming needs several passes; save it to a file"));
    }
  }
  const auto reader = std::make_shared<ShardReader>(shards, options, team, piece_bytes, monitor);
  if (!reader->read_heading()) return std::nullopt;
  reader->learn_schema();
  const auto replay = [reader](bool targets, const Stream::Visit& visit) { reader->replay(targets, visit); };
  return TrainingStream{{replay, reader->replay_cost(), team}, reader->schema()};
}

void read_in_pieces(const fs::path& path, const Schema& schema, bool with_targets, const ReadOptions& options,
                    const std::function<void(const Examples&)>& visit, const Monitor& monitor) {
  require_options_apply(schema.form, options);
  const Monitor quiet = without_repeats(monitor);
  if (has_tokens(schema.form) && schema.group.empty())
    return read_corpus_in_pieces(path, schema, with_targets, options, kPredictionPiece, visit, quiet);
  // Only the count of a small second file can tell whether it has a header.
  const bool two_small =
      with_targets && !options.outputs.empty() && bytes_in_memory(options.outputs) < kPredictionPiece;
  if (schema.form != Form::table || two_small)
    return visit(read_examples(path, schema, with_targets, options, monitor));
  const auto take = [&, first = true](const Table& piece, Examples& examples) mutable {
    if (first) monitor.note(describe(piece));
    examples.continues = !std::exchange(first, false);
    visit(examples);
  };
  for_each_piece(path, schema, with_targets, options, kPredictionPiece, quiet, take);
}

}  // namespace bary::io
