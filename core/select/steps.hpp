// The steps that training in memory and on a stream have in common.
#pragma once

#include <bary/select/train.hpp>
#include <bary/tuning/search.hpp>

namespace bary {

// Its time starts now. Throws UsageError for a setting that the learner would not read.
Request request_for(const TrainOptions& options, const Learner& learner, const Space& space);

// What a model says of itself beside its function: the loss to expect, its sources and its typical outputs.
// `search` may be null, for no estimate.
void annotate(Model& model, const Problem& problem, const Parts& parts, Fit fit, Search* search, bool named,
              const Monitor& monitor);

}  // namespace bary
