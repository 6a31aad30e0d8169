#include "search.hpp"

#include <bary/sdk/random.hpp>

namespace bary::multilabel {
namespace {

constexpr double kTie = 1e-13;

auto by_falling(std::span<const double> values) {
  return [values](std::size_t a, std::size_t b) {
    return values[a] != values[b] ? values[a] > values[b] : a < b;
  };
}

// Labels by falling score, and the sum of the first 0, 1, … of them.
struct Ranked {
  Ranked(Set labels, std::span<const double> scores) : order(std::move(labels)), sums(1) {
    std::sort(order.begin(), order.end(), by_falling(scores));
    for (const std::size_t label : order) sums.push_back(sums.back() + scores[label]);
  }

  Set order;
  std::vector<double> sums;
};

}  // namespace

Found largest(std::span<const double> values, std::size_t count) {
  Found found{indices(values.size())};
  std::nth_element(found.set.begin(), found.set.begin() + count, found.set.end(), by_falling(values));
  found.set.resize(count);
  std::sort(found.set.begin(), found.set.end());
  for (const std::size_t label : found.set) found.value += values[label];
  return found;
}

Found best_f1(std::span<const double> joint, std::span<const std::size_t> sizes, double empty) {
  const std::size_t labels = joint.size() / sizes.size();
  std::vector<double> positive(sizes.size());
  for (std::size_t t = 0; t < sizes.size(); ++t) {
    for (const double weight : joint.subspan(t * labels, labels)) positive[t] += std::max(weight, 0.0);
  }
  Found best{{}, empty};
  std::vector<double> gains(labels);
  for (std::size_t size = 1; size <= labels; ++size) {
    double ceiling = 0;  // of this size and of every larger one
    std::fill(gains.begin(), gains.end(), 0);
    for (std::size_t t = 0; t < sizes.size(); ++t) {
      const double factor = 2 / static_cast<double>(sizes[t] + size);
      ceiling += factor * positive[t];
      for (std::size_t j = 0; j < labels; ++j) gains[j] += factor * joint[t * labels + j];
    }
    if (ceiling <= best.value) break;
    Found found = largest(gains, size);
    if (found.value > best.value + kTie * std::abs(best.value)) best = std::move(found);
  }
  return best;
}

Found best_cosine(std::span<const double> shares, double empty) {
  const Ranked ranked(indices(shares.size()), shares);
  Found best{{}, empty};
  std::size_t best_size = 0;
  for (std::size_t size = 1; size <= shares.size(); ++size) {
    const double value = ranked.sums[size] / std::sqrt(size);
    if (value <= best.value + kTie * std::abs(best.value)) continue;
    best.value = value;
    best_size = size;
  }
  best.set.assign(ranked.order.begin(), ranked.order.begin() + best_size);
  std::ranges::sort(best.set);
  return best;
}

std::optional<Set> first_absent(const std::vector<Set>& sets, std::size_t labels) {
  for (std::size_t code = 0; labels >= 64 || code >> labels == 0; ++code) {
    Set set;
    for (std::size_t label = 0; code >> label != 0; ++label) {
      if ((code >> label) % 2 == 1) set.push_back(label);
    }
    if (!std::binary_search(sets.begin(), sets.end(), set)) return set;
  }
  return std::nullopt;
}

Found best_scored(const Scores& scores, const Goal& goal) {
  Set inside;
  Set outside;
  for (std::size_t label = 0; label < scores.labels.size(); ++label) {
    (std::binary_search(goal.truth.begin(), goal.truth.end(), label) ? inside : outside).push_back(label);
  }
  const Ranked right(std::move(inside), scores.labels);
  const Ranked wrong(std::move(outside), scores.labels);
  const double truth_score = scores.of(right.sums.back(), right.order.size());

  Found best{{}, -kInfinity};
  std::size_t hits = 0;
  std::size_t extras = 0;
  for (std::size_t a = 0; a < right.sums.size(); ++a) {
    for (std::size_t b = 0; b < wrong.sums.size(); ++b) {
      if (!scores.loss.allows(a + b)) continue;
      const Overlap overlap{static_cast<double>(a + b), static_cast<double>(goal.truth.size()),
                            static_cast<double>(a)};
      const double value =
          goal.objective(scores.of(right.sums[a] + wrong.sums[b], a + b), truth_score, scores.loss(overlap));
      if (value <= best.value) continue;
      best.value = value;
      hits = a;
      extras = b;
    }
  }
  best.set.assign(right.order.begin(), right.order.begin() + hits);
  best.set.insert(best.set.end(), wrong.order.begin(), wrong.order.begin() + extras);
  std::sort(best.set.begin(), best.set.end());
  return best;
}

}  // namespace bary::multilabel
