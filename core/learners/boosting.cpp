// Boosted trees on the embedding of the outputs. Where the loss does not fold, a sketch of the outputs shapes
// the trees, and the model decodes from their weights.
#include <bary/algebra/machine.hpp>
#include <bary/learners/learner.hpp>
#include <bary/learners/sketch.hpp>
#include <bary/learners/solvers/booster.hpp>
#include <bary/model/predictors/forest_weights.hpp>

namespace bary {
namespace {

constexpr std::array kBoostingOptions{
    sdk::tuned(sdk::integer("depth", "6", "of each tree, from 1 to 8"), "2|4|6|8"),
    sdk::integer("rounds", "", "the number of trees; unless it is given, early stopping finds it"),
    sdk::integer("most_rounds", "1500", "that early stopping tries"),
    sdk::number("rate", "0.05",
                "the step of the first tree; it grows by as much in every 400 rounds, to 0.3"),
    sdk::number("penalty", "", "each leaf also holds this weight with a residual of 0; that of 3 mean rows")};

constexpr std::size_t kUnwatchedRounds = 100;  // where early stopping cannot say

// Rounds for which a leaf's values have room in the model, and in the memory.
std::size_t affordable_rounds(const FitTask& task, std::size_t depth, std::size_t width) {
  const double by_memory =
      static_cast<double>(memory_bound(task.resources.memory)) / budget::kBytesPerCoefficient;
  return 1 + (static_cast<std::size_t>(std::min(budget::kLeafValues, by_memory)) / width >> depth);
}

BoosterOptions booster_options(const FitTask& task, std::size_t width) {
  const Parts& parts = task.parts;
  if (task.number("depth") > Trees::kDeepest)
    throw UsageError(
        concat("boosting: depth must be at most ", Trees::kDeepest, ", not ", task.text("depth")));
  if (task.number("rate") > 1) throw UsageError("boosting: rate must be at most 1, not " + task.text("rate"));
  const auto rows = static_cast<double>(parts.size());
  const double bins = std::clamp<double>(2 * std::sqrt(std::max(parts.mass(), rows)), 32, Binning::kMostBins);
  BoosterOptions options{.steering = width,
                         .depth = static_cast<std::size_t>(task.number("depth")),
                         .bins = static_cast<std::size_t>(bins),
                         .rate = task.number("rate"),
                         .penalty = task.has("penalty") ? task.number("penalty") : 3 * parts.mass() / rows,
                         .rounds = 0,
                         .seed = task.resources.seed,
                         .deadline = task.resources.deadline};
  if (task.has("rounds")) {
    options.rounds = static_cast<std::size_t>(task.number("rounds"));
    return options;
  }
  const auto most = static_cast<std::size_t>(task.number("most_rounds"));
  options.rounds = std::min(most, affordable_rounds(task, options.depth, width));
  if (!task.watched) options.rounds = std::min(options.rounds, kUnwatchedRounds);
  return options;
}

Fit fit_boosting(const FitTask& task) {
  constexpr std::size_t kSketchColumns = 32;
  const Space& space = task.space;
  const Parts& parts = task.parts;
  if (parts.rows.width() == 0) throw InputError("there are no features to learn from");
  std::optional<Sketch> sketch;
  if (!space.folds()) sketch.emplace(space, parts.outputs, kSketchColumns);
  const auto with_targets = [&](const Parts& some) {
    return BoostedRows{some.rows, sketch ? sketch->of(some.outputs) : embed(space, some.outputs),
                       some.weights};
  };
  const BoostedRows training = with_targets(parts);
  const bool watches = task.watched && !task.has("rounds");
  const Parts watched = watches ? task.watched() : Parts();

  BoosterOptions options = booster_options(task, training.targets.columns());
  if (!sketch) options.steering = layout_of(space).width;
  // Of two indicators that exclude each other, the second says nothing new.
  if (!sketch && options.steering == 2 && layout_of(space).group == 2) options.steering = 1;
  if (folds_with_gaps(space)) options.priors = priors_of(layout_of(space));
  Forest forest =
      boost_trees(training, watches ? with_targets(watched) : BoostedRows(), options, task.monitor);
  const SharedTrees trees = forest.trees;
  const bool is_cut_short = trees->size() < options.rounds && options.deadline.has_passed();
  if (is_cut_short && !watches)
    task.monitor.warn(concat("the time limit allows ", trees->size(), " trees in place of ", options.rounds));

  Fit fit{.link = sketch ? Link::weights : Link::folded,
          .predictor =
              sketch ? forest_weights(trees, parts.rows, parts.weights) : predictor_of(std::move(forest)),
          .settings = task.settings};
  fit.settings.has_kernel = false;
  const std::size_t fewest = is_cut_short ? std::min(options.rounds, kUnwatchedRounds) : 1;
  if (watches) fit.found["rounds"] = std::max(trees->size(), fewest);
  return fit;
}

// The number of rounds does not carry from a small trial to a large fit, so trials learn from all the rows.
Tuning tune_boosting(const TuningTask& task) {
  const Space& space = task.problem.space;
  Tuning tuning = small_fits(task, 0);
  std::size_t parts = std::max(task.problem.size(), budget::kFoldedTrialParts);
  if (sdk::has_parts(space)) parts = space.folds() ? budget::kFoldedParts : budget::kWeightedParts;
  tuning.stages = {{.effort = {.parts = parts}}};
  tuning.axes = option_axes(kBoostingOptions, learner_options);
  tuning.stops_early = !task.given.contains("rounds");
  if (!space.folds()) tuning.held_numbers = budget::kWeightedHeldNumbers;
  return tuning;
}

}  // namespace

extern const Learner kBoosting{
    .name = "boosting",
    .summary = "gradient-boosted trees on the embedding, or their weights",
    .options = kBoostingOptions,
    .needs = "outputs for its parts, with an embedding",
    .suits = [](const Space& space) { return has_outputs(space) && Sketch::suits(space); },
    .fit = fit_boosting,
    .tuning = tune_boosting};

}  // namespace bary
