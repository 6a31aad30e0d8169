// How well labels are predicted and their probabilities order the examples. A token counts as an example.
#pragma once

#include <map>

#include <bary/sdk/answers.hpp>

namespace bary {

struct LabelScore {
  std::string label;
  double support = 0;    // the weight of the examples that have it
  double predicted = 0;  // and of those that were given it
  double precision = 0;  // a share of nothing is 0
  double recall = 0;
  // Against the rest. NaN unless some examples have it and some have not.
  double roc_auc = kNaN;
  double average_precision = kNaN;
};

// The probabilities in one tenth of their range.
struct ReliabilityBin {
  double mass = 0;
  double probability = 0;  // their mean
  double share = 0;        // that came true
};

struct LabelScores {
  using Pair = std::pair<std::size_t, std::size_t>;  // the true position, and the predicted one

  std::string name_of(std::size_t label) const {
    return label < labels.size() ? labels[label].label : "(unseen)";
  }
  double confused(std::size_t truth, std::size_t predicted) const;
  // Those that are true or predicted at all, in order.
  std::vector<std::size_t> confused_labels() const;
  std::vector<Pair> commonest_confusions(std::size_t most) const;

  std::vector<LabelScore> labels;
  // Of two classes, these are the second's. Otherwise they are means over the labels, or NaN if none has one.
  double roc_auc = kNaN;
  double average_precision = kNaN;
  double log_loss = kNaN;  // of the truths that the model knows
  double unseen = 0;       // the share of those that it does not know, if the labels are exclusive
  // Of exclusive labels. The truth may be sdk::kUnknownLabel.
  std::map<Pair, double> confusion{};
  std::vector<ReliabilityBin> reliability{};  // those that are not empty
};

// It grows example by example, in bounded memory: past two million probabilities, they are rounded.
class LabelTally {
 public:
  LabelTally(sdk::Names labels, bool exclusive);

  // Examples of one group get one factor on their weights at the end.
  void add(const Array& probabilities, const sdk::LabelPositions& predicted, const sdk::LabelPositions& truth,
           double weight, std::size_t group);
  LabelScores finish(std::span<const double> factors) const;

 private:
  // The weights of the examples with and without a label, at one probability of it.
  struct Step {
    float log_odds;
    std::uint32_t group;
    double with;
    double without;
  };
  struct Curve {
    void add(Step step, std::size_t most);
    void merge_equal();

    std::vector<Step> steps;
    float rounding = 0;
    std::size_t merged = 0;  // steps, after the last rounding
  };
  struct Sums {
    double log_loss = 0;
    double mass = 0;  // of that
    std::map<std::size_t, double> predicted;
    std::map<std::size_t, double> hits;
    std::map<LabelScores::Pair, double> confusion;
  };

  void add_place(std::span<const double> probabilities, std::span<const std::size_t> predicted,
                 std::span<const std::size_t> truth, double weight, std::size_t group);
  // From the likeliest down, with the factors applied.
  std::vector<Step> weighed_steps(std::size_t label, std::span<const double> factors) const;
  static void score_order(std::span<const Step> steps, LabelScore& score);

  sdk::Names labels_;
  bool exclusive_;
  std::vector<Curve> curves_;
  std::vector<Sums> sums_;  // of each group
};

}  // namespace bary
