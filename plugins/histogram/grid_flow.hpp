// Exact transport on a large grid, by the primal–dual method from coarse to fine.
//
// The costs are whole numbers, and so are the prices. A round raises the prices by the distances from the
// nodes that hold too much, and then moves all that it can along the arcs that cost nothing at those prices.
// The prices of the grid of half the size are nearly right, which leaves few rounds.
#pragma once

#include <cstdint>

#include "ground.hpp"

namespace bary::histogram {

// min ⟨T, M⟩, for whole masses of equal sums.
double grid_flow_cost(const std::vector<Axis>& axes, std::span<const std::int64_t> supply,
                      std::span<const std::int64_t> demand);

}  // namespace bary::histogram
