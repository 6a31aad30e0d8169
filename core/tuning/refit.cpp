#include <chrono>

#include <bary/tuning/refit.hpp>
#include <bary/tuning/trials.hpp>

namespace bary {
namespace {

// Every setting is searched with small models, and the ordered ones once more with larger ones.
struct RefitStage {
  double effort;  // times the learner's parts for a trial
  std::size_t centers;
  int passes;
};
constexpr std::array<RefitStage, 2> kRefitStages{{{1, 400, 3}, {4, 1000, 1}}};

class Refits {
 public:
  Refits(const Problem& problem, const TrainOptions& options, const Monitor& monitor)
      : problem_(problem),
        options_(options),
        monitor_(monitor),
        learner_(learner_for(problem.space, options.learner)),
        choices_(problem, learner_, options) {}

  Tuned run() {
    std::optional<Estimate> estimate;
    if (std::any_of(axes_.begin(), axes_.end(), [](const Axis& axis) { return axis.size > 1; })) {
      estimate = search();
      if (!estimate) monitor_.note("no settings could be judged on held-out examples; these are a guess");
    } else if (options_.audit) {
      estimate = audit();
    }
    const Space space = problem_.space.with(choices_.space_options(best_));
    Parts parts =
        learner_.parts_of({space, problem_.data, problem_.outputs}, options_.parts, options_.fixed.seed);
    const RidgeOptions settings = choices_.settings(best_, parts.rows);
    return {space, std::move(parts), settings, std::move(estimate), choices_.learner_options(best_)};
  }

 private:
  Effort effort_in(const RefitStage& stage) const {
    const double parts = stage.effort * learner_.tuning.trial_parts(problem_.space, choices_.linear());
    return {std::min(static_cast<std::size_t>(parts), options_.parts != 0 ? options_.parts : SIZE_MAX),
            stage.centers};
  }

  std::optional<Estimate> search() {
    std::optional<Trials> judged;  // by the last stage that found a loss
    double loss = kInfinity;
    for (const RefitStage& stage : kRefitStages) {
      Trials trials(problem_, learner_, options_, effort_in(stage), monitor_);
      if (trials.examples() == 0) break;
      const auto handicap = [&](const Lattice::Point& point) {
        return choices_.handicap(point, trials.examples());
      };
      double least = kInfinity;
      Lattice lattice(axes_, [&](const Lattice::Point& point) {
        const double score = loss_at(point, trials) * handicap(point);
        if (score < least) audits_ = trials.take_audits();
        least = std::min(least, score);
        return score;
      });
      const Lattice::Point found = lattice.descend(best_, stage.passes);
      if (std::isinf(lattice.score(found))) break;
      loss = lattice.score(best_ = found) / handicap(found);
      if (!judged.emplace(std::move(trials)).sampled()) break;
      for (Axis& axis : axes_) axis.size = axis.ordered ? axis.size : 1;
    }
    monitor_.progress("tuning", 1, 1);
    if (stopped_) monitor_.note("tuning stopped at its time limit, with the best settings so far");
    return judged ? std::optional(estimate(*judged, loss)) : std::nullopt;
  }

  // Of settings that are all given: one trial, on a tenth of a large table.
  std::optional<Estimate> audit() {
    Effort effort = effort_in(kRefitStages.front());
    if (!sdk::has_parts(problem_.space))
      effort.parts = std::min(effort.parts, std::max<std::size_t>(problem_.size() / 10, 500));
    Trials trials(problem_, learner_, options_, effort, monitor_);
    const auto trial = trials.examples() > 0 ? trials.run(choices_, best_) : std::nullopt;
    audits_ = trials.take_audits();
    return trial ? std::optional(estimate(trials, trial->score)) : std::nullopt;
  }

  Estimate estimate(const Trials& trials, double loss) {
    return {concat("a smaller model on ", trials.examples(), " held-out examples"), loss,
            trials.constant_loss(choices_.space_options(best_)), std::move(history_),
            fit_risk(audits_, monitor_.muted())};
  }

  double loss_at(const Lattice::Point& point, Trials& trials) {
    constexpr double kTypicalTrials = 50;
    const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
    stopped_ = !history_.empty() && elapsed > options_.time_limit;
    if (stopped_) return kInfinity;
    monitor_.progress("tuning", history_.size(), std::max(kTypicalTrials, history_.size() + 5.0));
    const auto trial = trials.run(choices_, point);
    return trial ? history_.emplace_back(*trial).score : kInfinity;
  }

  using Clock = std::chrono::steady_clock;
  const Problem& problem_;
  const TrainOptions& options_;
  const Monitor& monitor_;
  const Learner& learner_;
  const Choices choices_;
  std::vector<Axis> axes_ = choices_.axes();
  Lattice::Point best_ = choices_.start();
  std::vector<Trial> history_;
  std::vector<Audit> audits_;  // of the best trial
  Clock::time_point start_ = Clock::now();
  bool stopped_ = false;
};

}  // namespace

bool needs_refitting(const Problem& problem, const TrainOptions& options) {
  return !learner_for(problem.space, options.learner).tuning.closed_form || sdk::has_parts(problem.space) ||
         !open_options(problem.space).empty();
}

Tuned tune_by_refitting(const Problem& problem, const TrainOptions& options, const Monitor& monitor) {
  return Refits(problem, options, monitor).run();
}

}  // namespace bary
