// Probabilities by the logistic surrogate (Nowak-Vila et al. 2019), which the space decodes for its own loss.
#pragma once

#include <bary/learners/solvers/likelihood.hpp>
#include <bary/learners/solvers/linear_map.hpp>

namespace bary {

// ½‖w‖² + C Σᵢ −log p(yᵢ | xᵢ), where w is the shared scores and then the weights of the map.
class LogisticObjective {
 public:
  // Both must outlive this.
  LogisticObjective(const Design& design, const Likelihood& likelihood, double c);

  std::size_t size() const { return shared() + map_.size(means_.columns()); }
  double evaluate(std::span<const float> w, std::span<float> gradient);
  // A preconditioner, from the Hessian's diagonal at the last w.
  std::vector<float> curvatures() const;

  void store(std::span<const float> w, ModelRecord& record) const;

 private:
  std::size_t shared() const { return shared_means_.size(); }

  const Design& design_;
  const Likelihood& likelihood_;
  double c_;
  LinearMap map_;
  Matrix<float> means_;  // of the indicators, at the last w
  std::vector<float> shared_means_;
};

// A conditional random field if the space has marginals, and otherwise on its indicators.
Model fit_probabilities(const Lesson& lesson);

}  // namespace bary
