// Predictions that say how sure they are, what came next, and why; docs/confidence.md has the methods.
#pragma once

#include <bary/confidence/reasons.hpp>
#include <bary/model/model.hpp>

namespace bary {

struct Questions {
  bool risk = false;
  std::optional<double> coverage{};  // needs TrainOptions::calibrate
  std::size_t top = 0;
  std::size_t explain = 0;

  bool any() const { return risk || coverage || top > 0 || explain > 0; }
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
};

// Its const methods may run on many threads at once.
class Assessor {
 public:
  // Throws UsageError if the model cannot answer. It must outlive this.
  Assessor(const Model& model, const Questions& questions, Monitor monitor = {});

  std::vector<Assessment> assess(const Dataset& data) const;

 private:
  const RiskCurve* curve() const;
  std::vector<double> expected_losses(const Dataset& data, std::span<const Decoded> decoded) const;

  const Model& model_;
  Questions questions_;
  Monitor monitor_;
  double misfit_bound_;
  std::optional<Explainer> explainer_;
};

}  // namespace bary
