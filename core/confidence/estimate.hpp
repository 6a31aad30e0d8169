// The loss to expect of a model, beside that of the best constant prediction.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// It warns if the model is no better than that constant, unless the examples are too few to tell.
Estimate estimate_from(const HeldOut& held_out, std::vector<Trial> trials, const Monitor& monitor);

}  // namespace bary
