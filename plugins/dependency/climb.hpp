// Local search among trees. With crossing arcs, the best tree under siblings or grandparents is NP-hard to
// find, and without them it takes O(n⁴).
#pragma once

#include "scores.hpp"

namespace bary::dependency {

// Those heads, with the relations that score best under them.
Tree with_best_relations(Heads heads, const Scores& scores);

// Gives one word at a time the head and the relation that gain most, until none gains. Unless arcs may cross,
// the tree is projective and stays so.
Tree climb(Tree tree, const Scores& scores, bool may_cross);

}  // namespace bary::dependency
