// Kernel ridge regression: the weights α(x), or their fold.
#include <bary/algebra/eigen.hpp>
#include <bary/data/series.hpp>
#include <bary/learners/learner.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// A trial that differs from the last one in λ alone reuses its solver.
Fit fit_ridge_task(const FitTask& task) {
  RidgeOptions options = task.resources.with(task.settings);
  options.rough = task.rough;
  std::shared_ptr<Ridge>& last = task.cache->solver;
  if (last && last->settled().kernel == options.kernel) {
    last->refit(options.lambda);
    return folded_fit(last);
  }
  last.reset();
  Fit fit = fit_ridge(task.space, task.parts, options, task.monitor, task.stream);
  if (task.rough && fit.link == Link::folded) last = fit.solver;
  return fit;
}

// How many fits to all the rows one trial is worth. With gaps, each pattern has a system of its own.
double systems_per_trial(const Problem& problem) {
  if (!folds_with_gaps(problem.space)) return 1;
  const auto outputs = pick(problem.outputs, Random(0).subset(problem.size(), 500));
  double systems = 0;
  for (const Pattern& pattern : patterns_of(embed_observed(problem.space, outputs, true)))
    systems += std::pow(static_cast<double>(pattern.rows.size()) / static_cast<double>(outputs.size()), 2);
  return systems;
}

// Every kernel is screened, and the best go on with 0.3 n rows, where a trial costs a twentieth of the final
// fit.
std::vector<Stage> exact_stages(const Problem& problem, std::size_t finalists) {
  const auto n = static_cast<double>(problem.size());
  const double fewer = std::cbrt(systems_per_trial(problem));
  double most = std::clamp<double>(0.3 * n, budget::kFewestTuningRows, budget::kMostTuningRows);
  // The final fit of many rows is by iteration, beside which trials on wide ones would be dear.
  constexpr double kKernelWork = 5e9;  // of rows² × entries
  const double by_width = std::sqrt(kKernelWork / (problem.data.features.entries() + 1));
  if (n > budget::kFactoredRows) most = std::clamp<double>(by_width, budget::kTwoSampleRows, most);
  const Effort fine{static_cast<std::size_t>(most / fewer)};
  const Effort coarse =
      n > budget::kDoubleRows ? Effort{static_cast<std::size_t>(budget::kScreeningRows / fewer)} : fine;
  return {{.effort = coarse, .contenders = 8, .stride = 4, .passes = 4},
          {.effort = coarse, .contenders = finalists, .stride = 2, .passes = 3},
          {.effort = fine, .contenders = finalists, .stride = 2, .passes = 0},
          {.effort = fine, .contenders = 2, .stride = 2, .passes = 1, .polishes = true},
          {.effort = fine, .contenders = 1, .stride = 1, .passes = 1, .polishes = true}};
}

// New rows may lie beyond the column that a table is sorted by. It goes with the choice of the kernel.
Axis trend_axis(std::size_t column) {
  constexpr double kWeight = 4;  // beside the kernel, so that the slope is hardly shrunk
  const auto anchor = [column](const Rows& rows, double /*count*/, Settings& settings) {
    Eigen::ArrayXd values(rows.size());
    for (std::size_t i = 0; i < rows.size(); ++i) values[i] = rows.at(i, column);
    const double deviation = std::sqrt((values - values.mean()).square().mean());
    if (settings.kernel.is_distance() && std::isnormal(deviation))
      settings.kernel.trend = {column, values.mean(), kWeight / deviation};
  };
  return {.name = "kernel", .anchor = anchor};
}

// Such as the n-grams of a text.
bool has_terms(const FeatureBlock& block) { return block.sparse && block.kind == FeatureBlock::Kind::vector; }

// With many classes, a linear function of terms lets some classes mask others, and a Gaussian kernel of rows
// that are all far apart is nearly linear. The quadratic kernel has only their pairs.
Axis ridge_kernel_axis(bool with_terms, bool table) {
  std::vector families{Family::gaussian, Family::laplacian, Family::linear};
  if (with_terms) {
    families.insert(families.begin(), Family::polynomial);
  } else if (table) {
    families.insert(families.end() - 1, Family::matern);
  }
  Axis axis = kernel_axis(families);
  // The linear kernel leaves γ where it is, so from there the others would never be seen at their best.
  axis.last_waits = true;
  return axis;
}

Tuning tune_ridge(const TuningTask& task) {
  const Space& space = task.problem.space;
  const bool table = !sdk::has_parts(space) && !task.tunes_space;
  const bool with_terms = std::ranges::any_of(task.blocks, has_terms);
  Tuning tuning = small_fits(task, space.folds() ? budget::kFoldedTrialParts : budget::kWeightedTrialParts);
  Axis lambda = lambda_axis(table ? 24 : 14, task.start.intercept);
  // Terms are interpolated at little loss, and λ would drift down that plateau to where it needs double
  // precision.
  if (with_terms && table) {
    lambda.toll = 1.02;
    lambda.refunds = false;
  }
  tuning.axes = {ridge_kernel_axis(with_terms, table), gamma_axis(), lambda};
  if (!space.folds()) tuning.held_numbers = budget::kWeightedHeldNumbers;
  tuning.tries_metric = !sdk::has_parts(space);
  if (table) {
    tuning.axes[1].drags_next = true;  // a narrower kernel wants a larger λ
    tuning.stages =
        exact_stages(task.problem, with_terms ? 4 : 3);  // the quadratic kernel needs many rows to win
    tuning.closed_form = true;
    if (const auto sorted = sorted_column(task.rows, task.blocks))
      tuning.axes.push_back(trend_axis(sorted->column));
  }
  // With one part to an example, the rows that are predicted may be the training rows, as users are. Fewer
  // centres than rows then smooth as λ does, and a trial would choose a λ too small for the final fit.
  constexpr std::size_t kAsInTheFinalFit = 1500;
  if (space.traits().one_part && !layout_of(space).gaps) {
    for (Stage& stage : tuning.stages)
      stage.effort.centers = std::max(stage.effort.centers, kAsInTheFinalFit);
  }
  return tuning;
}

}  // namespace

extern const Learner kRidge{.name = "ridge",
                            .summary = "kernel ridge weights, and their barycentre",
                            .takes = "kernel lambda intercept centers solver stream",
                            .needs = "outputs for its parts",
                            .suits = has_outputs,
                            .fit = fit_ridge_task,
                            .tuning = tune_ridge};

}  // namespace bary
