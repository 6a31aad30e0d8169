// Coordinate descent over a lattice of settings, for scores that each cost a fit.
#pragma once

#include <bary/learners/axes.hpp>

namespace bary {

using Point = std::vector<int>;  // a step on each axis

Candidate candidate_at(std::span<const Axis> axes, const Point& point, Candidate start);

// Goes through the axes until none gains, stage.passes times at most, and returns where it ends.
// is_better(point) says whether to move there. An axis of choices stays where it is unless `choosing`.
Point descend(std::span<const Axis> axes, const Stage& stage, bool choosing, Point start,
              const std::function<bool(const Point&)>& is_better);

// The factor on the loss at a point, when that is measured on so many examples; see Axis.
double handicap(std::span<const Axis> axes, const Point& point, std::size_t examples);

}  // namespace bary
