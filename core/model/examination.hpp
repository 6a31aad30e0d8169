// The evaluation of a model on a user's test data, which may come in pieces. Unlike a fold, such data may be
// of another kind than the training data, so here a space's objection stops the work; see sdk/objection.hpp.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/model/evaluation.hpp>

namespace bary {

class Examination {
 public:
  // With `balance`, every class weighs the same.
  explicit Examination(Space space, bool balance = false);

  void add(const Dataset& piece, std::span<const Array> predictions, std::span<const Array> truths);
  // Throws InputError, with the place and the text of one target, if the space objects to the data as a
  // whole.
  Evaluation finish() const;

 private:
  Space space_;
  bool balance_;
  std::map<std::vector<double>, Tally> tallies_;  // by class; or one for all
  std::string place_;                             // of the first target that is not empty
  std::string target_;
};

}  // namespace bary
