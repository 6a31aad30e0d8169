// Whether a learned metric pays, and under which kernel. A metric has seen the targets that it was learned
// from, so leave-one-out would flatter it: these trials are fits, each with its metric, to the other folds.
#pragma once

#include <bary/tuning/holdout.hpp>
#include <bary/tuning/lattice.hpp>

namespace bary {

struct MetricSearch {
  Holdout& holdout;
  Holdout::Anchor anchor;
  std::span<const Axis> axes;
  Point point;  // the best without a metric
  Candidate best;
  std::optional<Metric> given{};
  bool keeps_kernel = false;
  Effort effort;
  double final_parts = 0;
  std::optional<Effort> finer{};  // for the last steps of a metric that has won
  bool is_dear;  // a metric then has one trial to show its gain, and is tuned only if it does
  Deadline deadline{};
  Monitor monitor{};
};

struct MetricChoice {
  Candidate candidate;
  std::vector<Trial> trials{};
};

// Unless one is given, each richer metric must gain more than the noise.
MetricChoice search_metric(const MetricSearch& search);

}  // namespace bary
