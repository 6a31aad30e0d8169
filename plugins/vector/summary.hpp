// What is kept of the targets. Each summary has a bounded size, and is the same in whatever order
// values are added and summaries are merged.
#pragma once

#include <algorithm>

#include <bary/sdk/sketch.hpp>
#include <bary/sdk/text.hpp>

namespace bary::vector {

class Range {
 public:
  void add(double value) {
    low_ = std::min(low_, value);
    high_ = std::max(high_, value);
  }
  void save(ByteWriter& state) const { state(low_, high_); }
  void merge(ByteReader& state);

  bool empty() const { return low_ > high_; }
  double low() const { return low_; }
  double high() const { return high_; }
  double centre() const { return low_ / 2 + high_ / 2; }
  double radius() const { return high_ / 2 - low_ / 2; }

 private:
  double low_ = kInfinity;
  double high_ = -kInfinity;
};

using sdk::CountedRow;
using sdk::Sketch;

// These two are of the first column.
double median_of(const Sketch& sketch);
// The median of the non-zero distances to the median, so positive even if most values are equal.
// A constant column gives 1.
double deviation_of(const Sketch& sketch);

}  // namespace bary::vector
