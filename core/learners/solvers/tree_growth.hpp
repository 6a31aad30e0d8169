// Grows one oblivious tree, a level at a time, from histograms of the residuals.
#pragma once

#include <bary/model/predictors/trees.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

// The residuals that steer a tree have this many columns, so that with the weight they fill one register.
inline constexpr std::size_t kSteeringColumns = 3;

// Appends the cuts of a tree to `trees`, and returns the leaf of each row. A row of `residuals` is
// [w r₁, w r₂, w r₃, w], or [w r, w]. Each level takes the cut that maximises Σ ‖Σ w r‖² / (Σ w + penalty)
// over the new nodes, among a random part of the variables. Categories are cut in the order of their means of
// r₁.
std::vector<std::uint8_t> grow_tree(Trees& trees, In<std::uint8_t> bins, In<float> residuals, Random& random);

}  // namespace bary
