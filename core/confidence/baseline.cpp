#include <bary/confidence/baseline.hpp>
#include <bary/model/problem.hpp>

namespace bary {

Baselines Baselines::read(const Space& space, const Dataset& data) {
  Baselines found;
  for (std::size_t i = 0; i < data.baselines.size(); ++i) {
    if (data.baselines[i].size() > 0) found.examples.push_back(i);
  }
  try {
    found.outputs = space.read(pick(data.inputs, found.examples), pick(data.baselines, found.examples));
  } catch (const InputError& fault) {
    const std::size_t example = found.examples.at(fault.item().value_or(0));
    throw InputError(concat(data.where(example), ": in the baseline, ", fault.what()));
  }
  return found;
}

void BaselineTally::add(const Dataset& data, const Space& predictor, std::span<const Array> predictions) {
  const auto [examples, outputs] = Baselines::read(space_, data);
  if (examples.empty()) return;
  is_empty_ = false;
  const Dataset own = data.select(examples);
  std::vector<Array> predicted = pick(predictions, examples);
  if (predictor.handle() != space_.handle())
    predicted = space_.read(own.inputs, predictor.write(own.inputs, predicted));
  const std::vector<Array> truths = read_outputs(space_, own);
  baseline_.add(own, outputs, truths);
  model_.add(own, predicted, truths);
}

std::optional<BaselineResult> BaselineTally::result() const {
  if (is_empty_) return std::nullopt;
  const Evaluation baseline = baseline_.finish();
  return BaselineResult{baseline.examples, baseline.loss, model_.finish().loss};
}

Metrics BaselineTally::figures() const {
  if (is_empty_) return {};
  const Evaluation baseline = baseline_.finish();
  Metrics figures{{"baseline_examples", baseline.examples}, {"baseline_loss", baseline.loss}};
  for (const auto& [name, value] : baseline.metrics) figures.emplace_back("baseline_" + name, value);
  if (baseline.loss > 0) figures.emplace_back("skill", 1 - model_.finish().loss / baseline.loss);
  return figures;
}

}  // namespace bary
