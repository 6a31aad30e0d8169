// The negative log-likelihood of the training outputs, as a function of the scores.
#pragma once

#include <bary/learners/learner.hpp>

namespace bary {

class Likelihood {
 public:
  // Independent groups of indicators: a softmax for each one-of-k group, and a sigmoid for each bit.
  // If the layout has gaps, absent entries are unobserved and cost nothing; otherwise they are zero.
  static std::unique_ptr<Likelihood> of_indicators(const Layout& layout, const Observed& targets,
                                                   RowWeights weights = {});
  // A conditional random field, over whole examples. Both arguments must outlive it.
  static std::unique_ptr<Likelihood> of_field(const Space& space, const Parts& examples);

  virtual ~Likelihood() = default;

  // Σ log Z − F(truth), with each example weighted. The scores become the gradient of Σ log Z, which is their
  // mean under p times that weight.
  virtual double evaluate(View<float> blocks, std::span<float> shared) const = 0;

  // The gradient of Σ F(truth): a row for each part, and the shared features.
  SparseMatrix true_blocks;
  std::vector<double> true_shared;
  std::vector<double> row_weights;
};

}  // namespace bary
