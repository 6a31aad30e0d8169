// Boosted trees with a vector in each leaf, as a predictor.
#pragma once

#include <bary/model/predictors/trees.hpp>

namespace bary {

// g(x) = bias + scales ∘ Σₜ leaves[leaf of x in tree t]
struct Forest {
  SharedTrees trees;
  Matrix<float> leaves;  // a row for each, tree after tree
  std::vector<double> bias;
  std::vector<double> scales;
  bool has_weights = true;  // unless the targets had gaps, so that each column has weights of its own
};

SharedPredictor predictor_of(Forest forest);

}  // namespace bary
