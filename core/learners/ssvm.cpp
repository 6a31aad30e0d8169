#include <numeric>

#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/working_set.hpp>
#include <bary/learners/structured.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// Under a hard margin, data that needs a margin below this share of the rows' length counts as inseparable.
constexpr double kThinnestMargin = 1e-3;

Constraint constraint_of(const std::string& form) {
  return form == "margin" ? Constraint::margin : form == "slack" ? Constraint::slack : Constraint::unit;
}

// Predictions settle long before the objective does. Only a linear model on a table is cheap to polish.
double tolerance_for(const Lesson& lesson) {
  if (lesson.rough) return 0.4;
  if (lesson.options.contains("tolerance")) return lesson.number("tolerance");
  return !sdk::has_parts(lesson.space) && lesson.fit.ridge.kernel.family == Family::linear ? 0.001 : 0.2;
}

double total(const std::vector<double>& values) { return std::reduce(values.begin(), values.end()); }

// The mean of ‖x‖², or 1 if that is 0.
double typical_square(const Design& design) {
  double sum = 0;
  for (std::size_t i = 0; i < design.size(); ++i) sum += design.inner(i, i);
  return sum > 0 ? sum / static_cast<double>(design.size()) : 1;
}

// Both solvers raise the same dual, over the same working sets.
class Machine {
 public:
  explicit Machine(const Lesson& lesson)
      : lesson_(lesson),
        design_(lesson.parts.rows, lesson.fit.ridge, lesson.monitor),
        weights_(design_, sdk::score_widths(lesson.space).value_or(Widths()), lesson.number("eta")),
        oracle_(lesson.space, lesson.parts, constraint_of(lesson.options.at("form"))),
        hard_(lesson.options.at("form") == "hard"),
        c_(hard_ ? 1 / (kThinnestMargin * kThinnestMargin * typical_square(design_)) : lesson.c()),
        tolerance_(tolerance_for(lesson)),
        most_passes_(lesson.rough ? std::min(lesson.number("passes"), hard_ ? 100.0 : 12.0)
                                  : lesson.number("passes")),
        sets_(oracle_.size(), WorkingSet(c_)),
        gaps_(oracle_.size()),
        random_(lesson.fit.ridge.seed) {}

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
          order, weights_, [&](std::size_t i, Plane& /*plane*/) { improve(i); }, remember);
      const double found = total(gaps_);
      // Under the huge C of a hard margin, one violation hides all other gaps.
      polish(hard_ ? 0 : found / (flat ? 10 : 2), flat ? 100 : 3);
      const double bar = dual() / (1 - tolerance_);
      if (dual() + found <= bar || (hard_ && primal(kIterate, cached_slacks(kIterate)) <= bar)) {
        certify(kIterate);
      } else if (dual() + total(gaps_) / 2 <= bar &&
                 primal(kMean, cached_slacks(kMean)) <= 0.8 * bar + 0.2 * dual()) {
        certify(kMean);
      }
    }
    if (!state_.converged) certify(kMean);
  }

  // Each round adds the constraints that exceed their example's slack by more than ε, and solves the dual
  // over the working sets. When none does, the gap is at most nCε, plus what that solution left.
  void cutting_plane() {
    const auto all = indices(sets_.size());
    while (next_pass()) {
      const double epsilon = hard_ ? tolerance_ / 4 : tolerance_ * dual() / (2 * c_ * all.size());
      std::size_t added = 0;
      oracle_.sweep(all, weights_, [&](std::size_t i, Plane& plane) {
        if (plane.offset - weights_.at(plane.terms, kIterate) >
            sets_[i].slack(weights_, kIterate) + epsilon) {
          sets_[i].add(std::move(plane), weights_);
          ++added;
        }
        improve(i);
      });
      polish(std::max(added > 0 ? total(gaps_) / 10 : 0, tolerance_ * dual() / 4), 50);
      if (added == 0) certify(kIterate);
    }
    if (!state_.converged) certify(kIterate);
  }

  Model model() const {
    if (hard_ && std::isinf(state_.objective)) {
      throw InputError(concat("the examples are not separable with a hard margin: after ", state_.passes,
                              " passes some are still wrong, and no margin exceeds ",
                              spell(1 / std::sqrt(2 * dual()), 2), "; use --learner-set form=soft"));
    }
    ModelRecord record = lesson_.record("ssvm", Link::scores);
    if (!hard_) record.learner_options["C"] = spell(c_);
    record.convergence = state_;
    weights_.store(certified_, record);
    lesson_.monitor.progress("fitting", 1, 1);
    return {lesson_.space, std::move(record)};
  }

 private:
  // The gap falls about as 1 / passes.
  bool next_pass() {
    if (state_.converged || state_.passes >= most_passes_ || (hard_ && 2 * dual() > c_)) return false;
    const double by_gap = state_.passes == 0 ? 0 : tolerance_ * (1 + dual() / total(gaps_));
    lesson_.monitor.progress("fitting", std::fmin(std::fmax(by_gap, state_.passes / most_passes_), 0.99), 1);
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
    for (int sweep = 0; sweep < most_sweeps && total(gaps_) > enough; ++sweep) {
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
    if (!hard_) return weights_.square(layer) / 2 + c_ * total(slacks);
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

  // The true duality gap, by a search for every example.
  void certify(Layer layer) {
    oracle_.planes(indices(sets_.size()), weights_, layer,
                   [&](std::size_t i, Plane& plane) { sets_[i].add(std::move(plane), weights_); });
    certified_ = layer;
    state_.objective = primal(layer, cached_slacks(layer));
    state_.gap = std::max(state_.objective - dual(), 0.0);
    state_.converged = std::isfinite(state_.objective) && state_.gap <= tolerance_ * state_.objective;
  }

  const Lesson& lesson_;
  const Design design_;
  JointWeights weights_;
  const Oracle oracle_;
  const bool hard_;
  const double c_;
  const double tolerance_;
  const double most_passes_;

  std::vector<WorkingSet> sets_;
  std::vector<double> gaps_;  // of each block, at its last visit
  Random random_;
  std::size_t visits_ = 0;
  std::size_t snapshots_ = 0;
  Layer certified_ = kIterate;
  Convergence state_{.converged = false};
};

}  // namespace

Model fit_ssvm(const Lesson& lesson) {
  Machine machine(lesson);
  lesson.options.at("solver") == "cutting-plane" ? machine.cutting_plane() : machine.frank_wolfe();
  return machine.model();
}

}  // namespace bary
