#include <atomic>

#include <fast_float/fast_float.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/records.hpp>

#include "formats.hpp"

namespace bary::io {
namespace {

constexpr std::size_t kHead = 200;  // records that say whether there is a header

InputError ragged(const Source& source, std::size_t line, const Record& record, std::size_t width) {
  return source.error(line, concat("this row has ", record.size(), record.size() == 1 ? " cell" : " cells",
                                   ", and the others have ", width));
}

std::size_t filled(const Record& record) {
  return record.rend() -
         std::find_if(record.rbegin(), record.rend(), [](const std::string& cell) { return !cell.empty(); });
}

// A header may carry NumPy's comment sign, or lack the rows' last delimiter or the cell above R's row names.
void mend_header(Record& header, const Dialect& dialect) {
  if (header[0] == "#" && dialect.delimiter == kBlanks) header.erase(header.begin());
  if (!header.empty() && header[0].starts_with("# ")) header[0].erase(0, 2);
  if (header.size() + 1 == dialect.width && std::ranges::none_of(header, is_number)) {
    header.insert(dialect.ends_with_delimiter ? header.end() : header.begin(), "");
  }
}

// Such a line is one record, and neither blank nor a comment, so it need not be split to be counted.
bool is_plain(std::string_view line) {
  return !line.empty() && line[0] >= '-' && line[0] <= 'z' && line[0] != ';' && line[0] != '`' &&
         line[0] != '=' && !line.starts_with("--") && line.find('"') == std::string_view::npos;
}

std::string_view line_at(std::string_view text, std::size_t at) {
  return text.substr(at, text.find('\n', at) - at);
}

// False unless the record at `at` is nothing but finite numbers, one for each place of the row.
bool read_numbers(std::string_view text, std::size_t at, char delimiter, std::span<double> row) {
  const char* next = text.data() + at;
  const char* const end = text.data() + text.size();
  for (std::size_t j = 0; j < row.size(); ++j) {
    const auto [stop, status] = fast_float::from_chars(next, end, row[j]);
    const char after = stop == end ? '\n' : *stop;
    if (status != std::errc() || !std::isfinite(row[j]) || after != (j + 1 < row.size() ? delimiter : '\n'))
      return false;
    next = stop + 1;
  }
  return true;
}

}  // namespace

// Where the records of the table lie.
struct DelimitedReader::Index {
  std::vector<std::size_t> offsets;
  std::vector<std::size_t> lines;
  std::vector<Record> head;         // the first of them
  std::vector<std::size_t> titles;  // the lines above them
  std::size_t length = 0;           // of the text, up to a record that goes on in the next piece

  template <class Unwanted>
  void drop_if(Unwanted unwanted) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < offsets.size(); ++i) {
      if (unwanted(i)) continue;
      offsets[kept] = offsets[i];
      lines[kept++] = lines[i];
    }
    offsets.resize(kept);
    lines.resize(kept);
  }
};

DelimitedReader::Index DelimitedReader::index_records(const Source& source, std::string_view text, bool first,
                                                      bool last) {
  Index index;
  Record record;
  std::size_t line = 1;
  for (std::size_t& at = index.length; at < text.size();) {
    const std::size_t offset = at;
    const std::size_t number = line;
    const std::string_view rest = line_at(text, at);
    const bool in_head =
        first && index.head.size() < std::clamp<std::size_t>(kMostColumns / dialect_.width, 2, kHead);
    if (rest.empty() || (!in_head && is_plain(rest))) {
      at += rest.size() + 1;
      ++line;
      if (rest.empty()) continue;
    } else {
      RecordReader reader(text, dialect_.delimiter, at);
      reader.next(record);
      if (reader.quote_unclosed() && !last) break;
      if (reader.quote_unclosed()) throw source.error(line, "a quote opens here and is never closed");
      if (record.size() > kMostColumns) throw source.error(line, too_many_columns());
      at = reader.end();
      line += reader.lines();
      if (is_blank(record)) continue;
      if (first && index.titles.size() < dialect_.titles) {
        index.titles.push_back(number);
        continue;
      }
      if (first && index.head.empty()) mend_header(record, dialect_);
      if (record.size() != dialect_.width && !record.empty() && record[0].starts_with('#')) continue;
      if (filled(record) > dialect_.width) throw ragged(source, number, record, dialect_.width);
      if (in_head && (index.head.empty() || record != index.head[0] || index.head.size() < 2))
        index.head.push_back(record);
    }
    index.offsets.push_back(offset);
    index.lines.push_back(number);
  }
  index.length = std::min(index.length, text.size());
  return index;
}

// A spreadsheet leaves empty columns on the right, which only the whole file or its header can tell.
std::optional<Record> DelimitedReader::take_header(const Source& source, Index& index, bool last,
                                                   std::size_t& width) {
  std::vector<Record> head = index.head;
  for (const Record& record : head) width = std::max(width, filled(record));
  for (Record& record : head) record.resize(width);
  if (!is_header(head[0], std::span(head).subspan(1), index.lines.size() - 1, options_)) {
    if (!last) width = std::min(index.head[0].size(), dialect_.width);
    return std::nullopt;
  }
  if (index.head[0].size() < width) throw ragged(source, index.lines[0], index.head[0], width);
  const bool second = head.size() > 2 && is_second_header(head[1], std::span(head).subspan(2));
  if (second)
    monitor_.note(concat(source.name, ":", index.lines[1], ": skipped this second row of the header"));
  index.drop_if([&](std::size_t i) { return i <= (second ? 1 : 0); });
  return index.head[0];
}

void DelimitedReader::drop_total(const Source& source, std::string_view text, bool whole, Index& index,
                                 Matrix<double>& numbers) const {
  Record record;
  RecordReader(text, dialect_.delimiter, index.offsets.back()).next(record);
  std::erase(record, "");
  const std::string word = record.empty() ? "" : lower_case(record[0].substr(0, record[0].find(':')));
  if (word != "total" && word != "totals" && word != "grand total" && word != "sum") return;
  const std::size_t rows = numbers.rows() - 1;
  bool adds_up = false;
  for (std::size_t j = 0; j < numbers.columns() && whole && rows > 1 && !adds_up; ++j) {
    double sum = 0;
    for (std::size_t i = 0; i < rows; ++i) sum += std::isnan(numbers(i, j)) ? 0 : numbers(i, j);
    adds_up = std::abs(numbers(rows, j) - sum) < 1e-3 * std::abs(sum);
  }
  const std::string place = concat(source.name, ":", source.lines_before + index.lines.back());
  if (!adds_up) return monitor_.warn(place + ": this row is read as an example; if it is a total, remove it");
  monitor_.note(place + ": skipped this row, which adds up the others");
  index.drop_if([&](std::size_t i) { return i == rows; });
  numbers = Matrix<double>(numbers.view().slice(0, rows));
}

Table DelimitedReader::read(const Source& source, std::string_view text, bool last, const Take& take) {
  const bool first = width_ == 0;
  if (first) dialect_ = Dialect::detect(text, options_);
  const char delimiter = dialect_.delimiter;
  Table table{source.name, delimiter == '\t'      ? Format::tsv
                           : delimiter == kBlanks ? Format::text
                                                  : Format::csv};
  Index index = index_records(source, text, first, last);
  if (index.offsets.empty()) return table;

  std::size_t width = width_;
  std::optional<Record> header;
  if (first) {
    const std::size_t top = index.offsets[0];
    header = take_header(source, index, last, width);
    header_line_ = header && width > 1 && std::ranges::none_of(*header, is_number) ? line_at(text, top) : "";
  }
  index.drop_if([&](std::size_t i) {
    const std::size_t at = index.offsets[i];
    if (header_line_.empty() || !text.substr(at).starts_with(header_line_) ||
        line_at(text, at) != header_line_)
      return false;
    monitor_.note(concat(source.name, ":", source.lines_before + index.lines[i],
                         ": skipped the header, which recurs here"));
    return true;
  });
  if (index.offsets.empty()) {
    if (!first) take(index.length);
    return table;
  }
  // Rows that are far too short would otherwise have their memory before they are refused.
  if (index.offsets.size() > 2 * text.size() / width + 1) {
    Record record;
    for (std::size_t i = 0; i < index.offsets.size(); ++i) {
      RecordReader(text, delimiter, index.offsets[i]).next(record);
      if (record.size() < width) throw ragged(source, index.lines[i], record, width);
    }
  }
  Matrix<double> numbers(index.offsets.size(), first ? dialect_.width : width_);
  width = std::max(width, fill(source, text, index.offsets, index.lines, width, numbers.view()));
  if (last) drop_total(source, text, first, index, numbers);
  if (header) names_ = std::move(*header);
  if (header) names_.resize(width);
  for (const std::size_t line : index.titles)
    monitor_.note(concat(source.name, ":", line, ": skipped this line above the table"));

  width_ = width;
  table.names = names_;
  table.numbers = width == numbers.columns() ? std::move(numbers)
                                             : Matrix<double>(numbers.view().slice_columns(0, width));
  table.lines = std::move(index.lines);
  table.spellings = [kept = std::make_shared<const std::string>(take(index.length)), delimiter, width,
                     offsets = std::move(index.offsets)](std::size_t row, Record& record) {
    RecordReader(*kept, delimiter, offsets[row]).next(record);
    record.resize(width);
  };
  return table;
}

std::size_t DelimitedReader::fill(const Source& source, std::string_view text,
                                  std::span<const std::size_t> offsets, std::span<const std::size_t> lines,
                                  std::size_t width, View<double> numbers) const {
  std::atomic<std::size_t> widest = 0;
  const bool plain = std::ranges::count(dialect_.marks, Mark::comma) == 0;
  parallel_pieces(numbers.rows, 4096, [&](std::size_t first, std::size_t count) {
    monitor_.progress("reading", first, numbers.rows);
    Record record;
    std::size_t used = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      if (plain && read_numbers(text, offsets[i], dialect_.delimiter, numbers.row(i))) {
        used = numbers.columns;
        continue;
      }
      RecordReader(text, dialect_.delimiter, offsets[i]).next(record);
      if (record.size() < width || filled(record) > numbers.columns)
        throw ragged(source, lines[i], record, record.size() < width ? width : numbers.columns);
      used = std::max(used, filled(record));
      for (std::size_t j = 0; j < numbers.columns; ++j)
        numbers(i, j) = j < record.size() ? dialect_.number(record[j], j) : kNaN;
    }
    for (std::size_t seen = widest; seen < used && !widest.compare_exchange_weak(seen, used);) continue;
  });
  monitor_.progress("reading", 1, 1);
  return widest;
}

}  // namespace bary::io
