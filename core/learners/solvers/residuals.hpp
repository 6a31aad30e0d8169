// The errors of scores · loadingsᵀ + bias against targets that may have gaps. The work follows the observed
// entries, and goes to BLAS if all are.
#pragma once

#include <bary/algebra/blas.hpp>
#include <bary/sdk/values.hpp>
#include <bary/weights/gaps.hpp>

namespace bary {

class Residuals {
 public:
  // Of the columns of φ, divided by `unit()`. The errors start as those of the bias alone.
  Residuals(const Observed& targets, RowWeights weights, const Layout& layout, bool intercept);

  std::size_t rows() const { return starts_.size() - 1; }
  std::size_t columns() const { return bias_.size(); }
  // The root mean square of those first errors, by row: σ.
  double unit() const { return unit_; }
  const std::vector<double>& bias() const { return bias_; }

  // Takes the best bias, and returns ½ Σ w e² + ½ prior ‖bias‖². E is then the errors times their weights.
  double update(In<float> scores, In<float> loadings);
  // E · thin, or Eᵀ · thin.
  Matrix<float> times(Op op, In<float> thin) const { return product(errors_, op, thin); }
  // The same, with its weight in place of each observed error.
  Matrix<float> mask_times(Op op, In<float> thin) const;

 private:
  bool complete() const { return targets_.size() == rows() * columns(); }
  Matrix<float> product(std::span<const float> entries, Op op, In<float> thin) const;
  // visit(row, column, position) for each observed entry.
  template <class Visit>
  void for_each(Visit&& visit) const;

  RowWeights weights_;
  std::vector<std::size_t> starts_{0};
  std::vector<std::uint32_t> indices_;
  std::vector<float> targets_;  // less their first bias, which would swamp single precision
  std::vector<float> errors_;
  std::vector<double> counts_;  // of each column, with the prior; infinite without an intercept
  std::vector<double> first_bias_;
  std::vector<double> bias_;
  double prior_;
  double unit_ = 1;
};

}  // namespace bary
