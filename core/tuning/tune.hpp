// Chooses the scaling, the kernel, its width and λ; docs/training.md describes the search.
#pragma once

#include <bary/learners/learner.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

struct TrainOptions {
  // Each is tuned unless it is given. A γ without a kernel means the Gaussian.
  std::optional<Family> kernel{};
  std::optional<double> gamma{};
  std::optional<double> lambda{};
  std::optional<Scale> scale{};
  bool lambda_from_theory = false;  // λ = n^−½
  std::vector<double> lambdas{};    // a path, from which held-out rows choose; see path.hpp

  Split split = Split::automatic;
  std::optional<Dataset> validation{};  // judges the candidates, in place of held-out rows
  double time_limit = kInfinity;        // seconds, after which the best so far is taken
  std::optional<double> calibrate{};    // the share that is set aside, for Questions::coverage
  bool audit = true;  // even if nothing is left to tune, hold examples out to learn the loss to expect

  // The rest, which is never tuned: the intercept, ν, centres, precision, memory and the seed. Its kernel's
  // family and γ, its scale and its λ are not read.
  RidgeOptions fixed{};
  bool keep_rows = false;  // all of them, for `Model::weights` and for reasons
  std::size_t parts = 0;   // see Parts::of

  std::string learner{};  // by default the one that the space hints, or else ridge
  Options learner_options{};
};

struct Tuned {
  Space space;  // with the options that were chosen
  Parts parts;
  RidgeOptions options;
  std::optional<Estimate> estimate;  // unless nothing was held out
  Options learner_options{};
};

Tuned tune(const Problem& problem, const TrainOptions& options, const Monitor& monitor = {});

}  // namespace bary
