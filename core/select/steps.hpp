// The steps that training in memory and on a stream have in common.
#pragma once

#include <bary/select/train.hpp>
#include <bary/tuning/search.hpp>

namespace bary {

// As learners/learner.hpp says.
const Learner& learner_for(const Space& space, const TrainOptions& options);

// Its time starts now. Throws UsageError for a setting that the learner would not read.
Request request_for(const TrainOptions& options, const Learner& learner, const Space& space);

// Throws UsageError for the weight of a block that the data lacks.
void require_blocks(const Dataset& data, const TrainOptions& options);

// Throws at a wild target, in a sample that stands for that many examples or in the validation data.
void require_tame(const Problem& sample, std::size_t examples, const TrainOptions& options);

// Fits the transforms that clean a table, and applies them to it and to any validation data.
Transforms clean(Problem& problem, TrainOptions& options, const Monitor& monitor,
                 const TransformTask::Measure& measure = {});

// Those of the final fit, which leave some time for judging it.
Resources final_resources(const Request& request);

// What is left of a time limit that began with that deadline. It stays above 0, which would lift it.
double time_left(double limit, Deadline deadline);

// What a model says of itself beside its function: the loss to expect, which columns matter, its sources and
// its typical outputs.
// `search` may be null, for no estimate.
void annotate(Model& model, const Problem& problem, const Parts& parts, Fit fit, Search* search, bool named,
              const Monitor& monitor);

}  // namespace bary
