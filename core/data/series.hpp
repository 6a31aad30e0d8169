// The column that a table is sorted by, which is often time.
#pragma once

#include <optional>

#include <bary/data/rows.hpp>

namespace bary {

struct SortedColumn {
  std::size_t column;
  bool rises;
  // It counts whole, even steps, as days do. Every value within its range is taken, so new rows lie beyond
  // it.
  bool is_clock;
};

// The first of dense rows that takes many values, and only rises or only falls; a clock comes before any
// other.
std::optional<SortedColumn> sorted_column(const Rows& rows);

}  // namespace bary
