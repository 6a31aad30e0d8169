// How well scores order a list of graded items. Higher is better in both. Items of equal score take each of
// their places equally often, so no measure depends on the order of the list.
#pragma once

#include <bary/sdk/descent.hpp>

#include "options.hpp"

namespace bary::ranking {

using Numbers = std::span<const double>;

// The positions of the scores, highest first and equal ones in order.
std::vector<std::size_t> best_first(Numbers scores);

// visit(members, first) for each group of equal scores, which takes the places from `first` on.
template <class Visit>
void for_each_tie(Numbers scores, Visit visit) {
  const auto order = best_first(scores);
  for (std::size_t first = 0, last = 1; first < order.size(); first = last++) {
    while (last < order.size() && scores[order[last]] == scores[order[first]]) ++last;
    visit(std::span(order).subspan(first, last - first), first);
  }
}

// For each item, how many have a lower score, less how many have a higher one.
// Σ_pairs sign(sₐ − s_b) (xₐ − x_b) = Σₐ leadₐ xₐ, which spares every sum over pairs.
std::vector<double> leads(Numbers scores);

using sdk::dot;

// One of the losses from `pairwise` on.
struct Measure {
  Loss kind = Loss::pairwise;
  std::size_t k = 10;
  double relevant = 1;

  // From 0 to 1. Nothing if the grades leave it undefined: all are equal, or none has a gain.
  std::optional<double> loss(Numbers scores, Numbers grades) const;

  // Each item's share of the measure, or none if that is undefined. Apart from average precision,
  // loss = constant − Σ discount(place) · share, so sorting by the shares' means is the Bayes rule.
  std::vector<double> shares(Numbers grades) const;
  // Of the place, from 0, among `count`.
  double discount(std::size_t place, std::size_t count) const;

  // What the measure tells apart: the grade, its gain, or only whether it is relevant.
  double tier(double grade) const {
    if (kind == Loss::ndcg) return std::max(grade, 0.0);
    return kind == Loss::pairwise ? grade : grade >= relevant;
  }
};

}  // namespace bary::ranking
