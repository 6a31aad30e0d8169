// Whether one candidate beats another, from figures of the same held-out examples.
#pragma once

#include <bary/tuning/held_out.hpp>

namespace bary {

// Of each example. Either may be empty: decoding can be too dear, and scores have no embedding.
struct Merits {
  std::vector<double> losses{};    // the task's own
  std::vector<double> squares{};   // of the error in the embedding, which is smooth where a loss is noisy
  double repeats = 1;              // as HeldOut has them. Copies do not lessen the noise
  bool has_probabilities = false;  // of classes, whose Brier score the squares then are
};

// The mean of the two, each as a share of its mean in `reference`. Lower is better.
double mean_merit(const Merits& merits, const Merits& reference, RowWeights weights);

// That mean must fall by more than its standard error. The loss by itself must fall by half of its own, since
// a smaller squared error can go with more mistakes. With probabilities it is also enough if the squares fall
// by two standard errors, and the loss rises by less than one.
bool gains_beyond_noise(const Merits& before, const Merits& after, RowWeights weights);

}  // namespace bary
