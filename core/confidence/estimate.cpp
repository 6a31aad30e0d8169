#include <bary/confidence/estimate.hpp>
#include <bary/confidence/risk.hpp>

namespace bary {
namespace {

// Of the weighted mean of a − b.
double standard_error(std::span<const double> a, std::span<const double> b, RowWeights weights) {
  const double mass = mass_of(weights, a.size());
  double mean = 0;
  for (std::size_t i = 0; i < a.size(); ++i) mean += weight_of(weights, i) * (a[i] - b[i]) / mass;
  double squares = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    squares += std::pow(weight_of(weights, i) * (a[i] - b[i] - mean), 2);
  return std::sqrt(squares) / mass;
}

}  // namespace

Estimate estimate_from(const HeldOut& held_out, std::vector<Trial> trials, const Monitor& monitor) {
  Estimate estimate{held_out.method, held_out.mean_loss(), kNaN, std::move(trials),
                    fit_risk(held_out, monitor.muted())};
  const auto constant = held_out.of_constant();
  if (!constant) return estimate;
  estimate.constant_loss = constant->mean_loss();
  // Tuning picks the luckiest of many settings, so a gain within its noise is none. A tenth always counts.
  const double noise = 2 * standard_error(constant->losses(), held_out.losses(), held_out.weights());
  const double scale = std::abs(estimate.constant_loss);
  if (estimate.constant_loss - estimate.loss < std::clamp(noise, 0.01 * scale, 0.1 * scale)) {
    monitor.warn(concat("the model is no better than a constant prediction: their held-out losses are ",
                        spell(estimate.loss, 4), " and ", spell(estimate.constant_loss, 4)));
  }
  return estimate;
}

}  // namespace bary
