// What the first records of a delimited file say about all of it.
#pragma once

#include <bary/io/numerals.hpp>
#include <bary/io/table.hpp>

namespace bary::io {

using Record = std::vector<std::string>;

struct Dialect {
  char delimiter = ',';
  std::size_t width = 1;      // cells in a record
  std::size_t titles = 0;     // records above the table, not counting blank ones
  std::vector<Mark> marks{};  // of each column
  bool ends_with_delimiter = false;

  static Dialect detect(std::string_view text, const TableOptions& options);

  // NaN unless the cell is a number.
  double number(std::string_view cell, std::size_t column) const {
    return read_numeral(cell, column < marks.size() ? marks[column] : Mark::unknown);
  }
};

// Whether some spelling of a number is that cell.
inline bool is_number(const std::string& cell) { return !std::isnan(read_numeral(cell, Mark::point)); }

// Empty, or only the rule or the fence of a table in Markdown.
bool is_blank(const Record& record);

// Whether `first`, just below the header, gives the units of the records `below` it or goes on naming them.
bool is_second_header(const Record& first, std::span<const Record> below);

// Whether `first` names the columns of the records `below` it, of which there are `rows` in all.
bool is_header(const Record& first, std::span<const Record> below, std::size_t rows,
               const TableOptions& options);

}  // namespace bary::io
