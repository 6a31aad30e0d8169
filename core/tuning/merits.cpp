#include <bary/algebra/eigen.hpp>
#include <bary/tuning/merits.hpp>

namespace bary {
namespace {

// Of each example. A figure whose reference is 0 has no say.
std::vector<double> combined(const Merits& merits, const Merits& reference, RowWeights weights) {
  std::vector<double> sum(std::max(merits.losses.size(), merits.squares.size()));
  for (const auto figure : {&Merits::losses, &Merits::squares}) {
    if ((merits.*figure).empty()) continue;
    const double unit = std::abs(weighted_mean(reference.*figure, weights));
    if (unit > 0) as_row(sum) += as_row(merits.*figure) / (2 * unit);
  }
  return sum;
}

// A fall that comes from one example is never more than its standard error, however vast. Yet it shows a
// predictor that can go far astray, so the noise counts as no more than a share of the mean.
bool falls_by(double errors, std::span<const double> before, std::span<const double> after,
              RowWeights weights) {
  constexpr double kMostNoise = 0.2;
  const std::vector<double> falls = to_vector(as_row(before) - as_row(after));
  const double noise =
      std::min(standard_error(falls, weights), kMostNoise * std::abs(weighted_mean(before, weights)));
  return weighted_mean(falls, weights) > errors * noise;
}

}  // namespace

double mean_merit(const Merits& merits, const Merits& reference, RowWeights weights) {
  return weighted_mean(combined(merits, reference, weights), weights);
}

bool gains_beyond_noise(const Merits& before, const Merits& after, RowWeights weights) {
  const double errors = std::sqrt(before.repeats);
  if (before.has_probabilities && !before.losses.empty() &&
      falls_by(2 * errors, before.squares, after.squares, weights) &&
      !falls_by(errors, after.losses, before.losses, weights))
    return true;
  if (!before.losses.empty() && !falls_by(errors / 2, before.losses, after.losses, weights)) return false;
  return falls_by(errors, combined(before, before, weights), combined(after, before, weights), weights);
}

}  // namespace bary
