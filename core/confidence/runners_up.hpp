// The best few outputs of each example.
//
// A space with the capability runners-up finds them itself. For any other they are heuristic: the best of
//
//     weights     the training outputs with the largest weights
//     a fold      the decodes that are pushed away from the prediction, and the model's typical outputs
//     scores      the searches that are pushed away from the prediction, or denied a joint feature
//
// each under the model's own objective.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

// For each example, its prediction and then up to `wanted` − 1 other outputs. The objectives of softened
// binary classifiers take the place of their verdicts'.
std::vector<std::vector<Decoded>> best_outputs(const Model& model, const Dataset& data,
                                               std::span<const Decoded> predictions, std::size_t wanted,
                                               const Monitor& monitor = {});

// Those that a folded model keeps, to try as runners-up: the commonest training outputs, and then barycentres
// of a few. None is one example's own.
std::vector<Array> typical_outputs(const Space& space, std::span<const Array> outputs);

}  // namespace bary
