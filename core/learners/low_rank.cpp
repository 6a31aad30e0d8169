// The folded regression under a trace-norm penalty, so that the columns of φ share a few functions of x:
//
//     min (1/n) Σᵢ wᵢ ‖g(xᵢ) − φ(yᵢ)‖² + λ σ ‖W‖∗
//
// where σ² is the first term for the intercept alone. With σ in it, λ does not depend on the unit of the
// targets.
#include <bary/learners/solvers/trace_norm.hpp>

namespace bary {
namespace {

constexpr std::array kLowRankOptions{sdk::integer("max_rank", "100", "lambda sets the rank, up to this"),
                                     kToleranceOption, kStepsOption};

Fit fit_low_rank(const FitTask& task) {
  constexpr double kBytesPerFactor = 128;  // with the steps that L-BFGS remembers
  const double lambda = task.settings.lambda.value();
  if (!(lambda > 0) || std::isinf(lambda))
    throw UsageError(concat("low-rank: lambda must be above 0, not ", lambda));
  const Layout layout = layout_of(task.space);
  const auto most_rank = static_cast<std::size_t>(task.number("max_rank"));
  Settings plain = task.settings;
  plain.intercept = false;  // the residuals fit it, with no penalty
  Design design(task.parts.rows, plain, task.resources, {std::min(most_rank, layout.width), kBytesPerFactor},
                task.monitor);
  design.decorrelate();
  Residuals residuals(task.targets(true), task.parts.weights, layout, task.settings.intercept);
  const double n = task.parts.mass();
  TraceNorm problem(design, residuals,
                    {.tau = n * lambda / 2,
                     .most_rank = most_rank,
                     .centred = task.settings.intercept,
                     .tolerance = task.rough ? 0.01 : task.number("tolerance"),
                     .most_passes = task.rough ? 60 : static_cast<std::size_t>(task.number("passes")),
                     .seed = task.resources.seed,
                     .deadline = task.resources.deadline});
  Convergence state = problem.solve(task.monitor);
  state.objective *= 2 / n;  // over σ²
  state.gap = state.gap.value_or(0) * 2 / n;
  if (state.rank == most_rank && most_rank < std::min(design.width(), layout.width))
    task.monitor.note("the rank has reached max_rank, without which it may be higher");

  TraceNorm::Factors fitted = problem.factors();
  for (const double constant : constants_of(task.targets(true), task.parts.weights)) {
    fitted.bias.push_back(constant);
    fitted.readout.end_row();
  }
  return design.fit(task, Link::folded, design.predictor(fitted.weights, {{fitted.readout, fitted.bias}}),
                    state);
}

// Here λ is a threshold and not its square. Noise gives singular values of order √(nk), where k is the
// kernel's diagonal, so λ is the root of what it would be for ridge.
Tuning tune_low_rank(const TuningTask& task) {
  Tuning tuning = mapped_fits(task);
  Axis& axis = tuning.axes.emplace_back(lambda_axis(30, task.start.intercept));
  axis.anchor = [of_ridge = axis.anchor](const Rows& rows, double count, Settings& settings) {
    of_ridge(rows, count, settings);
    settings.lambda = std::sqrt(settings.lambda.value());
  };
  return tuning;
}

}  // namespace

extern const Learner kLowRank{
    .name = "low-rank",
    .summary = "regression of the embedding under a trace-norm penalty",
    .options = kLowRankOptions,
    .takes = "kernel lambda intercept centers rows",
    .needs = "an embedding",
    .suits = [](const Space& space) { return has_outputs(space) && space.layout(); },
    .fit = fit_low_rank,
    .tuning = tune_low_rank};

}  // namespace bary
