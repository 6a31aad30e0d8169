// The structured SVM (Tsochantaridis et al. 2005): min ½‖w‖² + C Σᵢ weightᵢ ξᵢ, subject to the constraints in
// oracle.hpp. It sees only joint features, the loss and the search.
#include <numeric>

#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/working_set.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

constexpr std::array kSsvmOptions{
    sdk::choice("form", "margin|slack|soft|hard", "margin",
                "margin or slack rescaling, or a soft or hard margin of 1"),
    sdk::choice("solver", "frank-wolfe|cutting-plane", "frank-wolfe", "both reach the same optimum"),
    kCOption,
    kEtaOption,
    sdk::number("tolerance", "",
                "stop at this duality gap, relative to the objective; 0.2 if unset, or 0.001 for a linear "
                "model on a table"),
    sdk::integer("passes", "1000", "the most searches for each example")};

// Under a hard margin, data that needs a margin below this share of the rows' length counts as inseparable.
constexpr double kThinnestMargin = 1e-3;

Constraint constraint_of(const std::string& form) {
  return form == "margin" ? Constraint::margin : form == "slack" ? Constraint::slack : Constraint::unit;
}

// A margin of 1 finds its nearest rival by the slack search too.
void require_search(const Space& space, const Options& options) {
  const auto form = options.find("form");
  if (form == options.end() || form->second == "margin" || !space.traits().declines_slack) return;
  throw UsageError(concat("ssvm: form=", form->second,
                          " needs a search for slack rescaling, which the space '", space.name(),
                          "' declines; use form=margin, or the learner perceptron"));
}

// Predictions settle long before the objective does. Only a linear model on a table is cheap to polish.
double tolerance_for(const FitTask& task) {
  if (task.rough) return 0.4;
  if (task.has("tolerance")) return task.number("tolerance");
  return !sdk::has_parts(task.space) && task.settings.kernel.family == Family::linear ? 0.001 : 0.2;
}

double total(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

// The mean of ‖x‖², or 1 if that is 0.
double mean_square(const Design& design) {
  double sum = 0;
  for (std::size_t i = 0; i < design.size(); ++i) sum += design.inner(i, i);
  return sum > 0 ? sum / static_cast<double>(design.size()) : 1;
}

// Both solvers raise the same dual, over the same working sets.
class StructuredSvm {
 public:
  explicit StructuredSvm(const FitTask& task)
      : task_(task),
        design_(task, {sdk::score_widths(task.space).value_or(Widths()).block, 8}),
        weights_(design_, sdk::score_widths(task.space).value_or(Widths()), task.number("eta")),
        oracle_(task.space, task.parts, constraint_of(task.text("form"))),
        hard_(task.text("form") == "hard"),
        c_(hard_ ? 1 / (kThinnestMargin * kThinnestMargin * mean_square(design_)) : task.c()),
        tolerance_(tolerance_for(task)),
        most_passes_(task.rough ? std::min(task.number("passes"), hard_ ? 100.0 : 12.0)
                                : task.number("passes")),
        gaps_(oracle_.size()),
        random_(task.resources.seed) {
    for (std::size_t i = 0; i < oracle_.size(); ++i) sets_.emplace_back(cost(i));
  }

  // Block-coordinate Frank–Wolfe (Lacoste-Julien et al. 2013), with the pairwise steps, the cache and the
  // sampling by gaps of Osokin et al. (2016). The mean of the iterates has a far steadier objective.
  void frank_wolfe() {
    // An example of one part has few planes, which are soon all found; the rest of the work is among them.
    const bool flat = design_.size() == sets_.size();
    const auto remember = [&](std::size_t i, Plane& plane) {
      sets_[i].prune(flat ? 64 : 6);
      sets_[i].add(std::move(plane), weights_);
    };
    while (next_pass()) {
      const auto order = state_.passes % 2 == 1 ? random_.permutation(sets_.size()) : drawn_by_gaps();
      oracle_.sweep(
          order, weights_, deadline_, [&](std::size_t i, Plane& /*plane*/) { improve(i); }, remember);
      const double found = total(gaps_);
      // Under the huge C of a hard margin, one violation hides all other gaps.
      polish(hard_ ? 0 : found / (flat ? 10 : 2), flat ? 100 : 3);
      if (deadline_.has_passed()) break;
      const double bar = dual() / (1 - tolerance_);
      if (dual() + found <= bar || (hard_ && primal(kIterate, cached_slacks(kIterate)) <= bar)) {
        certify(kIterate);
      } else if (dual() + total(gaps_) / 2 <= bar &&
                 primal(kMean, cached_slacks(kMean)) <= 0.8 * bar + 0.2 * dual()) {
        certify(kMean);
      }
    }
    if (!state_.converged) certify(snapshots_ > 0 ? kMean : kIterate);
  }

  // Each round adds the constraints that exceed their example's slack by more than ε, and solves the dual
  // over the working sets. When none does, the gap is at most nCε, plus what that solution left.
  void cutting_plane() {
    const auto all = indices(sets_.size());
    while (next_pass()) {
      const double epsilon =
          hard_ ? tolerance_ / 4 : tolerance_ * dual() / (2 * c_ * mass_of(task_.parts.weights, all.size()));
      std::size_t added = 0;
      oracle_.sweep(all, weights_, deadline_, [&](std::size_t i, Plane& plane) {
        if (plane.offset - weights_.at(plane.terms, kIterate) >
            sets_[i].slack(weights_, kIterate) + epsilon) {
          sets_[i].add(std::move(plane), weights_);
          ++added;
        }
        improve(i);
      });
      polish(std::max(added > 0 ? total(gaps_) / 10 : 0, tolerance_ * dual() / 4), 50);
      if (added == 0 && !deadline_.has_passed()) certify(kIterate);
    }
    if (!state_.converged) certify(kIterate);
  }

  Fit fit() const {
    if (hard_ && std::isinf(state_.objective)) {
      throw InputError(concat("the examples are not separable with a hard margin: after ", state_.passes,
                              " passes some are still wrong, and no margin exceeds ",
                              spell(1 / std::sqrt(2 * dual()), 2), "; use --learner-set form=soft"));
    }
    Fit fit = design_.fit(task_, Link::scores, design_.predictor(weights_.by_feature(certified_)), state_,
                          hard_ ? std::nullopt : std::optional(c_));
    fit.shared = weights_.shared(certified_);
    return fit;
  }

 private:
  double cost(std::size_t i) const { return hard_ ? c_ : c_ * weight_of(task_.parts.weights, i); }

  // The gap falls about as 1 / passes.
  bool next_pass() {
    if (state_.passes > 0 && deadline_.has_passed()) return false;
    if (state_.converged || state_.passes >= most_passes_ || (hard_ && 2 * dual() > c_)) return false;
    const double by_gap = state_.passes == 0 ? 0 : tolerance_ * (1 + dual() / total(gaps_));
    task_.monitor.progress("fitting", std::fmin(std::fmax(by_gap, state_.passes / most_passes_), 0.99), 1);
    ++state_.passes;
    return true;
  }

  // The weight of the k-th snapshot in the mean grows as k³.
  void improve(std::size_t i) {
    constexpr std::size_t kSnapshots = 8;  // in a pass
    gaps_[i] = sets_[i].improve(weights_);
    if (++visits_ % (sets_.size() / kSnapshots + 1) != 0) return;
    const double share = 4.0 / (4 + snapshots_++);
    weights_.blend(1 - share, share);
  }

  // Each example with a chance in proportion to its gap, of 1 at the mean gap and above; shuffled.
  std::vector<std::size_t> drawn_by_gaps() {
    constexpr double kStale = 0.2;  // for a gap that has grown since its last visit
    const double mean = total(gaps_) / static_cast<double>(gaps_.size()) + 1e-300;
    std::vector<std::size_t> drawn;
    for (std::size_t i = 0; i < gaps_.size(); ++i) {
      const double chance = gaps_[i] / mean + (sets_[i].size() > 1 ? kStale : 0);
      if (chance > 0 && random_.uniform() < chance) drawn.push_back(i);
    }
    random_.shuffle(drawn);
    return drawn;
  }

  // Improves the blocks with the planes that they have, and no search.
  void polish(double enough, int most_sweeps) {
    for (int sweep = 0; sweep < most_sweeps && total(gaps_) > enough && !deadline_.has_passed(); ++sweep) {
      for (const std::size_t i : drawn_by_gaps()) improve(i);
    }
  }

  double dual() const {
    double sum = -weights_.square(kIterate) / 2;
    for (const WorkingSet& set : sets_) sum += set.weighted_offsets();
    return sum;
  }

  // Under a hard margin, that of the weights scaled up until every margin is 1.
  double primal(Layer layer, const std::vector<double>& slacks) const {
    double penalty = 0;
    for (std::size_t i = 0; i < slacks.size(); ++i) penalty += cost(i) * slacks[i];
    if (!hard_) return weights_.square(layer) / 2 + penalty;
    const double margin = 1 - *std::max_element(slacks.begin(), slacks.end());
    return margin > 1e-6 ? weights_.square(layer) / (2 * margin * margin) : kInfinity;
  }

  std::vector<double> cached_slacks(Layer layer) const {
    std::vector<double> slacks(sets_.size());
    parallel_pieces(slacks.size(), 256, [&](std::size_t first, std::size_t count) {
      for (std::size_t i = first; i < first + count; ++i) slacks[i] = sets_[i].slack(weights_, layer);
    });
    return slacks;
  }

  // The true duality gap, by a search for every example. Past the deadline, the planes at hand give a lower
  // bound.
  void certify(Layer layer) {
    const std::size_t step = sets_.size() / 20 + 64;
    for (std::size_t first = 0; first < sets_.size() && !deadline_.has_passed(); first += step) {
      oracle_.planes(indices(std::min(step, sets_.size() - first), first), weights_, layer,
                     [&](std::size_t i, Plane& plane) { sets_[i].add(std::move(plane), weights_); });
    }
    const bool late = deadline_.has_passed();
    certified_ = layer;
    state_.objective = primal(layer, cached_slacks(layer));
    state_.gap = std::max(state_.objective - dual(), 0.0);
    state_.converged =
        !late && std::isfinite(state_.objective) && state_.gap <= tolerance_ * state_.objective;
  }

  const FitTask& task_;
  const Design design_;
  JointWeights weights_;
  const Oracle oracle_;
  const bool hard_;
  const double c_;
  const double tolerance_;
  const double most_passes_;
  const Deadline deadline_ = task_.resources.deadline;

  std::vector<WorkingSet> sets_;
  std::vector<double> gaps_;  // of each block, at its last visit
  Random random_;
  std::size_t visits_ = 0;
  std::size_t snapshots_ = 0;
  Layer certified_ = kIterate;
  Convergence state_{.converged = false};
};

Fit fit_ssvm(const FitTask& task) {
  require_search(task.space, task.settings.options);
  StructuredSvm machine(task);
  if (task.text("solver") == "cutting-plane") {
    machine.cutting_plane();
  } else {
    machine.frank_wolfe();
  }
  return machine.fit();
}

Tuning tune_ssvm(const TuningTask& task) {
  require_search(task.problem.space, task.start.options);
  return classifier_fits(task, kSsvmOptions, true);
}

}  // namespace

extern const Learner kSsvm{.name = "ssvm",
                           .summary = "the structured support vector machine",
                           .options = kSsvmOptions,
                           .takes = "kernel lambda intercept centers rows",
                           .needs = "the capability " BARY_SCORES,
                           .suits = has_scores,
                           .parts = Parts::pieces,
                           .fit = fit_ssvm,
                           .tuning = tune_ssvm};

}  // namespace bary
