#include <bary/algebra/eigen.hpp>
#include <bary/confidence/baseline.hpp>
#include <bary/confidence/correction.hpp>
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

// Tuning picks the luckiest of many settings, so a gain within its noise is none. A tenth always counts.
bool fails_to_beat(const HeldOut& constant, const HeldOut& held_out) {
  constexpr std::size_t kFewestToTell = 50;
  if (held_out.size() < kFewestToTell) return false;
  std::vector<double> gains = constant.losses();
  as_row(gains) -= as_row(held_out.losses());
  const double noise = 2 * standard_error(gains, held_out.weights());
  const double bar = constant.mean_loss();
  return bar - held_out.mean_loss() < std::clamp(noise, 0.01 * std::abs(bar), 0.1 * std::abs(bar));
}

}  // namespace

Estimate correct_and_estimate(HeldOut& held_out, Model& model, const Monitor& monitor) {
  const auto constant = held_out.of_constant();
  // A correction may give up some loss for another figure, which is no fault of the model.
  const bool was_no_better = constant && fails_to_beat(*constant, held_out);
  correct(model, held_out);

  Estimate estimate{held_out.method,
                    held_out.mean_loss(),
                    constant ? constant->mean_loss() : kNaN,
                    {},
                    fit_risk(held_out, monitor.muted())};
  if (sdk::has_labels(model.space()))
    estimate.probabilities = fit_probabilities(held_out, model, monitor.muted());
  estimate.baseline = compare_with_baseline(held_out, model.space(), monitor);
  if (was_no_better && fails_to_beat(*constant, held_out)) {
    monitor.warn(concat("the model is no better than a constant prediction: their held-out losses are ",
                        spell(estimate.loss, 4), " and ", spell(estimate.constant_loss, 4)));
  }
  return estimate;
}

}  // namespace bary
