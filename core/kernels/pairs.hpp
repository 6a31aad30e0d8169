// The distances and the inner products among some rows, each found once. The matrix of any kernel on those
// rows then takes no pass over their features.
#pragma once

#include <bary/data/lazy.hpp>
#include <bary/data/rows.hpp>
#include <bary/kernels/kernel.hpp>

namespace bary {

// Threads may use it at once.
class Pairs {
 public:
  explicit Pairs(Rows rows) : rows_(std::move(rows)) {}

  // Whether the rows have more entries than their pairs do, and the kernel is a function of a pair alone.
  bool serves(const Kernel& kernel) const;
  Matrix<double> gram(const Kernel& kernel) const;

 private:
  const Matrix<double>& arguments_of(const Kernel& kernel) const;

  Rows rows_;
  Lazy<Matrix<double>> magnitudes_;
  Lazy<Matrix<double>> squares_;
  Lazy<Matrix<double>> products_;
};

}  // namespace bary
