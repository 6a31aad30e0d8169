// One-vs-all and all-vs-all: a binary classifier for each contest between the indicators of an embedding.
#include <atomic>

#include <bary/algebra/machine.hpp>
#include <bary/data/transpose.hpp>
#include <bary/learners/solvers/binary.hpp>

namespace bary {
namespace {

constexpr bary_option kBinaryLoss =
    sdk::choice("loss", "hinge|logistic|perceptron", "hinge", "of each binary classifier");
constexpr std::array kOneVsAllOptions{kBinaryLoss, kCOption, kToleranceOption};
constexpr std::array kAllVsAllOptions{kBinaryLoss,
                                      sdk::choice("decision", "vote|tournament", "vote", "among the pairs"),
                                      kCOption, kToleranceOption};

// A row for each feature, from a row for each classifier.
SparseMatrix by_feature(const std::vector<BinaryFit>& fits, std::size_t features) {
  SparseMatrix weights(fits.size());
  for (std::size_t j = 0; j < features; ++j) {
    for (std::size_t k = 0; k < fits.size(); ++k) {
      if (fits[k].weights[j] != 0) weights.add(k, fits[k].weights[j]);
    }
    weights.end_row();
  }
  return weights;
}

// A weight is held by its fit, by feature and in the model.
void require_room(std::size_t classifiers, const Design& design, std::size_t memory) {
  constexpr double kBytesEach = 300;  // beside its weights
  const double bytes = classifiers * ((design.sparse() ? 4.0 : 24.0) * design.width() + kBytesEach);
  if (bytes <= static_cast<double>(memory_bound(memory))) return;
  throw Error(concat(classifiers, " classifiers of ", design.width(), " features need ", spell_bytes(bytes),
                     ", which is more than the memory; use the learner ssvm or knn"));
}

// `members` lists the rows of each indicator.
void enlist(const SparseMatrix& members, Contest contest, RowWeights weights, BinaryTask& task) {
  std::vector<float> signs(members.columns, contest.negative == Contest::kRest ? -1 : 0);
  for (const auto& [column, sign] : {std::pair(contest.negative, -1.0F), {contest.positive, 1.0F}}) {
    if (column == Contest::kRest) continue;
    for (auto k = members.starts[column]; k < members.starts[column + 1]; ++k)
      signs[members.indices[k]] = sign;
  }
  for (std::size_t i = 0; i < signs.size(); ++i) {
    if (signs[i] != 0) task.rows.push_back(i);
  }
  task.signs = pick(signs, task.rows);
  task.weights = pick(weights, task.rows);
}

bool has_c(const Settings& settings) { return settings.options.at("loss") != "perceptron"; }

Fit fit_contests(const FitTask& task, Link link) {
  const std::string& loss = task.text("loss");
  const auto fit = loss == "hinge" ? fit_hinge : loss == "logistic" ? fit_logistic : fit_binary_perceptron;
  const auto c = has_c(task.settings) ? std::optional(task.c()) : std::nullopt;
  const double tolerance = task.rough ? 0.05 : task.number("tolerance");
  const Layout layout = layout_of(task.space);
  const Design design(task, {count_contests(link, layout), 4});
  require_room(count_contests(link, layout), design, task.resources.memory);
  const SparseMatrix members = transposed(task.targets(false));
  const auto contests = contests_of(link, layout);

  std::vector<BinaryFit> fits(contests.size());
  std::atomic<std::size_t> done = 0;
  const auto threads = static_cast<double>(threads_in_use());
  parallel_for(contests.size(), [&](std::size_t k) {
    const double turns_left = std::ceil(static_cast<double>(contests.size() - k) / threads);
    const Deadline own(task.resources.deadline.seconds_left() / turns_left);
    BinaryTask binary{
        design, {}, {}, {}, c.value_or(1), tolerance, task.resources.seed + k, task.monitor.muted(), own};
    enlist(members, contests[k], task.parts.weights, binary);
    fits[k] = fit(binary);
    task.monitor.progress("fitting", ++done, contests.size());
  });

  Convergence total;
  for (const auto& [weights, own] : fits) {
    total.objective += own.objective;
    if (own.gap) total.gap = total.gap.value_or(0) + *own.gap;
    total.measure = own.measure;
    total.passes = std::max(total.passes, own.passes);
    total.converged = total.converged && own.converged;
  }
  return design.fit(task, link, design.predictor(by_feature(fits, design.width())), total, c);
}

Tuning tune_contests(const TuningTask& task) {
  if (!has_c(task.start) && (task.given.contains("lambda") || task.given.contains("C")))
    throw UsageError("loss=perceptron has no C, so it takes neither that nor --lambda");
  return classifier_fits(task, std::span(kOneVsAllOptions).first(has_c(task.start) ? 2 : 1), false);
}

}  // namespace

extern const Learner kOneVsAll{
    .name = "one-vs-all",
    .summary = "a binary classifier for each class",
    .options = kOneVsAllOptions,
    .takes = "kernel lambda intercept centers rows",
    .needs = "an embedding made of indicators",
    .suits = has_indicators,
    .fit =
        [](const FitTask& task) {
          return fit_contests(task, task.text("loss") == "logistic" ? Link::probabilities : Link::largest);
        },
    .tuning = tune_contests};

extern const Learner kAllVsAll{
    .name = "all-vs-all",
    .summary = "a binary classifier for each pair of classes",
    .options = kAllVsAllOptions,
    .takes = "kernel lambda intercept centers rows",
    .needs = "an embedding made of indicators",
    .suits = has_indicators,
    .fit =
        [](const FitTask& task) {
          return fit_contests(task, task.text("decision") == "vote" ? Link::votes : Link::tournament);
        },
    .tuning = tune_contests};

}  // namespace bary
