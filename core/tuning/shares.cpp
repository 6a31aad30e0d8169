#include <bary/sdk/random.hpp>
#include <bary/tuning/shares.hpp>

namespace bary {
namespace {

constexpr int kWholeInSteps = 20;

// visit(shares) for each way to deal `left` steps among the members from `next` on, the earlier ones first.
void for_each_deal(std::vector<double>& shares, std::size_t next, int left,
                   const std::function<void()>& visit) {
  const bool is_last = next + 1 == shares.size();
  for (int steps = left; steps >= (is_last ? left : 0); --steps) {
    shares[next] = static_cast<double>(steps) / kWholeInSteps;
    is_last ? visit() : for_each_deal(shares, next + 1, left - steps, visit);
  }
}

}  // namespace

Shares::Shares(std::span<const EmbeddingErrors> members) : members_(members.size()) {
  for (const EmbeddingErrors& a : members) {
    for (const EmbeddingErrors& b : members) products_.push_back(error_products(a, b));
  }
}

std::vector<double> Shares::best(RowWeights weights) const {
  std::vector<double> means(products_.size());
  for (std::size_t pair = 0; pair < means.size(); ++pair)
    means[pair] = weighted_mean(products_[pair], weights);
  std::vector<double> shares(members_);
  std::vector<double> best;
  double least = kInfinity;
  for_each_deal(shares, 0, kWholeInSteps, [&] {
    double error = 0;
    for (std::size_t pair = 0; pair < means.size(); ++pair)
      error += shares[pair / members_] * shares[pair % members_] * means[pair];
    if (!best.empty() && !(error < least)) return;
    least = error;
    best = shares;
  });
  return best;
}

double Shares::squares(std::span<const double> shares, std::size_t example) const {
  double sum = 0;
  for (std::size_t pair = 0; pair < products_.size(); ++pair)
    sum += shares[pair / members_] * shares[pair % members_] * products_[pair][example];
  return sum;
}

std::size_t choose_among(std::span<const Merits> merits, RowWeights weights) {
  const std::size_t blend = merits.size() - 1;
  const auto mean = [&](std::size_t k) { return mean_merit(merits[k], merits.front(), weights); };
  const auto beats = [&](std::size_t a, std::size_t b) {
    return gains_beyond_noise(merits[b], merits[a], weights);
  };
  const std::size_t single = std::ranges::min(indices(blend), {}, mean);
  if (beats(single, 0)) return beats(blend, single) ? blend : single;
  return beats(blend, 0) ? blend : 0;
}

}  // namespace bary
