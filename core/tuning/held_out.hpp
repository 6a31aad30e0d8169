// Predictions for examples, each by a fit that has not seen it. Settings are chosen by them, and the expected
// loss and the curve of risks are measured on them. Since every learner is given the examples in one order,
// those of two learners can be compared, or blended, row by row.
#pragma once

#include <bary/model/model.hpp>

namespace bary {

double weighted_mean(std::span<const double> values, RowWeights weights);
// Of that mean.
double standard_error(std::span<const double> values, RowWeights weights);

// It predicts as if all the examples or parts of the problem were alike. The space must give parts outputs.
Model constant_model(const Space& space, const Problem& problem);

struct HeldOut {
  // What one space has decoded. `examples.data.origins` says which they are.
  struct Fold {
    Problem examples;
    std::vector<Decoded> predictions;
    std::shared_ptr<const Problem> training;  // that a constant prediction would learn from
    std::optional<Model> model{};             // unless the predictions came in closed form
    Matrix<double> folded{};                  // what they were decoded from, if that has been kept

    // What the predictions of a table were decoded from, unless that is weights in closed form.
    Matrix<double> values() const {
      return model && folded.rows() == 0 ? model->values(examples.data.features) : folded;
    }
  };

  std::vector<Fold> folds{};
  std::string method{};  // as "leave-one-out on 2000 rows"
  double repeats = 1;    // how often an example occurs, on average, with its copies

  // Has each fold's model of a table fold its examples, unless that takes much memory.
  void keep_folded();
  // Has each fold's model make its predictions.
  void decode(const Monitor& monitor);

  std::size_t size() const;
  // Of each example, fold after fold.
  std::vector<double> losses() const;
  std::vector<double> weights() const;
  // As `eval` would give it.
  double mean_loss() const;
  // The same examples under the best constant prediction; nothing if the space has none.
  std::optional<HeldOut> of_constant() const;
};

}  // namespace bary
