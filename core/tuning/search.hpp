// The one search. It joins the axes of a learner with those of the space and the transforms, leaves out those
// whose settings are given, and descends on the holdout's scores in the stages that the learner can afford.
//
//     Search search(problem, learner, {.given = {"kernel"}}, monitor);
//     const Candidate best = search.run();
//     ... sample the parts as `best` says ...
//     search.transform(parts, problem, resources);
//     const Fit fit = learner.fit({space, parts, search.settle(best, parts.rows)});
//
// Before the last stages it tries a learned metric, and last of all it chooses among the learner's members,
// if that has any.
//
// A candidate's γ and λ are relative to the rows, so that they carry from a small trial to the final fit.
// docs/tuning.md describes the stages.
#pragma once

#include <atomic>

#include <bary/tuning/blending.hpp>
#include <bary/tuning/lattice.hpp>

namespace bary {

struct Request {
  Settings start{};  // with the given values, and the defaults of the learner's options
  std::set<std::string>
      given{};  // their names: kernel, gamma, lambda, scale, metric, weights, and those options
  bool lambda_from_theory = false;
  std::vector<double> lambdas{};  // a path, from which held-out rows choose
  std::size_t parts = 0;          // at most, unless 0
  double seconds = kInfinity;     // after which the best so far is taken
  HoldoutOptions holdout{};
  // Of all the examples, if the problem is only a sample of them.
  std::size_t stream_size = 0;
  double stream_mass = 0;
};

class Search {
 public:
  // The references must outlive this.
  Search(const Problem& problem, const Learner& learner, Request request, const Monitor& monitor);

  // Whether anything is left to tune.
  bool is_open() const;
  Candidate run();
  // Of the final fit, unless that is 0.
  std::size_t centres() const { return centres_; }
  // As the best candidate says.
  void transform(Parts& parts, const Problem& problem, const Resources& resources);
  // The settings of the final fit, to these rows or to the stream that they stand for.
  Settings settle(const Candidate& best, const Rows& rows) const;

  // Whether there are examples to judge by.
  bool holds_out() { return holdout().can_hold_out(); }
  const std::vector<Trial>& trials() const { return trials_; }
  // The held-out predictions that best describe the fitted model; nothing if no example can be held out.
  std::optional<HeldOut> assess(const Model& model, const Parts& parts, std::shared_ptr<Ridge> solver);
  // Small fits of the best settings, each beside examples that it has not seen.
  std::optional<HeldOut> small_models();
  const std::vector<MemberResult>& members() const { return blend_.results; }
  Deadline final_deadline() const { return request_.holdout.resources.deadline; }

 private:
  struct Contender {
    Point point;
    double score = kInfinity;
    double standing = 0;  // by which contenders are ranked
    std::optional<HeldOut> held_out{};
    Found found{};
    std::vector<Candidate> tried{};  // at the present effort
    std::vector<Trial> trials{};
  };

  void add_axes();
  RowSource final_source() const;
  void require_feasible() const;
  Holdout& holdout();
  Holdout::Anchor anchor() const;
  Effort within_bounds(Effort effort) const;
  Effort audit_effort() const;
  Effort hasty_effort() const;
  Effort full_effort() const;
  // Whether the closed form and the solver's own leave-one-out describe the best candidate.
  bool is_plain() const;
  std::vector<Contender> first_contenders() const;
  // Moves the contender there if that gains.
  bool attempt(Contender& contender, const Point& point);
  void run_stage(const Stage& stage, std::vector<Contender>& contenders);
  void run_stages(std::span<const Stage> stages, std::vector<Contender>& contenders);
  void choose_metric(const Point& point);
  void choose_lambda();
  void choose_centres();
  void choose_members();
  // In closed form nλ carries, so a trial's λ is shown as that of the final fit.
  Trial for_final_fit(Trial trial) const;
  std::optional<HeldOut> forecast();
  bool has_outgrown_trials(const Model& model) const;
  bool needs_other_fits(const Model& model) const;
  Effort judging_effort(const Model& model, bool thorough) const;

  const Problem& problem_;
  const Learner& learner_;
  Request request_;
  const Monitor& monitor_;
  Deadline deadline_{request_.seconds};
  std::optional<Metric> metric_;  // unless it is to be chosen. The stages do without
  Tuning tuning_;
  std::optional<Holdout> holdout_;
  std::optional<Effort> effort_;  // of the last stage
  std::vector<Trial> trials_;
  Candidate best_{request_.start};
  std::optional<HeldOut> held_out_;  // of the best
  std::size_t centres_ = 0;
  BlendChoice blend_;
  std::atomic<std::size_t> attempts_ = 0;
  std::atomic<bool> stopped_ = false;
};

}  // namespace bary
