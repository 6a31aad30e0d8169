// The cells of a table, one row at a time. Its text is fetched only if it is asked for.
#pragma once

#include <bary/io/numerals.hpp>
#include <bary/io/table.hpp>

namespace bary::io {

class RowCursor {
 public:
  explicit RowCursor(const Table& table) : table_(table), values_(table.width()) {}

  void move_to(std::size_t row) {
    row_ = row;
    spelled_ = false;
    double* const values = values_.data();
    if (table_.numbers.sparse()) std::fill(values_.begin(), values_.end(), 0);
    table_.numbers.for_each(row, [values](std::size_t j, double x) { values[j] = x; });
  }
  double number(std::size_t j) const { return values_[j]; }
  // As the file has it. Only if the table has spellings.
  const std::string& spelling(std::size_t j) {
    if (!std::exchange(spelled_, true)) table_.spellings(row_, cells_);
    return cells_[j];
  }
  // Numbers have one spelling each, and all missing values are "".
  std::string text(std::size_t j) {
    if (!std::isnan(values_[j])) return spell(values_[j]);
    return !table_.spellings || is_missing(spelling(j)) ? "" : spelling(j);
  }

 private:
  const Table& table_;
  std::size_t row_ = 0;
  std::vector<double> values_;
  bool spelled_ = false;
  std::vector<std::string> cells_;
};

inline InputError not_a_number(std::string_view place, std::string_view column, std::string_view word,
                               std::string_view way_out) {
  if (!std::isnan(read_numeral(word, Mark::point))) {
    return InputError(concat(place, ": in ", column, ", the comma of ", quote(word),
                             " may mark thousands or decimals; write the numbers without one"));
  }
  return InputError(concat(place, ": ", column, " holds numbers, but ", quote(word),
                           " is not a plain, finite one; ", way_out));
}

}  // namespace bary::io
