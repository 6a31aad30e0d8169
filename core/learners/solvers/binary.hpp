// Binary linear classifiers, which minimise ½‖w‖² + C Σᵢ weightᵢ · loss(yᵢ ⟨w, xᵢ⟩).
#pragma once

#include <bary/learners/solvers/design.hpp>

namespace bary {

struct BinaryTask {
  const Design& design;
  std::vector<std::size_t> rows;
  std::vector<float> signs;     // ±1 for each of them
  std::vector<double> weights;  // likewise, or none
  double c;
  double tolerance;  // on the duality gap, relative to the objective
  std::uint64_t seed;
  Monitor monitor;
  Deadline deadline;

  double cost(std::size_t k) const { return c * weight_of(weights, k); }
};

struct BinaryFit {
  std::vector<float> weights;
  Convergence convergence{};
};

// max(0, 1 − m), by dual coordinate descent with shrinking (Hsieh et al. 2008).
BinaryFit fit_hinge(const BinaryTask& task);
// log(1 + e⁻ᵐ), by Newton's method with conjugate gradients.
BinaryFit fit_logistic(const BinaryTask& task);
// max(0, −m), by the averaged perceptron, which has no C.
BinaryFit fit_binary_perceptron(const BinaryTask& task);

}  // namespace bary
