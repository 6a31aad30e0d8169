// Tuning by fitting small models and scoring them on held-out examples. It serves wherever held-out weights
// have no closed form: for other learners than ridge, for parts, and for options that change what is learned
// from.
#pragma once

#include <bary/tuning/tune.hpp>

namespace bary {

bool needs_refitting(const Problem& problem, const TrainOptions& options);

Tuned tune_by_refitting(const Problem& problem, const TrainOptions& options, const Monitor& monitor);

}  // namespace bary
