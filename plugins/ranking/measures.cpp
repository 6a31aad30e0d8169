#include "measures.hpp"

namespace bary::ranking {
namespace {

// The j-th place of a tie of t items, r of them relevant, holds a relevant one with the chance r / t, and
// then (j − 1)(r − 1) / (t − 1) others of the tie are ahead on average (McSherry and Najork 2008).
double average_precision(Numbers scores, Numbers shares) {
  const double each = *std::max_element(shares.begin(), shares.end());
  double sum = 0;
  double ahead = 0;
  for_each_tie(scores, [&](std::span<const std::size_t> members, std::size_t first) {
    const auto t = static_cast<double>(members.size());
    const auto r =
        static_cast<double>(std::ranges::count_if(members, [&](std::size_t i) { return shares[i] > 0; }));
    for (std::size_t j = 0; j < members.size(); ++j)
      sum += r / t * (ahead + 1 + j * (r - 1) / std::max(t - 1, 1.0)) / static_cast<double>(first + j + 1);
    ahead += r;
  });
  return each * sum;
}

}  // namespace

std::vector<std::size_t> best_first(Numbers scores) {
  auto order = indices(scores.size());
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) { return scores[a] > scores[b]; });
  return order;
}

std::vector<double> leads(Numbers scores) {
  std::vector<double> lead(scores.size());
  for_each_tie(scores, [&](std::span<const std::size_t> members, std::size_t first) {
    for (const std::size_t i : members)
      lead[i] = static_cast<double>(scores.size() - members.size()) - 2.0 * first;
  });
  return lead;
}

double Measure::discount(std::size_t place, std::size_t count) const {
  if (kind == Loss::pairwise) return (count - 1.0) / 2 - place;
  if (place >= k) return 0;
  return kind == Loss::ndcg ? 1 / std::log2(place + 2.0) : 1.0 / k;
}

std::vector<double> Measure::shares(Numbers grades) const {
  if (grades.empty()) return {};
  std::vector<double> gains(grades.size());
  double whole = 0;
  if (kind == Loss::pairwise) {
    const double mean = std::reduce(grades.begin(), grades.end()) / static_cast<double>(grades.size());
    std::transform(grades.begin(), grades.end(), gains.begin(), [&](double grade) { return grade - mean; });
    whole = dot(leads(grades), gains);
  } else if (kind == Loss::ndcg) {
    // 2^grade − 1, over 2^top so that it cannot overflow.
    const double top = *std::max_element(grades.begin(), grades.end());
    std::transform(grades.begin(), grades.end(), gains.begin(),
                   [&](double grade) { return grade > 0 ? std::exp2(grade - top) - std::exp2(-top) : 0; });
    const auto ideal = best_first(gains);
    for (std::size_t place = 0; place < ideal.size(); ++place)
      whole += discount(place, ideal.size()) * gains[ideal[place]];
  } else {
    std::transform(grades.begin(), grades.end(), gains.begin(), [&](double grade) { return tier(grade); });
    whole = std::reduce(gains.begin(), gains.end());
    if (kind == Loss::precision) whole = std::min(whole, 1.0);
  }
  if (whole <= 0) return {};
  for (double& gain : gains) gain /= whole;
  return gains;
}

std::optional<double> Measure::loss(Numbers scores, Numbers grades) const {
  const auto share = shares(grades);
  if (share.empty()) return std::nullopt;
  double sum = 0;
  if (kind == Loss::average_precision) {
    sum = average_precision(scores, share);
  } else {
    for_each_tie(scores, [&](std::span<const std::size_t> members, std::size_t first) {
      double discounts = 0;
      for (std::size_t j = 0; j < members.size(); ++j) discounts += discount(first + j, scores.size());
      for (const std::size_t i : members) sum += share[i] * discounts / static_cast<double>(members.size());
    });
  }
  // A perfect order must cost nothing at all, or the max-margin learners would count it as a mistake.
  constexpr double kRounding = 1e-13;
  const double loss = (kind == Loss::pairwise ? 0.5 : 1) - sum;
  return loss < kRounding ? 0 : std::min(loss, 1.0);
}

}  // namespace bary::ranking
