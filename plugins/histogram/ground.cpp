#include "ground.hpp"

#include <algorithm>

namespace bary::histogram {
namespace {

constexpr double kFinest = 1.0 / 500;

double median(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

using CostRows = std::vector<std::vector<double>>;

CostRows parse_costs(const sdk::SmallTable& table) {
  CostRows rows;
  for (const sdk::Record& cells : table.rows) {
    auto& row = rows.emplace_back();
    for (const std::string_view cell : cells) {
      row.push_back(table.number(cell));
      if (row.back() >= 0 && row.back() <= 1e100) continue;
      throw InputError(concat("row ", rows.size(), " of the cost matrix has '", cell.substr(0, 40),
                              "'; it must hold numbers from 0 to 1e100 only, without a header"));
    }
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].size() == rows.size()) continue;
    throw InputError(concat("the cost matrix must be square, but row ", i + 1, " of its ", rows.size(),
                            " has ", rows[i].size(), " numbers"));
  }
  return rows;
}

}  // namespace

Ground::Ground(const std::vector<std::size_t>& sides) {
  for (std::size_t k = sides.size(); k-- > 0;) {
    if (sides[k] > 1) axes_.insert(axes_.begin(), {sides[k], bins_});
    bins_ *= sides[k];
    largest_cost_ += axis_cost(0, sides[k] - 1);
  }
  if (axes_.empty()) axes_.push_back({1, 1});
  largest_cost_ = std::max(largest_cost_, 1.0);
  fine_cost_ = std::max(kFinest * largest_cost_, 1.0);
}

Ground Ground::grid(std::string_view sides) {
  constexpr double kMostBins = 1 << 24;
  const std::string text = lower_case(sides);
  std::vector<std::size_t> lengths;
  double bins = 1;
  for (const std::string_view side : split(text, "x")) {
    const double length = parse_number(side);
    bins *= length;
    if (!(length >= 1 && length == std::floor(length) && bins <= kMostBins)) break;
    lengths.push_back(static_cast<std::size_t>(length));
  }
  if (std::ssize(lengths) == 1 + std::count(text.begin(), text.end(), 'x')) return Ground(lengths);
  throw InputError(concat("the option grid must be ROWSxCOLUMNS, as 8x16, with at most ", kMostBins,
                          " bins, not '", sides, "'"));
}

Ground Ground::matrix(const sdk::SmallTable& costs) {
  const CostRows rows = parse_costs(costs);
  std::vector<double> cheapest;
  std::vector<double> entries;
  for (std::vector<double> row : rows) {
    entries.insert(entries.end(), row.begin(), row.end());
    std::erase(row, 0.0);
    if (!row.empty()) cheapest.push_back(*std::min_element(row.begin(), row.end()));
  }
  if (cheapest.empty()) throw InputError("the cost matrix has no cost above 0");
  Ground ground({rows.size()});
  ground.largest_cost_ = *std::max_element(entries.begin(), entries.end());
  // A few huge entries, which forbid their moves, say nothing about the scale.
  ground.fine_cost_ =
      std::max(median(cheapest), kFinest * std::min(ground.largest_cost_, 12 * median(entries)));
  ground.matrix_ = std::move(entries);
  return ground;
}

double Ground::cost(std::size_t from, std::size_t to) const {
  double sum = 0;
  for (const Axis& axis : axes_) sum += axis_cost(axis.position(from), axis.position(to));
  return sum;
}

}  // namespace bary::histogram
