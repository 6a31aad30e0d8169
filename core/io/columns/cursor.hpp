// The cells of a table, one row at a time. Its text is fetched only if it is asked for.
#pragma once

#include <bary/algebra/machine.hpp>
#include <bary/io/table.hpp>

namespace bary::io {

class RowCursor {
 public:
  explicit RowCursor(const Table& table) : table_(table), values_(table.width()) {}
  RowCursor(const Table& table, std::size_t row) : RowCursor(table) { move_to(row); }

  void move_to(std::size_t row) {
    row_ = row;
    spelled_ = false;
    double* const values = values_.data();
    if (table_.numbers.sparse()) std::fill(values_.begin(), values_.end(), 0);
    table_.numbers.for_each(row, [values](std::size_t j, double x) { values[j] = x; });
  }

  double number(std::size_t j) const { return values_[j]; }
  // As the file has it. It lasts until the next call.
  const std::string& text(std::size_t j) {
    if (!table_.spellings) {
      cells_.assign(1, std::isnan(values_[j]) ? "" : spell(values_[j]));
      return cells_[0];
    }
    if (!std::exchange(spelled_, true)) table_.spellings(row_, cells_);
    return cells_[j];
  }
  bool is_empty() {
    for (std::size_t j = 0; j < values_.size(); ++j) {
      if (!std::isnan(values_[j]) || !text(j).empty()) return false;
    }
    return true;
  }

 private:
  const Table& table_;
  std::size_t row_ = 0;
  std::vector<double> values_;
  bool spelled_ = false;
  std::vector<std::string> cells_;
};

// visit(cursor, row) for each row, on many threads.
template <class Visit>
void for_each_row(const Table& table, Visit visit) {
  parallel_pieces(table.size(), 4096, [&](std::size_t first, std::size_t count) {
    RowCursor row(table);
    for (std::size_t i = first; i < first + count; ++i) {
      row.move_to(i);
      visit(row, i);
    }
  });
}

// A sparse row is full of zeros, and may be too wide for a cursor.
inline bool is_empty_row(const Table& table, std::size_t row) {
  return !table.numbers.sparse() && RowCursor(table, row).is_empty();
}

}  // namespace bary::io
