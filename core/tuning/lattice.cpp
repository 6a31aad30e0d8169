#include <bary/tuning/lattice.hpp>

namespace bary {

Candidate candidate_at(std::span<const Axis> axes, const Point& point, Candidate start) {
  for (std::size_t a = 0; a < axes.size(); ++a) {
    if (axes[a].set) axes[a].set(point[a], start);
  }
  return start;
}

Point descend(std::span<const Axis> axes, const Stage& stage, bool choosing, Point start,
              const std::function<bool(const Point&)>& is_better) {
  Point best = std::move(start);
  const auto move = [&](std::size_t a, int steps, int on_next) {
    Point next = best;
    next[a] += steps;
    if (on_next != 0) next[a + 1] += on_next;
    for (std::size_t b = 0; b < axes.size(); ++b) {
      if (next[b] < axes[b].least || next[b] > axes[b].most) return false;
    }
    if (!is_better(next)) return false;
    best = std::move(next);
    return true;
  };
  const auto walk = [&](std::size_t a, bool drags) {
    const int stride = axes[a].kind == Axis::Kind::scale ? stage.stride : 1;
    if (stride < axes[a].finest) return;
    for (const int way : {stride, -stride}) {
      int jump = 1;
      while (jump <= axes[a].reach) jump = move(a, jump * way, drags ? -jump * way : 0) ? 1 : jump + 1;
    }
  };
  std::vector<bool> rests(axes.size());
  for (int pass = 0; pass < stage.passes; ++pass) {
    const Point before = best;
    bool waiting = false;
    for (std::size_t a = 0; a < axes.size(); ++a) {
      if (axes[a].kind != Axis::Kind::choice) {
        if (!rests[a]) walk(a, false);
        rests[a] = axes[a].gives_up && best[a] == before[a];
      } else if (choosing) {
        const bool waits = pass == 0 && axes[a].last_waits;
        for (int step = axes[a].least; step <= axes[a].most - (waits ? 1 : 0); ++step)
          move(a, step - best[a], 0);
        waiting = waiting || waits;
      }
    }
    for (std::size_t a = 0; a + 1 < axes.size(); ++a) {
      if (axes[a].drags_next && axes[a + 1].kind == Axis::Kind::scale) walk(a, true);
    }
    if (best == before && !waiting) break;
  }
  return best;
}

double handicap(std::span<const Axis> axes, const Point& point, std::size_t examples) {
  const double noise = 0.3 / std::sqrt(examples);
  double factor = 1;
  for (std::size_t a = 0; a < axes.size(); ++a) {
    const double strides = axes[a].kind == Axis::Kind::scale ? point[a] / 2.0 : point[a];
    factor *= std::pow(axes[a].toll, axes[a].refunds ? strides : std::max(strides, 0.0));
    factor *= std::pow(axes[a].cautious ? 1 + noise : 1, std::abs(strides));
  }
  return factor;
}

}  // namespace bary
