// The charts of a report, as drawings.
#pragma once

#include <optional>

#include <bary/report/verdicts.hpp>
#include <bary/sdk/drawing.hpp>

namespace bary::page {

inline constexpr std::uint32_t kBlue = 0x1f77b4;

// Those that have a loss, with their intervals.
Drawing losses_side_by_side(std::span<const Contestant> contestants);
Drawing reliability_curve(std::span<const ReliabilityBin> bins);
// A dot for each, and a line from its low to its high.
Drawing predicted_against_true(std::span<const Quantity> predicted, std::span<const double> truths);
// A line for each contestant that has losses, over runs of the cases in the order of their times.
Drawing loss_over_time(std::span<const Case> cases, std::span<const Contestant> contestants,
                       RowWeights weights);
Drawing spread_of(std::vector<double> losses);
// The mean loss, and the mean that was expected, of the examples with the least expected losses.
Drawing risk_against_coverage(std::span<const double> losses, std::span<const double> risks);
// Of the first few, of which there is at least one.
Drawing importance_bars(std::span<const Importance> importances);
// The trials of the chosen kernel and scaling. Nothing if there were fewer than two.
std::optional<Drawing> tuning_surface(const ModelRecord& record);

}  // namespace bary::page
