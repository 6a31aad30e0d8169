#include <mutex>

#include <glob.h>

#include <bary/io/columns/names.hpp>
#include <bary/io/columns/spill.hpp>
#include <bary/io/columns/survey.hpp>
#include <bary/io/formats/pairing.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/io/stream.hpp>
#include <bary/io/text/unpacker.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kPredictionPiece = std::size_t{4} << 20;
constexpr std::size_t kHeadingBytes = std::size_t{1} << 18;
// How much more memory a text takes than a number of as many bytes, once it is encoded.
constexpr std::size_t kEncodedGrowth = 24;

// The names, the types and the width of a table.
void write_heading(ByteWriter& writer, const Table& table) {
  std::string types;
  for (const Declared type : table.declared) types += static_cast<char>(type);
  writer(static_cast<int>(table.format), table.source, table.names, types, table.default_targets,
         table.indexed, table.has_lines, table.width(), table.outputs != nullptr);
  if (table.outputs) write_heading(writer, *table.outputs);
}

Table read_heading(ByteReader& reader) {
  Table table{.source = "", .format = static_cast<Format>(reader.read<int>())};
  std::string types;
  reader(table.source, table.names, types, table.default_targets, table.indexed, table.has_lines);
  for (const char type : types) table.declared.push_back(static_cast<Declared>(type));
  table.numbers = SparseMatrix(reader.read<std::size_t>());
  if (reader.read<bool>()) table.outputs = std::make_shared<const Table>(read_heading(reader));
  return table;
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

  const Schema& schema() const { return schema_; }

  // The start of the first file decides the columns' roles. False if its rows are not examples.
  bool agree_on_heading() {
    ByteWriter writer;
    if (team_.leads()) {
      const Table start = PairedTables(shards_.files[0], options_of(0), {}, {}, kHeadingBytes, quiet_)
                              .next()
                              .value_or(Table());
      writer(entry_of(form_of(start, options_)).streams);
      write_heading(writer, start);
    }
    const std::string bytes = team_.gather(writer.take()).front();
    ByteReader reader(bytes);
    if (!reader.read<bool>()) return false;
    heading_ = read_heading(reader);
    if (heading_.indexed) options_.format = heading_.format;
    return true;
  }

  void learn_schema() {
    const auto pass = [this](const std::function<void(const Table&)>& visit) {
      for_each_piece([&](std::size_t file, double share, const Table& piece) {
        monitor_.progress("reading", static_cast<double>(file) + share, shards_.files.size());
        visit(piece);
      });
    };
    const Survey found = survey({heading_, pass, team_}, options_, true, {.on_message = monitor_.on_message});
    schema_ = found.schema;
    const std::size_t files = shards_.files.size();
    monitor_.note(concat(describe(heading_), files > 1 ? concat(", and ", files - 1, " more like it") : "",
                         ", ", found.rows, " rows, read in pieces", describe(found, heading_)));
  }

  // Parsing a number takes as long as some thousand operations of a matrix product.
  double replay_cost() const {
    constexpr double kEncoding = 1e6;
    const double each = !heading_.has_lines && !has_packed_extension(shards_.files[0]) ? 100 : 1500;
    return (schema_.has_encoders() ? kEncoding : 0) +
           each *
               static_cast<double>(std::min<std::size_t>(schema_.width, schema_.index_base ? 100 : SIZE_MAX));
  }

  void replay(bool targets, const Stream::Visit& visit) {
    const Memo memo = spill_.rewind();
    const bool is_first = std::exchange(passes_, passes_ + 1) == 0;
    const Purpose purpose = targets ? Purpose::training : Purpose::fitting;
    Batch batch;
    for_each_piece([&](std::size_t file, double share, const Table& piece) {
      if (is_first && schema_.has_encoders())
        monitor_.progress("encoding", static_cast<double>(file) + share, shards_.files.size());
      if (std::exchange(batch.file, file) != file) batch.first = 0;
      for_each_run(piece, [&](Table& run) {
        monitor_.stop_if_cancelled();
        batch.data = rows_of(run, schema_, purpose, options_, monitor_.muted(), memo).data;
        if (run.size() > 0) visit(batch);
        batch.first += std::exchange(batch.data, {}).size();
      });
    });
  }

 private:
  ReadOptions options_of(std::size_t file) const {
    ReadOptions options = options_;
    if (!shards_.outputs.empty()) options.outputs = shards_.outputs[file];
    return options;
  }

  // Encoders make far more of a piece than it holds, so they get it in runs.
  template <class Visit>
  void for_each_run(const Table& piece, Visit visit) const {
    const std::size_t most = schema_.has_encoders() ? piece.size() / kEncodedGrowth + 256 : piece.size();
    for (std::size_t first = 0; first < piece.size(); first += most) {
      Table run = piece.select(indices(std::min(most, piece.size() - first), first));
      visit(run);
    }
  }

  template <class Visit>
  void for_each_piece(Visit visit) const {
    const auto names = heading_.outputs ? heading_.outputs->names : std::vector<std::string>();
    for (std::size_t file = team_.rank; file < shards_.files.size(); file += team_.size) {
      PairedTables tables(shards_.files[file], options_of(file),
                          {.names = heading_.names, .widths = {heading_.width()}}, names, piece_bytes_,
                          quiet_);
      while (auto piece = tables.next()) visit(file, tables.share_read(), *piece);
    }
  }

  Shards shards_;
  ReadOptions options_;
  Team team_;
  std::size_t piece_bytes_;
  Monitor monitor_;
  Monitor quiet_;
  Table heading_;  // without rows
  Schema schema_;
  Spill spill_;
  std::size_t passes_ = 0;
};

}  // namespace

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
  const bool packs_itself = is_among(extension_of(path), kParquet.extensions);
  return unknown ? 0 : static_cast<double>(size) * (has_packed_extension(path) || packs_itself ? 20 : 6);
}

bool fits_in_memory(const fs::path& path, const ReadOptions& options, double bytes) {
  const double plain = bytes_in_memory(path);
  if (plain >= bytes || plain * kEncodedGrowth < bytes || !entry_of(options.form).streams)
    return plain < bytes;
  if (!options.encoders.empty() || !options.pictures.empty()) return false;
  try {
    const Table start = PairedTables(path, options, {}, {}, kHeadingBytes, {}).next().value_or(Table());
    const Schema schema = survey(Pieces::of(start), options).schema;
    for (const Column& column : schema.features) {
      for (const auto& saved : column.encoders) {
        const auto blocks = saved->encoder().blocks();
        if (std::ranges::any_of(blocks, [](const sdk::Block& block) { return block.width > kEncodedGrowth; }))
          return false;
      }
    }
    return true;
  } catch (const InputError&) {  // which the whole file will settle, or show again
    return true;
  }
}

std::optional<TrainingStream> open_training(const Shards& shards, const ReadOptions& options,
                                            const Team& team, std::size_t piece_bytes,
                                            const Monitor& monitor) {
  if (!entry_of(options.form).streams || !options.group.empty() || is_directory(shards.files[0]))
    return std::nullopt;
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
  if (!reader->agree_on_heading()) return std::nullopt;
  reader->learn_schema();
  const auto replay = [reader](bool targets, const Stream::Visit& visit) { reader->replay(targets, visit); };
  return TrainingStream{{replay, reader->replay_cost(), team}, reader->schema()};
}

void read_in_pieces(const InputPath& file, const Schema& schema, bool with_targets,
                    const ReadOptions& options, const std::function<void(const Examples&)>& visit,
                    const Monitor& monitor) {
  // Only the count of a small second file can tell whether it has a header.
  const bool small_pair =
      with_targets && !options.outputs.empty() && bytes_in_memory(options.outputs) < kPredictionPiece;
  const std::size_t piece_bytes = small_pair              ? kWholeFile
                                  : schema.has_encoders() ? kHeadingBytes
                                                          : kPredictionPiece;
  read_later({.path = file.path, .opened = file.opened},
             {schema, with_targets, options, piece_bytes, without_repeats(monitor)}, visit);
}

}  // namespace bary::io
