// Probabilities by the logistic surrogate (Nowak-Vila et al. 2019), which the space decodes for its own loss:
// a conditional random field if it has marginals, and otherwise on its indicators.
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/learners/solvers/logistic_objective.hpp>
#include <bary/sdk/marginals.hpp>

namespace bary {
namespace {

constexpr std::array kLogisticOptions{
    kCOption,
    sdk::number(
        "tolerance", "",
        "stop at this duality gap, relative to the objective; 0.001 if unset, or 0.01 for a random field"),
    kStepsOption};

// The objective is 1-strongly convex, so the duality gap is ½‖gradient‖². Under a large C that bound is
// loose, and the descent also stops once it has all but ceased to gain.
Convergence minimise(Lbfgs& descent, const LogisticObjective& objective, double tolerance,
                     const FitTask& task) {
  constexpr std::size_t kPatience = 10;
  const double most = task.rough ? 50 : task.number("passes");
  std::vector<double> values;
  std::vector<float> curvatures;
  for (Convergence state;; ++state.passes) {
    const double gap = square_of(descent.gradient()) / 2;
    values.push_back(descent.value());
    const double gain =
        state.passes < kPatience ? kInfinity : values[state.passes - kPatience] - values.back();
    state.objective = values.back();
    state.gap = gap;
    state.converged = std::min(gap, gain) <= tolerance * std::abs(state.objective);
    const bool late = state.passes > 0 && task.resources.deadline.has_passed();
    if (state.converged || state.passes >= most || late) return state;
    task.monitor.progress("fitting", state.passes, state.passes + 30);
    if (state.passes % kPatience == 0 || state.passes == kPatience / 2) curvatures = objective.curvatures();
    if (descent.step(curvatures)) continue;
    state.converged = true;  // as far as single precision goes
    return state;
  }
}

Fit fit_probabilities(const FitTask& task) {
  constexpr double kBytesPerWeight = 64;  // with the steps that L-BFGS remembers
  const bool field = sdk::has_marginals(task.space);
  const Layout layout = layout_of(task.space);
  const auto likelihood =
      field ? Likelihood::of_field(task.space, task.parts)
            : Likelihood::of_indicators(layout, task.targets(layout.gaps), task.parts.weights);
  Design design(task, {likelihood->true_blocks.columns, kBytesPerWeight});
  design.decorrelate();
  LogisticObjective objective(design, *likelihood, task.c());
  Lbfgs descent([&](auto w, auto gradient) { return objective.evaluate(w, gradient); },
                Lbfgs::Vector(objective.size()));
  if (!std::isfinite(square_of(descent.gradient())))
    throw UsageError(concat("logistic: C = ", task.c(), " overflows; give a smaller C, or a larger lambda"));

  const double usual = field ? 0.01 : 0.001;
  const double given = task.has("tolerance") ? task.number("tolerance") : usual;
  const Convergence state = minimise(descent, objective, task.rough ? 0.05 : given, task);
  const Lbfgs::Vector& w = descent.point();
  Fit fit = design.fit(task, field ? Link::marginals : Link::softmax,
                       design.predictor(objective.by_feature(w)), state, task.c());
  fit.shared.assign(w.data(), w.data() + objective.shared());
  return fit;
}

}  // namespace

extern const Learner kLogistic{
    .name = "logistic",
    .summary = "probabilities, or a conditional random field, decoded for the loss",
    .options = kLogisticOptions,
    .takes = "kernel lambda intercept centers rows",
    .needs = "an embedding made of indicators, or the capability " BARY_MARGINALS,
    .suits = [](const Space& space) { return sdk::has_marginals(space) || has_indicators(space); },
    .parts =
        [](const Problem& problem, const Sampling& sampling) {
          return sdk::has_marginals(problem.space) ? Parts::whole(problem, sampling)
                                                   : Parts::of(problem, sampling);
        },
    .fit = fit_probabilities,
    .tuning =
        [](const TuningTask& task) {
          return classifier_fits(task, kLogisticOptions, sdk::has_marginals(task.problem.space));
        }};

}  // namespace bary
