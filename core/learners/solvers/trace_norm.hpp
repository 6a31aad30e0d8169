// min ½‖X W + bias − Y‖² + τ ‖W‖∗ over the observed entries, where X is a design.
//
// Since ‖W‖∗ = min ½(‖A‖² + ‖B‖²) over W = A Bᵀ, each round descends on two thin factors (Luise et al. 2019).
// Between rounds the rank changes. With G the gradient of the squares, W is optimal when no singular value of
// G exceeds τ: the directions that do join W, and those of W whose best size is zero leave it.
#pragma once

#include <bary/algebra/spectrum.hpp>
#include <bary/learners/solvers/linear_map.hpp>
#include <bary/learners/solvers/residuals.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

class TraceNorm {
 public:
  struct Options {
    double tau;
    std::size_t most_rank;
    bool centred;      // X is, for an intercept
    double tolerance;  // on the duality gap, relative to the objective
    std::size_t most_passes;
    std::uint64_t seed;
    Deadline deadline;
  };

  // readout · weightsᵀ x + bias, in the targets' own unit and for the rows as they are.
  struct Factors {
    SparseMatrix weights;
    SparseMatrix readout;
    std::vector<double> bias;
  };

  // The first two must outlive this.
  TraceNorm(const Design& design, Residuals& residuals, const Options& options);

  Convergence solve(const Monitor& monitor);
  Factors factors() const;

 private:
  // Of the squares, along each direction of some W.
  struct Profile {
    std::vector<double> slopes;
    std::vector<double> curvatures;  // at most
  };

  Matrix<float> scores_of(In<float> weights) const;
  Matrix<float> gathered(Matrix<float> values) const;
  // Sets the residuals to those of W, and returns the squares.
  double settle();
  double factored_objective(std::span<const float> factors, std::span<float> gradient);
  std::vector<float> curvatures_at(In<float> a, In<float> b) const;
  void descend(std::size_t steps);
  Profile profile_of(const Singular& directions) const;
  void prune();
  // G on the span of `right`, sharpened by the power method, less its part in the directions of `known`.
  Singular probe(In<float> right, const Singular& known, int rounds) const;
  double dual(double squares, const Singular& outside) const;
  void grow(Singular outside);

  const Design& design_;
  LinearMap map_;
  Residuals& residuals_;
  Options options_;
  std::vector<float> spreads_;  // the mean square of each feature
  Singular w_;
  Random random_;
};

}  // namespace bary
