// Where the bins lie, and what it costs to move a unit of mass from one to another.
//
// The cost is a sum over axes: (i − j)² along each axis of a line or a grid. A cost matrix is a single axis.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include <bary/sdk/records.hpp>

namespace bary::histogram {

// One mass for each bin. They sum to 1.
using Masses = std::span<const double>;

struct Axis {
  std::size_t size;
  std::size_t stride;

  std::size_t position(std::size_t bin) const { return bin / stride % size; }
  // The bin that differs from `bin` by its position on this axis only.
  std::size_t moved(std::size_t bin, std::size_t to) const {
    return bin - position(bin) * stride + to * stride;
  }
};

class Ground {
 public:
  static Ground line(std::size_t bins) { return Ground({bins}); }
  // As "8x16", with the last axis fastest.
  static Ground grid(std::string_view sides);
  // A row of the text for each bin that mass leaves.
  static Ground matrix(const sdk::SmallTable& costs);

  std::size_t bins() const { return bins_; }
  // Never empty; those of length 1 are left out where there is another.
  const std::vector<Axis>& axes() const { return axes_; }
  bool is_matrix() const { return !matrix_.empty(); }
  bool is_line() const { return axes_.size() == 1 && !is_matrix(); }

  // Between two positions on any axis.
  double axis_cost(std::size_t from, std::size_t to) const {
    const double gap = static_cast<double>(from) - static_cast<double>(to);
    return is_matrix() ? matrix_[from * bins_ + to] : gap * gap;
  }
  double cost(std::size_t from, std::size_t to) const;
  // Positive.
  double largest_cost() const { return largest_cost_; }
  // That to a neighbouring bin, but at least 1/500 of a far move's: an ε that blurs little, and at which
  // exp(−M / ε) stays within the range of doubles.
  double fine_cost() const { return fine_cost_; }

 private:
  explicit Ground(const std::vector<std::size_t>& sides);

  std::size_t bins_ = 1;
  std::vector<Axis> axes_;
  std::vector<double> matrix_;
  double largest_cost_ = 0;
  double fine_cost_ = 1;
};

}  // namespace bary::histogram
