// The training examples that weigh most in a prediction, and whether a query is far from them all.
//
// The weights are the model's own where it has them. Otherwise those of a ridge regression with its kernel,
// on the rows that it holds, stand in. An example with parts gets the sum of theirs, averaged over the
// query's parts.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

struct Reason {
  std::size_t example;  // its position in the training data, from 0
  std::string name;     // that position from 1, or a place such as "train.conll:12"
  double weight;
};

struct Explanation {
  std::vector<Reason> reasons{};  // the heaviest first
  bool far = false;
};

class Explainer {
 public:
  // The model must outlive this.
  Explainer(const Model& model, const Monitor& monitor);

  std::vector<Explanation> explain(const Dataset& data, std::span<const Decoded> predictions,
                                   std::size_t count) const;

 private:
  // These take transformed rows.
  Matrix<double> weights(const Rows& queries) const;
  // From each query to every held row, and to the nearest.
  Matrix<double> distances(const Rows& queries) const;
  std::vector<double> nearest(const Rows& queries) const;
  Explanation summarise(In<double> weights, std::span<const double> distances, std::size_t count) const;

  const Model& model_;
  SharedPredictor weights_;              // of transformed rows
  std::optional<Blocks<double>> ruler_;  // a Gaussian so wide that its logarithm shows every distance
  double horizon_ = kInfinity;
};

// Where the rows that a record holds came from. They are some of the parts; `data` names its examples if
// `named`.
Sources sources_of(const ModelRecord& record, const Dataset& data, const Parts& parts, bool named);

}  // namespace bary
