// Lets a space learn from its decoder's errors on held-out examples; see bary_correction.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// If the space can, and the model does not decode from its weights: corrects the model, and the held-out
// predictions likewise.
void correct(Model& model, HeldOut& held_out);

}  // namespace bary
