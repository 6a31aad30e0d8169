// The weights α(x) of boosted trees, as a predictor.
//
// Once the trees have their shape, boosting under the squared loss is linear in the targets. With Lₜ the
// indicators of the training rows' leaves, W their weights and Dₜ = LₜᵀWLₜ + penalty, a round is
//
//     g(x) += ηₜ eₜ(x)ᵀ Dₜ⁻¹ LₜᵀW r        r −= ηₜ Lₜ Dₜ⁻¹ LₜᵀW r
//
// where eₜ(x) indicates the leaf of x. So α(x) is exact, by the adjoint of that, from the last tree back:
//
//     α += ηₜ W Lₜ Dₜ⁻¹ (eₜ(x) − Lₜᵀα)
//
// and the mean, from which boosting starts, takes what is left of a sum of 1. A query costs O(trees × rows).
#pragma once

#include <bary/model/predictors/trees.hpp>

namespace bary {

SharedPredictor forest_weights(SharedTrees trees, const Rows& rows, RowWeights weights);

}  // namespace bary
