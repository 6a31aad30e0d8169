// Lists as outputs, and the searches of the max-margin learners over them.
//
// With a score sₐ for each item, F(z) = Σ sign(zₐ − z_b)(sₐ − s_b) / (n(n − 1)/2), over the pairs of
// different tiers. An output that is searched for against a truth takes the truth's tiers, so only the pairs
// that the truth orders are asked for a margin (Joachims 2005; Yue et al. 2007).
#pragma once

#include "measures.hpp"

namespace bary::ranking {

// An output has a column for each item, and these rows.
enum Row : std::size_t {
  kScores,  // of a truth, the grades
  kTiers,
  kItems  // ratings only
};

inline Numbers row_of(ArrayView list, Row row) {
  return list.span().subspan(row * list.shape().columns, list.shape().columns);
}

Array list_of(std::initializer_list<Numbers> rows);

void require_same_length(ArrayView z, ArrayView y);

// Throws unless the lists are equally long.
std::optional<double> loss_of(const Measure& measure, ArrayView z, ArrayView y);

// F(z) = Σ weightₐ sₐ.
std::vector<double> weights_of(ArrayView z);

// The scores themselves, as a list. `items` may be empty.
Decoded sort_by(Numbers scores, Numbers items);

// Exact, but for slack rescaling.
Decoded search_list(const Measure& measure, Numbers scores, Numbers items, const Goal& goal);

// The rank of each item from 1, where equal scores go in order.
std::vector<double> ranks_of(Numbers scores);

// The last column of a target, so that what was written reads back.
std::vector<double> grades_in(CellsView target, std::size_t count);

}  // namespace bary::ranking
