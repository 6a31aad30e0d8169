// Exact searches over the tags z₀ … zₙ₋₁ of a chain, whose score is
//
//     F(z) = Σₜ emission(t, zₜ) + Σₜ transition(zₜ₋₁, zₜ),
//
// where the tag before the first token and after the last is the edge, numbered `tags`.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary::sequence {

struct Chain {
  std::size_t tags;
  std::vector<double> emissions;    // tokens × tags
  std::vector<double> transitions;  // (tags + 1)², from × to; −∞ forbids one, but some path must remain

  std::size_t length() const { return emissions.size() / tags; }
  const double* from(std::size_t tag) const { return &transitions[tag * (tags + 1)]; }
};

// argmax F(z), by Viterbi in O(n tags²). The objective is F. Of equal paths, that with the lowest last tag.
Decoded best_path(const Chain& chain);

// The same, with the next best paths as its runners-up, so that there are `wanted` if so many are legal.
Decoded best_paths(const Chain& chain, std::size_t wanted);

// For each token and tag, laid out as the emissions, the best F(z) of the paths through it.
std::vector<double> max_marginals(const Chain& chain);

// argmax errors(z) (1 + F(z) − truth_score), by Viterbi over the number of errors so far, in O(n² tags²) at
// worst. If no path has a positive objective, the truth.
Decoded most_violating_path(const Chain& chain, ArrayView truth, double truth_score);

}  // namespace bary::sequence
