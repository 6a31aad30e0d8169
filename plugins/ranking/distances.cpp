#include "distances.hpp"

#include <bary/sdk/assignment.hpp>

#include "feedback_arcs.hpp"

namespace bary::ranking {
namespace {

constexpr double kRounding = 1e-12;

// visit(pair, a, b) for each a < b, in the order of Kendall's φ.
template <class Visit>
void for_each_pair(std::size_t items, Visit visit) {
  std::size_t pair = 0;
  for (std::size_t a = 0; a < items; ++a) {
    for (std::size_t b = a + 1; b < items; ++b) visit(pair++, a, b);
  }
}

int preference(ArrayView ranks, std::size_t a, std::size_t b) {
  return static_cast<int>(ranks[a] < ranks[b]) - static_cast<int>(ranks[a] > ranks[b]);
}

Array ranks_from(std::span<const std::size_t> best_first) {
  Array ranks = Array::filled({1, best_first.size()});
  for (std::size_t rank = 0; rank < best_first.size(); ++rank)
    ranks[best_first[rank]] = static_cast<double>(rank);
  return ranks;
}

// The places 0 .. m − 1. Ties go by the items' numbers, and unknown items come last.
Array made_strict(ArrayView ranks) {
  auto order = indices(ranks.size());
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return !std::isnan(ranks[a]) && !(ranks[b] <= ranks[a]);
  });
  return ranks_from(order);
}

// ℓ(z, y) = Σ_pairs (|s(y)| − s(z) s(y)) / 2, so a pair that the truth orders costs 1 if it is reversed and ½
// if it is left open. That is no better than tossing a coin, so some strict order is always among the minima.
// φ(y) = s(y) and c′(y) = Σ |s(y)| / 2.
class Kendall : public Distance {
 public:
  explicit Kendall(std::size_t exact_limit) : exact_limit_(exact_limit) {}

  double loss(ArrayView z, ArrayView y) const override {
    const Comparison pairs(z, y);
    return (pairs.ordered - pairs.agreement) / 2;
  }
  Layout layout(std::size_t m, bool /*strict*/) const override { return {.width = m * (m - 1) / 2}; }
  double embed(ArrayView y, std::span<double> phi) const override {
    double ordered = 0;
    for_each_pair(y.size(), [&](std::size_t pair, std::size_t a, std::size_t b) {
      phi[pair] = preference(y, a, b);
      ordered += std::abs(phi[pair]);
    });
    return ordered / 2;
  }
  Decoded decode(std::size_t m, const Folded& folded) const override {
    double size = std::abs(folded.mass);
    for (const double margin : folded.phi) size += std::abs(margin);
    Margins margins(m, kRounding * size);
    for_each_pair(
        m, [&](std::size_t pair, std::size_t a, std::size_t b) { margins.set(a, b, folded.phi[pair]); });

    const Ordering order = minimum_feedback_order(margins, exact_limit_);
    Decoded result{ranks_from(order.items), folded.offset, order.exact ? Verdict::exact : Verdict::heuristic};
    for_each_pair(m, [&](std::size_t pair, std::size_t a, std::size_t b) {
      result.objective -= preference(result.output, a, b) * folded.phi[pair] / 2;
    });
    return result;
  }
  // Of the worst case, in which all items form one component.
  double decode_cost(double m) const override {
    const double exact = std::min(m, static_cast<double>(exact_limit_));
    return (m > exact ? 40 : 10) * m * m + 2 * exact * std::exp2(exact);
  }

 private:
  std::size_t exact_limit_;
};

// visit(item, place, chance), over the strict orders that agree with y, all equally likely. The r-th of its k
// known items then has the place p with the chance C(p, r) C(m − 1 − p, k − 1 − r) / C(m, k).
template <class Visit>
void for_each_place(ArrayView y, Visit visit) {
  const std::size_t m = y.size();
  std::vector<std::size_t> known;
  for (std::size_t item = 0; item < m; ++item) {
    if (!std::isnan(y[item])) known.push_back(item);
    for (std::size_t p = 0; p < m && std::isnan(y[item]); ++p) visit(item, p, 1.0 / m);
  }
  std::sort(known.begin(), known.end(), [&](std::size_t a, std::size_t b) { return y[a] < y[b]; });
  const std::size_t k = known.size();
  std::vector<double> log_factorial(m + 1);
  for (std::size_t i = 2; i <= m && k < m; ++i) log_factorial[i] = log_factorial[i - 1] + std::log(i);
  const auto log_choose = [&](std::size_t n, std::size_t r) {
    return log_factorial[n] - log_factorial[r] - log_factorial[n - r];
  };
  for (std::size_t first = 0, last = 0; first < k; first = last) {
    while (last < k && y[known[last]] == y[known[first]]) ++last;
    for (std::size_t p = first; p < last + m - k; ++p) {
      double chance = 0;
      for (std::size_t r = std::max(first, p - std::min(p, m - k)); r < std::min(last, p + 1); ++r)
        chance += std::exp(log_choose(p, r) + log_choose(m - 1 - p, k - 1 - r) - log_choose(m, k));
      for (std::size_t r = first; r < last; ++r)
        visit(known[r], p, chance / static_cast<double>(last - first));
    }
  }
}

// ℓ(z, y) = Σ_items cost(the place in z, the place in y), and its mean if y has ties or gaps.
// φ(y) is the chance of each item and place, and the best z is an assignment.
class ByPlace : public Distance {
 public:
  explicit ByPlace(double (*cost)(double gap)) : cost_(cost) {}

  double loss(ArrayView z, ArrayView y) const override {
    const Array places = made_strict(z);
    double sum = 0;
    for_each_place(
        y, [&](std::size_t item, std::size_t p, double chance) { sum += chance * cost_(places[item] - p); });
    return sum;
  }
  Layout layout(std::size_t m, bool strict) const override {
    return {.width = m * m, .group = strict ? m : 0};
  }
  double embed(ArrayView y, std::span<double> phi) const override {
    for_each_place(
        y, [&](std::size_t item, std::size_t p, double chance) { phi[item * y.size() + p] = chance; });
    return 0;
  }
  Decoded decode(std::size_t m, const Folded& folded) const override {
    std::vector<double> by_gap(2 * m - 1);
    for (std::size_t k = 0; k < by_gap.size(); ++k) by_gap[k] = cost_(k + 1.0 - m);
    std::vector<double> costs(m * m);
    for (std::size_t k = 0; k < costs.size(); ++k) {
      const auto chances = folded.phi.subspan(k / m * m, m);
      costs[k] = std::transform_reduce(chances.begin(), chances.end(), &by_gap[m - 1 - k % m], 0.0);
    }
    const auto places = sdk::least_assignment(costs, m);
    Decoded result{std::vector<double>(places.begin(), places.end())};
    for (std::size_t item = 0; item < m; ++item) result.objective += costs[item * m + places[item]];
    return result;
  }
  double decode_cost(double m) const override { return 4 * m * m * m; }

 private:
  double (*cost_)(double gap);
};

// Σ (zₐ − yₐ)² = 2 Σ p² − 2 Σ zₐ yₐ, so φ(y) is each item's mean place, and sorting decodes: Borda's count.
class Spearman : public ByPlace {
 public:
  Spearman() : ByPlace([](double gap) { return gap * gap; }) {}

  Layout layout(std::size_t m, bool /*strict*/) const override { return {.width = m}; }
  double embed(ArrayView y, std::span<double> phi) const override {
    for_each_place(y, [&](std::size_t item, std::size_t p, double chance) { phi[item] += chance * p; });
    const auto m = static_cast<double>(y.size());
    return (m - 1) * m * (2 * m - 1) / 3;
  }
  Decoded decode(std::size_t m, const Folded& folded) const override {
    Decoded result{made_strict({folded.phi.data(), {1, m}}), folded.offset};
    for (std::size_t item = 0; item < m; ++item)
      result.objective -= 2 * result.output[item] * folded.phi[item];
    return result;
  }
  double decode_cost(double m) const override { return 30 * m; }
};

// The code of item b is how many of the items a < b it precedes, where a pair left open counts ½. Every code
// with 0 ≤ c_b ≤ b is that of one order, so under ℓ(z, y) = ‖c(z) − c(y)‖² each is chosen by itself.
class Lehmer : public Distance {
 public:
  double loss(ArrayView z, ArrayView y) const override {
    std::vector<double> own(z.size());
    std::vector<double> other(y.size());
    const double squares = embed(made_strict(z), own) + embed(y, other);
    return squares - 2 * std::transform_reduce(own.begin(), own.end(), other.begin(), 0.0);
  }
  Layout layout(std::size_t m, bool /*strict*/) const override { return {.width = m}; }
  double embed(ArrayView y, std::span<double> phi) const override {
    for_each_pair(y.size(), [&](std::size_t /*pair*/, std::size_t a, std::size_t b) {
      phi[b] += (1 - preference(y, a, b)) / 2.0;
    });
    return std::transform_reduce(phi.begin(), phi.end(), phi.begin(), 0.0);
  }
  Decoded decode(std::size_t m, const Folded& folded) const override {
    std::vector<std::size_t> order;
    double objective = folded.offset;
    for (std::size_t b = 0; b < m; ++b) {
      const auto cost = [&](std::size_t code) { return code * (folded.mass * code - 2 * folded.phi[b]); };
      std::size_t best = 0;
      for (std::size_t code = 1; code <= b; ++code) best = cost(code) < cost(best) ? code : best;
      order.insert(order.end() - static_cast<std::ptrdiff_t>(best), b);
      objective += cost(best);
    }
    return {ranks_from(order), objective};
  }
  double decode_cost(double m) const override { return 3 * m * m; }
};

}  // namespace

Comparison::Comparison(ArrayView z, ArrayView y) {
  for_each_pair(y.size(), [&](std::size_t /*pair*/, std::size_t a, std::size_t b) {
    if (std::isnan(y[a]) || std::isnan(y[b])) return;
    agreement += preference(z, a, b) * preference(y, a, b);
    predicted += std::abs(preference(z, a, b));
    ordered += std::abs(preference(y, a, b));
  });
}

std::unique_ptr<Distance> Distance::make(const Options& options) {
  switch (options.loss) {
    case Loss::hamming:
      return std::make_unique<ByPlace>([](double gap) { return gap == 0 ? 0.0 : 1.0; });
    case Loss::footrule:
      return std::make_unique<ByPlace>([](double gap) { return std::abs(gap); });
    case Loss::spearman:
      return std::make_unique<Spearman>();
    case Loss::lehmer:
      return std::make_unique<Lehmer>();
    default:
      return std::make_unique<Kendall>(options.exact);
  }
}

}  // namespace bary::ranking
