// Where the nodes of a grid go. A cell's error is about its share of the rows times its width, and the sum of
// those is least when the density of the nodes is the root of the density of the rows.
#pragma once

#include <numeric>

#include <bary/sdk/census.hpp>

namespace bary::sdk::detail {

using CensusValues = std::vector<Census::Value>;

// Of the values that are no atoms.
inline double quantile(const CensusValues& values, double share) {
  double left = 0;
  for (const Census::Value& value : values) left += value.is_atom ? 0 : share * value.rows;
  for (const Census::Value& value : values) {
    if (value.is_atom) continue;
    left -= value.rows;
    if (left <= 0) return value.at;
  }
  return values.back().at;
}

// Far from the median only the logarithm of a distance counts, so that outliers take few nodes.
inline std::vector<double> tamed_places(const CensusValues& values) {
  const double median = quantile(values, 0.5);
  const double spread = std::max(quantile(values, 0.75) - quantile(values, 0.25), 1e-300);
  std::vector<double> places;
  places.reserve(values.size());
  for (const Census::Value& value : values)
    places.push_back(std::asinh(std::clamp((value.at - median) / spread, -1e300, 1e300)));
  return places;
}

// For each value, the share of the nodes that belong below it. A third follow the rows alone, so that a
// cluster has its own however narrow it is.
inline std::vector<double> shares_below(const CensusValues& values, std::span<const double> places) {
  const auto half_of = [&](std::size_t i) { return values[i].is_atom ? 0 : values[i].rows / 2; };
  std::vector<double> by_rows{0};
  std::vector<double> by_error{0};
  for (std::size_t i = 1; i < values.size(); ++i) {
    const double rows = half_of(i - 1) + half_of(i);
    by_rows.push_back(by_rows.back() + rows);
    by_error.push_back(by_error.back() + std::sqrt(rows * std::max(places[i] - places[i - 1], 0.0)));
  }
  std::vector<double> shares(values.size());
  for (std::size_t i = 1; i < shares.size(); ++i)
    shares[i] = (by_rows[i] / (by_rows.back() + 1e-300) + 2 * by_error[i] / (by_error.back() + 1e-300)) / 3;
  return shares;
}

// At most `count` of the values, with both ends and the atoms. On a circle, distances count in full.
inline CensusValues place_nodes(const CensusValues& values, std::size_t count, bool is_circle) {
  if (values.size() <= count) return values;
  std::vector<double> places;
  for (const Census::Value& value : values) places.push_back(value.at);
  const std::vector<double> shares = shares_below(values, is_circle ? places : tamed_places(values));

  std::set<std::size_t> chosen{0, values.size() - 1};
  for (std::size_t i = 0; i < values.size() && chosen.size() < count; ++i) {
    if (values[i].is_atom) chosen.insert(i);
  }
  const std::size_t cells = count - chosen.size() + 1;
  for (std::size_t k = 1; k < cells; ++k) {
    const double share = shares.back() * static_cast<double>(k) / static_cast<double>(cells);
    const std::size_t above = std::lower_bound(shares.begin() + 1, shares.end() - 1, share) - shares.begin();
    chosen.insert(shares[above] - share < share - shares[above - 1] ? above : above - 1);
  }
  CensusValues nodes;
  for (const std::size_t i : chosen) nodes.push_back(values[i]);
  return nodes;
}

}  // namespace bary::sdk::detail
