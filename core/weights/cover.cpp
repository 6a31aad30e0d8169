#include <unordered_set>

#include <bary/sdk/random.hpp>
#include <bary/weights/cover.hpp>

namespace bary {
namespace {

constexpr std::size_t kPool = 65'536;  // the rows that are looked through, which a stream's sample holds too

}  // namespace

Cover cover_of(const FeatureBlocks& blocks) {
  Cover cover;
  for (const FeatureBlock& block : blocks) {
    if (block.kind == FeatureBlock::Kind::categories) cover.push_back({block.first, block.width});
  }
  return cover;
}

std::size_t count_categories(const Cover& cover) {
  std::size_t count = 0;
  for (const CategoryRange& column : cover) count += column.width;
  return count;
}

std::vector<std::size_t> covering_order(const Rows& rows, std::vector<std::size_t> order,
                                        const Cover& cover) {
  if (cover.empty()) return order;
  std::unordered_set<std::size_t> seen;
  std::vector<bool> brings_new(rows.size());
  for (const std::size_t i : std::span(order).first(std::min(kPool, order.size()))) {
    rows.for_each(i, [&](std::size_t j, double x) {
      const auto holds = [j](const CategoryRange& column) { return j - column.first < column.width; };
      if (x != 0 && std::ranges::any_of(cover, holds) && seen.insert(j).second) brings_new[i] = true;
    });
  }
  std::stable_partition(order.begin(), order.end(), [&](std::size_t i) { return brings_new[i]; });
  return order;
}

RowSource covering(RowSource source, const Cover& cover) {
  if (cover.empty()) return source;
  source.draw = [draw = source.draw, cover](std::size_t count) {
    const Rows pool = draw(std::max(count, kPool));
    auto order = covering_order(pool, indices(pool.size()), cover);
    order.resize(std::min(count, order.size()));
    return pool.select(order);
  };
  return source;
}

}  // namespace bary
