#include <unordered_map>

#include <bary/data/row_source.hpp>
#include <bary/tuning/clusters.hpp>

namespace bary {

std::vector<std::size_t> by_category(const Dataset& data, std::vector<std::size_t> order) {
  constexpr std::size_t kMostTogether = 16;
  FeatureBlocks blocks = data.blocks;
  std::erase_if(blocks,
                [](const FeatureBlock& block) { return block.kind != FeatureBlock::Kind::categories; });
  if (blocks.empty() || data.features.size() == 0) return order;
  std::unordered_map<std::size_t, std::size_t> seen;  // by feature
  std::vector<std::uint64_t> keys(data.size());
  for (std::size_t k = 0; k < order.size(); ++k) {
    const FeatureBlock& block = blocks[k % blocks.size()];  // several such columns share the rows
    std::size_t category = data.features.width();
    data.features.for_each(order[k], [&](std::size_t j, double x) {
      if (j >= block.first && j < block.end() && x != 0) category = j;
    });
    keys[order[k]] = draw_key(0, category, seen[category]++ / kMostTogether);
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return keys[i]; });
  return order;
}

}  // namespace bary
