#include <bary/io/columns/names.hpp>
#include <bary/io/formats/sentences.hpp>

namespace bary::io {
namespace {

namespace fs = std::filesystem;

bool holds_sentences(const FormatEntry& entry) { return entry.parse != nullptr; }

// Those whose extensions name a format of sentences; a treebank also has a README.
std::vector<fs::path> sentence_files(const fs::path& path) {
  if (std::error_code absent; !fs::is_directory(path, absent)) return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& file : fs::recursive_directory_iterator(path)) {
    if (file.is_directory() || file.path().filename().string().starts_with('.')) continue;
    const std::string extension = extension_of(file.path());
    const FormatEntry* entry = recognise({"", extension, {}}, holds_sentences);
    if (is_among(extension, entry->extensions)) files.push_back(file.path());
  }
  if (files.empty())
    throw InputError(path.string() + " holds no file of sentences, such as *.mrg or *.conllu");
  std::ranges::sort(files);
  return files;
}

const FormatEntry& format_of(const TextPieces& text, const ReadOptions& options,
                             const Expectation& expected) {
  const Source source = text.source();
  const FormatEntry* entry = options.format != Format::automatic
                                 ? &entry_of(options.format)
                                 : recognise({text.text(), source.extension, expected}, holds_sentences);
  const bool named_table = options.format == Format::automatic &&
                           (source.extension == ".csv" || is_among(source.extension, kJsonLines.extensions));
  if (holds_sentences(*entry) && !named_table) return *entry;
  throw UsageError(
      concat(source.name, " is a table, and sentences are expected",
             expected.trained ? "" : "; name the column that joins its rows into sequences with --group"));
}

bool begins_with_names(std::string_view text, const Expectation& expected) {
  const auto cells = split(text.substr(0, text.find('\n')), " \t");
  constexpr std::string_view kUsualNames =
      "word words token tokens form text lemma pos upos xpos tag tags label labels chunk ner entity";
  const Names names(expected.names);
  return !cells.empty() && std::ranges::all_of(cells, [&](std::string_view cell) {
    return names.has(cell) || (cells.size() > 1 && is_among(last_word(cell), kUsualNames));
  });
}

}  // namespace

void read_sentences(const InputPath& place, const ReadOptions& options, const Expectation& expected,
                    std::size_t piece_bytes, const Monitor& monitor,
                    const std::function<void(std::shared_ptr<const Sentences>)>& visit) {
  const fs::path& path = place.path;
  const std::vector<fs::path> files = sentence_files(path);
  bool any = false;
  for (const fs::path& own : files) {
    const std::shared_ptr<Input> input = InputPath(own, place.opened).open();
    TextPieces text(*input, options, piece_bytes);
    const FormatEntry* format = nullptr;  // until there are sentences
    while (text.extend()) {
      const FormatEntry& entry = format != nullptr ? *format : format_of(text, options, expected);
      const std::size_t length = text.is_last() ? text.text().size() : entry.complete_length(text.text());
      const auto piece = std::make_shared<Sentences>(text.source());
      piece->bytes = text.text().substr(0, length);
      piece->format = entry.format;
      piece->has_header =
          format == nullptr && options.header.value_or(begins_with_names(piece->bytes, expected));
      entry.parse(*piece);
      if (piece->size() == 0) continue;
      text.take(length);
      format = &entry;
      if (!std::exchange(any, true)) {
        const std::string counts =
            concat(", ", piece->size(), piece->size() == 1 ? " sentence, " : " sentences, ", piece->tokens(),
                   piece->tokens() == 1 ? " token" : " tokens");
        monitor.note(concat(piece->name, ": ", entry.name, text.is_last() ? counts : "",
                            files.size() > 1 ? concat(", and ", files.size() - 1, " more files") : ""));
      }
      visit(piece);
    }
  }
  if (!any)
    throw InputError(concat(path == "-" ? "standard input" : path.string(), ": there are no sentences"));
}

}  // namespace bary::io
