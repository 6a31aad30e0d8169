#include <bary/confidence/baseline.hpp>
#include <bary/confidence/conformal.hpp>
#include <bary/data/timeline.hpp>
#include <bary/model/balance.hpp>
#include <bary/sdk/answers.hpp>
#include <bary/sdk/units.hpp>
#include <bary/select/calibrate.hpp>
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
  const bool estimates =
      (judged || sdk::has_correction(problem.space)) && (options.audit || search.is_open());
  annotate(model, problem, parts, std::move(fit), estimates ? &search : nullptr,
           sdk::has_parts(problem.space), monitor);
  return model;
}

// Gives the examples their times, if anything is to read them.
Timeline put_in_time(Problem& problem, const TrainOptions& options, const Monitor& monitor) {
  Dataset& data = problem.data;
  if (!options.time.empty() && options.split != Split::forward && !options.half_life && !options.calibrate)
    throw UsageError("--time has no effect without --split forward, --half-life or --calibrate");
  if (options.half_life && !(*options.half_life >= 1))
    throw UsageError(concat("--half-life takes a number of rows, of 1 or more, not ", *options.half_life));
  if (!options.needs_times()) return {};
  if (sdk::units_of(problem.space.traits().form) != nullptr) {
    throw UsageError(
        concat("--split forward, --half-life and --time need examples that each have a time, and ",
               name_of(problem.space.traits().form), " are held out within theirs; use --split blocks"));
  }
  Timeline timeline = Timeline::of(data, options.time);
  if (options.time.empty() && data.times.empty()) {
    monitor.note(timeline.column
                     ? concat("time follows the dates of '", (*data.columns)[timeline.column->input].name,
                              "'; --time names another column, or the rows")
                     : "time follows the rows, so the last is the newest; --time names a column instead");
  }
  data.times = timeline.times;
  return timeline;
}

// A table that is sorted by date is a series, whichever end is the newest. One that only has dates may be.
void find_newest(Dataset& data, const TrainOptions& options, const Monitor& monitor) {
  if (!data.times.empty() || options.split == Split::random || !data.groups.empty()) return;
  const auto dates = date_columns(data);
  if (const auto sorted = sorting_date(data)) {
    const std::size_t feature = sorted->feature;
    const bool rises =
        data.features.at(data.size() / 4, feature) < data.features.at(3 * data.size() / 4, feature);
    for (std::size_t i = 0; i < data.size(); ++i) data.times.push_back(rises ? i : data.size() - i);
  } else if (!dates.empty()) {
    monitor.note(concat("the rows are not sorted by '", (*data.columns)[dates[0].input].name,
                        "', so --coverage will hold for rows like them, and not for later ones; for those, "
                        "give --split forward"));
  }
}

// Examples that would weigh under a millionth are left out.
Problem favour_recent(Problem problem, double half_life) {
  constexpr double kMostHalvings = 20;
  const std::vector<std::size_t> ages = ages_of(problem.data);
  std::vector<double>& weights = problem.data.weights;
  weights.resize(ages.size(), 1);
  std::vector<std::size_t> recent;
  for (std::size_t i = 0; i < ages.size(); ++i) {
    const double halvings = static_cast<double>(ages[i]) / half_life;
    weights[i] *= std::exp2(-halvings);
    if (halvings <= kMostHalvings) recent.push_back(i);
  }
  return recent.size() == problem.size() ? std::move(problem) : problem.select(recent);
}

Problem weighed(Problem problem, const TrainOptions& options) {
  if (options.half_life) problem = favour_recent(std::move(problem), *options.half_life);
  if (options.balance) balance(problem);
  return problem;
}

// The newest examples of a series say most about what comes next. So once they have judged a model of the
// others, training starts again with all.
Model train_calibrated(Problem problem, TrainOptions options, const Monitor& monitor) {
  const Deadline deadline(options.time_limit);
  const double time_limit = options.time_limit;
  find_newest(problem.data, options, monitor);
  const auto [sides, is_newest] =
      set_aside(problem, options.calibrate.value(), options.split, options.fixed.seed);
  if (is_newest) options.time_limit /= 2;
  const Monitor quiet{.on_progress = monitor.on_progress, .is_cancelled = monitor.is_cancelled};
  Model model = tune_and_fit(weighed(sides.training, options), options, true, is_newest ? quiet : monitor);
  Calibration calibration = calibrate(model, sides.held_out, monitor);
  if (is_newest) {
    calibration.learned_from = true;
    options.time_limit = time_left(time_limit, deadline);
    model = tune_and_fit(weighed(std::move(problem), options), options, true, monitor);
  }
  model.annotations().calibration = std::move(calibration);
  return model;
}

Period period_of(const Dataset& data, const Timeline& timeline, std::span<const std::size_t> examples) {
  const auto [oldest, newest] =
      std::ranges::minmax(examples, {}, [&](std::size_t i) { return std::pair(timeline.times[i], i); });
  return {timeline.spell(data, oldest), timeline.spell(data, newest), examples.size()};
}

// The predictions as the problem's space would have made them, so that the counts of all folds add up.
Tally pooled_tally(const Space& whole, const Problem& held_out, std::span<const Array> predictions) {
  const Dataset& data = held_out.data;
  Tally tally;
  // The counts of a table may rest on what its space has observed, such as a centre.
  const bool counts_alike = sdk::has_parts(whole) && held_out.space.counters() == whole.counters();
  if (sdk::units_of(whole.traits().form) != nullptr || counts_alike) {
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
  Baselines::read(problem.space, problem.data);  // so that a bad cell stops the work now
  problem.data.spell_columns = {};               // which frees the cells that it holds
  put_in_time(problem, options, monitor);
  Model model = options.calibrate
                    ? train_calibrated(std::move(problem), options, monitor)
                    : tune_and_fit(weighed(std::move(problem), options), options, true, monitor);
  model.annotations().half_life = options.half_life;
  return model;
}

CrossValidation cross_validate(Problem problem, std::size_t count, const TrainOptions& options,
                               const Monitor& monitor) {
  if (count < 2) throw UsageError("cross-validation needs at least 2 folds");
  const Deadline deadline(options.time_limit);
  require_blocks(problem.data, options);
  require_tame(problem, problem.size(), options);
  const Timeline timeline = put_in_time(problem, options, monitor);
  TrainOptions own = options;
  // The validation data has the features of the encoders that observed all.
  const auto encode_anew = options.validation ? nullptr : problem.data.encode_anew;
  const Transforms cleaning =
      clean(problem, own, monitor);  // or the fold that holds a wild input out would not know it
  const Folds folds = make_folds(problem, options.split, count, options.fixed.seed);
  if (folds.count < 2 && folds.is_forward)
    throw InputError(concat("a forward split needs 3 periods of different times, and these examples make ",
                            folds.count + 1));
  if (folds.count < 2) throw InputError("cross-validation needs at least 2 examples, in different groups");
  if (folds.count < count) monitor.note(concat("the data has room for ", folds.count, " folds only"));

  folds.note_copies(monitor);

  CrossValidation result{{}, {}, folds.kind};
  const auto scored = weighed(problem, {.balance = options.balance}).data.weights;
  Tally pooled;
  BaselineTally baseline(problem.space);
  for (std::size_t done = 0; done < folds.count; ++done) {
    const std::size_t fold = folds.is_forward ? folds.count - 1 - done : done;
    monitor.progress("cross-validating", done, folds.count);
    own.time_limit = time_left(options.time_limit, deadline) / static_cast<double>(folds.count - done);
    if (encode_anew) {
      encode_anew(folds.outside(fold), problem.data);
      problem.data.features = transformed(cleaning, problem.data.features);
    }
    auto [training, held_out] = folds.sides(problem, fold);
    if (options.balance) held_out.data.weights = pick(scored, folds.inside(fold));
    const Model model = tune_and_fit(weighed(std::move(training), options), own, false, monitor.muted());
    const std::vector<Array> predictions = outputs_of(model.decode(held_out.data, monitor.muted()));
    const Tally tally = pooled_tally(problem.space, held_out, predictions);
    result.fold_losses.push_back(tally.finish(problem.space).loss);
    pooled.add(tally);
    baseline.add(held_out.data, model.space(), predictions);
    if (!folds.is_forward) continue;
    Period& period = result.periods.emplace_back(period_of(problem.data, timeline, folds.inside(fold)));
    period.loss = result.fold_losses.back();
    BaselineTally of_period(problem.space);
    of_period.add(held_out.data, model.space(), predictions);
    period.baseline = of_period.result();
  }
  monitor.progress("cross-validating", 1, 1);
  result.pooled = pooled.finish(problem.space);
  std::ranges::copy(baseline.figures(), std::back_inserter(result.pooled.metrics));
  return result;
}

}  // namespace bary
