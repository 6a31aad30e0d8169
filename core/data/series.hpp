// The column that a table is sorted by, which is often time.
#pragma once

#include <optional>

#include <bary/data/feature_blocks.hpp>

namespace bary {

struct SortedColumn {
  std::size_t column;
  bool rises;
  // It counts whole, even steps, as days do. Every value within its range is taken, so new rows lie beyond
  // it.
  bool is_clock;
};

// The first dense column that takes many values, and only rises or only falls but for a few rows; a clock
// comes before any other.
std::optional<SortedColumn> sorted_column(const Rows& rows, const FeatureBlocks& blocks = {});

}  // namespace bary
