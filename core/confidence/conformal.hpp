// Split conformal prediction. Of m examples that the model has never seen, the ⌈(m + 1) c⌉-th least misfit
// bounds that of a new, exchangeable one with probability c or more. The misfit of a truth y is
//
//     its own objective                       where the outputs can be listed, which gives a set
//     ℓ(f(x), y) / max(expected loss, floor)  otherwise, which gives a radius
#pragma once

#include <bary/model/model.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

// The held-out side has about that share of the examples. Of contiguous blocks it is the last.
Sides set_aside(const Problem& problem, double share, Split split, std::uint64_t seed);

// Throws UsageError unless the model was calibrated on enough examples.
double misfit_bound(const ModelRecord& record, double coverage);

// What a loss is divided by.
double loss_scale(const ModelRecord& record, double expected_loss);

// Of each output in a complete list. Scores count from the best.
std::vector<double> listed_misfits(const ModelRecord& record, std::span<const Decoded> list);

}  // namespace bary
