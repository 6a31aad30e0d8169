// The rows that a spreadsheet adds to a table: totals, subtotals and means.
#pragma once

#include <bary/io/formats/dialect.hpp>

namespace bary::io {

// Sees every row of a file, in order.
class Totals {
 public:
  // What the record calls itself, such as "Total"; empty if it is nothing of the kind.
  static std::string label_of(const Record& record);
  // False if the line is sure to have no label.
  static bool may_begin(std::string_view first_word);

  void add(std::span<const double> row);

  enum class Finding { row, summary, doubtful };
  // Of a row with a label. Unless it is a summary, it is then to be added.
  Finding judge(const std::string& label, std::span<const double> row, bool last);

 private:
  std::vector<double> sums_;
  std::vector<double> before_;  // the sums at the last summary
  std::size_t rows_ = 0;
  std::set<std::string> categories_;  // labels that have proved to be data
};

}  // namespace bary::io
