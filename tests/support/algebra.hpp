// Random rows, and plain algebra that shares no code with the library's.
#pragma once

#include <utility>

#include <bary/data/rows.hpp>
#include <bary/kernels/kernel.hpp>
#include <bary/model/predictor.hpp>
#include <bary/sdk/random.hpp>

namespace bary::test {

// Each entry is normal with the probability `density`, and otherwise 0.
inline Matrix<double> random_matrix(std::size_t rows, std::size_t columns, std::uint64_t seed,
                                    double density = 1) {
  Random random(seed);
  Matrix<double> matrix(rows, columns);
  for (double& x : matrix.span()) x = random.uniform() < density ? random.normal() : 0;
  return matrix;
}

inline Rows sparse_rows(const Matrix<double>& dense) {
  SparseMatrix rows(dense.columns());
  for (std::size_t i = 0; i < dense.rows(); ++i) {
    for (std::size_t j = 0; j < dense.columns(); ++j) {
      if (dense(i, j) != 0) rows.add(j, dense(i, j));
    }
    rows.end_row();
  }
  return rows;
}

inline double kernel_value(const Kernel& kernel, std::span<const double> a, std::span<const double> b) {
  double product = 0;
  double l1 = 0;
  double l2 = 0;
  for (std::size_t j = 0; j < a.size(); ++j) {
    product += a[j] * b[j];
    l1 += std::abs(a[j] - b[j]);
    l2 += (a[j] - b[j]) * (a[j] - b[j]);
  }
  if (kernel.family == Family::linear) return product;
  if (kernel.family == Family::polynomial)
    return std::pow(kernel.gamma * product + kernel.coef0, kernel.degree);
  const auto& [column, centre, factor] = kernel.trend;
  const double trend = factor * factor * (a[column] - centre) * (b[column] - centre);
  if (kernel.family == Family::gaussian) return std::exp(-kernel.gamma * l2) + trend;
  if (kernel.family == Family::laplacian) return std::exp(-kernel.gamma * l1) + trend;
  const double s = kernel.gamma * std::sqrt(2 * kernel.nu * l2);
  return (1 + (kernel.nu > 1 ? s : 0) + (kernel.nu > 2 ? s * s / 3 : 0)) * std::exp(-s);
}

inline Matrix<double> kernel_matrix(const Kernel& kernel, const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> values(a.rows(), b.rows());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t j = 0; j < b.rows(); ++j) values(i, j) = kernel_value(kernel, a.row(i), b.row(j));
  }
  return values;
}

inline Matrix<double> times(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> c(a.rows(), b.columns());
  for (std::size_t i = 0; i < a.rows(); ++i) {
    for (std::size_t k = 0; k < a.columns(); ++k) {
      for (std::size_t j = 0; j < b.columns(); ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

// (a + ridge · I)⁻¹ by Gauss–Jordan elimination, for a positive definite a.
inline Matrix<double> inverse(Matrix<double> a, double ridge) {
  for (std::size_t k = 0; k < a.rows(); ++k) a(k, k) += ridge;
  for (std::size_t k = 0; k < a.rows(); ++k) {
    const double pivot = std::exchange(a(k, k), 1);
    for (double& x : a.row(k)) x /= pivot;
    for (std::size_t i = 0; i < a.rows(); ++i) {
      const double factor = i == k ? 0 : std::exchange(a(i, k), 0);
      for (std::size_t j = 0; j < a.rows(); ++j) a(i, j) -= factor * a(k, j);
    }
  }
  return a;
}

inline Matrix<double> values_of(const Predictor& predictor, const Rows& rows) {
  Matrix<double> values(rows.size(), predictor.width());
  predictor.evaluate(rows, values.view());
  return values;
}

// Between 0.2 and 3.
inline std::vector<double> random_weights(std::size_t count, std::uint64_t seed) {
  Random random(seed);
  std::vector<double> weights(count);
  for (double& weight : weights) weight = random.uniform(0.2, 3);
  return weights;
}

// The largest |aᵢⱼ − bᵢⱼ| / (1 + |bᵢⱼ|); NaN if either holds one.
template <class T>
double gap(const Matrix<T>& a, const Matrix<double>& b) {
  double largest = 0;
  for (std::size_t k = 0; k < b.span().size() && !std::isnan(largest); ++k) {
    largest = std::max(std::abs(a.span()[k] - b.span()[k]) / (1 + std::abs(b.span()[k])), largest);
  }
  return largest;
}

}  // namespace bary::test
