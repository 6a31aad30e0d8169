// The entities or chunks that a model finds in sentences, and how well it finds those of each type.
//
//     const SpanFinder finder(model);
//     const io::Passages passages = io::passages_of({"Ada met Charles Babbage."}, io::schema_of(model));
//     const auto entities = passages.locate(finder.find(passages.sentences));
#pragma once

#include <map>

#include <bary/confidence/evidence.hpp>

namespace bary {

// Its const methods may run on many threads at once.
class SpanFinder {
 public:
  // Throws UsageError unless the model's outputs mark spans. It must outlive this.
  explicit SpanFinder(const Model& model, Monitor monitor = {});

  // Of each example, with their probabilities.
  std::vector<std::vector<Span>> find(const Dataset& data) const;

 private:
  const Model& model_;
  Monitor monitor_;
  LabelEvidence evidence_;
};

// A span is right if both its ends and its type are. A share of nothing is 0.
struct SpanScore {
  std::string type;
  double support = 0;  // the weight of the true ones
  double predicted = 0;
  double right = 0;

  double precision() const { return predicted > 0 ? right / predicted : 0; }
  double recall() const { return support > 0 ? right / support : 0; }
  double f1() const { return right > 0 ? 2 * right / (support + predicted) : 0; }
};

class SpanTally {
 public:
  // Nothing is counted unless the space marks spans.
  void add(const Space& space, const Dataset& data, std::span<const Array> predictions,
           std::span<const Array> truths);
  // By the names of their types.
  std::vector<SpanScore> finish() const;

 private:
  SpanScore& score_of(const Span& span);

  std::map<std::string, SpanScore> scores_;
};

}  // namespace bary
