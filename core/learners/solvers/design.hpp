// Rows as a linear learner sees them, in single precision: mapped so that their inner products are
// the kernel's (φ(x) = U⁻ᵀ k(centres, x), where UᵀU is the centres' kernel matrix), and with a constant
// 1 if there is an intercept. Sparse rows under the linear kernel stay sparse, without the features that none
// has.
#pragma once

#include <bary/data/huge.hpp>
#include <bary/learners/learner.hpp>
#include <bary/model/predictors/lookup.hpp>

namespace bary {

class Design {
 public:
  struct Entry {
    std::uint32_t feature;
    float value;
  };

  // The learner holds this many bytes for each weight of its functions, which counts against the memory.
  struct Weights {
    std::size_t functions = 1;
    double bytes_each = 0;
  };
  // What the weights of a low rank are combined by: readout · weightsᵀ x + bias.
  struct Readout {
    SparseMatrix matrix;
    std::vector<double> bias;
  };

  Design(const Rows& rows, const Settings& settings, const Resources& resources, Weights weights,
         const Monitor& monitor);
  Design(const FitTask& task, Weights weights)
      : Design(task.parts.rows, task.settings, task.resources, weights, task.monitor) {}

  // Turns the first dense features, which hold most of a kernel's spectrum, to their principal axes. That
  // changes no inner product, and makes a diagonal a good preconditioner.
  void decorrelate();

  std::size_t size() const { return squares_.size(); }
  std::size_t width() const { return width_; }
  bool sparse() const { return !starts_.empty(); }
  View<const float> dense() const { return dense_; }
  std::span<const Entry> entries(std::size_t i) const {
    return {entries_.data() + starts_[i], starts_[i + 1] - starts_[i]};
  }

  // ⟨xᵢ, w⟩, w ← w + step · xᵢ, and ⟨xᵢ, xⱼ⟩.
  double dot(std::size_t i, const float* w) const;
  void add(std::size_t i, double step, float* w) const;
  double inner(std::size_t i, std::size_t j) const;

  // The same functions of the original rows. `weights` has a row for each feature here.
  SharedPredictor predictor(const SparseMatrix& weights, std::optional<Readout> readout = {}) const;
  // Of a descent that has ended so, with the C that it used. It warns if that did not converge.
  Fit fit(const FitTask& task, Link link, SharedPredictor predictor, const Convergence& state,
          std::optional<double> c = {}) const;

 private:
  void keep_sparse(const Rows& rows);
  void map_densely(const Rows& rows, const Monitor& monitor);
  Expansion expansion_of(const SparseMatrix& weights) const;
  Lookup lookup_of(const SparseMatrix& weights) const;

  bool intercept_;
  Device device_;
  Basis basis_;
  std::size_t width_ = 0;
  std::vector<double> squares_;

  Matrix<float> dense_;
  Matrix<float> whitener_;  // U⁻¹
  Matrix<double> axes_;     // a row for each feature that has been turned

  std::vector<std::size_t> starts_;
  HugeVector<Entry> entries_;
  std::vector<std::uint32_t> features_;   // the original indices that occur, ascending
  std::vector<std::uint32_t> positions_;  // of each of them here, and then of the constant
};

}  // namespace bary
