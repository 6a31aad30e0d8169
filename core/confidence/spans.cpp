#include <bary/confidence/probabilities.hpp>
#include <bary/confidence/spans.hpp>
#include <bary/data/batches.hpp>

namespace bary {
namespace {

const Model& marking_spans(const Model& model) {
  const Space& space = model.space();
  if (sdk::marks_spans(space) && sdk::has_exclusive_labels(space)) return model;
  const bool could = space.find<bary_spans>(BARY_SPANS) != nullptr;
  throw UsageError(
      concat("--spans needs a model of tags that mark chunks, such as B-person, I-person and O; ",
             could ? "the tags of this one do not" : concat("this one is of '", space.name(), "'")));
}

}  // namespace

SpanFinder::SpanFinder(const Model& model, Monitor monitor)
    : model_(marking_spans(model)), monitor_(std::move(monitor)), evidence_(model) {
  const auto& estimate = model.record().estimate;
  if (estimate && estimate->probabilities) return;
  monitor_.warn(
      "this model's probabilities are not calibrated; train it again, with enough examples to hold out");
}

std::vector<std::vector<Span>> SpanFinder::find(const Dataset& data) const {
  constexpr std::size_t kBatch = 4096;
  if (data.size() == 0) return {};
  return in_batches(data, kBatch, [&](const Dataset& batch) {
    auto [decoded, evidence] = evidence_.with_predictions(batch, monitor_);
    std::vector<std::vector<Span>> spans(batch.size());
    for (std::size_t i = 0; i < spans.size(); ++i) {
      spans[i] = sdk::spans_of(model_.space(), decoded[i].output, batch.inputs[i].shape().rows,
                               probabilities_of(model_, std::move(evidence[i])));
    }
    return spans;
  });
}

SpanScore& SpanTally::score_of(const Span& span) {
  return scores_.try_emplace(span.type, SpanScore{span.type}).first->second;
}

void SpanTally::add(const Space& space, const Dataset& data, std::span<const Array> predictions,
                    std::span<const Array> truths) {
  if (data.inputs.empty() || !sdk::marks_spans(space)) return;
  const auto place = [](const Span& span) { return std::tie(span.first, span.end, span.type); };
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const double weight = weight_of(data.weights, i);
    const std::size_t rows = data.inputs[i].shape().rows;
    const std::vector<Span> true_spans = sdk::spans_of(space, truths[i], rows);
    for (const Span& span : true_spans) score_of(span).support += weight;
    for (const Span& span : sdk::spans_of(space, predictions[i], rows)) {
      score_of(span).predicted += weight;
      if (std::ranges::binary_search(true_spans, place(span), {}, place)) score_of(span).right += weight;
    }
  }
}

std::vector<SpanScore> SpanTally::finish() const {
  std::vector<SpanScore> all;
  all.reserve(scores_.size());
  for (const auto& [type, score] : scores_) all.push_back(score);
  return all;
}

}  // namespace bary
