// Tells a wild cell, such as −9999 among measurements, from a heavy tail.
//
// The distinct values of a column are ordered by their distance from its middle. The farthest few are wild if
// a gap parts them from the rest that is wide in itself, and far wider than the tail of the rest would leave.
// That tail is measured by Hill's estimator, so a Pareto or log-normal column has no wild cells.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary {

struct Fence {
  struct Rule {
    double gap;             // the least ratio of distances
    std::size_t most_wild;  // distinct values
  };

  // `values` may be a sample. NaN is left out.
  static Fence of(std::vector<double> values, Rule rule);

  bool is_wild(double x) const { return x < low || x > high; }
  // A wild value becomes the nearest of the others.
  double tamed(double x) const { return x < low ? least : x > high ? most : x; }

  double low = -kInfinity;
  double high = kInfinity;
  double least = -kInfinity;  // of the values within
  double most = kInfinity;
};

}  // namespace bary
