#include <bary/data/fence.hpp>

namespace bary {
namespace {

// How far a value may lie, beside the `wild` distances before the others; all descending. In a Pareto tail of
// index ξ, r · log(d_r / d_r+1) is exponential with the mean ξ.
double reach_of(std::span<const double> distances, std::size_t wild, double gap) {
  constexpr std::size_t kTail = 20;
  constexpr double kSurprise = 12;  // minus the logarithm of a chance
  const std::size_t end = std::min(wild + kTail, distances.size() / 2);
  double index = 0;
  for (std::size_t r = wild + 1; r < end; ++r)
    index += static_cast<double>(r) * std::log(distances[r - 1] / distances[r]) /
             static_cast<double>(end - wild - 1);
  return distances[wild] * std::max(gap, std::exp(kSurprise * index / std::max<double>(wild, 1)));
}

}  // namespace

Fence Fence::of(std::vector<double> values, Rule rule) {
  constexpr std::size_t kFewValues = 20;  // which show no tail, and so need a wider gap
  constexpr double kWideGap = 100;
  constexpr double kRare = 0.05;  // shares of the cells
  constexpr double kCommon = 1.0 / 3;
  std::erase_if(values, [](double x) { return std::isnan(x); });
  std::ranges::sort(values);
  std::vector<double> distances;
  std::ranges::unique_copy(values, std::back_inserter(distances));
  if (distances.size() < 4 || values.size() < kFewValues) return {};
  const double middle = distances[distances.size() / 2];
  for (double& x : distances) x = std::abs(x - middle);
  std::ranges::sort(distances, std::greater());
  const double gap = distances.size() < kFewValues ? std::max(rule.gap, kWideGap) : rule.gap;

  for (std::size_t wild = std::min(rule.most_wild, distances.size() / 4);; --wild) {
    const double reach = reach_of(distances, wild, gap);
    if (wild > 0 && distances[wild - 1] <= reach) continue;
    const auto first = std::ranges::lower_bound(values, middle - reach);
    const auto last = std::ranges::upper_bound(values, middle + reach);
    const Fence fence{middle - reach, middle + reach, *first, *std::prev(last)};
    const double share = 1 - static_cast<double>(last - first) / static_cast<double>(values.size());
    if (wild == 0 || share <= kRare) return fence;
    // A code may be common, but is then very far. A common zero is a true one.
    const bool has_zeros = fence.is_wild(0) && std::ranges::binary_search(values, 0);
    if (share <= kCommon && distances[wild - 1] > kWideGap * distances[wild] && !has_zeros) return fence;
  }
}

}  // namespace bary
