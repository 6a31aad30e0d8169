#include <bary/algebra/eigen.hpp>
#include <bary/confidence/baseline.hpp>
#include <bary/confidence/estimate.hpp>
#include <bary/confidence/probabilities.hpp>
#include <bary/confidence/risk.hpp>
#include <bary/sdk/answers.hpp>

namespace bary {
namespace {

std::optional<BaselineResult> compare_with_baseline(const HeldOut& held_out, const Space& space,
                                                    const Monitor& monitor) {
  BaselineTally tally(space);
  for (const HeldOut::Fold& fold : held_out.folds) {
    if (!fold.examples.data.baselines.empty())
      tally.add(fold.examples.data, fold.examples.space, outputs_of(fold.predictions));
  }
  const auto result = tally.result();
  if (result && result->model_loss >= result->loss) {
    monitor.warn(concat("the model is no better than the baseline: their held-out losses are ",
                        spell(result->model_loss, 4), " and ", spell(result->loss, 4)));
  }
  return result;
}

}  // namespace

Estimate estimate_from(const HeldOut& held_out, const Model& model, const Monitor& monitor) {
  Estimate estimate{held_out.method, held_out.mean_loss(), kNaN, {}, fit_risk(held_out, monitor.muted())};
  if (sdk::has_labels(model.space()))
    estimate.probabilities = fit_probabilities(held_out, model, monitor.muted());
  estimate.baseline = compare_with_baseline(held_out, model.space(), monitor);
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
