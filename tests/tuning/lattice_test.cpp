#include <bary/tuning/lattice.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

const Axis kScale{.name = "scale", .least = -10, .most = 10, .kind = Axis::Kind::scale};

Point minimised(const std::vector<Axis>& axes, const Stage& stage,
                const std::function<double(const Point&)>& score) {
  const Point start(axes.size());
  double least = score(start);
  return descend(axes, stage, true, start, [&](const Point& point) {
    const bool gains = score(point) < least;
    least = std::min(least, score(point));
    return gains;
  });
}

}  // namespace

TEST_CASE("a descent finds the bottom of a bowl, within the bounds and on its strides") {
  const auto bowl = [](const Point& p) { return std::pow(p[0] - 3.2, 2) + std::pow(p[1] + 40, 2); };
  CHECK(minimised({kScale, kScale}, {.effort = {1}, .stride = 1}, bowl) == Point{3, -10});
  CHECK(minimised({kScale, kScale}, {.effort = {1}, .stride = 4}, bowl) == Point{4, -8});
}

TEST_CASE("every choice is tried, while a list is left at the first step that loses") {
  const auto rugged = [](const Point& p) { return std::array{2.0, 3.0, 1.0, 5.0}.at(p[0]); };
  Axis axis{.name = "rugged", .most = 3};
  CHECK(minimised({axis}, {.effort = {1}}, rugged) == Point{2});
  axis.kind = Axis::Kind::list;
  CHECK(minimised({axis}, {.effort = {1}}, rugged) == Point{0});
  axis.reach = 2;
  CHECK(minimised({axis}, {.effort = {1}}, rugged) == Point{2});
}

TEST_CASE("an axis that drags the next follows a diagonal valley") {
  const auto valley = [](const Point& p) { return 100 * std::pow(p[0] + p[1], 2) + std::pow(p[0] - 5, 2); };
  std::vector axes{kScale, kScale};
  CHECK(minimised(axes, {.effort = {1}, .stride = 1}, valley) == Point{0, 0});
  axes[0].drags_next = true;
  CHECK(minimised(axes, {.effort = {1}, .stride = 1}, valley) == Point{5, -5});
}
