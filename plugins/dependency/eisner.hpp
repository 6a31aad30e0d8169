// The best tree whose arcs do not cross.
#pragma once

#include "scores.hpp"

namespace bary::dependency {

// Eisner's algorithm, in O(n³), under the scores of arcs and siblings. Exactly one word is below the root.
Heads best_projective_tree(const Scores& scores);

}  // namespace bary::dependency
