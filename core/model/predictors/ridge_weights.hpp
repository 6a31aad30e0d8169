// The weights α(x) of ridge regression, as a predictor. It saves the training rows, and factorises again at
// its first use, since the factor is n times their size.
#pragma once

#include <bary/model/predictor.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {

struct RidgeRecipe {
  RidgeOptions options;  // settled: they give the same solver and precision anywhere
  // The intercept is the mean of the targets, α + (1 − Σα)/n, and not the best one.
  bool even_remainder = false;

  template <class Archive>
  void serialize(Archive& archive, unsigned /*version*/) {
    archive(options, even_remainder);
  }
};

// `solver` is that of the recipe, if it is at hand.
SharedPredictor ridge_weights(const Rows& rows, RowWeights weights, const RidgeRecipe& recipe,
                              std::shared_ptr<const Ridge> solver = nullptr);

}  // namespace bary
