// The loss of one column, and the grids on which the robust losses fold.
#pragma once

#include <functional>

#include <bary/sdk/grid.hpp>

#include "quantiles.hpp"

namespace bary::vector {

enum class Loss { squared, absolute, huber, cauchy, quantile };

struct Penalty {
  Loss loss;
  double scale = 0;  // of the Huber or Cauchy loss

  // Of quantiles, the pinball loss of the median.
  double operator()(double error) const;
  // The inverse.
  double error_at(double penalty) const;
  // Of a robust loss. Sets that column of the output, and adds to the objective and the verdict.
  void decode(std::span<const Point> points, std::size_t column, Decoded& result) const;
};

// One for each column. Very many columns get a few nodes each, as a surrogate that steers tuning and trees.
class Grids {
 public:
  Grids(Loss loss, std::optional<std::size_t> given_nodes);

  void observe(std::span<const double> y);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state, std::size_t columns);
  void freeze(std::span<const Penalty> penalties);

  bool folds() const { return folds_; }
  std::size_t width() const { return width_; }
  // Nothing without grids.
  std::optional<Layout> layout() const;
  void embed(std::span<const double> y, std::span<double> phi) const;
  Decoded decode(const Folded& folded) const;
  // Σ αᵢ Σⱼ loss(j, yᵢⱼ), with the nodes for the targets.
  double weighted_sum(const Folded& folded, const std::function<double(std::size_t j, double y)>& loss) const;
  std::vector<Distribution> distributions(const Folded& folded) const;

 private:
  struct Column {
    sdk::Grid grid;
    Penalty penalty{};
    double factor = 1;  // of its φ, so that it has the say that it has in the loss
  };

  void make_columns(std::size_t count);
  // Of each column's nodes.
  std::vector<std::vector<double>> weights(const Folded& folded) const;

  Loss loss_;
  std::optional<std::size_t> given_nodes_;
  bool wanted_;  // by the options
  bool folds_;
  std::vector<Column> columns_;
  std::size_t width_ = 0;
  double loss_per_square_ = 1;
};

}  // namespace bary::vector
