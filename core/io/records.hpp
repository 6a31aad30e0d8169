// Delimited text, record by record: RFC 4180 with any delimiter, or cells between runs of blanks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace bary::io {

inline constexpr char kBlanks = ' ';
inline constexpr char kNoDelimiter = '\n';

// Each cell is trimmed. A quote is special only at the start of a cell.
class RecordReader {
 public:
  RecordReader(std::string_view text, char delimiter, std::size_t offset = 0)
      : text_(text), delimiter_(delimiter), at_(offset) {}

  // False at the end of the text. Of too many cells, it keeps one more than kMostColumns.
  bool next(std::vector<std::string>& cells);

  // Of the record that `next` gave last.
  std::size_t end() const { return at_; }
  std::size_t lines() const { return lines_; }
  bool quote_unclosed() const { return unclosed_; }

 private:
  bool at_blank() const;
  bool at_cell_end() const;
  void read_quoted(std::string& cell);

  std::string_view text_;
  char delimiter_;
  std::size_t at_;
  std::size_t lines_ = 0;
  bool unclosed_ = false;
};

// One line of CSV, quoted so that no usual delimiter splits a cell.
std::string csv_line(const std::vector<std::string>& cells);

// With an apostrophe before each cell that a spreadsheet would take for a formula.
std::string without_formulas(std::string_view csv);

}  // namespace bary::io
