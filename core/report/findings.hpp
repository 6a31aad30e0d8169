// What a report keeps of the examples as they pass: an even sample, which is all of them unless they are very
// many, and a few cases to show.
#pragma once

#include <bary/data/timeline.hpp>
#include <bary/select/assess.hpp>

namespace bary::page {

struct Case {
  std::size_t number;
  Cells input;
  Cells target;
  Cells baseline;
  Array prediction;
  Array truth;
  double weight;
  double loss;
  double expected_loss;  // NaN if the model cannot say
  double time = 0;
  std::string moment{};  // that time, as the file spells it
};

struct ShownCase : Case {
  std::string place;
  double probability = kNaN;                                   // of the prediction, if it is a class
  std::vector<std::pair<std::string, std::string>> columns{};  // of a table: the inputs that matter most
};

class Findings {
 public:
  static constexpr std::size_t kShown = 3;  // of the best, the typical and the worst

  // The model must outlive this.
  Findings(const Model& model, bool balance) : model_(model), balance_(balance) {}

  void add(const Dataset& data, std::span<const Assessment> assessed, std::span<const Array> truths);

  const Model& model() const { return model_; }
  const std::vector<Case>& sample() const { return sample_; }
  // One member of each of them.
  template <class T>
  std::vector<T> all(T Case::*member) const {
    std::vector<T> values;
    values.reserve(sample_.size());
    for (const Case& one : sample_) values.push_back(one.*member);
    return values;
  }
  // The sample without its features, and with the weights that it is scored by.
  Problem problem() const;
  // Whether the examples have dates, or look like a series.
  bool has_times() const { return has_times_; }

  // The surest of the best come first, and the surest of the worst.
  std::vector<ShownCase> best() const;
  std::vector<ShownCase> typical() const;
  std::vector<ShownCase> worst() const;

 private:
  void find_time(const Dataset& data);
  void keep(const Dataset& data, std::size_t i, Case one);
  ShownCase shown(const Dataset& data, std::size_t i, const Case& one, const Assessment& assessment) const;

  const Model& model_;
  bool balance_;
  std::size_t count_ = 0;
  std::vector<Case> sample_;
  std::size_t stride_ = 1;
  std::size_t numbers_ = 0;  // in the sample
  bool has_times_ = false;
  Timeline timeline_;                  // for its column
  std::vector<ShownCase> candidates_;  // the best, the middle and the worst of each batch
};

}  // namespace bary::page
