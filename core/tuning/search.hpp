// Pattern search over a kernel's width and ridge, for several kernels at once.
#pragma once

#include <functional>
#include <map>

#include <bary/tuning/held_out.hpp>
#include <bary/tuning/tune.hpp>

namespace bary {

// One kernel and scaling, with the best point found on its lattice of settings:
// γ = γ₀ · 2^(x/2) and nλ = ridge₀ · 2^y.
struct Contender {
  using Point = std::pair<int, int>;

  Candidate origin;
  bool tunes_gamma = false;
  bool tunes_ridge = false;
  Point best{0, 0};
  std::map<Point, double> scores{};  // on the present subsample

  Candidate at(Point point) const;
  double score() const { return scores.at(best); }
};

// What is left to try.
std::vector<Family> families_for(const TrainOptions& options);
std::vector<Scale> scales_for(const Problem& problem, const TrainOptions& options);

// Starts at the typical distance between `rows`, unless that setting is given.
Contender contender_for(const Rows& rows, Family family, Scale scale, const TrainOptions& options);

// For a fit to `count` rows.
RidgeOptions settings_for(const Candidate& candidate, std::size_t count, const TrainOptions& options);

// Scores a batch, which it may spread over threads. It may return no scores, to end the search.
using Scorer = std::function<std::vector<double>(const std::vector<Candidate>&)>;

// Scores each contender's best point, then moves it to its best neighbour `step` away, `moves` times at most.
// Leaves the contenders sorted, best first.
void descend(std::vector<Contender>& contenders, int step, int moves, const Scorer& scorer);

}  // namespace bary
