// Finds the examples that are copies of others, or nearly. Held out alone, each would be predicted by its
// twin.
//
// Equal rows are copies unless chance explains them, as it does where the columns have few values, or where a
// minority repeats as independent draws from one source would. Near rows are copies if a gap parts them from
// all the others, wider than points of that dimension leave by chance. Many alike rows are how the data is,
// and so is a tight cluster that makes up a whole class, unless other classes are made of clusters as large.
#pragma once

#include <bary/model/problem.hpp>

namespace bary {

// For each example, the first of its copies, which may be itself.
std::vector<std::size_t> find_copies(const Problem& problem);

// The first of each set of equal examples gets the weight of them all, and the others 0.
std::vector<double> merged_weights(const Dataset& data);

// The first of each set of equal rows.
Rows without_repeats(const Rows& rows);

}  // namespace bary
