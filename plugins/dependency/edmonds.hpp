// The best tree under scores of arcs, whether they cross or not.
#pragma once

#include "heads.hpp"

namespace bary::dependency {

// Chu–Liu–Edmonds, in O(n²). arcs(h, d) is the score of h → d. Exactly one word is below the root.
Heads best_tree(const PairTable& arcs);

}  // namespace bary::dependency
