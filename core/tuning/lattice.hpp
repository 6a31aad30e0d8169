// Coordinate descent over a lattice of settings, for scores that each cost a fit.
#pragma once

#include <functional>
#include <map>
#include <vector>

namespace bary {

struct Axis {
  std::size_t size = 1;
  bool ordered = false;   // so that one walks along it, instead of trying every value
  std::size_t reach = 1;  // of a step along it, to get over noise
};

class Lattice {
 public:
  using Point = std::vector<std::size_t>;
  // Lower is better. Infinity refuses a point.
  using Score = std::function<double(const Point&)>;

  Lattice(std::vector<Axis> axes, Score score) : axes_(std::move(axes)), score_(std::move(score)) {}

  // Each point is scored once.
  double score(const Point& point);
  // Goes through the axes until none gains, `passes` times at most. An axis of size 1 stays where it is.
  Point descend(Point start, int passes);

 private:
  bool move(Point& best, std::size_t axis, std::size_t to);

  std::vector<Axis> axes_;
  Score score_;
  std::map<Point, double> scores_;
};

}  // namespace bary
