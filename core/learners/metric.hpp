// The transforms of some settings, with the metric that they ask for. A metric has seen the targets, so it is
// learned from one problem and judged on another.
//
//     relevance   a factor for each column, category or block
//     full        those, and then a few directions that mix the columns
//
// Blocks of many sparse features keep the weights that the search has given them.
#pragma once

#include <mutex>

#include <bary/learners/learner.hpp>

namespace bary {

// Whether those rows of the problem have columns to weigh against each other, and outputs to weigh them by.
bool can_learn_metric(const Space& space, const Rows& rows, const FeatureBlocks& blocks);

// It remembers what it has learned, which serves any number of rows, any kernel of that distance and any λ.
// Threads may use it at once.
class MetricCache {
 public:
  // Fits the transforms of the settings and applies them to `parts`, which are some or all of the problem's.
  void transform(Parts& parts, const Problem& problem, const Settings& settings, const Resources& resources,
                 const Monitor& monitor);

 private:
  Transforms learn(const Problem& problem, const Settings& settings, const Resources& resources,
                   const Monitor& monitor);

  std::vector<std::pair<Settings, Transforms>> learned_;
  std::mutex mutex_;
};

// Only what the transforms depend on.
Settings settings_of_rows(const Settings& settings);

}  // namespace bary
