// Split conformal prediction. Of m examples that the model has never seen, the ⌈(m + 1) c⌉-th least misfit
// bounds that of a new, exchangeable one with probability c or more. The misfit of a truth y is
//
//     the probability of the likelier classes, and half its own   among classes, which gives a set
//     its own objective                                           where other outputs are listed; likewise
//     ℓ(f(x), y) / max(expected loss, floor)                      otherwise, which gives a radius
//
// and that of a quantity is how far it lies outside the prediction, over the error that would cost the same
// expected loss. That gives an interval.
#pragma once

#include <bary/model/model.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

struct Aside {
  Sides sides;
  bool is_newest;  // the held-out side is the end of a series
};

// The held-out side has about that share of the examples.
Aside set_aside(const Problem& problem, double share, Split split, std::uint64_t seed);

// Of ascending misfits; nothing if they are too few.
std::optional<double> conformal_bound(std::span<const double> misfits, double coverage);
// Throws UsageError unless the model was calibrated on enough examples.
double misfit_bound(const ModelRecord& record, double coverage);

// What a loss is divided by.
double loss_scale(const ModelRecord& record, double expected_loss);

// Whether a set of outputs follows from their probabilities.
bool has_classes(const Space& space);
// Of each class. Where the probabilities are flat many classes fit, so a doubtful query gets a large set.
std::vector<double> class_misfits(std::span<const double> probabilities);

// Of each output in a complete list. Scores count from the best.
std::vector<double> listed_misfits(const ModelRecord& record, std::span<const Decoded> list);

struct Interval {
  double lower;
  double upper;
};

double quantity_misfit(const Quantity& predicted, double truth);
// The truths of no greater misfit, and the middle of the prediction.
Interval interval_within(const Quantity& predicted, double misfit);

}  // namespace bary
