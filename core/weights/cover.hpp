// Under Nyström, a category that no centre has is lost, and of thousands of categories random centres miss
// many. So the rows that bring a new one are drawn first.
#pragma once

#include <bary/data/feature_blocks.hpp>
#include <bary/data/row_source.hpp>

namespace bary {

// The indicators of one column.
struct CategoryRange {
  std::size_t first = 0;
  std::size_t width = 0;
};
using Cover = std::vector<CategoryRange>;

Cover cover_of(const FeatureBlocks& blocks);
std::size_t count_categories(const Cover& cover);

// Moves those rows to the front. Model files depend on it, as they do on draw_key.
std::vector<std::size_t> covering_order(const Rows& rows, std::vector<std::size_t> order, const Cover& cover);
// The same source, which draws in that order.
RowSource covering(RowSource source, const Cover& cover);

}  // namespace bary
