#include <bary/algebra/eigen.hpp>
#include <bary/model/fit.hpp>
#include <bary/sdk/random.hpp>
#include <bary/tuning/held_out.hpp>

namespace bary {
namespace {

Eigen::ArrayXd shares_of(RowWeights weights, std::size_t count) {
  if (weights.empty()) return Eigen::ArrayXd::Constant(count, 1.0 / static_cast<double>(count));
  return as_row(weights).transpose().array() / mass_of(weights, count);
}

}  // namespace

// A ridge regression that is all intercept, on a few of the parts.
Model constant_model(const Space& space, const Problem& problem) {
  const std::size_t width = layout_of(space).folded_width();
  const std::size_t most =
      space.folds() ? std::clamp<std::size_t>(2 * budget::kBatchValues / width, 100, budget::kAuditRows)
                    : budget::kWeightedTrialParts;
  Problem training = problem.select(Random(0).subset(problem.size(), most));
  training.space = space;
  const Parts parts = Parts::of(training, {.most = most});
  const Fit fit = fit_ridge(space, parts, {.lambda = 1e20, .centers = 1, .precision = Precision::twice}, {});
  return {space, record_of(fit, "", space, training.data, parts)};
}

double weighted_mean(std::span<const double> values, RowWeights weights) {
  return as_row(values).dot(shares_of(weights, values.size()).matrix());
}

double standard_error(std::span<const double> values, RowWeights weights) {
  const Eigen::ArrayXd deviations = as_row(values).transpose().array() - weighted_mean(values, weights);
  return (shares_of(weights, values.size()) * deviations).matrix().norm();
}

void HeldOut::keep_folded() {
  for (Fold& fold : folds) {
    const Model& model = fold.model.value();
    const bool is_small = size() * model.record().predictor->width() <= budget::kBatchValues;
    if (is_small && model.record().link == Link::folded && !sdk::has_parts(model.space()))
      fold.folded = fold.values();
  }
}

void HeldOut::decode(const Monitor& monitor) {
  for (Fold& fold : folds) fold.predictions = fold.model.value().decode(fold.examples.data, monitor);
}

std::size_t HeldOut::size() const {
  std::size_t count = 0;
  for (const Fold& fold : folds) count += fold.examples.size();
  return count;
}

std::vector<double> HeldOut::losses() const {
  std::vector<double> all;
  for (const Fold& fold : folds)
    std::ranges::copy(fold.examples.space.losses(outputs_of(fold.predictions), fold.examples.outputs),
                      std::back_inserter(all));
  return all;
}

std::vector<double> HeldOut::weights() const {
  std::vector<double> all;
  for (const Fold& fold : folds) std::ranges::copy(fold.examples.data.weights, std::back_inserter(all));
  return all;
}

double HeldOut::mean_loss() const {
  // Only a space with parts may pool its loss, as over tokens. The other figures of a tally can be dear.
  if (!sdk::has_parts(folds.front().examples.space)) return weighted_mean(losses(), weights());
  double sum = 0;
  double mass = 0;
  for (const Fold& fold : folds) {
    const auto& [space, data, truths] = fold.examples;
    Tally tally;
    tally.add(space, data, outputs_of(fold.predictions), truths);
    sum += tally.finish(space).loss * tally.mass();
    mass += tally.mass();
  }
  return sum / mass;
}

std::optional<HeldOut> HeldOut::of_constant() const {
  HeldOut constant;
  for (const Fold& fold : folds) {
    const Space& space = fold.model ? fold.model->space() : fold.training->space;
    if (sdk::has_parts(space) && !sdk::has_part_outputs(space)) return std::nullopt;
    const Model model = constant_model(space, *fold.training);
    const Dataset& data = fold.examples.data;
    auto predictions = model.decode(data.inputs.empty() ? data.select(indices(1)) : data);
    predictions.resize(data.size(), predictions.front());
    constant.folds.push_back(
        {{space, data, read_outputs(space, data)}, std::move(predictions), fold.training});
  }
  return constant;
}

}  // namespace bary
