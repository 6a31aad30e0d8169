// The learners that fit nothing: they keep the rows, and weigh those near a query.
#include <bary/learners/learner.hpp>
#include <bary/model/predictors/neighbours.hpp>

namespace bary {
namespace {

constexpr std::array kKnnOptions{
    sdk::tuned(sdk::number("k", "8", "the number of neighbours, or their weight"),
               "1|2|3|5|8|12|20|32|50|80|128|200|320|500")};
constexpr std::array kWindowOptions{
    sdk::number("tail", "0.001", "the lightest rows are left out, up to this share of the weight"),
    sdk::number("k", "", "weigh only this many of the nearest rows")};

Parts parts_to_keep(const Problem& problem, const Sampling& sampling) {
  Parts parts = Parts::of(problem, sampling);
  const bool too_many =
      sampling.most == 0 && sdk::has_parts(problem.space) && parts.size() > budget::kNeighbourParts;
  return too_many ? Parts::of(problem, {budget::kNeighbourParts, sampling.seed}) : parts;
}

Fit keep_neighbours(const FitTask& task, Neighbours model) {
  constexpr double kDearDecode = 1e5;  // a trial spares it, where a surrogate can stand in
  const Space& space = task.space;
  task.settings.kernel.validate();
  if (task.parts.rows.width() == 0) throw InputError("there are no features to learn from");
  model.basis = {task.settings.kernel, task.parts.rows.owned()};
  model.weights = task.parts.weights;
  if (task.has("k")) model.k = task.number("k");
  const Layout layout = layout_of(space);
  // A few weights decode exactly, and sooner than a grid.
  const bool folds = (space.folds() && (!layout.gridded || layout.gaps)) ||
                     (task.rough && space.layout() && space.traits().decode_cost > kDearDecode);
  if (folds) model.targets = task.targets(layout.gaps);
  if (folds && layout.gaps) model.priors = priors_of(layout);
  Settings settings = task.settings;
  settings.distance_only = !model.by_kernel && settings.kernel.is_distance();
  return {folds ? Link::folded : Link::weights, predictor_of(std::move(model)), settings};
}

Fit fit_window(const FitTask& task) {
  const double tail = task.number("tail");
  if (tail >= 1) throw UsageError(concat("nadaraya-watson: tail must be below 1, not ", tail));
  return keep_neighbours(task, {.basis = {}, .by_kernel = true, .tail = tail});
}

// The linear kernel has the Gaussian's distance. The loss is rough along `axis`, so a step may jump.
Tuning neighbour_fits(const TuningTask& task, Axis axis) {
  const Space& space = task.problem.space;
  const bool dear = sdk::has_parts(space) && !space.folds();
  Tuning tuning = small_fits(task, dear ? budget::kWeightedTrialParts : budget::kNeighbourTrialParts);
  tuning.held_parts = std::min(tuning.held_parts, budget::kNeighbourHeldParts);
  axis.reach = 2;
  tuning.axes = {kernel_axis({Family::gaussian, Family::laplacian}), std::move(axis)};
  return tuning;
}

// The candidates for k count rows of the mean weight.
Tuning tune_knn(const TuningTask& task) {
  Axis axis = option_axes(kKnnOptions, learner_options).front();
  axis.anchor = [weight = task.problem.mass() / static_cast<double>(task.problem.size())](
                    const Rows& /*rows*/, double /*count*/, Settings& settings) {
    settings.options["k"] = spell(weight * parse_number(settings.options["k"]), 6);
  };
  Tuning tuning = neighbour_fits(task, axis);
  std::swap(tuning.axes[0], tuning.axes[1]);
  if (task.start.kernel.family == Family::polynomial) tuning.axes.push_back(gamma_axis());
  return tuning;
}

}  // namespace

extern const Learner kKnn{.name = "knn",
                          .summary = "the barycentre of the k nearest examples",
                          .options = kKnnOptions,
                          .takes = "kernel rows",
                          .needs = "outputs for its parts",
                          .suits = has_outputs,
                          .parts = parts_to_keep,
                          .fit = [](const FitTask& task) { return keep_neighbours(task, {}); },
                          .tuning = tune_knn};

// As weights, a kernel must be far narrower than for a regression.
extern const Learner kNadarayaWatson{
    .name = "nadaraya-watson",
    .summary = "the barycentre of the examples, weighted by the kernel",
    .options = kWindowOptions,
    .takes = "kernel rows",
    .needs = "outputs for its parts",
    .suits = has_outputs,
    .parts = parts_to_keep,
    .fit = fit_window,
    .tuning = [](const TuningTask& task) { return neighbour_fits(task, gamma_axis(8)); }};

}  // namespace bary
