// Preconditioned conjugate gradients for x·H = b, with H positive definite, for each row of b at once.
//
// Each step lowers J(x) = offset − 2⟨b, x⟩ + ⟨x, xH⟩, and the gains that are still to come add up to the
// error's squared H-norm. So a row is done when its last two gains are a small share of |J|, unless the
// caller has a rule of its own.
#pragma once

#include <bary/data/deadline.hpp>
#include <bary/data/matrix.hpp>
#include <bary/data/team.hpp>

namespace bary {

struct Iteration {
  using Map = std::function<Matrix<double>(const Matrix<double>&)>;

  Map apply;         // x ↦ xH
  Map precondition;  // about x ↦ xH⁻¹
  std::function<bool(const Matrix<double>& x, const Matrix<double>& residual)> is_done{};
  std::function<bool()> is_hopeless{};  // asked after that
  std::vector<double> offsets;
  double tolerance = 0;
  double floor = 0;  // the least |J| that counts, as a share of the offset
  std::size_t limit;
  Team team{};  // whose leader says when to stop
  Deadline deadline{};
};

struct Iterated {
  std::size_t steps = 0;
  bool converged = false;
  bool late = false;
  bool broken = false;  // rounding has left H indefinite or its objective negative, and x is of no use
};

// Starts from x.
Iterated conjugate_gradients(const Iteration& iteration, const Matrix<double>& b, Matrix<double>& x);

}  // namespace bary
