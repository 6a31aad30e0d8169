// How a fit went, in the words of its learner, so that a model can be described without it.
#pragma once

#include <bary/loader/settings.hpp>
#include <bary/weights/plan.hpp>

namespace bary {

// Where an iterative learner stopped.
struct Convergence {
  double objective = 0;
  std::optional<double> gap{};  // between the objective and its dual; it bounds the distance to the optimum
  std::size_t passes = 0;
  bool converged = true;
  std::optional<std::size_t> rank{};       // if the learner seeks a low one
  std::string_view measure = "objective";  // what that is called
};

struct Diagnostics {
  std::string summary;  // as "exact solver, 500 rows, double precision"; may be empty
  Options facts;        // the same for programs, as solver_size = 500
};

// Of a ridge regression, and of a descent on the features that the plan counts.
Diagnostics diagnose(const Plan& plan);
Diagnostics diagnose(const Plan& plan, const Convergence& state);

}  // namespace bary
