// Several linear functions of all the rows of a design at once: scores = X W, and its adjoint.
// The weights are one vector, feature by feature.
#pragma once

#include <bary/learners/solvers/design.hpp>

namespace bary {

class LinearMap {
 public:
  // Every feature has a weight for every column. The design must outlive this.
  explicit LinearMap(const Design& design);
  // Of sparse rows, only the commonest features do, as many as take the memory of the rows themselves. Any
  // other has weights for the columns that are `wanted` in the rows that have it.
  LinearMap(const Design& design, const SparseMatrix& wanted);

  std::size_t size(std::size_t columns) const { return full_ * columns + columns_.size(); }

  void apply(std::span<const float> weights, View<float> scores) const;
  // sums ← Xᵀ values. With `squared`, each entry of X is.
  void gather(In<float> values, std::span<float> sums, bool squared = false) const;

  // What Design::predictor takes.
  SparseMatrix by_feature(std::span<const float> weights, std::size_t columns) const;

 private:
  struct Posting {
    std::uint32_t row;
    float value;
  };

  std::span<const Posting> postings(std::size_t feature) const {
    return {postings_.data() + starts_[feature], starts_[feature + 1] - starts_[feature]};
  }
  // Of a feature from `full_` on, whose weights are in the same order after the full ones.
  std::span<const std::uint32_t> columns_of(std::size_t feature) const {
    return {columns_.data() + slots_[feature - full_], columns_.data() + slots_[feature - full_ + 1]};
  }
  void apply_row(std::size_t i, const float* weights, std::size_t width, float* __restrict scores) const;
  void gather_feature(std::size_t feature, In<float> values, bool squared, float* __restrict sums) const;

  const Design& design_;
  std::vector<std::size_t> starts_;  // sparse rows, listed by feature
  HugeVector<Posting> postings_;
  std::size_t full_;
  std::vector<std::uint32_t> slots_{0};
  std::vector<std::uint32_t> columns_;
};

}  // namespace bary
