#include <algorithm>
#include <cmath>

#include <bary/data/series.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

std::optional<SortedColumn> as_sorted(const Rows& rows, std::size_t column) {
  constexpr std::size_t kFewestSteps = 30;
  const std::size_t n = rows.size();
  const double rise = rows.at(3 * n / 4, column) - rows.at(n / 4, column);
  if (rise == 0) return std::nullopt;
  const bool rises = rise > 0;
  const auto at = [&](std::size_t i) { return i < n ? rows.at(i, column) * (rises ? 1 : -1) : kInfinity; };
  // A few single rows may be out of place, as where a date is missing or mistyped.
  std::size_t strays = 0;
  std::vector<double> steps;
  double last = -kInfinity;
  for (std::size_t i = 0; i < n; ++i) {
    const bool is_stray = at(i) < last || (at(i) > at(i + 1) && at(i + 1) >= last);
    if (is_stray && ++strays > n / 50) return std::nullopt;
    if (is_stray) continue;
    if (at(i) > last && std::isfinite(last)) steps.push_back(at(i) - last);
    last = at(i);
  }
  if (steps.size() < kFewestSteps) return std::nullopt;
  const double least = std::ranges::min(steps);
  const bool is_even =
      4 * static_cast<std::size_t>(std::ranges::count(steps, least)) > 3 * rows.size();  // weekends may lack
  return SortedColumn{column, rises, is_even && least == std::floor(least)};
}

}  // namespace

std::optional<SortedColumn> sorted_column(const Rows& rows, const FeatureBlocks& blocks) {
  std::optional<SortedColumn> first;
  const FeatureBlocks whole{{.name = "", .width = rows.width(), .sparse = rows.sparse()}};
  for (const FeatureBlock& block : blocks.empty() ? whole : blocks) {
    for (std::size_t j = block.first; j < block.end() && rows.size() > 0 && !block.sparse; ++j) {
      const auto sorted = as_sorted(rows, j);
      if (sorted && sorted->is_clock) return sorted;
      if (!first) first = sorted;
    }
  }
  return first;
}

}  // namespace bary
