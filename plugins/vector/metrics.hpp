// The figures of one target, as sums over the examples.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary::vector {

enum Counter {
  kRows,
  kAbsoluteError,
  kSquaredError,
  kTruth,
  kSquaredTruth,
  kWithinBand,
  kBandWidth,
  kCounters
};

// The centre is subtracted before squaring, so that a large offset costs no precision.
inline void count_errors(const Quantity& z, double y, double centre, std::span<double> sums) {
  const double error = z.middle - y;
  if (std::isnan(error)) return;
  sums[kRows] += 1;
  sums[kAbsoluteError] += std::abs(error);
  sums[kSquaredError] += error * error;
  sums[kTruth] += y - centre;
  sums[kSquaredTruth] += (y - centre) * (y - centre);
  sums[kWithinBand] += static_cast<double>(z.low <= y && y <= z.high);
  sums[kBandWidth] += z.high - z.low;
}

// R². If the truth is constant, it is 1 for perfect predictions and otherwise 0.
inline double explained_share(std::span<const double> sums) {
  const double variation = sums[kSquaredTruth] - sums[kTruth] * sums[kTruth] / sums[kRows];
  if (variation > 1e-12 * sums[kSquaredTruth]) return 1 - sums[kSquaredError] / variation;
  return sums[kSquaredError] == 0 ? 1 : 0;
}

// Of all the targets, whose counters follow each other.
struct PooledErrors {
  explicit PooledErrors(std::span<const double> totals) {
    double judged = 0;
    for (; !totals.empty(); totals = totals.subspan(kCounters)) {
      if (totals[kRows] == 0) continue;
      for (std::size_t c = 0; c < kCounters; ++c) sums.at(c) += totals[c];
      judged += 1;
      r2 += explained_share(totals);
    }
    r2 /= std::max(judged, 1.0);
  }

  double mean(Counter counter) const { return sums.at(counter) / sums[kRows]; }

  std::array<double, kCounters> sums{};
  double r2 = 0;
};

}  // namespace bary::vector
