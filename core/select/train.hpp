// Tuning and fitting in one call, and cross-validation of that whole procedure.
//
//     const Dataset data{.features = rows, .targets = angles};
//     const Model model = train(Registry().open("circle"), data, {.kernel = Family::laplacian});
//
// What the options leave open is tuned on held-out examples. The model then learns from all the examples, and
// records the loss to expect on new ones. docs/tuning.md has the methods.
#pragma once

#include <bary/learners/learner.hpp>
#include <bary/model/model.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

// A setting that the learner would not read is an error.
struct TrainOptions {
  // Each is tuned unless it is given. A γ without a kernel means the Gaussian.
  std::optional<Family> kernel{};
  std::optional<double> gamma{};
  std::optional<double> lambda{};
  std::optional<Scale> scale{};
  bool lambda_from_theory = false;  // λ = n^−½
  std::vector<double> lambdas{};    // a path, from which held-out rows choose

  Split split = Split::automatic;
  std::optional<Dataset> validation{};  // judges the candidates, in place of held-out rows
  double time_limit = kInfinity;        // in seconds, for tuning and fitting. 0 fits the first guess in full
  std::optional<double> calibrate{};    // the share that is set aside, for Questions::coverage
  bool audit = true;  // even if nothing is left to tune, hold examples out to learn the loss to expect

  // The rest, which is never tuned: the intercept, ν, centres, precision, memory and the seed. Its kernel's
  // family and γ, its scale and its λ are not read.
  RidgeOptions fixed{};
  bool keep_rows = false;  // all of them, for `Model::weights` and for reasons
  std::size_t parts = 0;   // the most to learn from; 0 for as many as suit the learner

  std::string learner{};  // by default as `learner_for` says
  Options learner_options{};
  bool keep_outliers = false;      // wild inputs are not clipped, and wild targets not refused
  bool balance = false;            // every class weighs the same
  BlockWeights block_weights{};    // by the names of Dataset::blocks; the others are tuned
  BlockWeights earlier_weights{};  // likewise, but those of blocks that the data lacks are passed over
  std::optional<Metric> metric{};  // tried unless it or γ is given

  // For Split::forward, `half_life` and `calibrate`: the input that orders the examples; see Timeline::of.
  std::string time{};
  std::optional<double> half_life{};  // an example weighs half as much for each so many that are newer

  bool needs_times() const { return split == Split::forward || half_life || !time.empty(); }
};

// `space` gives its settings and stays as it is, so it may serve again.
Model train(const Space& space, Dataset data, const TrainOptions& options = {}, const Monitor& monitor = {});
Model train(Problem problem, const TrainOptions& options = {}, const Monitor& monitor = {});

// A fold under Split::forward.
struct Period {
  std::string from;  // the date or the place of its oldest example
  std::string to;
  std::size_t examples = 0;
  double loss = 0;
  std::optional<BaselineResult> baseline{};
};

struct CrossValidation {
  Evaluation pooled;  // over every example that was held out, as predicted by the model that did not see it
  std::vector<double> fold_losses;
  std::string kind;               // of the folds
  std::vector<Period> periods{};  // the oldest first, as the losses then are
};

// Each fold is tuned on its own training rows, which are all that its space and its encoders observe.
CrossValidation cross_validate(Problem problem, std::size_t folds, const TrainOptions& options = {},
                               const Monitor& monitor = {});

}  // namespace bary
