// The axes that the search adds to those of a learner.
#pragma once

#include <bary/learners/axes.hpp>

namespace bary {

// The options that the space offers to be tuned, but for those that are given or do not apply.
std::vector<Axis> space_axes(const Space& space);

// The scaling and the weights of the blocks, of rows such as those of these parts.
std::vector<Axis> row_axes(const Space& space, const Parts& parts, Family family, bool closed_form);

}  // namespace bary
