// What held-out predictions say of a model: the loss to expect, beside that of the best constant prediction
// and of any baseline, and the curves of its risks and probabilities.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// It first lets the space correct its decoder; see correction.hpp. It warns if the model is no better than
// that constant, unless the examples are too few to tell; and if it is worse than the baseline.
Estimate correct_and_estimate(HeldOut& held_out, Model& model, const Monitor& monitor);

}  // namespace bary
