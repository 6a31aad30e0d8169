#include <bary/algebra/eigen.hpp>
#include <bary/model/evaluation.hpp>
#include <bary/sdk/objection.hpp>

namespace bary {

// A space counts without weights, so the examples of each weight are counted together.
void Tally::add(const Space& space, const Dataset& data, std::span<const Array> predictions,
                std::span<const Array> truths) {
  if (truths.empty()) throw InputError("there are no examples to evaluate on");
  if (data.weights.empty()) return add(Tally(space, data.inputs, predictions, truths));
  std::map<double, std::vector<std::size_t>> by_weight;
  for (std::size_t i = 0; i < truths.size(); ++i) by_weight[data.weights[i]].push_back(i);
  by_weight.erase(0);
  for (const auto& [weight, chosen] : by_weight)
    add(Tally(space, pick(data.inputs, chosen), pick(predictions, chosen), pick(truths, chosen)), weight);
}

Tally::Tally(const Space& space, std::span<const Cells> inputs, std::span<const Array> predictions,
             std::span<const Array> truths)
    : examples_(truths.size()),
      mass_(static_cast<double>(truths.size())),
      loss_(as_row(space.losses(predictions, truths)).sum()),
      counts_(space.counters()) {
  space.count(inputs, predictions, truths, counts_);
}

void Tally::add(const Tally& other, double weight) {
  if (other.examples_ == 0) return;
  examples_ += other.examples_;
  mass_ += weight * other.mass_;
  loss_ += weight * other.loss_;
  counts_.resize(other.counts_.size());
  as_row(counts_) += weight * as_row(other.counts_);
}

Evaluation Tally::finish(const Space& space) const {
  if (examples_ == 0) throw InputError("every example has the weight 0");
  Evaluation result{examples_, loss_ / mass_, space.finish(counts_)};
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
  if (examples_ == 0) return std::nullopt;
  for (const auto& [name, value] : space.finish(counts_)) {
    if (auto message = sdk::objection_in(name)) return message;
  }
  return std::nullopt;
}

}  // namespace bary
