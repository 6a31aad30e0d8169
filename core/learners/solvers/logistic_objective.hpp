// The penalised negative log-likelihood, as a function of the weights.
#pragma once

#include <bary/learners/solvers/likelihood.hpp>
#include <bary/learners/solvers/linear_map.hpp>

namespace bary {

// ½‖w‖² + C Σᵢ weightᵢ · −log p(yᵢ | xᵢ), where w is the shared scores and then the weights of the map.
class LogisticObjective {
 public:
  // Both must outlive this.
  LogisticObjective(const Design& design, const Likelihood& likelihood, double c);

  std::size_t size() const { return shared() + map_.size(means_.columns()); }
  double evaluate(std::span<const float> w, std::span<float> gradient);
  // A preconditioner, from the Hessian's diagonal at the last w.
  std::vector<float> curvatures() const;

  // The two parts of w: the shared scores, and what Design::predictor takes.
  std::size_t shared() const { return shared_means_.size(); }
  SparseMatrix by_feature(std::span<const float> w) const {
    return map_.by_feature(w.subspan(shared()), means_.columns());
  }

 private:
  const Likelihood& likelihood_;
  double c_;
  LinearMap map_;
  Matrix<float> means_;  // of the indicators, at the last w
  std::vector<float> shared_means_;
};

}  // namespace bary
