#include <bary/algebra/machine.hpp>
#include <bary/sdk/random.hpp>
#include <bary/tuning/centres.hpp>
#include <bary/tuning/common_axes.hpp>
#include <bary/tuning/copies.hpp>
#include <bary/tuning/metric_search.hpp>
#include <bary/tuning/refusals.hpp>
#include <bary/tuning/search.hpp>
#include <bary/weights/probe.hpp>

namespace bary {
namespace {

// A loss may be negative, and a factor above 1 must still make it worse.
double times(double score, double factor) { return score < 0 ? score / factor : score * factor; }

// By more than a fold, in its rows or its centres.
bool is_larger(const ModelRecord& model, const ModelRecord& trial) {
  return 2 * model.parts > 3 * trial.parts ||
         model.predictor->rows().size() > 3 * trial.predictor->rows().size();
}

bool is_large_and_wide(const Problem& problem) {
  constexpr double kWide = 400;
  return problem.size() > budget::kFactoredRows && problem.data.features.entries() > kWide;
}

}  // namespace

Search::Search(const Problem& problem, const Learner& learner, Request request, const Monitor& monitor)
    : problem_(problem), learner_(learner), request_(std::move(request)), monitor_(monitor) {
  if (request_.given.contains("metric")) metric_ = std::exchange(request_.start.metric, Metric::none);
  add_axes();
  if (tuning_.closed_form && request_.stream_size == 0) require_feasible();
}

// The space's come first, then the learner's choices and lists, the scaling, the weights of the blocks, and
// the learner's scales.
void Search::add_axes() {
  const Space& space = problem_.space;
  const Parts few =
      sdk::has_parts(space)
          ? learner_.parts(problem_, {.most = 1})
          : Parts{.rows = problem_.data.features, .outputs = {}, .blocks = problem_.data.blocks};
  const std::vector<Axis> of_space = space_axes(space);
  tuning_ =
      learner_.tuning({problem_, few.rows, few.blocks, request_.start, request_.given, !of_space.empty()});
  std::vector<Axis>& axes = tuning_.axes;
  std::vector<Axis> of_rows;
  if (learner_.can_take("kernel"))
    of_rows = row_axes(space, few, request_.start.kernel.family, tuning_.closed_form);
  std::erase_if(request_.start.block_weights, [&](const auto& weight) {
    return std::ranges::count(few.blocks, weight.first, &FeatureBlock::name) == 0;
  });
  axes.insert(std::ranges::find(axes, Axis::Kind::scale, &Axis::kind), of_rows.begin(), of_rows.end());
  const bool has_gamma = !request_.given.contains("kernel") || request_.start.kernel.has_gamma();
  std::erase_if(axes, [&](const Axis& axis) {
    return request_.given.contains(axis.name) || (axis.name == "gamma" && !has_gamma);
  });
  axes.insert(axes.begin(), of_space.begin(), of_space.end());
  // Who gives every other setting wants that very fit.
  const auto is_weight = [](const Axis& axis) { return axis.name.starts_with(weight_name("")); };
  if (std::ranges::all_of(axes,
                          [&](const Axis& axis) { return is_weight(axis) || axis.least == axis.most; })) {
    for (Axis& axis : axes) axis.least = axis.most = 0;
  }
  best_ = candidate_at(axes, Point(axes.size()), {request_.start});

  const bool can_learn =
      can_learn_metric(space, few.rows, few.blocks) && request_.start.kernel.family != Family::precomputed;
  if (metric_.value_or(Metric::none) != Metric::none && !can_learn)
    throw UsageError(
        "a metric needs several columns or blocks to weigh, and outputs for the parts; use --metric none");
  // Only a kernel whose width is open can follow a metric.
  const bool may_follow =
      request_.start.kernel.is_distance() && !request_.given.contains("gamma") && request_.lambdas.empty();
  if (!metric_ &&
      !(tuning_.tries_metric && can_learn && may_follow && problem_.size() >= budget::kFewestToCompare))
    metric_ = Metric::none;
}

RowSource Search::final_source() const {
  RowSource source = RowSource::of(problem_.data.features, {}, 0);
  const Layout layout = layout_of(problem_.space);
  if (problem_.space.folds() && !layout.gaps) source.origin.resize(layout.folded_width());
  if (request_.stream_size == 0) return source;
  source.size = request_.stream_size;
  source.all = {};
  return source;
}

// Refuses now what the final fit would refuse even in single precision.
void Search::require_feasible() const {
  RidgeOptions lightest = request_.holdout.resources.with(request_.start);
  if (!request_.start.lambda) lightest.lambda = 1;
  if (lightest.precision == Precision::automatic) lightest.precision = Precision::single;
  plan_ridge(final_source(), lightest);
}

bool Search::is_open() const {
  return !request_.lambdas.empty() || tuning_.stops_early || !tuning_.members.empty() ||
         std::ranges::any_of(tuning_.axes, [](const Axis& axis) { return axis.least < axis.most; });
}

Holdout& Search::holdout() {
  if (!holdout_) holdout_.emplace(problem_, learner_, tuning_, request_.holdout, monitor_);
  return *holdout_;
}

// Repeats count as the weight of one row. A given λ is that of the final fit. In closed form, nλ carries from
// it to the sample.
Holdout::Anchor Search::anchor() const {
  const bool streams = request_.stream_size > 0;
  const double size = streams ? request_.stream_size : problem_.size();
  const double mean_weight = (streams ? request_.stream_mass : problem_.mass()) / size;
  return [this, size, mean_weight](const Rows& rows, double count, Settings& settings) {
    const Rows distinct =
        holdout_ && holdout_->has_copies() && !sdk::has_parts(problem_.space) ? without_repeats(rows) : rows;
    const double share = static_cast<double>(distinct.size()) / static_cast<double>(rows.size());
    for (const Axis& axis : tuning_.axes) {
      if (axis.anchor) axis.anchor(distinct, share * count, settings);
    }
    if (!request_.given.contains("lambda")) return;
    const double whole = tuning_.closed_form ? size : count;
    const double given =
        request_.lambda_from_theory ? 1 / std::sqrt(whole * mean_weight) : settings.lambda.value();
    settings.lambda = given * (whole / count);
  };
}

Settings Search::settle(const Candidate& best, const Rows& rows) const {
  Settings settings = best.settings;
  anchor()(rows, static_cast<double>(std::max(rows.size(), request_.stream_size)), settings);
  return settings;
}

Effort Search::within_bounds(Effort effort) const {
  if (request_.parts != 0)
    effort.parts = effort.parts == 0 ? request_.parts : std::min(effort.parts, request_.parts);
  return effort;
}

std::vector<Search::Contender> Search::first_contenders() const {
  const std::vector<Axis>& axes = tuning_.axes;
  std::vector<Contender> contenders{{Point(axes.size())}};
  for (std::size_t a = 0; a < axes.size() && tuning_.stages.front().contenders > 1; ++a) {
    if (axes[a].kind != Axis::Kind::choice) continue;
    for (Contender contender : std::exchange(contenders, {})) {
      for (int step = axes[a].least; step <= axes[a].most; ++step) {
        contender.point[a] = step;
        contenders.push_back(contender);
      }
    }
  }
  return contenders;
}

bool Search::attempt(Contender& contender, const Point& point) {
  constexpr double kGain = 0.997;  // a smaller one is noise, and would drift along plateaus
  constexpr double kTypicalTrials = 50;
  const Candidate candidate = candidate_at(tuning_.axes, point, {request_.start});
  if (std::ranges::count(contender.tried, candidate) > 0) return false;
  const bool is_first = trials_.empty() && contender.tried.empty();
  if (!is_first && deadline_.has_passed()) stopped_ = true;
  if (!is_first && stopped_) return false;
  const auto done = static_cast<double>(attempts_++);
  monitor_.progress("tuning", done,
                    done + std::max(kTypicalTrials * (holdout_->is_closed_form() ? 3 : 1) - done, 10.0));
  contender.tried.push_back(candidate);
  auto outcome = unless_refused([&] { return std::optional(holdout_->run(candidate, anchor())); });
  if (!outcome) return false;
  const Trial& trial = contender.trials.emplace_back(for_final_fit(outcome->trial));
  const double score = times(trial.score, handicap(tuning_.axes, point, holdout_->pieces()));
  if (!(score < times(contender.score, kGain))) return false;
  contender.point = point;
  contender.score = score;
  contender.held_out = std::move(outcome->held_out);
  contender.found = std::move(outcome->found);
  return true;
}

// Trials in closed form are quicker one on each thread than all threads on one.
void Search::run_stage(const Stage& stage, std::vector<Contender>& contenders) {
  const bool choosing = &stage == &tuning_.stages.front() && stage.contenders == 1;
  const auto advance = [&](std::size_t c) {
    Contender& contender = contenders[c];
    attempt(contender, Point(contender.point));
    descend(tuning_.axes, stage, choosing, contender.point,
            [&](const Point& point) { return attempt(contender, point); });
  };
  const double bytes = budget::kBytesPerTrialEntry * std::pow(holdout_->examples(), 2) * threads_in_use();
  const bool fills_threads =
      holdout_->examples() <= budget::kFewestTuningRows || contenders.size() >= threads_in_use();
  if (holdout_->is_closed_form() && fills_threads &&
      2 * bytes < static_cast<double>(memory_bound(request_.holdout.resources.memory))) {
    parallel_for(contenders.size(), advance);
  } else {
    for (std::size_t c = 0; c < contenders.size(); ++c) advance(c);
  }
  for (Contender& contender : contenders)
    std::ranges::move(std::exchange(contender.trials, {}), std::back_inserter(trials_));
  // On a plateau the earlier one stays ahead, so that rounding does not decide.
  constexpr double kTie = 1e-4;
  for (std::size_t c = 0; c < contenders.size(); ++c)
    contenders[c].standing = times(contenders[c].score, 1 + kTie * static_cast<double>(c));
  std::ranges::stable_sort(contenders, {}, &Contender::standing);
}

Candidate Search::run() {
  if (!is_open()) {
    best_.settings.metric = metric_.value_or(Metric::none);
    return best_;
  }
  if (request_.seconds > 0) holdout().set_deadline(deadline_);
  std::vector<Contender> contenders = first_contenders();
  const std::span<const Stage> stages = tuning_.stages;
  const auto polishing = std::ranges::find_if(stages, &Stage::polishes);
  run_stages({stages.begin(), polishing}, contenders);
  choose_metric(contenders.front().point);
  if (best_.settings.metric == Metric::none) run_stages({polishing, stages.end()}, contenders);
  if (!request_.lambdas.empty()) choose_lambda();
  monitor_.progress("tuning", 1, 1);
  choose_centres();
  if (!tuning_.members.empty()) choose_members();
  holdout().forget_samples();
  if (stopped_) monitor_.note("tuning stopped at its time limit, with the best settings so far");
  if (trials_.empty()) monitor_.note("no settings could be judged on held-out examples; these are a guess");
  return best_;
}

void Search::run_stages(std::span<const Stage> stages, std::vector<Contender>& contenders) {
  constexpr double kHopeless = 1.15;  // times the best score
  bool is_prepared = false;
  for (const Stage& stage : stages) {
    const Effort wanted = within_bounds(stage.effort);
    const bool grows =
        !effort_ || (wanted.parts > effort_->parts && !(is_prepared && holdout().is_exhausted()));
    if (effort_ && deadline_.has_passed()) stopped_ = true;
    if (stopped_ || ((grows || !is_prepared) && !holdout().prepare_trials(wanted))) return;
    is_prepared = true;
    if (grows) effort_ = wanted;
    contenders.resize(std::min(contenders.size(), stage.contenders));
    for (Contender& contender : contenders) {
      if (grows) contender = {contender.point};
    }
    run_stage(stage, contenders);
    if (std::isinf(contenders.front().score)) return;
    while (contenders.back().score > times(contenders.front().score, kHopeless)) contenders.pop_back();
    best_ = candidate_at(tuning_.axes, contenders.front().point, {request_.start});
    adopt(contenders.front().found, best_.settings.options);
    held_out_ = contenders.front().held_out;
  }
}

void Search::choose_metric(const Point& point) {
  if (metric_ == Metric::none || (!metric_ && deadline_.has_passed())) return;
  MetricSearch search{.holdout = holdout(),
                      .anchor = anchor(),
                      .axes = tuning_.axes,
                      .point = point,
                      .best = best_,
                      .given = metric_,
                      .keeps_kernel = request_.given.contains("kernel"),
                      .effort = hasty_effort(),
                      .final_parts = static_cast<double>(std::max(problem_.size(), request_.stream_size)),
                      .is_dear = is_large_and_wide(problem_),
                      .deadline = deadline_,
                      .monitor = monitor_.muted()};
  Effort last = within_bounds(tuning_.stages.back().effort);
  last.fits = true;
  if (!sdk::has_parts(problem_.space)) last.most = search.effort.most;
  if (!tuning_.closed_form) search.effort = last;
  if (2 * last.parts > 3 * search.effort.parts) search.finer = last;
  MetricChoice choice = search_metric(search);
  best_ = choice.candidate;
  if (best_.settings.metric == Metric::none) return;
  held_out_.reset();
  for (Trial& trial : choice.trials) trials_.push_back(for_final_fit(trial));
}

void Search::choose_centres() {
  RowSource source = final_source();
  const bool is_open = request_.holdout.resources.centers == kAutoCenters && learner_.can_take("centers");
  if (!is_open || !tuning_.closed_form || source.origin.empty() || source.size <= budget::kFactoredRows)
    return;
  const Resources& resources = request_.holdout.resources;
  Parts sample = Parts::of(problem_.select(Random(0).subset(problem_.size(), kStiffnessRows)));
  transform(sample, problem_, resources);
  Settings settings = best_.settings;
  anchor()(sample.rows, static_cast<double>(source.size), settings);
  source.draw = [&](std::size_t count) { return sample.rows.slice(0, count); };
  if (unbounded_plan(source, resources.with(settings)).solver != Solver::nystrom) return;
  centres_ = count_centres({holdout(), anchor(), best_, source.size, deadline_});
  holdout().set_centres(centres_);
}

// A descent draws no more rows than a large table has without a fold. The metric that was judged then serves.
void Search::transform(Parts& parts, const Problem& problem, const Resources& resources) {
  MetricCache own;
  const bool is_large = !sdk::has_parts(problem.space) && problem.size() >= budget::kMetricParts / 2;
  const bool is_same = holdout_ && best_.space_options.empty();
  MetricCache& metrics = is_large && is_same ? holdout_->first_metrics() : own;
  metrics.transform(parts, problem, best_.settings, resources, monitor_);
}

void Search::choose_members() {
  const std::vector<Member>& members = tuning_.members;
  if (request_.stream_size > 0) {
    blend_ = first_member(members, "a stream is fitted by one ridge regression, whose kernel may be linear");
  } else if (problem_.size() < budget::kFewestToCompare) {
    blend_ = first_member(members, "the examples are too few to compare on");
  } else {
    blend_ = choose_blend(
        {holdout(), anchor(), members, best_, hasty_effort(), full_effort(), deadline_, monitor_});
  }
  best_.settings.options.insert(blend_.options.begin(), blend_.options.end());
  tuning_.is_blend = blend_.results.front().share < 1;
}

Trial Search::for_final_fit(Trial trial) const {
  if (tuning_.closed_form) trial.lambda *= 1.0 * trial.rows / std::max(problem_.size(), request_.stream_size);
  return trial;
}

// On all the rows but a fold. From the largest down, so that each fit can start from the one before.
void Search::choose_lambda() {
  if (!holdout().prepare(within_bounds({0}))) throw InputError("a path of lambda needs examples to hold out");
  std::ranges::sort(request_.lambdas, std::greater());
  trials_.clear();
  double least = kInfinity;
  Candidate candidate = best_;
  for (const double lambda : request_.lambdas) {
    if (!trials_.empty() && request_.seconds > 0 && deadline_.has_passed()) break;
    candidate.settings.lambda = lambda;
    auto [trial, held_out, found] = holdout().run(candidate, anchor());
    trial.lambda = lambda;
    trials_.push_back(trial);
    monitor_.note(concat("lambda ", lambda, ": held-out loss ", spell(trial.score, 4)));
    if (trial.score >= least) continue;
    least = trial.score;
    best_ = candidate;
    held_out_ = std::move(held_out);
  }
}

std::optional<HeldOut> Search::assess(const Model& model, const Parts& parts, std::shared_ptr<Ridge> solver) {
  const bool thorough = is_open() && std::isinf(request_.seconds);
  const bool has_time = !request_.holdout.resources.deadline.has_passed();
  const bool validates = request_.holdout.validation != nullptr;
  holdout().set_deadline(request_.holdout.resources.deadline);
  if (blend_.held_out && (!is_plain() || holdout().is_forward()) && !validates) return blend_.held_out;
  blend_.held_out.reset();
  // A metric has seen only a small part of a stream.
  if (!is_plain() && request_.stream_size == 0) solver.reset();
  std::optional<HeldOut> found;
  if (has_time) found = unless_refused([&] { return forecast(); });
  if (!found && (has_time || validates)) {
    const std::size_t rows = thorough ? budget::kAuditRows : budget::kFewAuditRows;
    found = unless_refused([&] { return holdout().audit(model, parts, solver.get(), rows); });
  }
  if (found || validates) return found;
  solver.reset();
  if (held_out_ && !(thorough && needs_other_fits(model))) return held_out_;
  found = unless_refused([&]() -> std::optional<HeldOut> {
    if (!holdout().prepare(judging_effort(model, thorough))) return std::nullopt;
    return holdout().predict(best_, anchor());
  });
  return found ? found : held_out_;
}

bool Search::has_outgrown_trials(const Model& model) const {
  return held_out_ && is_larger(model.record(), held_out_->folds.front().model.value().record());
}

// A table's best trial does not stand for a far larger model; nor for its margins, which grow as a fit
// converges; nor does it if it was scored on few examples, by which it was also chosen.
bool Search::needs_other_fits(const Model& model) const {
  if (!request_.lambdas.empty() || sdk::has_parts(problem_.space)) return false;
  const bool is_noisy = 2 * held_out_.value().size() < std::min(problem_.size(), budget::kEnoughCompared);
  return is_noisy || has_outgrown_trials(model) || model.record().link == Link::scores;
}

Effort Search::judging_effort(const Model& model, bool thorough) const {
  if (sdk::has_parts(problem_.space))
    return within_bounds(is_plain() ? audit_effort() : tuning_.stages.back().effort);
  Effort effort = within_bounds(audit_effort());
  if (held_out_) effort = has_outgrown_trials(model) ? within_bounds({0}) : full_effort();
  if (!is_plain()) effort = thorough ? full_effort() : hasty_effort();
  effort.converges = model.record().link == Link::scores;
  return effort;
}

std::optional<HeldOut> Search::forecast() {
  Effort effort = is_open() ? tuning_.stages.back().effort : audit_effort();
  if (holdout().is_forward()) {
    if (!tuning_.closed_form) return std::nullopt;  // its trials were forecasts
    effort = full_effort();
  }
  if (!holdout().prepare_forecasts(within_bounds(effort))) return std::nullopt;
  return holdout().predict(best_, anchor());
}

std::optional<HeldOut> Search::small_models() {
  Effort effort = hasty_effort();
  if (is_open()) effort.parts = within_bounds({budget::kMostTuningRows}).parts;
  return unless_refused(
      [&] { return holdout().prepare(effort) ? holdout().fit(best_, anchor()).held_out : std::nullopt; });
}

bool Search::is_plain() const { return best_.settings.metric == Metric::none && !tuning_.is_blend; }

Effort Search::hasty_effort() const {
  const std::size_t most = problem_.space.folds() ? budget::kAuditRows : budget::kMostComparedByWeights;
  return within_bounds({.parts = budget::kHastyParts, .fits = true, .most = most});
}

// Of all the rows but a fold, as the final fit would take them.
Effort Search::full_effort() const {
  const bool folds = problem_.space.folds();
  std::size_t parts = std::max(problem_.size(), budget::kComparedParts);
  if (sdk::has_parts(problem_.space)) parts = 0;
  return within_bounds({.parts = parts,
                        .fits = true,
                        .enough = budget::kEnoughCompared,
                        .most = folds ? budget::kMostCompared : budget::kMostComparedByWeights});
}

// Of settings that are all given: one trial, on a tenth of a large table.
Effort Search::audit_effort() const {
  if (tuning_.closed_form && is_open()) return tuning_.stages.back().effort;
  Effort effort = tuning_.stages.front().effort;
  if (tuning_.closed_form) return {budget::kFewestTuningRows};
  if (!sdk::has_parts(problem_.space))
    effort.parts = std::min(effort.parts, std::max(problem_.size() / 10, budget::kFewestTuningRows));
  return effort;
}

}  // namespace bary
