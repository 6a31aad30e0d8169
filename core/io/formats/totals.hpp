// The rows that a spreadsheet adds to a table: totals, subtotals and means.
#pragma once

#include <bary/io/formats/dialect.hpp>

namespace bary::io {

// Sees every row of a file, in order.
class Totals {
 public:
  // What a record calls itself, such as "Total".
  struct Label {
    std::string text;
    bool is_mean = false;
    bool is_plain = false;  // unlike "All" or "Total Recall", it is seldom anything else
    bool is_alone = false;  // the record has no other word
  };
  static std::optional<Label> label_of(const Record& record);
  // False if the line is sure to have no label.
  static bool may_begin(std::string_view first_word);

  void add(std::span<const double> row);

  enum class Finding { row, summary, doubtful };
  // Unless the row is a summary, it is then to be added. `last`: only such rows follow.
  Finding judge(const Label& label, std::span<const double> row, std::size_t line, bool last);
  // Whether each of its numbers is the sum of its column so far, as under AutoSum, which writes no label.
  bool adds_up_all(std::span<const double> row) const;
  // The line of a first row that is called a total, if it adds up those that followed.
  std::optional<std::size_t> leading_total() const;

 private:
  std::vector<double> sums_;
  std::vector<std::size_t> terms_;  // of each sum, but for zeros
  std::vector<double> before_;      // the sums at the last summary
  std::size_t rows_ = 0;
  std::set<std::string> categories_;  // labels that have proved to be data
  std::vector<double> leading_;
  std::size_t leading_line_ = 0;
};

}  // namespace bary::io
