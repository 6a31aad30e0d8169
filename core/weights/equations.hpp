// The equations x·H + b·1 = y of ridge regression on all the rows, where H = K + nλW⁻¹, and their solution by
// conjugate gradients. Each row of a matrix is one x, one y or one residual r = y − x·H.
//
// With an intercept b, the sum of x is fixed. Taking from r·P⁻¹ its part along the shares s = 1·P⁻¹ / 1·P⁻¹·1
// keeps that sum, and b = ⟨s, r⟩.
#pragma once

#include <bary/kernels/triangle.hpp>
#include <bary/weights/conjugate.hpp>
#include <bary/weights/preconditioner.hpp>

namespace bary {

class Equations {
 public:
  // Of the rows in `order`, as the preconditioner takes them. The task must outlive this.
  Equations(const RidgeTask& task, double ridge, std::vector<std::size_t> order, std::size_t rank);

  // Nothing else may be called if it is not.
  bool is_definite() const { return preconditioner_ != nullptr; }
  double ridge() const { return ridge_; }
  // Zero without an intercept.
  std::span<const double> shares() const { return shares_.row(0); }
  // That the other rows leave of a typical one.
  double variance() const;

  Matrix<double> residual(Triangle& kernel, const Matrix<double>& y, const Matrix<double>& x) const;
  std::vector<double> intercepts(const Matrix<double>& residual) const;

  // For each row, the mean square of an error in the fit that is `tolerance` times its leave-one-out error.
  Eigen::ArrayXd allowance(const Matrix<double>& y, const Matrix<double>& x, double tolerance) const;
  // Moves x until its residual, which bounds the error of the fit at the training rows, is within that.
  Iterated improve(Triangle& kernel, const Matrix<double>& y, Matrix<double>& x, Matrix<double>& residual,
                   double tolerance) const;
  // For each row, the mean square of what that residual is off by, from a sample of K in double precision.
  Eigen::ArrayXd drift(const Matrix<double>& y, const Matrix<double>& x,
                       const Matrix<double>& residual) const;

 private:
  Matrix<double> image(Triangle& kernel, const Matrix<double>& x) const;
  Matrix<double> centred(Matrix<double> residual) const;
  void smooth(Matrix<double>& best, Matrix<double>& least, In<double> x, In<double> residual) const;
  Eigen::ArrayXd mean_squares(const Matrix<double>& rows) const;

  const RidgeTask& task_;
  double ridge_;
  std::vector<std::size_t> order_;
  std::vector<double> weights_;  // these two are 0 at the rows that are left out
  std::vector<double> ridges_;
  std::unique_ptr<Preconditioner> preconditioner_;
  Matrix<double> shares_;
};

}  // namespace bary
