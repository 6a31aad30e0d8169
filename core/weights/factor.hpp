// Cholesky factorisation of a matrix that should be positive definite, but that rounding may have spoiled.
#pragma once

#include <functional>
#include <numeric>
#include <optional>

#include <bary/kernels/device_blocks.hpp>
#include <bary/weights/plan.hpp>

namespace bary {

template <class T>
std::vector<T> read_diagonal(View<T> a, const Device& device = {}) {
  std::vector<T> diagonal(a.rows);
  device.backend<T>().copy(diagonal_of(a), {diagonal.data(), a.rows, 1});
  return diagonal;
}

inline constexpr double kLargestRidge = 1e30;  // of one row; single precision still holds it

// A ← A + ridge · W⁻¹, where W is the diagonal of the weights. Returns the new diagonal.
template <class T>
std::vector<T> add_ridge(View<T> a, double ridge, const Device& device, RowWeights weights = {}) {
  std::vector<T> diagonal = read_diagonal(a, device);
  for (std::size_t i = 0; i < a.rows; ++i)
    diagonal[i] += static_cast<T>(std::min(ridge / weight_of(weights, i), kLargestRidge));
  device.backend<T>().copy({diagonal.data(), a.rows, 1}, diagonal_of(a));
  return diagonal;
}

// A ← the factor of A + ridge · I. False if a pivot is lost in the rounding of its diagonal entry.
template <class T>
bool try_factor(View<T> a, double ridge, const Device& device = {}) {
  constexpr double kLeastPivot = std::is_same_v<T, float> ? 1e-6 : 1e-12;
  const std::vector<T> diagonal = add_ridge(a, ridge, device);
  if (!device.backend<T>().cholesky(a)) return false;
  const std::vector<T> pivots = read_diagonal(a, device);
  return std::equal(pivots.begin(), pivots.end(), diagonal.begin(),
                    [](double pivot, double entry) { return pivot * pivot > kLeastPivot * entry; });
}

template <class T>
double mean_diagonal(View<T> a, const Device& device = {}) {
  const std::vector<T> diagonal = read_diagonal(a, device);
  const double sum = std::accumulate(diagonal.begin(), diagonal.end(), 0.0);
  return sum > 0 ? sum / static_cast<double>(a.rows) : 1;
}

// As try_factor, on the matrix that `fill` writes, adding the first of the `jitters`, times the mean
// diagonal, that works. Returns what it added, or nothing if all fail.
template <class T>
std::optional<double> factor_with_jitter(View<T> a, double ridge, std::span<const double> jitters,
                                         const std::function<void()>& fill, const Device& device = {}) {
  for (const double relative : jitters) {
    fill();
    const double jitter = relative * mean_diagonal(a, device);
    if (try_factor(a, ridge + jitter, device)) return jitter;
  }
  return std::nullopt;
}

// A centre that repeats an earlier one adds nothing but a direction in which single precision is all noise.
// Doubling its diagonal entry leaves its coefficient to the earlier one. `gram` is an upper triangle in the
// host's memory.
template <class T>
void silence_repeats(View<T> gram, double closeness) {
  const std::vector<T> diagonal = read_diagonal(gram);
  for (std::size_t i = 0; i < gram.rows; ++i) {
    for (std::size_t j = i + 1; j < gram.rows; ++j) {
      if (diagonal[i] + diagonal[j] - 2 * gram(i, j) <= closeness * diagonal[j]) gram(j, j) = 2 * diagonal[j];
    }
  }
}

// U, in double precision, where UᵀU is the kernel matrix of the centres with a jitter fit for use in T. Empty
// if that matrix is not positive semi-definite.
template <class T>
Buffer<double> factor_centres(const Basis& basis, const Device& device) {
  constexpr std::array kJitters{kCentreJitter<T>, 30 * kCentreJitter<T>, 1000 * kCentreJitter<T>};
  const DeviceBlocks<double> exact(basis, device);
  const Buffer<double> upper(exact.backend(), basis.size(), basis.size());
  const auto fill = [&] { exact.gram(upper.view()); };
  return factor_with_jitter(upper.view(), 0, kJitters, fill, device) ? upper : Buffer<double>();
}

// U⁻¹ of that factor.
template <class T>
Matrix<T> whitener_of(const Basis& basis, const Device& device = {}) {
  const Buffer<double> upper = factor_centres<T>(basis, device);
  if (upper.empty()) return {};
  device.backend<double>().invert_triangle(upper.view());
  return device.is_host() ? Matrix<T>(upper.view()) : upper.template download<T>();
}

}  // namespace bary
