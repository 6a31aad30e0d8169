// What a model says for each label of a space that has labels, before it is calibrated. Whatever the learner,
// the evidence rises with the label's probability:
//
//     weights, a fold                    the weight of the outputs that have the label, which may be negative
//     scores                             its score; among exclusive labels, less the best
//     a field, softmax, binary contests  the logarithm of its probability; by itself, its log odds
#pragma once

#include <bary/model/model.hpp>
#include <bary/sdk/answers.hpp>

namespace bary {

// What a space is to take a model's values for, once any weights are folded.
inline EvidenceSource source_of(Link link) {
  if (link == Link::scores) return EvidenceSource::scores;
  return link == Link::marginals ? EvidenceSource::field : EvidenceSource::fold;
}

class LabelEvidence {
 public:
  // Of each example, a row for each place and a column for each label.
  using Tables = std::vector<Array>;

  // The model must outlive this.
  explicit LabelEvidence(const Model& model);

  const sdk::Names& labels() const { return labels_; }
  Tables of(const Dataset& data, const Monitor& monitor) const;
  // With the predictions, from the same pass where the learner allows it.
  std::pair<std::vector<Decoded>, Tables> with_predictions(const Dataset& data, const Monitor& monitor) const;

 private:
  Tables of_batch(const sdk::Queries& queries) const;
  Tables softened(const Dataset& data, double sharpness, const Monitor& monitor) const;
  sdk::Queries folds_of(const sdk::Queries& weights) const;

  const Model& model_;
  sdk::Names labels_;
  Observed embedding_;  // of the training outputs, if the model gives weights
};

}  // namespace bary
