#include <bary/learners/solvers/working_set.hpp>

namespace bary {

void WorkingSet::index_places() {
  places_.clear();
  std::vector<Term> merged;
  for (const Member& member : members_) {
    merged.clear();
    std::ranges::set_union(places_, member.plane.terms, std::back_inserter(merged),
                           [](const Term& a, const Term& b) { return precedes(a, b); });
    places_.swap(merged);
  }
  for (Term& place : places_) place.value = 1;
  for (Member& member : members_) {
    member.places.clear();
    std::uint32_t at = 0;
    for (const Term& term : member.plane.terms) {
      while (precedes(places_[at], term)) ++at;
      member.places.push_back(at);
    }
  }
}

void WorkingSet::add(Plane plane, const JointWeights& weights) {
  for (Member& member : members_) {
    if (!(member.plane == plane)) continue;
    member.idle = 0;
    return;
  }
  Member& fresh = members_.emplace_back(Member{std::move(plane)});
  index_places();
  const std::vector<double> products = weights.inners(fresh.plane.terms, places_);
  for (Member& member : members_) {
    double sum = 0;
    for (std::size_t t = 0; t < member.places.size(); ++t)
      sum += member.plane.terms[t].value * products[member.places[t]];
    fresh.gram.push_back(sum);
    if (&member != &fresh) member.gram.push_back(sum);
  }
}

void WorkingSet::prune(unsigned patience) {
  const std::size_t before = size();
  for (auto k = static_cast<std::ptrdiff_t>(size()) - 1; k > 0; --k) {
    if (members_[k].idle < patience) continue;
    members_.erase(members_.begin() + k);
    for (Member& member : members_) member.gram.erase(member.gram.begin() + k);
  }
  if (size() < before) index_places();
}

std::vector<double> WorkingSet::violations(const JointWeights& weights, Layer layer) const {
  const std::vector<double> scores = weights.at_each(places_, layer);
  std::vector<double> values;
  values.reserve(size());
  for (const Member& member : members_) {
    double& value = values.emplace_back(member.plane.offset);
    for (std::size_t t = 0; t < member.places.size(); ++t)
      value -= member.plane.terms[t].value * scores[member.places[t]];
  }
  return values;
}

double WorkingSet::improve(JointWeights& weights) {
  if (size() == 1) return 0;
  std::vector<double> violation = violations(weights, kIterate);
  const double worst = *std::max_element(violation.begin(), violation.end());
  double gap = 0;
  for (std::size_t k = 0; k < size(); ++k) gap += members_[k].alpha * (worst - violation[k]);

  std::vector<double> changes(gap > 0 ? places_.size() : 0);
  double enough = 0;
  for (std::size_t step = 0; step < 3 * size() && gap > 0; ++step) {
    const std::size_t up = std::max_element(violation.begin(), violation.end()) - violation.begin();
    std::size_t down = up;
    for (std::size_t k = 0; k < size(); ++k)
      down = members_[k].alpha > 0 && violation[k] < violation[down] ? k : down;
    const double slope = violation[up] - violation[down];
    if (slope <= enough) break;
    if (step == 0) enough = slope / 10;
    Member& to = members_[up];
    Member& from = members_[down];
    const double curvature = to.gram[up] + from.gram[down] - 2 * to.gram[down];
    const double moved = slope < curvature * from.alpha ? slope / curvature : from.alpha;
    to.alpha += moved;
    from.alpha -= moved;
    for (std::size_t k = 0; k < size(); ++k) violation[k] -= moved * (to.gram[k] - from.gram[k]);
    for (std::size_t t = 0; t < to.places.size(); ++t)
      changes[to.places[t]] += moved * to.plane.terms[t].value;
    for (std::size_t t = 0; t < from.places.size(); ++t)
      changes[from.places[t]] -= moved * from.plane.terms[t].value;
  }
  for (std::size_t p = 0; p < changes.size(); ++p) {
    if (changes[p] != 0) weights.add(places_[p], changes[p]);
  }
  for (Member& member : members_) member.idle = member.alpha > 0 ? 0 : member.idle + 1;
  return gap;
}

double WorkingSet::slack(const JointWeights& weights, Layer layer) const {
  const auto violation = violations(weights, layer);
  return *std::max_element(violation.begin(), violation.end());
}

double WorkingSet::weighted_offsets() const {
  double sum = 0;
  for (const Member& member : members_) sum += member.alpha * member.plane.offset;
  return sum;
}

}  // namespace bary
