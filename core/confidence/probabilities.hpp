// From the evidence eₖ for each label to its probability, through one rising, broken line h:
//
//     exclusive labels   pₖ ∝ exp h(eₖ), so that the label with the most evidence is the likeliest
//     others             pₖ = 1 / (1 + exp(−h(eₖ) − bₖ))
//
// With one slope this is Platt's or temperature scaling. It is fitted to held-out examples by their
// likelihood.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// For the labels of that model. Nothing if the held-out predictions have kept no evidence.
std::optional<ProbabilityCurve> fit_probabilities(const HeldOut& held_out, const Model& model,
                                                  const Monitor& monitor);

// A row for each place. A model without a curve takes its evidence at face value.
Array probabilities_of(const Model& model, Array evidence);

}  // namespace bary
