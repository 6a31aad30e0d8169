// The structured perceptron, which predicts with the mean of all its iterates (Collins 2002).
#include <bary/learners/solvers/oracle.hpp>
#include <bary/learners/solvers/presentations.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

constexpr std::array kPerceptronOptions{
    sdk::integer("passes", "15", "over the examples, unless one makes no mistake"), kEtaOption};

// The root mean square over some rows, or 1 if that is 0.
double typical_score(const JointWeights& weights, const Parts& parts) {
  const std::vector<double> counts = parts.row_weights();
  double squares = 0;
  double count = 0;
  for (const std::size_t row : Random(0).subset(parts.size(), 200)) {
    for (const double score : weights.blocks(row, 1, kMean)) {
      squares += weight_of(counts, row) * score * score;
      count += weight_of(counts, row);
    }
  }
  return squares > 0 ? std::sqrt(squares / count) : 1;
}

// The mean of the iterates is w − Σ t · stepₜ / T, so the second layer gathers that sum.
Fit fit_perceptron(const FitTask& task) {
  const Widths widths = sdk::score_widths(task.space).value_or(Widths());
  const Design design(task, {widths.block, 8});
  JointWeights weights(design, widths, task.number("eta"));
  const Oracle oracle(task.space, task.parts, Constraint::order);
  const Presentations shown(task.parts.weights, oracle.size());
  Random random(task.resources.seed);
  const double passes = task.number("passes");
  double time = 0;
  Convergence state{.objective = 1, .measure = kMistakes};
  const auto learn = [&](std::size_t example, const Plane& plane) {
    state.objective += plane.offset > 0;
    if (plane.offset > 0 && weights.at(plane.terms, kIterate) <= 1e-6) {
      for (const Term& term : plane.terms) {
        weights.add(term, shown.steps[example]);
        weights.add(term, time * shown.steps[example], kMean);
      }
    }
    time += 1;
  };
  for (; state.passes < passes && state.objective > 0 && state.converged; ++state.passes) {
    task.monitor.progress("fitting", state.passes, passes);
    state.objective = 0;
    const auto order = pick(shown.examples, random.permutation(shown.examples.size()));
    oracle.sweep(order, weights, task.resources.deadline, learn);
    state.converged = !task.resources.deadline.has_passed();
  }
  weights.blend(-1 / time, 1);
  // The scores grow with the training set. In this unit, those of a small trial and of the final fit compare.
  weights.blend(1 / typical_score(weights, task.parts), 0);
  Fit fit = design.fit(task, Link::scores, design.predictor(weights.by_feature(kMean)), state);
  fit.shared = weights.shared(kMean);
  return fit;
}

}  // namespace

extern const Learner kPerceptron{
    .name = "perceptron",
    .summary = "the averaged structured perceptron",
    .options = kPerceptronOptions,
    .takes = "kernel intercept centers rows",
    .needs = "the capability " BARY_SCORES,
    .suits = has_scores,
    .parts = Parts::pieces,
    .fit = fit_perceptron,
    .tuning = [](const TuningTask& task) { return classifier_fits(task, kPerceptronOptions, true); }};

}  // namespace bary
