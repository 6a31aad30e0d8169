#include <algorithm>
#include <cmath>

#include <bary/data/series.hpp>

namespace bary {
namespace {

std::optional<SortedColumn> as_sorted(const Rows& rows, std::size_t column) {
  constexpr std::size_t kFewestSteps = 30;
  const bool rises = rows.at(rows.size() - 1, column) > rows.at(0, column);
  if (rows.at(rows.size() - 1, column) == rows.at(0, column)) return std::nullopt;
  std::vector<double> steps;
  for (std::size_t i = 1; i < rows.size(); ++i) {
    const double step = (rows.at(i, column) - rows.at(i - 1, column)) * (rises ? 1 : -1);
    if (step < 0) return std::nullopt;
    if (step > 0) steps.push_back(step);
  }
  if (steps.size() < kFewestSteps) return std::nullopt;
  const double least = std::ranges::min(steps);
  const bool is_even =
      4 * static_cast<std::size_t>(std::ranges::count(steps, least)) > 3 * rows.size();  // weekends may lack
  return SortedColumn{column, rises, is_even && least == std::floor(least)};
}

}  // namespace

std::optional<SortedColumn> sorted_column(const Rows& rows) {
  std::optional<SortedColumn> first;
  for (std::size_t j = 0; j < rows.width() && rows.size() > 0 && !rows.sparse(); ++j) {
    const auto sorted = as_sorted(rows, j);
    if (sorted && sorted->is_clock) return sorted;
    if (!first) first = sorted;
  }
  return first;
}

}  // namespace bary
