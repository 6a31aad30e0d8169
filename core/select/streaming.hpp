// Training on examples that need not fit in memory, in one process or in a team of them.
//
// The first pass lets the space observe, and gathers the columns' moments and a sample. The leader tunes on
// that sample. The solver then makes its own passes.
#pragma once

#include <bary/data/stream.hpp>
#include <bary/select/train.hpp>

namespace bary {

// Every process calls this, and the leader gets the model. `space` has observed nothing. Only ridge on a
// space that folds can stream; anything else is trained in memory if the rows fit, and is refused otherwise.
std::optional<Model> train(const Space& space, const Stream& stream, const TrainOptions& options = {},
                           const Monitor& monitor = {});

}  // namespace bary
