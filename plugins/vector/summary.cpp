#include "summary.hpp"

#include <cmath>

namespace bary::vector {
namespace {

using Counts = std::map<double, double>;

double lower_median(const Counts& counts) {
  double total = 0;
  for (const auto& [value, count] : counts) total += count;
  auto entry = counts.begin();
  for (double passed = entry->second; 2 * passed < total; passed += entry->second) ++entry;
  return entry->first;
}

}  // namespace

void Range::merge(ByteReader& state) {
  const auto low = state.read<double>();
  const auto high = state.read<double>();
  if (low == kInfinity && high == -kInfinity) return;
  ByteReader::require(std::isfinite(low) && std::isfinite(high) && low <= high);
  add(low);
  add(high);
}

double median_of(const Sketch& sketch) {
  Counts values;
  for (const CountedRow& row : sketch.rows()) values[row.values[0]] = row.count;
  return lower_median(values);
}

double deviation_of(const Sketch& sketch) {
  const double centre = median_of(sketch);
  Counts distances;
  for (const CountedRow& row : sketch.rows()) {
    if (row.values[0] != centre) distances[std::abs(row.values[0] - centre)] += row.count;
  }
  return distances.empty() ? 1 : lower_median(distances);
}

}  // namespace bary::vector
