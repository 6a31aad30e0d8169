// The model beside its baselines, all scored on the report's own examples, and what follows in words.
#pragma once

#include <bary/report/findings.hpp>
#include <bary/select/scorecard.hpp>

namespace bary::page {

// A space's headline, such as "misses by {error_km km} on average"; see bary_traits.
struct Headline {
  // That of the loss, if the evaluation lacks the space's figure.
  static Headline of(const Space& space, const Evaluation& evaluation);

  // With its unit; "–" for NaN.
  std::string spell(double value) const;
  // Of a length in the targets' unit.
  std::string spell_length(double value) const;

  std::string before{};
  std::string figure{};
  std::string unit{};
  std::string after{};
  std::string rival{};  // the name of the space's own baseline, and the metric that holds its figure
  std::string rival_figure{};
};

struct Contestant {
  std::string name;
  double figure = kNaN;  // of the headline
  double loss = kNaN;
  double reach = 0;              // half the width of its 95% interval
  std::vector<double> losses{};  // on the sample, with NaN where it has no prediction; or none
  std::size_t examples = 0;      // that it is scored on, if those are not all
  double model_figure = kNaN;    // on those
  double model_loss = kNaN;
};

class Verdicts {
 public:
  Verdicts(const Findings& findings, const Scores& scores, const std::string& baseline_name);

  const Headline& headline() const { return headline_; }
  // The model, and then the baselines, the user's first.
  const std::vector<Contestant>& contestants() const { return contestants_; }
  const std::vector<double>& weights() const { return sample_.data.weights; }

  std::string conclusion() const;

 private:
  // As "clearly better".
  std::string comparison(const Contestant& baseline, double model_figure) const;
  void add(Contestant contestant);
  void add_given(const Findings& findings, const Scores& scores, const std::string& name);
  void add_constant();

  Problem sample_;
  Headline headline_;
  std::string subject_ = "The model ";
  std::vector<Contestant> contestants_;
};

// The loss, or the metric of that name; NaN if there is none.
double figure_of(const Evaluation& evaluation, std::string_view name);

}  // namespace bary::page
