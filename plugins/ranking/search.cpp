#include "search.hpp"

#include <bary/sdk/assignment.hpp>

namespace bary::ranking {
namespace {

using Order = std::vector<std::size_t>;  // best first

double pairs_among(std::size_t count) { return std::max(count * (count - 1.0) / 2, 1.0); }

// The order with the greatest F + weight · loss. Within a tier the loss is the same for any order, and F is
// greatest in that of the scores. Over such orders F is a constant plus Σ sₐ (n − 1 − 2 place) / pairs.
class Augmented {
 public:
  Augmented(const Measure& measure, Numbers scores, Numbers grades)
      : measure_(measure), scores_(scores), shares_(measure.shares(grades)), sorted_(best_first(scores)) {}

  Order best(double weight) const {
    if (shares_.empty()) return sorted_;
    if (measure_.kind == Loss::pairwise) return by_sorting(weight);
    return measure_.kind == Loss::ndcg ? by_assignment(weight) : by_merging(weight);
  }

 private:
  std::size_t size() const { return scores_.size(); }
  double f(std::size_t item, std::size_t place) const {
    return scores_[item] * (size() - 1.0 - 2.0 * place) / pairs_among(size());
  }

  // F and the loss are both linear in the places.
  Order by_sorting(double weight) const {
    std::vector<double> keys(size());
    for (std::size_t i = 0; i < size(); ++i)
      keys[i] = 2 * scores_[i] / pairs_among(size()) - weight * shares_[i];
    return best_first(keys);
  }

  // F and the loss are both sums over items and their places.
  Order by_assignment(double weight) const {
    const std::size_t n = size();
    std::vector<double> costs(n * n);
    for (std::size_t place = 0; place < n; ++place) {
      const double discount = weight * measure_.discount(place, n);
      for (std::size_t i = 0; i < n; ++i)
        costs[i * n + place] = discount * shares_[sorted_[i]] - f(sorted_[i], place);
    }
    const auto places = sdk::least_assignment(costs, n);
    Order order(n);
    for (std::size_t i = 0; i < n; ++i) order[places[i]] = sorted_[i];
    return order;
  }

  // The best way to interleave the relevant items and the others, by dynamic programming.
  Order by_merging(double weight) const {
    Order hits;
    Order misses;
    for (const std::size_t i : sorted_) (shares_[i] > 0 ? hits : misses).push_back(i);
    // rest(h, m) is the most that the items after the first h hits and m misses can add.
    std::vector<double> table((hits.size() + 1) * (misses.size() + 1));
    const auto rest = [&](std::size_t h, std::size_t m) -> double& {
      return table[h * (misses.size() + 1) + m];
    };
    const auto with_hit = [&](std::size_t h, std::size_t m) {
      if (h == hits.size()) return -kInfinity;
      const double worth =
          measure_.kind == Loss::precision ? measure_.discount(h + m, size()) : (h + 1.0) / (h + m + 1.0);
      return f(hits[h], h + m) - weight * worth * shares_[hits[h]] + rest(h + 1, m);
    };
    const auto with_miss = [&](std::size_t h, std::size_t m) {
      return m == misses.size() ? -kInfinity : f(misses[m], h + m) + rest(h, m + 1);
    };
    for (std::size_t h = hits.size() + 1; h-- > 0;) {
      for (std::size_t m = misses.size() + 1; m-- > 0;) {
        if (h + m < size()) rest(h, m) = std::max(with_hit(h, m), with_miss(h, m));
      }
    }
    Order order;
    for (std::size_t h = 0, m = 0; h + m < size();)
      order.push_back(with_hit(h, m) >= with_miss(h, m) ? hits[h++] : misses[m++]);
    return order;
  }

  const Measure& measure_;
  Numbers scores_;
  std::vector<double> shares_;
  Order sorted_;
};

struct Found {
  Array list;
  double score;
  double loss;
};

}  // namespace

Array list_of(std::initializer_list<Numbers> rows) {
  const auto filled =
      static_cast<std::size_t>(std::ranges::count_if(rows, [](Numbers row) { return !row.empty(); }));
  Array list = Array::filled({filled, rows.begin()->size()});
  double* out = list.data();
  for (const Numbers row : rows) out = std::copy(row.begin(), row.end(), out);
  return list;
}

void require_same_length(ArrayView z, ArrayView y) {
  if (z.shape() == y.shape()) return;
  throw InputError(
      concat("a list of ", z.shape().columns, " items cannot be judged by one of ", y.shape().columns));
}

std::optional<double> loss_of(const Measure& measure, ArrayView z, ArrayView y) {
  require_same_length(z, y);
  return measure.loss(row_of(z, kScores), row_of(y, kScores));
}

std::vector<double> weights_of(ArrayView z) {
  const Numbers scores = row_of(z, kScores);
  std::vector<double> weights = leads(scores);
  for_each_tie(row_of(z, kTiers), [&](std::span<const std::size_t> tier, std::size_t /*first*/) {
    std::vector<double> own;
    for (const std::size_t i : tier) own.push_back(scores[i]);
    const auto within = leads(own);
    for (std::size_t j = 0; j < tier.size(); ++j)
      weights[tier[j]] = (weights[tier[j]] - within[j]) / pairs_among(scores.size());
  });
  return weights;
}

Decoded sort_by(Numbers scores, Numbers items) {
  if (!std::isfinite(dot(scores, scores))) throw Error("the scores are not finite");
  return {list_of({scores, scores, items}), dot(leads(scores), scores) / pairs_among(scores.size())};
}

Decoded search_list(const Measure& measure, Numbers scores, Numbers items, const Goal& goal) {
  if (goal.mode == Mode::plain) return sort_by(scores, items);
  const Numbers grades = row_of(goal.truth, kScores);
  if (grades.size() != scores.size()) throw InputError("the truth has other items than the input");
  const Augmented augmented(measure, scores, grades);
  const auto judge = [&](const Order& order) {
    std::vector<double> own(order.size());
    for (std::size_t place = 0; place < order.size(); ++place)
      own[order[place]] = static_cast<double>(order.size() - place);
    Array list = list_of({own, row_of(goal.truth, kTiers), items});
    const double score = dot(weights_of(list), scores);
    return Found{std::move(list), score, measure.loss(own, grades).value_or(0)};
  };
  if (goal.mode == Mode::margin) {
    Found found = judge(augmented.best(1));
    return {std::move(found.list), found.score + found.loss};
  }

  // loss · (1 + F − F(truth)) is greatest on the hull of the points (loss, F) where the weight equals the
  // second factor over the first. Bisection finds the corners next to that; a better order may lie just
  // inside.
  constexpr int kSteps = 12;
  const double truth_score = dot(weights_of(goal.truth), scores);
  Decoded best{Array(goal.truth), measure.loss(grades, grades).value_or(0), Verdict::heuristic};
  // Returns the two factors.
  const auto consider = [&](const Order& order) {
    Found found = judge(order);
    const double slack = 1 + found.score - truth_score;
    if (found.loss * slack > best.objective)
      best = {std::move(found.list), found.loss * slack, Verdict::heuristic};
    return std::pair(found.loss, slack);
  };
  double exponent = 0;
  for (int step = 0; step < kSteps; ++step) {
    const double weight = std::exp2(exponent);
    const auto [loss, slack] = consider(augmented.best(weight));
    exponent += std::ldexp(weight * loss < slack ? 1 : -1, 3 - step);
  }
  // Near the optimum the only violators lie inside the hull: the truth, with one swap between two tiers.
  const Numbers tiers = row_of(goal.truth, kTiers);
  Order ideal = best_first(scores);
  std::ranges::stable_sort(ideal, std::greater(), [&](std::size_t i) { return tiers[i]; });
  for (std::size_t place = 1, swaps = 0; place < ideal.size() && swaps < kSteps; ++place) {
    if (tiers[ideal[place - 1]] == tiers[ideal[place]]) continue;
    Order swapped = ideal;
    std::swap(swapped[place - 1], swapped[place]);
    consider(swapped);
    ++swaps;
  }
  return best;
}

std::vector<double> ranks_of(Numbers scores) {
  const Order order = best_first(scores);
  std::vector<double> ranks(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) ranks[order[place]] = place + 1.0;
  return ranks;
}

std::vector<double> grades_in(CellsView target, std::size_t count) {
  const Shape shape = target.shape();
  if (shape.rows != count || shape.size() == 0)
    throw InputError(
        concat("there are ", count, " items to rank, and the target has the shape ", shape.text()));
  std::vector<double> grades(count);
  for (std::size_t i = 0; i < count; ++i) grades[i] = target.number(shape.index(i, shape.columns - 1));
  return grades;
}

}  // namespace bary::ranking
