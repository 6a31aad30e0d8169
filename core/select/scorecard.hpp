// All that `bary eval` says of a model on examples with targets, which may come in pieces.
//
//     Scorecard card(model, {.coverage = 0.9});
//     card.add(test);
//     const Scores scores = card.finish();
//
// docs/evaluation.md defines the figures.
#pragma once

#include <bary/confidence/baseline.hpp>
#include <bary/confidence/label_scores.hpp>
#include <bary/confidence/spans.hpp>
#include <bary/select/assess.hpp>

namespace bary {

struct Scoring {
  std::optional<double> coverage{};  // these two as in Questions
  std::optional<double> abstain{};
  bool balance = false;  // every class weighs the same
};

struct Scores {
  Evaluation evaluation;  // with the figures of the probabilities, the coverage, abstention and the baseline
  std::optional<LabelScores> labels{};
  std::optional<BaselineResult> baseline{};  // if the data has any
  std::vector<SpanScore> spans{};            // by type, if the outputs mark any
};

class Scorecard {
 public:
  // Sees each batch, with the expected losses if the model has them.
  using Witness =
      std::function<void(const Dataset& batch, std::span<const Assessment>, std::span<const Array> truths)>;

  // The model must outlive this.
  explicit Scorecard(const Model& model, const Scoring& scoring = {}, const Monitor& monitor = {},
                     Witness witness = {});

  // Returns the predictions.
  std::vector<Array> add(const Dataset& data);
  Scores finish() const;

 private:
  struct Mean {
    double sum = 0;
    double mass = 0;
  };
  // The examples of a class, if classes are balanced; or else all.
  struct Group {
    double mass = 0;
    std::map<std::string, Mean> means{};
  };

  std::vector<Array> add_batch(const Dataset& data);
  std::size_t group_of(const Array& truth);
  Metrics figures_of(const Assessment& one, const Array& truth, double loss) const;
  void add_coverage(const Assessment& one, const Array& truth, double loss, Metrics& figures) const;

  const Model& model_;
  Scoring scoring_;
  Witness witness_;
  Assessor assessor_;
  Examination examination_;
  BaselineTally baseline_;
  std::optional<LabelTally> labels_;
  SpanTally spans_;
  std::map<std::vector<double>, std::size_t> group_numbers_;
  std::vector<Group> groups_;
  std::vector<std::string> figure_names_;  // of the means, in order
  bool has_baselines_ = false;
};

}  // namespace bary
