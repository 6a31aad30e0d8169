#include <bary/confidence/conformal.hpp>
#include <bary/confidence/reasons.hpp>
#include <bary/confidence/risk.hpp>
#include <bary/confidence/runners_up.hpp>
#include <bary/select/train.hpp>
#include <bary/tuning/path.hpp>

namespace bary {

namespace {

Model tune_and_fit(const Problem& problem, const TrainOptions& options, const Monitor& monitor) {
  Tuned tuned =
      options.lambdas.empty() ? tune(problem, options, monitor) : tune_with_path(problem, options, monitor);
  const Learner& learner = learner_for(tuned.space, options.learner);
  Model model = learner.fit({tuned.space,
                             problem.data,
                             tuned.parts,
                             {tuned.options, options.keep_rows},
                             tuned.learner_options,
                             false,
                             monitor});
  if (const auto& state = model.record().convergence; state && !state->converged) {
    monitor.warn(concat("stopped after ", state->passes, " passes with a duality gap of ",
                        spell(100 * state->gap / state->objective, 2),
                        "% of the objective; a smaller C converges sooner"));
  }
  if (tuned.estimate && tuned.estimate->risk)
    tuned.estimate->risk->sharpness /= score_unit(model, problem.data);
  const bool localized = sdk::has_parts(model.space());
  ModelRecord& record = model.annotations();
  record.estimate = std::move(tuned.estimate);
  keep_sources(record, problem.data, tuned.parts, options.keep_rows, localized);
  if (record.outputs.empty() && !localized && !takes_scores(record.link))
    record.outputs = commonest_outputs(problem.outputs);
  return model;
}

}  // namespace

Model train(const Space& space, Dataset data, const TrainOptions& options, const Monitor& monitor) {
  return train(Problem::pose(space, std::move(data)), options, monitor);
}

Model train(const Problem& problem, const TrainOptions& options, const Monitor& monitor) {
  if (!options.calibrate) return tune_and_fit(problem, options, monitor);
  const Sides sides = set_aside(problem, *options.calibrate, options.split, options.fixed.seed);
  Model model = tune_and_fit(sides.training, options, monitor);
  Calibration calibration = calibrate(model, sides.held_out, monitor);
  model.annotations().calibration = std::move(calibration);
  return model;
}

CrossValidation cross_validate(const Problem& problem, std::size_t count, const TrainOptions& options,
                               const Monitor& monitor) {
  if (count < 2) throw UsageError("cross-validation needs at least 2 folds");
  const Folds folds = make_folds(problem, options.split, count, options.fixed.seed);
  if (folds.count < 2) throw InputError("cross-validation needs at least 2 examples, in different groups");
  if (folds.count < count) monitor.note(concat("the data has room for ", folds.count, " folds only"));

  CrossValidation result{{}, {}, folds.kind};
  Tally pooled;
  TrainOptions plain = options;
  plain.audit = false;
  for (std::size_t fold = 0; fold < folds.count; ++fold) {
    monitor.progress("cross-validating", fold, folds.count);
    const auto [training, held_out] = folds.sides(problem, fold);
    const Model model = train(training, plain, monitor.muted());
    const auto outputs = outputs_of(model.decode(held_out.data, monitor.muted()));
    Tally own;
    own.add(held_out.space, held_out.data.inputs, outputs, held_out.outputs);
    result.fold_losses.push_back(own.finish(held_out.space).loss);
    pooled.add(own);
  }
  monitor.progress("cross-validating", 1, 1);
  result.pooled = pooled.finish(problem.space);
  return result;
}

}  // namespace bary
