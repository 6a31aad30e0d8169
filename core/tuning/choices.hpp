// The settings that are left to tune, as the axes of a lattice.
#pragma once

#include <bary/tuning/lattice.hpp>
#include <bary/tuning/tune.hpp>

namespace bary {

// An option of a space or a learner that lists candidates, and that the user has left open.
struct OpenOption {
  std::string name;
  std::vector<std::string_view> values;
  std::size_t start;
  bool ordered;
};

std::vector<OpenOption> open_options(const Space& space);

class Choices {
 public:
  using Point = Lattice::Point;

  // The options must outlive this.
  Choices(const Problem& problem, const Learner& learner, const TrainOptions& options);

  const std::vector<Axis>& axes() const { return axes_; }
  const Point& start() const { return start_; }
  // Whether no other kernel is tried: because it is given, or because the rows are very sparse.
  bool linear() const { return families_ == std::vector{Family::linear}; }

  Options space_options(const Point& point) const;
  // With the given ones, and the defaults.
  Options learner_options(const Point& point) const;
  // γ and λ are relative to the rows.
  RidgeOptions settings(const Point& point, const Rows& rows) const;

  // A factor on the loss at a point, when that is measured on so many examples.
  double handicap(const Point& point, std::size_t examples) const;

 private:
  // The axes after those of the open options.
  enum Fixed { kKernel, kScale, kGamma, kPenalty };

  void add_axis(Axis axis, std::size_t start);
  int steps_from_start(const Point& point, std::size_t axis) const;
  std::size_t axis_of(Fixed fixed) const { return of_space_.size() + of_learner_.size() + fixed; }

  const TrainOptions& options_;
  Tuning tuning_;
  Options given_;
  std::vector<OpenOption> of_space_;
  std::vector<OpenOption> of_learner_;
  std::vector<Family> families_;
  std::vector<Scale> scales_;
  std::vector<Axis> axes_;
  Point start_;
};

}  // namespace bary
