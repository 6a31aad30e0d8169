#include <numeric>

#include <bary/model/evaluation.hpp>
#include <bary/sdk/objection.hpp>

namespace bary {

double mean_loss(const Space& space, std::span<const Array> predictions, std::span<const Array> truths) {
  if (truths.empty()) throw InputError("there are no examples to evaluate on");
  const auto losses = space.losses(predictions, truths);
  return std::reduce(losses.begin(), losses.end()) / static_cast<double>(losses.size());
}

void Tally::add(const Space& space, std::span<const Cells> inputs, std::span<const Array> predictions,
                std::span<const Array> truths) {
  loss_ += mean_loss(space, predictions, truths) * static_cast<double>(truths.size());
  examples_ += truths.size();
  counts_.resize(space.counters());
  space.count(inputs, predictions, truths, counts_);
}

void Tally::add(const Tally& other) {
  examples_ += other.examples_;
  loss_ += other.loss_;
  counts_.resize(other.counts_.size());
  std::transform(counts_.begin(), counts_.end(), other.counts_.begin(), counts_.begin(), std::plus());
}

Evaluation Tally::finish(const Space& space) const {
  Evaluation result{examples_, loss_ / static_cast<double>(examples_), space.finish(counts_)};
  const auto own = std::ranges::find(result.metrics, "loss", &Metrics::value_type::first);
  if (own != result.metrics.end()) {
    result.loss = own->second;
    result.metrics.erase(own);
  }
  std::erase_if(result.metrics,
                [](const auto& figure) { return sdk::objection_in(figure.first).has_value(); });
  return result;
}

std::optional<std::string> Tally::objection(const Space& space) const {
  for (const auto& [name, value] : space.finish(counts_)) {
    if (auto message = sdk::objection_in(name)) return message;
  }
  return std::nullopt;
}

Evaluation evaluate(const Space& space, std::span<const Cells> inputs, std::span<const Array> predictions,
                    std::span<const Array> truths) {
  Tally tally;
  tally.add(space, inputs, predictions, truths);
  return tally.finish(space);
}

}  // namespace bary
