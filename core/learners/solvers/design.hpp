// Rows as a linear learner sees them, in single precision: scaled, mapped so that their inner products are
// the kernel's (φ(x) = U⁻ᵀ k(centres, x), where UᵀU is the centres' kernel matrix), and with a constant
// 1 if there is an intercept. Sparse rows under the linear kernel stay sparse, without the features that none
// has.
#pragma once

#include <bary/data/huge.hpp>
#include <bary/data/monitor.hpp>
#include <bary/model/record.hpp>

namespace bary {

class Design {
 public:
  struct Entry {
    std::uint32_t feature;
    float value;
  };

  Design(const Rows& rows, const RidgeOptions& options, const Monitor& monitor);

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

  // Gives the record the same functions of the original rows. `weights` has a row for each feature here.
  void store(const SparseMatrix& weights, ModelRecord& record) const;

 private:
  void keep_sparse(const Rows& rows);
  void map_densely(const Rows& rows, const Monitor& monitor);
  Expansion expansion_of(const SparseMatrix& weights) const;
  Lookup lookup_of(const SparseMatrix& weights) const;

  RidgeOptions options_;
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
