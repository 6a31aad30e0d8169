// The one owner of folds. It runs any learner at any setting on examples that the fit has not seen, and hands
// back the predictions.
//
//     Holdout holdout(problem, learner, tuning, {.split = Split::blocks}, monitor);
//     holdout.prepare({.parts = 2000});
//     const double loss = holdout.predict({.settings = {.lambda = 0.01}}).mean_loss();
//
// A fifth of the examples is held out; or, if the rest is small beside the effort, several fifths in turn.
// Where the learner is ridge regression on a table, the closed form takes the place of the fits, and holds
// out each block of rows by itself. Under Split::forward it is the newest sixth, or up to three of them, and
// each is predicted from the examples before it.
//
// Laws: nothing that is fitted sees a held-out target, the state of the space and a metric included;
// docs/tuning.md has the narrow exceptions. Rows that are alike are never parted. The examples are held out
// in one order, whatever the learner.
#pragma once

#include <bary/kernels/pairs.hpp>
#include <bary/learners/metric.hpp>
#include <bary/tuning/closed_form.hpp>
#include <bary/tuning/folds.hpp>

namespace bary {

struct HoldoutOptions {
  Split split = Split::automatic;
  const Dataset* validation = nullptr;  // takes the place of the folds
  Resources resources{};
  bool balance = false;  // the classes of the validation data
};

class Holdout {
 public:
  // See Axis::anchor.
  using Anchor = std::function<void(const Rows& rows, double count, Settings&)>;
  struct Outcome {
    Trial trial;
    std::optional<HeldOut> held_out{};  // unless the trial was in closed form
    Found found{};                      // the mean over the folds
  };

  // The references must outlive this.
  Holdout(const Problem& problem, const Learner& learner, const Tuning& tuning, HoldoutOptions options,
          const Monitor& monitor);

  bool can_hold_out() const { return options_.validation != nullptr || folds_.count >= 2; }
  // For trials of that effort; with 0 parts, of the final fit's. False if nothing can be held out.
  bool prepare(Effort effort);
  // Likewise, for trials that are only run. Where rows are plenty, fitting to one sample and scoring another
  // is as telling as the closed form, and several times as quick.
  bool prepare_trials(Effort effort);
  // Likewise, but each fold is a tenth of a series, and learns from the rows before it. False unless the
  // table has a clock and the split is left open, or all folds are forecasts anyway.
  bool prepare_forecasts(Effort effort);
  // Whether a greater effort would learn from no more.
  bool is_exhausted() const;
  bool is_closed_form() const { return !closed_forms_.empty(); }
  bool is_forward() const { return folds_.is_forward; }
  bool has_copies() const { return folds_.copies > 0; }
  // The number that a trial scores.
  std::size_t examples() const;
  // Likewise, but a long example counts as its pieces. The noise of a score falls with this.
  std::size_t pieces() const;
  // Frees what trials have kept for the next.
  void forget_samples();
  // What has been learned without the first fold.
  MetricCache& first_metrics() const { return *first_metrics_; }
  void set_centres(std::size_t count) { options_.resources.found_centers = count; }
  // Later fits stop there.
  void set_deadline(Deadline deadline) { options_.resources.deadline = deadline; }

  // Both throw InputError or UsageError if the space or the learner refuses the candidate. Trials in closed
  // form may run on many threads at once, and so may fits whose metrics are for different distances.
  Outcome run(const Candidate& candidate, const Anchor& anchor = {}) const;
  HeldOut predict(const Candidate& candidate, const Anchor& anchor = {}) const;
  // A trial that is not in closed form, with its models but without their predictions or a score.
  Outcome fit(const Candidate& candidate, const Anchor& anchor = {}) const;

  // What the final fit itself would say of up to that many examples, had it not seen them: of the validation
  // data, or from its solver, which this uses up. Nothing if that would cost another fit.
  std::optional<HeldOut> audit(const Model& model, const Parts& parts, Ridge* solver, std::size_t most) const;

 private:
  // The parts that a trial learns from, under some options of the space.
  struct Sample {
    Space space;
    Parts parts;
    std::shared_ptr<FitCache> cache = std::make_shared<FitCache>();
    std::shared_ptr<const Pairs> pairs{};  // of the rows, once they are transformed
  };
  // Those of the last such options: as they were drawn and, for each scale and distance, as they were last
  // transformed.
  struct Samples {
    Options space_options{};
    std::shared_ptr<const Sample> drawn{};
    std::map<std::pair<Scale, Family>, std::pair<Settings, std::shared_ptr<const Sample>>> transformed{};
  };
  struct Fold {
    std::shared_ptr<const Problem> training;
    Problem held_out;  // as many as are scored
    mutable Samples samples{};
    // Learned from all of the training side, whatever the effort.
    std::shared_ptr<MetricCache> metrics = std::make_shared<MetricCache>();
  };
  using ClosedForms = std::vector<std::unique_ptr<const ClosedForm>>;

  Problem validation() const;
  void begin(Effort effort);
  bool has_closed_form(Effort effort) const;
  void prepare_fits();
  bool prepare_closed_form();
  bool prepare_two_samples();
  void prepare_periods();
  void bound_closed_form();
  Sides sides_of(std::size_t fold) const;
  void score_on(Problem sample, const Problem& queries);
  const Space& space_without(std::size_t fold) const;
  // `scored` are examples of the problem, and `rows` their rows in `fitted`.
  ClosedForms closed_forms(const Problem& fitted, std::span<const std::size_t> scored,
                           std::span<const std::size_t> rows) const;
  HeldOut gather(const ClosedForms& forms, const Ridge& ridge, std::size_t most, const Model* model) const;
  Sample draw(const Problem& training, const Options& space_options) const;
  std::shared_ptr<const Sample> sample_of(const Fold& fold, const Candidate& candidate) const;
  Resources trial_resources() const;
  Ridge solver_for(const Sample& sample, const Settings& settings, const ClosedForm& form) const;
  Outcome fit_fold(const Fold& fold, const Candidate& candidate, const Anchor& anchor) const;
  std::string describe_fits(std::size_t parts) const;
  std::optional<HeldOut> audit_by_removal(const Parts& parts, Ridge& solver, std::size_t at_once,
                                          std::size_t most) const;
  std::vector<std::size_t> take_blocks(std::vector<std::size_t>& left, std::size_t most) const;
  std::string describe_blocks(std::size_t scored, std::size_t fitted) const;

  const Problem& problem_;
  std::shared_ptr<const Problem> whole_{std::shared_ptr<void>(), &problem_};  // the same, for a HeldOut
  const Learner& learner_;
  const Tuning& tuning_;
  HoldoutOptions options_;
  Monitor monitor_;
  Folds folds_;
  Effort effort_{0};
  std::vector<Fold>
      trial_folds_;  // in closed form their training sides are samples: one, or one for each form
  ClosedForms closed_forms_;
  bool forecasts_ = false;                       // those folds are the late tenths of a series
  std::map<std::size_t, Fold> sides_;            // by fold, each with all that it holds out
  mutable std::map<std::size_t, Space> spaces_;  // likewise
  std::shared_ptr<MetricCache> first_metrics_ = std::make_shared<MetricCache>();
  mutable std::mutex mutex_;
};

}  // namespace bary
