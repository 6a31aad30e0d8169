// Predictions that say how sure they are, what came next, and why; docs/confidence.md has the methods.
//
//     const Assessor assessor(model, {.probabilities = true, .abstain = 0.1});
//     for (const Assessment& one : assessor.assess({.features = queries})) {
//       if (!one.abstains) act_on(assessor.labels(), one.probabilities);
//     }
#pragma once

#include <bary/confidence/conformal.hpp>
#include <bary/confidence/evidence.hpp>
#include <bary/confidence/reasons.hpp>

namespace bary {

struct Questions {
  bool risk = false;
  std::optional<double> coverage{};  // needs TrainOptions::calibrate
  std::size_t top = 0;
  std::size_t explain = 0;
  bool probabilities = false;       // needs a space with labels
  std::optional<double> abstain{};  // on about this share of the examples, if they are like those of training

  bool any() const { return risk || coverage || top > 0 || explain > 0 || probabilities || abstain; }
};

// What was not asked stays NaN or empty.
struct Assessment {
  Decoded prediction;
  double expected_loss = kNaN;
  // With that coverage, the truth is in the set if the space lists its outputs, and otherwise within this
  // loss.
  std::vector<Array> set{};
  double radius = kNaN;
  Metrics bounds{};            // of the outputs within the radius, if the space can say
  std::vector<Decoded> top{};  // the prediction first. A lower objective is better, unless it is a score
  Explanation explanation{};

  double width = kNaN;                // between those bounds, in the targets' unit
  std::vector<Interval> intervals{};  // for each target that is a number; each has that coverage by itself
  Array probabilities{};              // a column for each label; one row, or one for each token
  bool abstains = false;              // the prediction is among the least sure, and should not be acted on
};

// Of one of several targets, for the columns and the figures of its interval.
inline std::string name_of_target(std::span<const std::string> names, std::size_t target) {
  return target < names.size() ? names[target] : concat("prediction", target + 1);
}

// Its const methods may run on many threads at once.
class Assessor {
 public:
  // Throws UsageError if the model cannot answer. It must outlive this.
  Assessor(const Model& model, const Questions& questions, Monitor monitor = {});

  std::vector<Assessment> assess(const Dataset& data) const;

  // Those of the probabilities; none unless they were asked for.
  std::span<const std::string> labels() const;
  // Of exclusive labels: the probability of the predicted one, for the example or for each of its tokens.
  std::vector<double> confidences(const Assessment& assessment) const;
  // The examples whose assessments take a few megabytes.
  std::size_t batch_size() const;

 private:
  const RiskCurve* curve() const;
  void prepare_coverage(double coverage);
  void prepare_abstention(double share);
  bool wants_radii() const { return questions_.coverage && model_.space().listed_outputs() == 0; }
  // The outputs that each example's list must have.
  std::size_t listed() const;
  std::vector<Assessment> assess_batch(const Dataset& data) const;
  void add_radius(double expected_loss, Assessment& one) const;
  void add_set(Assessment& one) const;

  const Model& model_;
  Questions questions_;
  Monitor monitor_;
  double misfit_bound_ = kNaN;
  std::vector<std::optional<double>> target_bounds_;
  std::vector<Array> classes_;  // if sets follow from probabilities
  double most_doubt_ = kInfinity;
  std::optional<LabelEvidence> evidence_;
  std::optional<Explainer> explainer_;
};

}  // namespace bary
