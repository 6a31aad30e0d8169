#include <bary/algebra/eigen.hpp>
#include <bary/confidence/estimate.hpp>
#include <bary/confidence/risk.hpp>

namespace bary {

Estimate estimate_from(const HeldOut& held_out, std::vector<Trial> trials, const Monitor& monitor) {
  Estimate estimate{held_out.method, held_out.mean_loss(), kNaN, std::move(trials),
                    fit_risk(held_out, monitor.muted())};
  const auto constant = held_out.of_constant();
  if (!constant) return estimate;
  estimate.constant_loss = constant->mean_loss();
  constexpr std::size_t kFewestToTell = 50;
  if (held_out.size() < kFewestToTell) return estimate;
  // Tuning picks the luckiest of many settings, so a gain within its noise is none. A tenth always counts.
  std::vector<double> gains = constant->losses();
  as_row(gains) -= as_row(held_out.losses());
  const double noise = 2 * standard_error(gains, held_out.weights());
  const double scale = std::abs(estimate.constant_loss);
  if (estimate.constant_loss - estimate.loss < std::clamp(noise, 0.01 * scale, 0.1 * scale)) {
    monitor.warn(concat("the model is no better than a constant prediction: their held-out losses are ",
                        spell(estimate.loss, 4), " and ", spell(estimate.constant_loss, 4)));
  }
  return estimate;
}

}  // namespace bary
