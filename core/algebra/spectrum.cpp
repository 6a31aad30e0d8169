#include <cmath>

#include <lapack.h>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/spectrum.hpp>
#include <bary/sdk/error.hpp>

namespace bary {
namespace {

// The columns of a · vectorsᵀ are orthogonal, and the values are their lengths.
Spectrum axes_of(In<double> a) {
  constexpr double kRounding = 1e-12;  // of squares in single precision
  Matrix<double> gram(a.columns, a.columns);
  if (a.columns > 0) cross_product(a, gram.view());
  Spectrum axes = spectrum_of(std::move(gram));
  const double floor = axes.values.empty() ? 0 : kRounding * axes.values.front();
  std::erase_if(axes.values, [&](double square) { return !(square > floor); });
  for (double& value : axes.values) value = std::sqrt(value);
  axes.vectors = Matrix<double>(axes.vectors.view().slice(0, axes.values.size()));
  return axes;
}

// a · vectorsᵀ · diag(values)^power
Matrix<double> along(In<double> a, Spectrum axes, double power) {
  as_matrix(axes.vectors).array().colwise() *= as_row(axes.values).array().pow(power).transpose().eval();
  Matrix<double> result(a.rows, axes.values.size());
  multiply(a, Op::plain, axes.vectors, Op::transposed, result.view());
  return result;
}

}  // namespace

Spectrum spectrum_of(Matrix<double> symmetric) {
  const auto n = static_cast<int>(symmetric.rows());
  if (n == 0) return {};
  const int reals = 1 + 6 * n + 2 * n * n;
  const int integers = 3 + 5 * n;
  std::vector<double> values(n);
  std::vector<double> work(reals);
  std::vector<int> counts(integers);
  int status = 0;
  LAPACK_dsyevd("V", "L", &n, symmetric.span().data(), &n, values.data(), work.data(), &reals, counts.data(),
                &integers, &status);
  if (status != 0) throw InputError("the numbers are so large that they overflow; use --scale standard");
  std::reverse(values.begin(), values.end());
  as_matrix(symmetric).colwise().reverseInPlace();
  return {std::move(values), std::move(symmetric)};
}

Singular singular_of(In<float> a, In<float> b) {
  const Matrix<double> right(b);
  const Spectrum inner = axes_of(right);
  const Matrix<double> left = along(Matrix<double>(a), inner, 1);
  const Spectrum outer = axes_of(left);
  return {Matrix<float>(along(left, outer, -1).view()), outer.values,
          Matrix<float>(along(along(right, inner, -1), outer, 0).view())};
}

}  // namespace bary
