#include <bary/algebra/machine.hpp>
#include <bary/tuning/copies.hpp>
#include <bary/tuning/search.hpp>

namespace bary {
namespace {

// The optional that `work` gives; nothing if the space or the learner refuses it, or the memory does.
template <class Work>
auto unless_refused(Work work) -> decltype(work()) {
  try {
    return work();
  } catch (const InputError&) {
  } catch (const UsageError&) {
  } catch (const MemoryError&) {
  }
  return std::nullopt;
}

// An option may not apply with the other settings; the space then refuses all but its default.
bool offers_choice(const Space& space, const Axis& axis) {
  for (int step = axis.least; step <= axis.most; ++step) {
    Candidate candidate;
    axis.set(step, candidate);
    if (step != 0 && unless_refused([&] { return std::optional(space.with(candidate.space_options)); }))
      return true;
  }
  return false;
}

std::vector<Axis> space_axes(const Space& space) {
  auto axes = option_axes({space.plugin().options, space.plugin().option_count},
                          [](Candidate& candidate) -> Options& { return candidate.space_options; });
  std::erase_if(axes, [&](const Axis& axis) {
    const auto setting = space.settings().find(axis.name);
    return (setting != space.settings().end() && setting->second.given) || !offers_choice(space, axis);
  });
  return axes;
}

// Standardising wide, sparse rows blows up their rare features. It is worth a trial only beside measurements:
// columns that most rows store, and that are not indicators.
bool may_scale(const Rows& rows) {
  constexpr std::size_t kNarrow = 4096;
  if (!rows.sparse() || rows.width() <= kNarrow) return true;
  if (rows.width() > budget::kWidestMoments) return false;
  std::vector<std::size_t> counts(rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows.for_each(i, [&](std::size_t j, double x) { counts[j] += x != 1; });
  return 2 * std::ranges::max(counts) > rows.size();
}

Axis scale_axis(const Space& space, const Rows& plain, Family family) {
  std::vector scales{Scale::standard, Scale::none};
  if (family == Family::precomputed || plain.width() == 0 || !may_scale(plain)) {
    scales = {Scale::none};
  } else if (const char* hint = space.traits().scale) {
    scales = {hint == name_of(Scale::standard) ? Scale::standard : Scale::none};
  }
  return {.name = "scale",
          .most = static_cast<int>(scales.size()) - 1,
          .set = [scales](int step, Candidate& candidate) { candidate.settings.scale = scales[step]; }};
}

// Only the ratios of the weights count, so of two blocks one has no axis. A small trial that is fitted meets
// few of thousands of categories twice, and must not conclude that they say nothing.
std::vector<Axis> block_axes(const FeatureBlocks& blocks, bool closed_form) {
  std::vector<Axis> axes;
  for (const FeatureBlock& block : blocks) {
    if (std::ranges::count(axes, weight_name(block.name), &Axis::name) > 0) continue;
    Axis& axis = axes.emplace_back(block_axis(block.name));
    if (block.kind == FeatureBlock::Kind::categories && !closed_form) axis.least = 0;
  }
  if (!axes.empty() && axes.size() <= 2) axes.front().least = axes.front().most = 0;
  return axes;
}

// A loss may be negative, and a factor above 1 must still make it worse.
double times(double score, double factor) { return score < 0 ? score / factor : score * factor; }

// By more than a fold, in its rows or its centres.
bool is_larger(const ModelRecord& model, const ModelRecord& trial) {
  return 2 * model.parts > 3 * trial.parts ||
         model.predictor->rows().size() > 3 * trial.predictor->rows().size();
}

}  // namespace

Search::Search(const Problem& problem, const Learner& learner, Request request, const Monitor& monitor)
    : problem_(problem), learner_(learner), request_(std::move(request)), monitor_(monitor) {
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
  std::vector<Axis> of_rows = block_axes(few.blocks, tuning_.closed_form);
  std::erase_if(request_.start.block_weights, [&](const auto& weight) {
    return std::ranges::count(few.blocks, weight.first, &FeatureBlock::name) == 0;
  });
  of_rows.insert(of_rows.begin(),
                 scale_axis(space, plain_columns(few.rows, few.blocks), request_.start.kernel.family));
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
}

// Refuses now what the final fit would refuse even in single precision.
void Search::require_feasible() const {
  RidgeOptions lightest = request_.holdout.resources.with(request_.start);
  if (!request_.start.lambda) lightest.lambda = 1;
  if (lightest.precision == Precision::automatic) lightest.precision = Precision::single;
  RowSource source = RowSource::of(problem_.data.features, {}, 0);
  const Layout layout = layout_of(problem_.space);
  if (problem_.space.folds() && !layout.gaps) source.origin.resize(layout.folded_width());
  plan_ridge(source, lightest);
}

bool Search::is_open() const {
  return !request_.lambdas.empty() ||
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
  Trial& trial = contender.trials.emplace_back(outcome->trial);
  if (tuning_.closed_form) trial.lambda *= 1.0 * trial.rows / std::max(problem_.size(), request_.stream_size);
  const double score = times(trial.score, handicap(tuning_.axes, point, holdout_->examples()));
  if (!(score < times(contender.score, kGain))) return false;
  contender.point = point;
  contender.score = score;
  contender.held_out = std::move(outcome->held_out);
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
  constexpr double kHopeless = 1.15;  // times the best score
  if (!is_open()) return best_;
  if (request_.seconds > 0) holdout().set_deadline(deadline_);
  std::vector<Contender> contenders = first_contenders();
  std::optional<Effort> effort;
  for (const Stage& stage : tuning_.stages) {
    const bool grows =
        !effort || (within_bounds(stage.effort).parts > effort->parts && !holdout().is_exhausted());
    if (effort && deadline_.has_passed()) stopped_ = true;
    if (stopped_ || (grows && !holdout().prepare(within_bounds(stage.effort)))) break;
    if (grows) effort = within_bounds(stage.effort);
    contenders.resize(std::min(contenders.size(), stage.contenders));
    for (Contender& contender : contenders) {
      if (grows) contender = {contender.point};
    }
    run_stage(stage, contenders);
    if (std::isinf(contenders.front().score)) break;
    while (contenders.back().score > times(contenders.front().score, kHopeless)) contenders.pop_back();
    best_ = candidate_at(tuning_.axes, contenders.front().point, {request_.start});
    held_out_ = contenders.front().held_out;
  }
  if (!request_.lambdas.empty()) choose_lambda();
  holdout().forget_samples();
  monitor_.progress("tuning", 1, 1);
  if (stopped_) monitor_.note("tuning stopped at its time limit, with the best settings so far");
  if (trials_.empty()) monitor_.note("no settings could be judged on held-out examples; these are a guess");
  return best_;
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
    auto [trial, held_out] = holdout().run(candidate, anchor());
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
  std::optional<HeldOut> found;
  if (has_time) found = unless_refused([&] { return forecast(); });
  if (!found && (has_time || validates)) {
    const std::size_t rows = thorough ? budget::kAuditRows : budget::kFewAuditRows;
    found = unless_refused([&] { return holdout().audit(model, parts, solver.get(), rows); });
  }
  if (found || validates) return found;
  solver.reset();
  // A table's model may be far larger than its trials. One more fit, to all but a fold, then stands for it.
  const bool outgrown = held_out_ && request_.lambdas.empty() && !sdk::has_parts(problem_.space) &&
                        is_larger(model.record(), held_out_->folds.front().model.value().record());
  if (held_out_ && !(thorough && outgrown)) return held_out_;
  found = unless_refused([&]() -> std::optional<HeldOut> {
    const Effort effort = within_bounds(outgrown ? Effort{0} : audit_effort());
    if (!holdout().is_closed_form() && !holdout().prepare(effort)) return std::nullopt;
    return holdout().predict(best_, anchor());
  });
  return found ? found : held_out_;
}

std::optional<HeldOut> Search::forecast() {
  const Effort effort = is_open() ? tuning_.stages.back().effort : audit_effort();
  if (!holdout().prepare_forecasts(within_bounds(effort))) return std::nullopt;
  HeldOut forecasts = holdout().predict(best_, anchor());
  forecasts.method =
      concat("forecasts of ", forecasts.size(), " late rows, up to ", problem_.size() / 10, " steps ahead");
  return forecasts;
}

// Of settings that are all given: one trial, on a tenth of a large table.
Effort Search::audit_effort() const {
  Effort effort = tuning_.stages.front().effort;
  if (tuning_.closed_form) return {budget::kFewestTuningRows};
  if (!sdk::has_parts(problem_.space))
    effort.parts = std::min(effort.parts, std::max(problem_.size() / 10, budget::kFewestTuningRows));
  return effort;
}

}  // namespace bary
