// Tuning and fitting in one call, and cross-validation of that whole procedure.
#pragma once

#include <bary/model/model.hpp>
#include <bary/tuning/tune.hpp>

namespace bary {

// `space` gives its settings and stays as it is, so it may serve again.
Model train(const Space& space, Dataset data, const TrainOptions& options = {}, const Monitor& monitor = {});
Model train(const Problem& problem, const TrainOptions& options = {}, const Monitor& monitor = {});

struct CrossValidation {
  Evaluation pooled;  // over every example, as predicted by the model that did not see it
  std::vector<double> fold_losses;
  std::string kind;  // of the folds
};

// Each fold is tuned on its own training rows.
CrossValidation cross_validate(const Problem& problem, std::size_t folds, const TrainOptions& options = {},
                               const Monitor& monitor = {});

}  // namespace bary
