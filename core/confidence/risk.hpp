// The loss to expect of a prediction, from its doubt.
//
// The doubt of a least-squares or logistic model is its objective, Σ αᵢ ℓ(f(x), yᵢ). That of a max-margin
// model is the hinge that it would pay if it were right, max_z ℓ(z, f(x)) + s (F(z) − F(f(x))), at a
// sharpness s. Where targets are numbers, spread.hpp gives a better one. An isotonic regression on held-out
// predictions turns each into a loss.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// `decoded` are the model's predictions for the data. One that a search made without its scores is infinitely
// doubtful.
std::vector<double> doubts_of(const Model& model, const Dataset& data, std::span<const Decoded> decoded,
                              double sharpness, const Monitor& monitor = {});

double risk_at(const RiskCurve& curve, double doubt);

// The doubt that this share of the held-out predictions exceeded. The curve has their quantiles.
double doubt_exceeded_by(const RiskCurve& curve, double share);

// It rises strictly wherever it rises at all, so that it keeps the order of the doubts. Its mean over the
// doubts is that of the losses.
RiskCurve fit_risk(std::span<const double> doubts, std::span<const double> losses);

// With the sharpness that fits best, among a few.
RiskCurve fit_risk(const HeldOut& held_out, const Monitor& monitor);

}  // namespace bary
