#include <numeric>

#include <bary/model/link.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

bool is_pairwise(Link link, const Layout& layout) { return has_duels(link) && layout.group > 1; }

// For a against b.
double duel(std::span<const double> scores, std::size_t a, std::size_t b) {
  return a < b ? scores[b * (b - 1) / 2 + a] : -duel(scores, b, a);
}

std::size_t by_votes(std::span<const double> scores, std::size_t count) {
  std::vector<std::pair<int, double>> tallies(count);
  for (std::size_t a = 0; a < count; ++a) {
    for (std::size_t b = 0; b < count; ++b) {
      if (a == b) continue;
      tallies[a].first += duel(scores, a, b) > 0;
      tallies[a].second += duel(scores, a, b);
    }
  }
  return std::max_element(tallies.begin(), tallies.end()) - tallies.begin();
}

// Each winner goes to the back of the queue.
std::size_t by_tournament(std::span<const double> scores, std::size_t count) {
  auto queue = indices(count);
  for (std::size_t k = 0; k + 1 < queue.size(); k += 2)
    queue.push_back(queue[duel(scores, queue[k], queue[k + 1]) >= 0 ? k : k + 1]);
  return queue.back();
}

}  // namespace

std::size_t count_contests(Link link, const Layout& layout) {
  if (layout.group == 0) return 0;
  return is_pairwise(link, layout) ? layout.width * (layout.group - 1) / 2 : layout.width;
}

std::vector<Contest> contests_of(Link link, const Layout& layout) {
  std::vector<Contest> contests;
  for (std::size_t b = 0; b < layout.width && layout.group > 0; ++b) {
    if (!is_pairwise(link, layout)) contests.push_back({b, Contest::kRest});
    for (std::size_t a = b - b % layout.group; a < b && is_pairwise(link, layout); ++a)
      contests.push_back({a, b});
  }
  return contests;
}

void decide(Link link, const Layout& layout, std::span<const double> scores, std::span<double> folded) {
  const std::size_t count = layout.group;
  const std::size_t each = is_pairwise(link, layout) ? count * (count - 1) / 2 : count;
  std::fill(folded.begin(), folded.end(), 0);
  folded[layout.width] = 1;
  for (std::size_t g = 0; g < layout.width / count; ++g) {
    const auto own = scores.subspan(g * each, each);
    const auto phi = folded.subspan(g * count, count);
    if (link == Link::probabilities || link == Link::softmax) {
      const bool alone = count == 1 || link == Link::probabilities;
      const double top = *std::max_element(own.begin(), own.end());
      for (std::size_t k = 0; k < count; ++k)
        phi[k] = alone ? 1 / (1 + std::exp(std::min(-own[k], 700.0))) : std::exp(own[k] - top);
      const double total = count > 1 ? std::reduce(phi.begin(), phi.end()) : 1;
      for (double& share : phi) share /= total;
    } else if (count == 1) {
      phi[0] = own[0] > 0;
    } else if (link == Link::largest) {
      phi[std::max_element(own.begin(), own.end()) - own.begin()] = 1;
    } else {
      phi[link == Link::votes ? by_votes(own, count) : by_tournament(own, count)] = 1;
    }
  }
}

void soften(Link link, const Layout& layout, double sharpness, std::span<const double> scores,
            std::span<double> folded) {
  const std::size_t count = layout.group;
  std::vector<double> strengths(layout.width, kInfinity);
  for (std::size_t j = 0; j < strengths.size(); ++j) {
    if (!is_pairwise(link, layout)) strengths[j] = sharpness * scores[j];
    for (std::size_t rival = 0; rival < count && is_pairwise(link, layout); ++rival) {
      if (rival == j % count) continue;
      strengths[j] =
          std::min(strengths[j],
                   sharpness * duel(scores.subspan(j / count * (count * (count - 1) / 2)), j % count, rival));
    }
  }
  decide(Link::softmax, layout, strengths, folded);
}

}  // namespace bary
