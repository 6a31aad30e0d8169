#include <bary/confidence/conformal.hpp>
#include <bary/model/balance.hpp>
#include <bary/sdk/units.hpp>
#include <bary/select/assess.hpp>
#include <bary/select/steps.hpp>

namespace bary {
namespace {

// `judged` if the loss to expect is wanted.
Model tune_and_fit(Problem problem, TrainOptions options, bool judged, const Monitor& monitor) {
  const Learner& learner = learner_for(problem.space, options);
  if (const Options wanted = learner.space_options(problem.space); !wanted.empty())
    problem.space = problem.space.with(wanted);
  const Request request = request_for(options, learner, problem.space);
  problem.data.encode_anew = {};  // which frees the cells that it holds
  const Transforms cleaning = clean(problem, options, monitor);
  Search search(problem, learner, request, monitor);
  const Candidate best = search.run();
  if (!best.space_options.empty()) problem.space = problem.space.with(best.space_options);

  Resources resources = final_resources(request);
  resources.found_centers = search.centres();
  Parts parts = learner.parts(problem, {options.parts, resources.seed, resources.memory});
  parts.transforms = cleaning;
  search.transform(parts, problem, resources);
  const auto fit_parts = [&] {
    return learner.fit({problem.space, parts, search.settle(best, parts.rows), resources, false, monitor});
  };
  Fit fit = parts.examples.empty() ? problem.data.blame(fit_parts) : fit_parts();
  fit.settings.block_weights = best.settings.block_weights;
  fit.settings.metric = best.settings.metric;
  Model model(problem.space, record_of(fit, learner.name, problem.space, problem.data, parts));
  if (options.keep_rows) keep_rows(model.annotations(), parts);
  const bool estimates = judged && (options.audit || search.is_open());
  annotate(model, problem, parts, std::move(fit), estimates ? &search : nullptr,
           sdk::has_parts(problem.space), monitor);
  return model;
}

Problem weighed(Problem problem, const TrainOptions& options) {
  if (options.balance) balance(problem);
  return problem;
}

Calibration calibrate(const Model& model, const Problem& unseen, const Monitor& monitor) {
  constexpr std::size_t kMostListed = 1 << 20;  // outputs at a time
  const ModelRecord& record = model.record();
  const std::size_t listed = model.space().listed_outputs();
  const Assessor assessor(
      model, {.risk = listed == 0 && record.estimate && record.estimate->risk, .top = listed}, monitor);
  const std::size_t step = kMostListed / (listed + 1) + 1;
  std::vector<double> misfits;
  for (std::size_t first = 0; first < unseen.size(); first += step) {
    const Problem some = unseen.select(indices(std::min(step, unseen.size() - first), first));
    const auto assessed = assessor.assess(some.data);
    for (std::size_t i = 0; i < assessed.size(); ++i) {
      const Assessment& one = assessed[i];
      if (listed == 0) {
        misfits.push_back(model.space().losses({&one.prediction.output, 1}, {&some.outputs[i], 1})[0] /
                          loss_scale(record, one.expected_loss));
        continue;
      }
      const auto truth = std::ranges::find(one.top, some.outputs[i], &Decoded::output);
      misfits.push_back(truth == one.top.end() ? kInfinity
                                               : listed_misfits(record, one.top)[truth - one.top.begin()]);
    }
  }
  std::ranges::sort(misfits);
  return {std::move(misfits)};
}

// The predictions as the problem's space would have made them, so that the counts of all folds add up.
Tally pooled_tally(const Space& whole, const Problem& held_out, std::span<const Array> predictions) {
  const Dataset& data = held_out.data;
  Tally tally;
  if (sdk::units_of(whole.traits().form) != nullptr || held_out.space.counters() == whole.counters()) {
    tally.add(held_out.space, data, predictions, held_out.outputs);
  } else {
    tally.add(whole, data, whole.read(data.inputs, held_out.space.write(data.inputs, predictions)),
              read_outputs(whole, data));
  }
  return tally;
}

}  // namespace

Model train(const Space& space, Dataset data, const TrainOptions& options, const Monitor& monitor) {
  return train(Problem::pose(space, std::move(data)), options, monitor);
}

Model train(Problem problem, const TrainOptions& options, const Monitor& monitor) {
  require_blocks(problem.data, options);
  require_tame(problem, problem.size(), options);
  if (!options.calibrate) return tune_and_fit(weighed(std::move(problem), options), options, true, monitor);
  const Sides sides = set_aside(problem, *options.calibrate, options.split, options.fixed.seed);
  Model model = tune_and_fit(weighed(sides.training, options), options, true, monitor);
  Calibration calibration = calibrate(model, sides.held_out, monitor);
  model.annotations().calibration = std::move(calibration);
  return model;
}

CrossValidation cross_validate(Problem problem, std::size_t count, const TrainOptions& options,
                               const Monitor& monitor) {
  if (count < 2) throw UsageError("cross-validation needs at least 2 folds");
  const Deadline deadline(options.time_limit);
  require_blocks(problem.data, options);
  require_tame(problem, problem.size(), options);
  TrainOptions own = options;
  // The validation data has the features of the encoders that observed all.
  const auto encode_anew = options.validation ? nullptr : problem.data.encode_anew;
  const Transforms cleaning =
      clean(problem, own, monitor);  // or the fold that holds a wild input out would not know it
  const Folds folds = make_folds(problem, options.split, count, options.fixed.seed);
  if (folds.count < 2) throw InputError("cross-validation needs at least 2 examples, in different groups");
  if (folds.count < count) monitor.note(concat("the data has room for ", folds.count, " folds only"));

  folds.note_copies(monitor);

  CrossValidation result{{}, {}, folds.kind};
  const auto scored = weighed(problem, options).data.weights;
  Tally pooled;
  for (std::size_t fold = 0; fold < folds.count; ++fold) {
    monitor.progress("cross-validating", fold, folds.count);
    own.time_limit = time_left(options.time_limit, deadline) / static_cast<double>(folds.count - fold);
    if (encode_anew) {
      encode_anew(folds.outside(fold), problem.data);
      problem.data.features = transformed(cleaning, problem.data.features);
    }
    auto [training, held_out] = folds.sides(problem, fold);
    if (options.balance) held_out.data.weights = pick(scored, folds.inside(fold));
    const Model model = tune_and_fit(weighed(std::move(training), options), own, false, monitor.muted());
    const Tally tally =
        pooled_tally(problem.space, held_out, outputs_of(model.decode(held_out.data, monitor.muted())));
    result.fold_losses.push_back(tally.finish(problem.space).loss);
    pooled.add(tally);
  }
  monitor.progress("cross-validating", 1, 1);
  result.pooled = pooled.finish(problem.space);
  return result;
}

}  // namespace bary
