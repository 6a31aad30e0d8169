// Transport on large grids: its exact cost, and its smooth maps.
#include <bary/sdk/descent.hpp>

#include "plugins/histogram/grid_flow.hpp"
#include "plugins/histogram/smooth_maps.hpp"
#include "plugins/histogram/transport.hpp"
#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using histogram::Ground;
using sdk::Point;

TEST_CASE("the primal-dual method matches the network simplex") {
  Random random(5);
  for (const char* sides : {"3x4", "21x19", "2x200", "7x6x9"}) {
    const Ground ground = Ground::grid(sides);
    for (const std::size_t units : {1, 7, 300, 20'000}) {
      std::array<std::vector<std::int64_t>, 2> whole;
      std::array<Point, 2> masses;
      for (std::size_t side = 0; side < 2; ++side) {
        whole.at(side).resize(ground.bins());
        const std::size_t used = 1 + random.below(ground.bins());
        for (std::size_t k = 0; k < units; ++k)
          ++whole.at(side)[side * (ground.bins() - used) + random.below(used)];
        for (const std::int64_t count : whole.at(side)) masses.at(side).push_back(1.0 * count / units);
      }
      CHECK(grid_flow_cost(ground.axes(), whole[0], whole[1]) / units ==
            Approx(transport_cost(ground, masses[0], masses[1])).epsilon(1e-10));
    }
  }
}

TEST_CASE("on a large grid, the smooth map between Gaussians is the affine one") {
  for (const char* sides : {"45x38", "27x25x26"}) {
    const Ground ground = Ground::grid(sides);
    const std::size_t axes = ground.axes().size();
    const double deviation = axes == 2 ? 5 : 3.5;
    Point a(ground.bins(), 1);
    Point b(ground.bins(), 1);
    Point places;
    for (std::size_t bin = 0; bin < ground.bins(); ++bin) {
      for (const auto& axis : ground.axes()) {
        const double x = places.emplace_back(static_cast<double>(axis.position(bin)) - (axis.size - 1.0) / 2);
        a[bin] *= std::exp(-std::pow(x / deviation, 2) / 2);
        b[bin] *= std::exp(-std::pow((x - 3) / (0.6 * deviation), 2) / 2);
      }
    }
    for (Point* masses : {&a, &b}) sdk::scale_by(*masses, 1 / sdk::absolute_sum(*masses));
    CHECK(smoothing_for(ground, a).has_value() == (axes == 2));
    const Point map = smooth_destinations(ground, a, b, places, 0.8).value_or(Point(places.size()));
    double squares = 0;
    for (std::size_t k = 0; k < map.size(); ++k)
      squares += a[k / axes] * std::pow(map[k] - (3 + 0.6 * places[k]), 2);
    CHECK(squares < 0.03);
  }
}
