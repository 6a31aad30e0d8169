#include <bary/confidence/estimate.hpp>
#include <bary/confidence/importance.hpp>
#include <bary/confidence/reasons.hpp>
#include <bary/confidence/runners_up.hpp>
#include <bary/select/steps.hpp>
#include <bary/tuning/refusals.hpp>
#include <bary/tuning/wild_targets.hpp>

namespace bary {
namespace {

void require_effect(const TrainOptions& options, const Learner& learner, const Space& space,
                    bool has_lambda) {
  const auto require = [&](bool given, std::string_view setting, std::string_view flag) {
    if (!given || learner.can_take(setting)) return;
    std::vector<std::string_view> others;
    for (const Learner* other : learners()) {
      if (other->can_take(setting) && other->suits(space)) others.push_back(other->name);
    }
    throw UsageError(concat(flag, " has no effect under the learner ", learner.name, "; leave it out",
                            others.empty() ? "" : ", or use one of ", join(others, ", ")));
  };
  require(options.kernel.has_value(), "kernel", "--kernel");
  require(options.gamma.has_value(), "kernel", "--gamma");
  require(options.scale.has_value(), "kernel", "--scale");
  require(options.metric.has_value(), "kernel", "--metric");
  require(has_lambda, "lambda", "--lambda");
  require(!options.fixed.intercept, "intercept", "--no-intercept");
  require(options.fixed.centers != kAutoCenters, "centers", "--centers");
  require(options.fixed.method != Method::automatic, "solver", "--solver");
  require(options.parts != 0 && !sdk::has_parts(space), "rows", "--parts on a table");
  if (has_lambda && options.learner_options.contains("C"))
    throw UsageError("--lambda sets C, which is given too; leave one of them out");
  if (!(options.time_limit >= 0))
    throw UsageError(concat("--time-limit must be 0 or more, not ", options.time_limit));
}

bool has_lambda(const TrainOptions& options) {
  return options.lambda || options.lambda_from_theory || !options.lambdas.empty();
}

// By the models that made the held-out predictions, or else by small ones.
std::vector<Importance> weigh_columns(const HeldOut& held_out, Search& search, const Monitor& monitor) {
  const Deadline deadline = search.final_deadline();
  const double work = search.is_open() ? budget::kImportanceWork : budget::kLittleImportanceWork;
  const auto measured = unless_refused([&]() -> std::optional<std::vector<Importance>> {
    const auto models = held_out.folds.front().model ? held_out : search.small_models();
    return models ? std::optional(importances_of(*models, work, deadline, monitor)) : std::nullopt;
  });
  return measured.value_or(std::vector<Importance>());
}

}  // namespace

const Learner& learner_for(const Space& space, const TrainOptions& options) {
  const RidgeOptions& fixed = options.fixed;
  const bool has_ridge_setting = options.kernel || options.gamma || has_lambda(options) ||
                                 fixed.centers != kAutoCenters || fixed.method != Method::automatic ||
                                 !fixed.intercept;
  return learner_for(space, options.learner, has_ridge_setting);
}

Request request_for(const TrainOptions& options, const Learner& learner, const Space& space) {
  require_effect(options, learner, space, has_lambda(options));
  Request request{.start = {.kernel = options.fixed.kernel,
                            .scale = options.scale.value_or(Scale::none),
                            .lambda = options.lambda,
                            .intercept = options.fixed.intercept,
                            .options = learner.complete(options.learner_options),
                            .block_weights = options.block_weights,
                            .metric = options.metric.value_or(Metric::none)},
                  .lambda_from_theory = options.lambda_from_theory,
                  .lambdas = options.lambdas,
                  .parts = options.parts,
                  .seconds = budget::kTuningShare * options.time_limit,
                  .holdout = {options.split, options.validation ? &*options.validation : nullptr,
                              Resources::of(options.fixed), options.balance}};
  Settings& start = request.start;
  start.kernel.family = options.kernel.value_or(Family::gaussian);
  start.kernel.gamma = options.gamma.value_or(1);
  start.kernel.validate();
  require_scalable(start.kernel.family, start.scale);
  std::ranges::sort(request.lambdas);
  if (!request.lambdas.empty()) start.lambda = request.lambdas[(request.lambdas.size() - 1) / 2];
  if (options.time_limit > 0) request.holdout.resources.deadline = Deadline(options.time_limit);
  if (options.validation) options.validation->validate();

  if (options.kernel || options.gamma) request.given.insert("kernel");
  if (options.gamma) request.given.insert("gamma");
  if (options.scale) request.given.insert("scale");
  if (options.metric) request.given.insert("metric");
  if (has_lambda(options)) request.given.insert("lambda");
  for (const auto& [name, value] : options.learner_options) request.given.insert(name);
  start.block_weights.insert(options.earlier_weights.begin(), options.earlier_weights.end());
  for (const auto& [name, weight] : start.block_weights) {
    if (!(weight >= 0 && weight < kInfinity))
      throw UsageError(concat("the weight of '", name, "' must be 0 or more, not ", weight));
    request.given.insert(weight_name(name));
  }
  return request;
}

void require_blocks(const Dataset& data, const TrainOptions& options) {
  std::set<std::string> known;
  for (const FeatureBlock& block : data.blocks) known.insert(block.name);
  if (!data.encoded.empty()) known.insert(kPlainBlock);
  for (const auto& [name, weight] : options.block_weights) {
    if (known.contains(name)) continue;
    throw UsageError(concat("a weight is given for '", name, "', and the features have no such block; ",
                            known.empty() ? "they are all plain columns" : "they have " + join(known, ", ")));
  }
}

void require_tame(const Problem& sample, std::size_t examples, const TrainOptions& options) {
  if (options.keep_outliers) return;
  WildTargets(sample, examples).check(sample.data, sample.outputs);
  if (!options.validation) return;
  const Dataset& data = *options.validation;
  WildTargets(sample, data.size()).check(data, read_outputs(sample.space, data));
}

Transforms clean(Problem& problem, TrainOptions& options, const Monitor& monitor,
                 const TransformTask::Measure& measure) {
  Dataset& data = problem.data;
  if (options.kernel == Family::precomputed) data.blocks.clear();  // its values are taken as they are
  if (options.keep_outliers || options.kernel == Family::precomputed || data.features.size() == 0) return {};
  std::optional<std::vector<Fence>> fences;
  const auto stands_out = [&](std::size_t i) {
    if (!fences) fences = target_fences(problem, {.gap = 2, .most_wild = 16});
    return wild_cell(*fences, data.targets[i]).has_value();
  };
  TransformTask task{.rows = data.features,
                     .weights = data.weights,
                     .blocks = data.blocks,
                     .monitor = monitor,
                     .locate = [&](std::size_t i) { return data.where(i); },
                     .stands_out = stands_out,
                     .measure = measure};
  fit_transforms(Phase::cleaning, task);
  data.features = std::move(task.rows);
  if (options.validation) options.validation->features = transformed(task.done, options.validation->features);
  return task.done;
}

Resources final_resources(const Request& request) {
  Resources resources = request.holdout.resources;
  const double share = budget::kFittingShare * resources.deadline.seconds_left();
  resources.deadline = Deadline(std::max(share, budget::kLeastFittingSeconds));
  return resources;
}

double time_left(double limit, Deadline deadline) {
  return limit > 0 ? std::max(deadline.seconds_left(), 1e-3) : limit;
}

void annotate(Model& model, const Problem& problem, const Parts& parts, Fit fit, Search* search, bool named,
              const Monitor& monitor) {
  ModelRecord& record = model.annotations();
  record.sources = sources_of(record, problem.data, parts, named);
  const bool folds = record.link != Link::weights && !takes_scores(record.link);
  if (folds && !sdk::has_parts(model.space()))
    record.outputs = typical_outputs(model.space(), problem.outputs);
  if (search == nullptr) return;
  try {
    monitor.progress("judging", 0, 1);
    auto held_out = search->assess(model, parts, std::move(fit.solver));
    if (held_out) {
      Estimate& estimate = record.estimate.emplace(correct_and_estimate(*held_out, model, monitor));
      estimate.trials = search->trials();
      estimate.members = search->members();
      const bool has_columns = !sdk::has_parts(model.space()) &&
                               record.settings.kernel.family != Family::precomputed &&
                               has_importances(problem.data);
      if (has_columns && !search->final_deadline().has_passed())
        estimate.importances = weigh_columns(*held_out, *search, monitor);
    }
  } catch (const MemoryError&) {  // which is no reason to lose the model
  }
  if (!record.estimate && search->holds_out())
    monitor.note("the loss to expect could not be measured; more --memory may allow it");
  monitor.progress("judging", 1, 1);
}

}  // namespace bary
