#include <bary/tuning/lattice.hpp>

namespace bary {

double Lattice::score(const Point& point) {
  const auto known = scores_.find(point);
  return known != scores_.end() ? known->second : scores_.emplace(point, score_(point)).first->second;
}

bool Lattice::move(Point& best, std::size_t axis, std::size_t to) {
  constexpr double kGain = 0.997;  // a smaller one is noise
  if (to >= axes_[axis].size) return false;
  Point next = best;
  next[axis] = to;
  const double bar = kGain * score(best);
  if (!(score(next) < bar)) return false;
  best = next;
  return true;
}

Lattice::Point Lattice::descend(Point start, int passes) {
  Point best = std::move(start);
  for (Point before; passes-- > 0 && before != best;) {
    before = best;
    for (std::size_t a = 0; a < axes_.size(); ++a) {
      if (axes_[a].size == 1) continue;
      if (!axes_[a].ordered) {
        for (std::size_t to = 0; to < axes_[a].size; ++to) move(best, a, to);
        continue;
      }
      for (const int way : {1, -1}) {
        for (std::size_t step = 1; step <= axes_[a].reach;)
          step = move(best, a, best[a] + way * step) ? 1 : step + 1;
      }
    }
  }
  return best;
}

}  // namespace bary
