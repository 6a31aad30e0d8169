#include <chrono>

#include <bary/algebra/machine.hpp>
#include <bary/confidence/risk.hpp>
#include <bary/tuning/judge.hpp>
#include <bary/tuning/refit.hpp>
#include <bary/tuning/search.hpp>
#include <bary/tuning/tune.hpp>

namespace bary {
namespace {

constexpr std::size_t kBlocks = 16;
constexpr std::size_t kScreenRows = 700;
constexpr double kBytesPerEntry = 16;  // of the m × m matrices of one trial

// Successive halving: many contenders and long steps on few rows, then few and short on many.
struct Stage {
  bool screening;
  std::size_t contenders;
  int step;
  int moves;
  double share;  // of the whole search's time
};
constexpr std::array<Stage, 5> kStages{{{true, 8, 4, 8, 0.15},
                                        {true, 3, 2, 4, 0.1},
                                        {false, 3, 2, 0, 0.1},
                                        {false, 2, 2, 2, 0.4},
                                        {false, 1, 1, 1, 0.25}}};

std::vector<Contender> contenders_for(const Problem& problem, const TrainOptions& options) {
  std::vector<Contender> contenders;
  for (const Family family : families_for(options)) {
    for (const Scale scale : scales_for(problem, options)) {
      contenders.push_back(contender_for(problem.data.features, family, scale, options));
    }
  }
  return contenders;
}

// A subsample, and the way it is held out and judged.
struct Arena {
  HeldOut held_out;
  Judge judge;
  std::string method;

  double score(const Candidate& candidate) const {
    const auto values = judge.values(held_out, candidate);
    return values ? judge.score(*values) : kInfinity;
  }
};

// Nothing if the subsample has one block only.
std::optional<Arena> make_arena(const Problem& problem, const Folds& folds, const TrainOptions& options,
                                std::size_t size) {
  Random random(options.fixed.seed);
  auto chosen = random.subset(problem.size(), size);
  std::stable_sort(chosen.begin(), chosen.end(), [&](auto a, auto b) { return folds.of[a] < folds.of[b]; });
  const Problem sample = problem.select(chosen);
  HeldOut held_out{sample.data.features, {}, {}, options.fixed.intercept};
  held_out.device = options.fixed.device;
  if (options.fixed.centers != kAutoCenters) held_out.centers = options.fixed.centers;
  const std::string rows = concat(" on ", chosen.size(), " rows");

  if (options.validation) {
    const Dataset data = options.validation->select(random.subset(options.validation->size(), 2 * size));
    held_out.validation = data.features;
    return Arena{held_out, Judge(sample.outputs, {problem.space, data, read_outputs(problem.space, data)}),
                 concat(data.size(), " validation rows, fitted", rows)};
  }
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    if (i == 0 || folds.independent || folds.of[chosen[i]] != folds.of[chosen[i - 1]])
      held_out.starts.push_back(i);
  }
  const std::size_t blocks = held_out.starts.size();
  if (blocks < 2) return std::nullopt;
  held_out.starts.push_back(chosen.size());
  return Arena{held_out, Judge(sample.outputs, sample),
               (folds.independent ? "leave-one-out" : concat(blocks, " ", folds.kind)) + rows};
}

// How many fits to all the rows one trial is worth. With gaps, each pattern has a system of its own.
double systems_per_trial(const Problem& problem) {
  if (!problem.space.folds() || !problem.space.layout().value_or(Layout()).gaps) return 1;
  const auto outputs = pick(problem.outputs, Random(0).subset(problem.size(), 500));
  double systems = 0;
  for (const Pattern& pattern : patterns_of(embed_observed(problem.space, outputs)))
    systems += std::pow(static_cast<double>(pattern.rows.size()) / static_cast<double>(outputs.size()), 2);
  return systems;
}

class Search {
 public:
  Search(const Problem& problem, const TrainOptions& options, const Monitor& monitor)
      : problem_(problem),
        options_(options),
        monitor_(monitor),
        folds_(make_folds(problem, options.split, kBlocks, options.fixed.seed)),
        memory_(static_cast<double>(host_memory(options.fixed)) / 2) {}

  // Leaves the winner first.
  std::optional<Estimate> run(std::vector<Contender>& contenders) {
    constexpr double kHopeless = 1.15;  // times the best score
    std::optional<Arena> arena;
    for (const Stage& stage : kStages) {
      if (arena && out_of_time()) break;
      if (!arena || arena->held_out.rows.size() != rows_for(stage)) {
        auto next = make_arena(problem_, folds_, options_, rows_for(stage));
        if (!next) return std::nullopt;
        arena.emplace(std::move(*next));
        for (Contender& contender : contenders) contender.scores.clear();
      }
      share_ = stage.share;
      contenders.resize(std::min(contenders.size(), stage.contenders));
      descend(contenders, stage.step, stage.moves, [&](const auto& batch) { return score(*arena, batch); });
      while (contenders.back().score() > kHopeless * contenders.front().score()) contenders.pop_back();
      done_ += share_;
    }
    monitor_.progress("tuning", 1, 1);
    if (stopped_) monitor_.note("tuning stopped at its time limit, with the best settings so far");
    if (std::isinf(contenders.front().score())) return std::nullopt;
    return estimate(*arena, contenders.front());
  }

  // Of settings that are all given.
  std::optional<Estimate> audit(const Contender& given) {
    const std::size_t rows = std::clamp(problem_.size() / 6, kScreenRows, 2 * kScreenRows);
    const auto arena = make_arena(problem_, folds_, options_, std::min(rows, rows_for(kStages.back())));
    return arena ? estimate(*arena, given) : std::nullopt;
  }

 private:
  // A trial on 0.3 n rows costs about a fifth of the final fit.
  std::size_t rows_for(const Stage& stage) const {
    const std::size_t n = problem_.size();
    const double wanted = (stage.screening && n > 1000 ? kScreenRows : std::clamp(0.3 * n, 1500.0, 4000.0)) /
                          std::cbrt(systems_);
    return std::min(n, static_cast<std::size_t>(std::min(wanted, 2 + std::sqrt(memory_ / kBytesPerEntry))));
  }

  bool out_of_time() {
    stopped_ = std::chrono::duration<double>(Clock::now() - start_).count() > options_.time_limit;
    return stopped_;
  }

  // One trial on each thread is quicker than all threads on one, if there is memory for it.
  std::vector<double> score(const Arena& arena, const std::vector<Candidate>& batch) {
    const std::size_t m = arena.held_out.rows.size();
    const bool begun = !trials_.empty() && trials_.back().rows == m;
    if (batch.empty() || (begun && out_of_time())) return {};
    monitor_.progress("tuning", done_, 1);
    std::vector<double> scores(batch.size());
    const auto at_once = std::max<std::size_t>(memory_ / (kBytesPerEntry * m * m), 1);
    for (std::size_t first = 0; first < batch.size(); first += at_once) {
      parallel_for(std::min(at_once, batch.size() - first),
                   [&](std::size_t k) { scores[first + k] = arena.score(batch[first + k]); });
    }
    for (std::size_t k = 0; k < batch.size(); ++k) {
      trials_.push_back({batch[k].kernel, batch[k].scale, batch[k].ridge / problem_.size(), m, scores[k]});
    }
    done_ += share_ /= 2;
    return scores;
  }

  std::optional<Estimate> estimate(const Arena& arena, const Contender& winner) {
    const auto values = arena.judge.values(arena.held_out, winner.at(winner.best));
    if (!values) return std::nullopt;
    try {
      const auto [objectives, losses] = arena.judge.audit(*values);
      RiskCurve risk = fit_risk(objectives, losses);
      return Estimate{arena.method, risk.mean, arena.judge.constant_loss(), std::move(trials_),
                      std::move(risk)};
    } catch (const InputError&) {
      return std::nullopt;  // the space refuses these weights
    }
  }

  using Clock = std::chrono::steady_clock;
  const Problem& problem_;
  const TrainOptions& options_;
  const Monitor& monitor_;
  Clock::time_point start_ = Clock::now();
  Folds folds_;
  double memory_;
  double systems_ = systems_per_trial(problem_);
  std::vector<Trial> trials_;
  double done_ = 0;
  double share_ = 0;  // what is left of the present stage's
  bool stopped_ = false;
};

// Refuses now what the final fit would refuse even in single precision.
void require_feasible(const Problem& problem, const TrainOptions& options) {
  RidgeOptions lightest = options.fixed;
  lightest.kernel.family = options.kernel.value_or(Family::gaussian);
  lightest.kernel.gamma = options.gamma.value_or(1);
  lightest.lambda = options.lambda.value_or(1);
  if (lightest.precision == Precision::automatic) lightest.precision = Precision::single;
  plan_ridge(problem.data.features, lightest);
  if (options.validation) options.validation->validate();
}

}  // namespace

Tuned tune(const Problem& problem, const TrainOptions& options, const Monitor& monitor) {
  if (needs_refitting(problem, options)) return tune_by_refitting(problem, options, monitor);
  find_learner("ridge").complete(options.learner_options);
  require_feasible(problem, options);
  auto contenders = contenders_for(problem, options);
  std::optional<Estimate> estimate;
  if (contenders.size() > 1 || contenders[0].tunes_gamma || contenders[0].tunes_ridge) {
    estimate = Search(problem, options, monitor).run(contenders);
    if (!estimate) monitor.note("no settings could be judged on held-out rows; these are a guess");
  } else if (options.audit) {
    estimate = Search(problem, options, monitor).audit(contenders[0]);
  }
  return {problem.space, Parts::of(problem, 0, 0),
          settings_for(contenders[0].at(contenders[0].best), problem.size(), options), std::move(estimate)};
}

}  // namespace bary
