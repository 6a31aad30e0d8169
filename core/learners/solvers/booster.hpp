// Gradient boosting under the squared loss, with a vector in each leaf. All the columns of the targets share
// the trees, so the fit has one weight for each example; see forest_weights.hpp. Where the columns are many,
// each tree is shaped by a new random projection of them, as in SketchBoost (Iosipoi and Vakhrushev 2022).
#pragma once

#include <bary/data/deadline.hpp>
#include <bary/data/monitor.hpp>
#include <bary/model/predictors/forest.hpp>

namespace bary {

struct BoostedRows {
  Rows rows{};
  Matrix<double> targets{};  // NaN where they are not observed
  RowWeights weights{};
};

struct BoosterOptions {
  std::size_t steering;  // the first columns of the targets; the others follow along
  std::size_t depth;
  std::size_t bins;
  double rate;  // of the first tree
  double penalty;
  std::size_t rounds;            // at most
  std::vector<double> priors{};  // for each column, if there are gaps; see bary_layout
  std::uint64_t seed = 0;
  Deadline deadline{};
};

// If there are `watched` rows, it stops when their error no longer falls, and keeps the trees up to the
// least.
Forest boost_trees(const BoostedRows& training, const BoostedRows& watched, const BoosterOptions& options,
                   const Monitor& monitor);

}  // namespace bary
