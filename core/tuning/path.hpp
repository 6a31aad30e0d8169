// Chooses λ from a list by the loss on held-out rows, with models of the full size. They are fitted from the
// largest λ down, each from the solution before and with the same kernel blocks.
#pragma once

#include <bary/tuning/tune.hpp>

namespace bary {

// The other settings are tuned first, at the middle of options.lambdas.
Tuned tune_with_path(const Problem& problem, TrainOptions options, const Monitor& monitor);

}  // namespace bary
