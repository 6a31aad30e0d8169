// Mean destinations on a large grid, under an entropic plan in place of an exact one. Its kernel is a product
// of one small matrix for each axis, so a map takes milliseconds where the network simplex takes seconds.
//
// With ε a thirtieth of the reference's variance σ², a destination is drawn towards the middle by about σ /
// 120.
#pragma once

#include <optional>

#include "ground.hpp"

namespace bary::histogram {

// The ε for maps from this reference. Nothing where exact plans are quick, or where ε would be below a bin's
// width.
std::optional<double> smoothing_for(const Ground& ground, Masses reference);

// As mean_destinations gives them. Nothing if the scalings leave the range of doubles, or do not converge.
std::optional<std::vector<double>> smooth_destinations(const Ground& ground, Masses a, Masses b,
                                                       std::span<const double> features, double epsilon);

}  // namespace bary::histogram
