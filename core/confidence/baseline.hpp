// A model beside the predictions that come with the data, such as the last observation.
#pragma once

#include <bary/model/examination.hpp>
#include <bary/model/record.hpp>

namespace bary {

struct Baselines {
  static Baselines read(const Space& space, const Dataset& data);

  std::vector<std::size_t> examples;  // that have one
  std::vector<Array> outputs;
};

// Both are judged on the examples that have a baseline.
class BaselineTally {
 public:
  explicit BaselineTally(const Space& space, bool balance = false)
      : space_(space), baseline_(space, balance), model_(space, balance) {}

  // `predictor` is the space of the predictions, which may have observed only a fold.
  void add(const Dataset& data, const Space& predictor, std::span<const Array> predictions);

  // Nothing if no example had one.
  std::optional<BaselineResult> result() const;
  // Likewise, as `eval` and `cv` name them.
  Metrics figures() const;

 private:
  Space space_;
  Examination baseline_;
  Examination model_;
  bool is_empty_ = true;
};

}  // namespace bary
