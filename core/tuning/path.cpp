#include <bary/tuning/path.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {
namespace {

// visit(model) for each of the descending λ.
template <class Visit>
void fit_each(const Problem& problem, const Parts& parts, RidgeOptions options,
              std::span<const double> lambdas, const Monitor& monitor, Visit visit) {
  const Space& space = problem.space;
  if (!space.folds() || sdk::has_parts(space) || space.layout().value_or(Layout()).gaps) {
    for (const double lambda : lambdas) {
      options.lambda = lambda;
      visit(Model::fit(space, problem.data, parts, {options}, monitor));
    }
    return;
  }
  options.lambda = lambdas.back();
  options.precision = plan_ridge(parts.rows, options).precision;
  options.lambda = lambdas.front();
  const Matrix<double> targets = embed(space, parts.outputs);
  Ridge ridge(parts.rows, targets, options, monitor);
  for (std::size_t k = 0; k < lambdas.size(); ++k) {
    if (k > 0) ridge.refit(lambdas[k]);
    visit(Model(space, folded_fit(describe_fit(space, problem.data, parts), ridge)));
  }
}

}  // namespace

Tuned tune_with_path(const Problem& problem, TrainOptions options, const Monitor& monitor) {
  if (const auto learner = learner_for(problem.space, options.learner).name; learner != "ridge")
    throw UsageError(concat("a path of lambda is for ridge; give the learner ", learner, " one value"));
  std::vector<double>& given = options.lambdas;
  std::sort(given.begin(), given.end(), std::greater());
  options.lambda = given[given.size() / 2];
  Tuned tuned = tune(problem, options, monitor);

  const Problem whole{tuned.space, problem.data, problem.outputs};
  const Folds folds = make_folds(whole, options.split, 5, options.fixed.seed);
  if (!options.validation && folds.count < 2) throw InputError("a path of lambda needs examples to hold out");
  const Sides sides =
      options.validation
          ? Sides{whole, {whole.space, *options.validation, read_outputs(whole.space, *options.validation)}}
          : folds.sides(whole, 0);
  const Parts parts = Parts::of(sides.training, options.parts, options.fixed.seed);
  std::vector<double> carried = given;  // with the same nλ
  for (double& lambda : carried)
    lambda *= static_cast<double>(tuned.parts.size()) / static_cast<double>(parts.size());

  Estimate estimate{
      concat("a path of lambda, on ", sides.held_out.size(), " held-out examples"), kInfinity, kNaN, {}};
  fit_each(sides.training, parts, tuned.options, carried, monitor, [&](const Model& model) {
    const auto predictions = outputs_of(model.decode(sides.held_out.data, monitor.muted()));
    const double loss = mean_loss(model.space(), predictions, sides.held_out.outputs);
    const double lambda = given[estimate.trials.size()];
    estimate.trials.push_back({tuned.options.kernel, tuned.options.scale, lambda, parts.size(), loss});
    monitor.note(concat("lambda ", lambda, ": held-out loss ", spell(loss, 4)));
    if (loss < estimate.loss) std::tie(estimate.loss, tuned.options.lambda) = std::tie(loss, lambda);
  });
  if (tuned.estimate) estimate.risk = std::move(tuned.estimate->risk);
  tuned.estimate = std::move(estimate);
  return tuned;
}

}  // namespace bary
