// Several quantiles of each target, under the pinball loss ρ_τ(y − z) = max(τ (y − z), (1 − τ) (z − y)).
// All are read off one distribution, so they never cross. An output has them target by target, ascending; a
// truth is its own every quantile.
#pragma once

#include <bary/sdk/grid.hpp>

#include "line.hpp"

namespace bary::vector {

// Of one target. Signed weights give a distribution function that may fall, so its isotonic regression takes
// its place. That is the slope of the objective's convex hull, and so its quantiles are global minima.
class Distribution {
 public:
  // If the points are the nodes of a grid, a quantile may lie between them.
  explicit Distribution(std::vector<Point> points, const sdk::Grid* grid = nullptr);

  double quantile(double level) const;
  const std::vector<Point>& points() const { return points_; }
  bool is_exact() const { return grid_ == nullptr || grid_->is_exact(); }

 private:
  std::vector<Point> points_;
  const sdk::Grid* grid_;
  std::vector<double> shares_;  // of the weight, up to and with each point
};

class Quantiles {
 public:
  // From the option `quantiles`.
  explicit Quantiles(const sdk::Settings& settings);

  void save(ByteWriter& state) const { state(shifts_); }
  void merge(ByteReader& state, std::size_t targets);

  std::size_t size() const { return levels_.size(); }
  // The position of the level that is nearest to the median.
  std::size_t middle() const;
  bool has_median() const { return levels_[middle()] == 0.5; }
  // As fare_q0.1.
  Cells names(CellsView targets, std::size_t count) const;

  Array repeated(ArrayView truth) const;
  // The mean over the levels, summed over the targets.
  double loss(ArrayView z, ArrayView y) const;
  // Of one target's quantiles.
  double loss_at(std::span<const double> z, double y) const;
  Decoded decode(std::span<const Distribution> targets) const;

  // A smoothed distribution has its quantiles too far out, and an overfitted one too far in. So each is read
  // at a level that is shifted until held-out truths lie beyond it as often as they should.
  std::size_t counters(std::size_t targets) const;
  void count(std::span<const Distribution> targets, ArrayView truth, double weight,
             std::span<double> totals) const;
  Quantiles corrected(std::span<const double> totals) const;

 private:
  std::vector<double> levels_;
  std::vector<double> shifts_;  // in log odds, for each target and level; none until they are corrected
};

}  // namespace bary::vector
