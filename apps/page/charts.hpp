// The charts of a report, as drawings.
#pragma once

#include <optional>

#include <bary/model/record.hpp>
#include <bary/sdk/drawing.hpp>

namespace bary::page {

inline constexpr std::uint32_t kBlue = 0x1f77b4;

// A mean, and half the width of its 95% interval.
struct Interval {
  double mean = kNaN;
  double reach = 0;

  static Interval of(std::span<const double> values);
};

Drawing loss_beside_baseline(Interval model, Interval baseline);
Drawing spread_of(std::vector<double> losses);
// The mean loss, and the mean that was expected, of the examples with the least expected losses.
Drawing risk_against_coverage(std::span<const double> losses, std::span<const double> risks);
// Of the first few, of which there is at least one.
Drawing importance_bars(std::span<const Importance> importances);
// The trials of the chosen kernel and scaling. Nothing if there were fewer than two.
std::optional<Drawing> tuning_surface(const ModelRecord& record);

}  // namespace bary::page
