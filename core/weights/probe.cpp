#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/text.hpp>
#include <bary/weights/plan.hpp>
#include <bary/weights/probe.hpp>

namespace bary {
namespace {

Basis sample_of(const Basis& basis) {
  return {basis.kernel, basis.centres.select(Random(0).subset(basis.centres.size(), kProbedRows))};
}

template <class T>
Matrix<double> gram_of(const Blocks<T>& blocks) {
  Matrix<T> gram(blocks.size(), blocks.size());
  blocks.gram(gram.view());
  mirror(gram.view());
  return Matrix<double>(gram.view());
}

double rms_gap(const Matrix<double>& a, const Matrix<double>& b) {
  return (as_matrix(a) - as_matrix(b)).norm() / static_cast<double>(a.rows());
}

}  // namespace

Probe probe(const Basis& basis) {
  const Basis sample = sample_of(basis);
  const Matrix<double> exact = gram_of(Blocks<double>(sample));
  // The root mean square of K bounds its largest eigenvalue over n. Measured errors partly cancel.
  const double size = as_matrix(exact).norm() / static_cast<double>(sample.size());
  const double error = rms_gap(exact, gram_of(Blocks<float>(sample)));
  return {.diagonal = as_matrix(exact).diagonal().mean(), .rounding = std::max(error / 4, 0x1p-24 * size)};
}

// An error that is spread evenly over a step has a deviation of step / √12.
bool is_stiff(const Basis& sample, double lambda, std::size_t n) {
  constexpr double kLittle = 0.02;
  constexpr double kJitter = 1e-8;
  const Kernel& kernel = sample.kernel;
  const bool is_smooth = kernel.family == Family::gaussian || kernel.family == Family::polynomial ||
                         (kernel.family == Family::matern && kernel.nu > 1);
  if (!is_smooth || single_suffices(sample, std::sqrt(static_cast<double>(n)) * lambda)) return false;
  Matrix<double> gram(sample.size(), sample.size());
  Blocks<double>(sample).gram(gram.view());
  auto diagonal = as_matrix(gram).diagonal();
  const double variance = diagonal.mean();
  diagonal.array() += kJitter * variance;
  // The square of a pivot is what the rows before it leave of a row.
  return !cholesky(gram.view()) ||
         diagonal.tail(sample.size() / 8 + 1).cwiseAbs2().mean() < kLittle * variance;
}

Roughness roughness_of(const Basis& basis) {
  const Basis sample = sample_of(basis);
  const Matrix<double> exact = gram_of(Blocks<float>(sample));
  const double step = (as_matrix(exact).maxCoeff() - as_matrix(exact).minCoeff()) * 0x1p-16;
  const Blocks<float> rough(sample, Products::rounded);
  return {step / std::sqrt(12), rough.rounds() ? rms_gap(exact, gram_of(rough)) : kInfinity};
}

}  // namespace bary
