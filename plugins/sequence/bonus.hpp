// The fewest wrong tags are not the best chunk F1. A chunk raises F1 once its probability exceeds F1 / 2,
// and the fewest wrong tags wait for 1/2, so where F1 is low most chunks are missed.
// Each chunk therefore earns a bonus in decoding, which held-out examples choose.
#pragma once

#include <bary/sdk/matches.hpp>

#include "chain.hpp"
#include "tags.hpp"

namespace bary::sequence {

Chain with_bonus(Chain chain, const Tags& tags, double bonus);

// 0, and then steps of √2 over the scales that the learners' scores have.
inline constexpr std::size_t kBonuses = 26;
inline constexpr std::size_t kBonusCounters = kBonuses * sdk::kMatchCounters;

// Adds the matches of one example under each bonus.
void count_bonuses(const Chain& chain, const Tags& tags, ArrayView truth, double weight,
                   std::span<double> totals);
// 0 unless too few chunks are found. F1 is flat near its top, and new text has more unseen names than
// held-out text, which costs recall. So it is the largest bonus within a standard error of the top, up to
// that which finds as many chunks as there are.
double best_bonus(std::span<const double> totals);

}  // namespace bary::sequence
