// Folds within each example, for a form whose examples are made of units.
#pragma once

#include <bary/sdk/units.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

// The fold of each unit, example after example. Under Split::blocks a fold is a run of each example's units.
std::vector<std::size_t> deal_units(const Dataset& data, const sdk::Units& units, Split split,
                                    std::size_t count, std::uint64_t seed);

// Neither side knows the units of that fold, and the space of both has observed the training side alone.
Sides hold_out_units(const Problem& problem, const sdk::Units& units, std::span<const std::size_t> folds,
                     std::size_t fold);

}  // namespace bary
