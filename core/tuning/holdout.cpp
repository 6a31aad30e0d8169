#include <bary/algebra/machine.hpp>
#include <bary/data/series.hpp>
#include <bary/model/balance.hpp>
#include <bary/tuning/clusters.hpp>
#include <bary/tuning/holdout.hpp>

namespace bary {
namespace {

double parts_in(const Problem& problem, std::size_t i) {
  if (!sdk::has_parts(problem.space)) return 1;
  return sdk::list_parts(problem.space, problem.data.inputs[i], problem.outputs[i]).parts.size();
}

// How many fits to all of the problem would be no more than that effort, or that many numbers of output.
double affordable_fits(const Problem& problem, Effort effort) {
  double parts = 0;
  double numbers = 0;
  for (std::size_t i = 0; i < problem.size() && parts <= effort.parts; ++i) {
    parts += parts_in(problem, i);
    numbers += problem.outputs[i].size();
  }
  return std::min(effort.parts / parts, budget::kTrialNumbers / numbers);
}

bool has_same_state(const Space& a, const Space& b) { return a.save().bytes == b.save().bytes; }

// A space that has missed a rare label lists its outputs otherwise.
bool has_same_outputs(const Space& a, const Space& b) {
  const auto sizes = [](const Space& space) {
    return std::tuple(layout_of(space).width, space.counters(), space.listed_outputs());
  };
  return sizes(a) == sizes(b);
}

Settings anchored(const Candidate& candidate, const Holdout::Anchor& anchor, const Parts& parts) {
  Settings settings = candidate.settings;
  if (anchor) anchor(parts.rows, static_cast<double>(parts.size()), settings);
  return settings;
}

Trial trial_of(const Settings& settings, const Parts& parts, double score) {
  return {settings.kernel, settings.scale, settings.lambda.value_or(0), parts.size(), score, settings.metric};
}

}  // namespace

Holdout::Holdout(const Problem& problem, const Learner& learner, const Tuning& tuning, HoldoutOptions options,
                 const Monitor& monitor)
    : problem_(problem),
      learner_(learner),
      tuning_(tuning),
      options_(std::move(options)),
      monitor_(monitor.muted()) {
  if (options_.validation == nullptr)
    folds_ = make_folds(problem, options_.split, budget::kFolds, options_.resources.seed);
  if (is_forward()) folds_.count = std::min(folds_.count, budget::kForwardFolds);
  folds_.note_copies(monitor);
}

// ---- The folds ----

Problem Holdout::validation() const {
  Dataset data = *options_.validation;
  data.drop_weightless();
  data = data.select(Random(options_.resources.seed).permutation(data.size()));
  Problem examples{problem_.space, data, read_outputs(problem_.space, data)};
  if (options_.balance) balance(examples);
  return examples;
}

// Weights may fall with age. The past of each period is to weigh as the past of the final fit does.
Sides Holdout::sides_of(std::size_t fold) const {
  if (options_.validation != nullptr) return {problem_, validation()};
  Sides sides = folds_.sides(problem_, fold);
  if (!is_forward()) return sides;
  const auto mean_weight = [](const Problem& problem) {
    return problem.mass() / static_cast<double>(problem.size());
  };
  const double factor = mean_weight(problem_) / mean_weight(sides.training);
  for (double& weight : sides.training.data.weights) weight *= factor;
  return sides;
}

void Holdout::begin(Effort effort) {
  effort_ = effort;
  forecasts_ = false;
  trial_folds_.clear();
  closed_forms_.clear();
}

bool Holdout::has_closed_form(Effort effort) const {
  return tuning_.closed_form && !effort.fits && effort.parts != 0 && !folds_with_gaps(problem_.space);
}

bool Holdout::prepare(Effort effort) {
  begin(effort);
  if (!can_hold_out()) return false;
  if (has_closed_form(effort) && !is_forward()) return prepare_closed_form();
  prepare_fits();
  return examples() > 0;
}

bool Holdout::prepare_trials(Effort effort) {
  if (is_forward() && can_hold_out() && has_closed_form(effort)) {
    begin(effort);
    prepare_periods();
    return true;
  }
  const Space& space = problem_.space;
  const bool is_large = effort.parts >= budget::kTwoSampleRows && problem_.size() >= 2 * effort.parts;
  const bool is_narrow =
      space.folds() && !folds_with_gaps(space) && layout_of(space).width <= budget::kSketchColumns;
  if (tuning_.closed_form && !effort.fits && is_large && is_narrow && options_.validation == nullptr) {
    begin(effort);
    if (can_hold_out() && prepare_two_samples()) return true;
  }
  return prepare(effort);
}

// Blocks go to the two in turn, so that each is as far from the sample as the closed form would leave it.
bool Holdout::prepare_two_samples() {
  constexpr std::size_t kFewestBlocks = 20;
  auto chosen = by_category(problem_.data, folds_.order);
  chosen.resize(2 * effort_.parts);
  std::ranges::sort(chosen, {}, [&](std::size_t i) { return std::pair(folds_.block[i], i); });
  std::array<std::vector<std::size_t>, 2> sides;
  std::size_t blocks = 0;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    if (k == 0 || folds_.block[chosen[k]] != folds_.block[chosen[k - 1]]) ++blocks;
    sides.at(blocks % 2).push_back(chosen[k]);
  }
  if (blocks < kFewestBlocks || 2 * std::min(sides[0].size(), sides[1].size()) < effort_.parts) return false;
  auto [sample, queries] = divide(problem_, sides[0], sides[1]);
  score_on(std::move(sample), queries);
  return true;
}

// A sample of the past is scored on each of the newest periods.
void Holdout::prepare_periods() {
  bound_closed_form();
  for (std::size_t fold = 0; fold < folds_.count && examples() < effort_.enough; ++fold) {
    const auto [past, period] = sides_of(fold);
    score_on(past.select(Random(options_.resources.seed).subset(past.size(), effort_.parts)),
             period.select(indices(std::min(period.size(), 2 * effort_.parts))));
  }
}

void Holdout::score_on(Problem sample, const Problem& queries) {
  closed_forms_.push_back(
      std::make_unique<ClosedForm>(sample.outputs, sample.data.weights, Partition(), queries, 1));
  trial_folds_.push_back({std::make_shared<const Problem>(std::move(sample)), queries});
}

void Holdout::prepare_fits() {
  double numbers_left = tuning_.held_numbers;
  double parts_left = std::min<double>(tuning_.held_parts, effort_.most);
  double wanted = 1;
  for (std::size_t fold = 0; fold + 1 <= wanted && examples() < effort_.enough; ++fold) {
    if (!sides_.contains(fold)) {
      auto [training, held_out] = sides_of(fold);
      sides_.emplace(fold, Fold{std::make_shared<const Problem>(std::move(training)), std::move(held_out)});
      if (fold == 0) sides_.at(fold).metrics = first_metrics_;
    }
    const auto& [training, held_out, samples, metrics] = sides_.at(fold);
    std::size_t count = 0;
    for (; count < held_out.size() && numbers_left > 0 && parts_left > 0; ++count) {
      numbers_left -= held_out.outputs[count].size();
      parts_left -= parts_in(held_out, count);
    }
    if (count > 0) trial_folds_.push_back({training, held_out.select(indices(count)), {}, metrics});
    if (numbers_left <= 0 || parts_left <= 0) break;
    if (fold == 0) wanted = std::min<double>(folds_.count, affordable_fits(*training, effort_));
  }
}

bool Holdout::prepare_forecasts(Effort effort) {
  constexpr std::size_t kForecasts = budget::kForwardFolds;
  if (is_forward()) {
    effort.fits = true;
    return prepare(effort);
  }
  const bool is_open =
      options_.split == Split::automatic && options_.validation == nullptr && problem_.data.groups.empty();
  const auto sorted = is_open ? sorted_column(problem_.data.features, problem_.data.blocks) : std::nullopt;
  if (!sorted || !sorted->is_clock) return false;
  effort.parts = std::min(effort.parts, budget::kComparedParts / kForecasts);
  begin(effort);
  forecasts_ = true;
  const std::size_t n = problem_.size();
  const std::size_t horizon = n / 10;
  const auto most = static_cast<std::size_t>(
                        std::min<double>(tuning_.held_parts, std::min(effort.most, budget::kAuditRows))) /
                    kForecasts;
  for (std::size_t past = n - kForecasts * horizon; past < n; past += horizon) {
    const auto next = indices(horizon, sorted->rises ? past : n - past - horizon);
    auto [training, held_out] = divide(problem_, indices(past, sorted->rises ? 0 : n - past),
                                       pick(next, Random(0).subset(horizon, most)));
    trial_folds_.push_back({std::make_shared<const Problem>(std::move(training)), std::move(held_out)});
  }
  return true;
}

void Holdout::bound_closed_form() {
  const double room = static_cast<double>(memory_bound(options_.resources.memory)) / 2;
  effort_.parts = std::min<std::size_t>(effort_.parts, 2 + std::sqrt(room / budget::kBytesPerTrialEntry));
}

bool Holdout::prepare_closed_form() {
  bound_closed_form();
  const std::size_t size = std::min(effort_.parts, problem_.size());
  if (options_.validation != nullptr) {
    const Problem all = validation();
    score_on(problem_.select(Random(options_.resources.seed).subset(problem_.size(), size)),
             all.select(indices(std::min(all.size(), 2 * effort_.parts))));
    return true;
  }
  auto chosen = by_category(problem_.data, folds_.order);
  chosen.resize(size);
  folds_.sort_by_block(chosen);
  if (folds_.block[chosen.front()] == folds_.block[chosen.back()]) return false;
  const auto sample = std::make_shared<const Problem>(problem_.select(chosen));
  closed_forms_ = closed_forms(*sample, chosen, indices(size));
  trial_folds_.push_back({sample, sample->select({})});
  return true;
}

const Space& Holdout::space_without(std::size_t fold) const {
  if (!spaces_.contains(fold)) {
    const Dataset& all = problem_.data;
    const auto outside = folds_.outside(fold);
    Space space = problem_.space.muted();
    try {
      Cells names;
      for (const std::string& name : all.target_names) names.add(name);
      for (std::size_t first = 0; first < outside.size(); first += budget::kBlockRows) {
        const auto batch =
            std::span(outside).subspan(first, std::min(budget::kBlockRows, outside.size() - first));
        space.observe(names, pick(all.inputs, batch), pick(all.targets, batch));
      }
      space.freeze();
      if (!has_same_outputs(space, problem_.space) || has_same_state(space, problem_.space))
        space = problem_.space;
    } catch (const InputError&) {
      space = problem_.space;
    }
    spaces_.emplace(fold, space);
  }
  return spaces_.at(fold);
}

// One for each different space, since most folds leave a space as it is.
Holdout::ClosedForms Holdout::closed_forms(const Problem& fitted, std::span<const std::size_t> scored,
                                           std::span<const std::size_t> rows) const {
  std::vector<std::pair<Space, Partition>> groups;
  for (std::size_t first = 0, last = 0; first < scored.size(); first = last) {
    while (last < scored.size() && folds_.block[scored[last]] == folds_.block[scored[first]]) ++last;
    const Space& space = space_without(folds_.of[scored[first]]);
    auto group =
        std::ranges::find(groups, space.handle(), [](const auto& known) { return known.first.handle(); });
    if (group == groups.end()) group = groups.emplace(group, space, Partition());
    group->second.add(rows.subspan(first, last - first));
  }
  ClosedForms forms;
  for (auto& [space, blocks] : groups) {
    auto outputs =
        space.handle() == fitted.space.handle() ? fitted.outputs : read_outputs(space, fitted.data);
    Problem queries{space, fitted.data.select(blocks.rows), pick(outputs, blocks.rows)};
    const double share = static_cast<double>(queries.size()) / static_cast<double>(scored.size());
    forms.push_back(std::make_unique<ClosedForm>(std::move(outputs), fitted.data.weights, std::move(blocks),
                                                 std::move(queries), share));
  }
  return forms;
}

bool Holdout::is_exhausted() const {
  if (is_closed_form()) {
    const std::size_t size = trial_folds_.front().training->size();
    return size == problem_.size() || (is_forward() && size < effort_.parts);
  }
  const auto& drawn = trial_folds_.front().samples.drawn;
  return drawn && drawn->parts.size() < effort_.parts;
}

std::size_t Holdout::examples() const {
  std::size_t count = 0;
  for (const auto& form : closed_forms_) count += form->queries().size();
  for (const Fold& fold : trial_folds_) count += is_closed_form() ? 0 : fold.held_out.size();
  return count;
}

std::size_t Holdout::pieces() const {
  if (is_closed_form()) return examples();
  std::size_t count = 0;
  for (const Fold& fold : trial_folds_) count += count_pieces(fold.held_out);
  return count;
}

// ---- Trials ----

Holdout::Sample Holdout::draw(const Problem& training, const Options& space_options) const {
  const Space space = space_options.empty() ? training.space : training.space.with(space_options);
  if (!learner_.suits(space)) throw UsageError("the learner does not suit these options");
  const Sampling sampling{effort_.parts, options_.resources.seed, options_.resources.memory};
  if (space_options.empty()) return {space, learner_.parts(training, sampling)};
  return {space, learner_.parts({space, training.data, training.outputs}, sampling)};
}

std::shared_ptr<const Holdout::Sample> Holdout::sample_of(const Fold& fold,
                                                          const Candidate& candidate) const {
  const Settings& settings = candidate.settings;
  Samples& samples = fold.samples;
  std::unique_lock lock(mutex_);
  if (!samples.drawn || samples.space_options != candidate.space_options) {
    samples = {candidate.space_options};
    samples.drawn = std::make_shared<const Sample>(draw(*fold.training, candidate.space_options));
  }
  auto& [of_rows, last] = samples.transformed[{settings.scale, settings_of_rows(settings).kernel.family}];
  if (last && of_rows == settings_of_rows(settings)) return last;
  last.reset();
  Sample sample{samples.drawn->space, samples.drawn->parts};
  lock.unlock();
  fold.metrics->transform(sample.parts, *fold.training, settings, options_.resources, monitor_);
  sample.pairs = std::make_shared<const Pairs>(sample.parts.rows);
  lock.lock();
  of_rows = settings_of_rows(settings);
  last = std::make_shared<const Sample>(std::move(sample));
  return last;
}

void Holdout::forget_samples() {
  for (Fold& fold : trial_folds_) fold.samples = {};
  sides_.clear();
}

Resources Holdout::trial_resources() const {
  Resources resources = options_.resources;
  if (effort_.parts == 0) return resources;
  const std::size_t given = std::exchange(resources.centers, kAutoCenters);
  resources.most_centers = std::min(effort_.centers, given == kAutoCenters ? kAllCenters : given);
  if (is_closed_form()) resources.deadline = {};
  return resources;
}

Holdout::Outcome Holdout::run(const Candidate& candidate, const Anchor& anchor) const {
  if (!is_closed_form()) {
    Outcome outcome = fit(candidate, anchor);
    HeldOut& held_out = outcome.held_out.value();
    held_out.decode(monitor_);
    outcome.trial.score = held_out.mean_loss();
    return outcome;
  }
  Trial trial;
  Errors errors;
  Errors constant;
  for (std::size_t f = 0; f < trial_folds_.size(); ++f) {
    const Fold& fold = trial_folds_[f];
    const auto forms =
        trial_folds_.size() == 1 ? std::span(closed_forms_) : std::span(closed_forms_).subspan(f, 1);
    const auto sample = sample_of(fold, candidate);
    const Settings settings = anchored(candidate, anchor, sample->parts);
    const Ridge ridge = solver_for(*sample, settings, *forms.front());
    const Rows others = fold.held_out.size() > 0
                            ? transformed(sample->parts.transforms, fold.held_out.data.features)
                            : Rows();
    for (const auto& form : forms) {
      errors += form->errors(ridge, others);
      constant += form->constant_errors();
    }
    if (f == 0) trial = trial_of(settings, sample->parts, 0);
  }
  trial.score = errors.score(constant);
  return {trial};
}

Holdout::Outcome Holdout::fit_fold(const Fold& fold, const Candidate& candidate, const Anchor& anchor) const {
  const auto sample = sample_of(fold, candidate);
  const Space& space = sample->space;
  const Parts& parts = sample->parts;
  const Settings settings = anchored(candidate, anchor, parts);
  FitTask task{space, parts, settings, trial_resources(), !effort_.converges, monitor_, sample->cache};
  task.watched = [&] {
    const Problem& unseen = fold.held_out;
    Parts watched = Parts::of({sample->space, unseen.data, unseen.outputs}, {budget::kHeldOutParts});
    watched.apply(sample->parts.transforms);
    return watched;
  };
  const Fit fit = learner_.fit(task);
  Model model(space, record_of(fit, learner_.name, space, fold.training->data, parts));
  return {trial_of(settings, parts, 0), HeldOut{{{fold.held_out, {}, fold.training, std::move(model)}}},
          fit.found};
}

// Small fits are quicker one on each thread than all threads on one.
Holdout::Outcome Holdout::fit(const Candidate& candidate, const Anchor& anchor) const {
  std::vector<Outcome> outcomes(trial_folds_.size());
  const auto fit_one = [&](std::size_t f) { outcomes[f] = fit_fold(trial_folds_[f], candidate, anchor); };
  const bool is_small = !sdk::has_parts(problem_.space) && problem_.size() <= budget::kHastyParts;
  if (effort_.fits && is_small && outcomes.size() > 1) {
    parallel_for(outcomes.size(), fit_one);
  } else {
    for (std::size_t f = 0; f < outcomes.size(); ++f) fit_one(f);
  }
  HeldOut held_out{.method = describe_fits(outcomes.back().trial.rows),
                   .repeats = 1.0 * problem_.size() / (problem_.size() - folds_.copies)};
  Found found;
  for (Outcome& outcome : outcomes) {
    held_out.folds.push_back(std::move(outcome.held_out.value().folds.front()));
    for (const auto& [name, value] : outcome.found) found[name] += value;
  }
  for (auto& [name, sum] : found) sum /= outcomes.size();
  return {outcomes.back().trial, std::move(held_out), std::move(found)};
}

std::string Holdout::describe_fits(std::size_t parts) const {
  if (is_forward())
    return concat("forecasts of ", examples(), " late examples, from those before their period");
  if (forecasts_)
    return concat("forecasts of ", examples(), " late rows, up to ", problem_.size() / 10, " steps ahead");
  return concat("a model of ", parts, sdk::has_parts(problem_.space) ? " parts" : " rows", " on ", examples(),
                " held-out examples");
}

Ridge Holdout::solver_for(const Sample& sample, const Settings& settings, const ClosedForm& form) const {
  const Parts& parts = sample.parts;
  RidgeOptions options = trial_resources().with(settings);
  options.rough = true;
  Rows rows = parts.rows;
  const bool is_own_query = trial_folds_.front().held_out.size() == 0;
  if (is_own_query && sample.pairs->serves(options.kernel)) {
    rows = sample.pairs->gram(options.kernel);
    options.kernel = {Family::precomputed};
  }
  return {RowSource::of(rows, form.targets(), options.seed, parts.weights), options, monitor_};
}

HeldOut Holdout::predict(const Candidate& candidate, const Anchor& anchor) const {
  if (!is_closed_form()) return run(candidate, anchor).held_out.value_or(HeldOut());
  const auto sample = sample_of(trial_folds_.front(), candidate);
  const Parts& parts = sample->parts;
  HeldOut held_out =
      gather(closed_forms_, solver_for(*sample, anchored(candidate, anchor, parts), *closed_forms_.front()),
             audited_decodes(problem_.space, parts.size()), nullptr);
  held_out.method = describe_blocks(held_out.size(), parts.size());
  return held_out;
}

HeldOut Holdout::gather(const ClosedForms& forms, const Ridge& ridge, std::size_t most,
                        const Model* model) const {
  std::size_t all = 0;
  for (const auto& form : forms) all += form->queries().size();
  HeldOut held_out;
  for (const auto& form : forms) {
    const Problem& queries = form->queries();
    const bool is_own = queries.space.handle() == problem_.space.handle();
    held_out.folds.push_back(
        form->predict(ridge, (most * queries.size() + all - 1) / all, is_own ? model : nullptr));
    held_out.folds.back().training = whole_;
  }
  return held_out;
}

std::string Holdout::describe_blocks(std::size_t scored, std::size_t fitted) const {
  return concat(folds_.is_random ? "leave-one-out" : folds_.kind, " on ",
                scored < fitted ? concat(scored, " of ") : "", fitted, " rows");
}

}  // namespace bary
