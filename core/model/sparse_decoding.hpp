// Decoding from weights that are nearly all zero.
#pragma once

#include <bary/loader/space.hpp>
#include <bary/model/predictor.hpp>
#include <bary/sdk/bound.hpp>

namespace bary {

// A query with few neighbours binds the space to their outputs alone, so that its cost does not grow with the
// training set. One with many goes to `whole()`, which is bound to all the outputs. `inputs` may be empty.
std::vector<Decoded> decode_sparse(const Space& space, const std::vector<Array>& outputs,
                                   std::span<const SparseWeights> weights, std::span<const Cells> inputs,
                                   const std::function<const sdk::Bound&()>& whole);

}  // namespace bary
