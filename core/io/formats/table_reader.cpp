#include <bary/io/formats/table_reader.hpp>

namespace bary::io {

TableReader::TableReader(const InputPath& file, ReadOptions options, Expectation expected,
                         std::size_t piece_bytes, Monitor monitor)
    : input_(file.open()),
      file_{*input_, std::move(options), std::move(expected), piece_bytes, std::move(monitor)} {
  const Clues clues{file_.input.magic(), file_.input.extension(), file_.expected};
  const Format given = file_.options.format;
  format_ = given != Format::automatic
                ? &entry_of(given)
                : recognise(clues, [](const FormatEntry& entry) { return entry.binary; });
  if (format_ != nullptr && format_->open == nullptr)
    throw UsageError(concat("--format ", format_->name, " holds sentences, and a table is expected"));
  if (format_ == nullptr || !format_->binary) file_.text.emplace(file_.input, file_.options, piece_bytes);
  if (format_ != nullptr) parser_ = format_->open(file_);
}

Table TableReader::parse() {
  if (!file_.text) return parser_();
  const auto is_text_table = [](const FormatEntry& entry) { return entry.open != nullptr && !entry.binary; };
  while (file_.text->extend()) {
    // The first lines from a pipe may be too few to tell.
    const bool untouched = file_.text->source().lines_before == 0;
    if (untouched && file_.options.format == Format::automatic) {
      format_ = recognise({file_.text->text(), file_.input.extension(), file_.expected}, is_text_table);
      parser_ = format_->open(file_);
    }
    if (Table table = parser_(); table.size() > 0) return table;
  }
  return {};
}

std::optional<Table> TableReader::next() {
  Table table = parse();
  table.rows_before = std::exchange(rows_, rows_ + table.size());
  if (rows_ == 0) throw InputError(file_.input.name() + ": there are no rows of data");
  return table.size() > 0 ? std::optional(std::move(table)) : std::nullopt;
}

Table read_table(const InputPath& file, const ReadOptions& options, const Expectation& expected,
                 const Monitor& monitor) {
  return TableReader(file, options, expected, kWholeFile, monitor).next().value_or(Table());
}

ReadOptions for_further_file(const ReadOptions& options) {
  return {.missing = options.missing, .decimal = options.decimal, .encoding = options.encoding};
}

std::string describe(const Table& table) {
  std::string text = concat(table.source, ": ", name_of(table.format));
  if (!table.has_lines || table.indexed || !table.declared.empty()) return text;
  return text + (table.names.empty() ? " without a header" : " with a header");
}

}  // namespace bary::io
