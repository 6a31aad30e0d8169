// The loss to expect of a prediction, from its doubt.
//
// The doubt of a least-squares or logistic model is its objective, Σ αᵢ ℓ(f(x), yᵢ). That of a max-margin
// model is the hinge that it would pay if it were right, max_z ℓ(z, f(x)) + s (F(z) − F(f(x))), at a
// sharpness s. An isotonic regression on held-out predictions turns either into a loss.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

// `decoded` are the model's predictions for the data. One that a search made without its scores is infinitely
// doubtful.
std::vector<double> doubts_of(const Model& model, const Dataset& data, std::span<const Decoded> decoded,
                              double sharpness, const Monitor& monitor = {});

double risk_at(const RiskCurve& curve, double doubt);

// It rises strictly wherever it rises at all, so that it keeps the order of the doubts.
RiskCurve fit_risk(std::span<const double> doubts, std::span<const double> losses);

// A model, with its predictions for examples that it has not seen.
struct Audit {
  Model model;
  Problem held_out;
  std::vector<Decoded> decoded;
};

// The sharpness is in each model's `score_unit`.
RiskCurve fit_risk(std::span<const Audit> audits, const Monitor& monitor);

// A perceptron's scores grow with its training set, so their typical size is their unit. Other learners aim
// at a margin of 1.
double score_unit(const Model& model, const Dataset& data);

}  // namespace bary
