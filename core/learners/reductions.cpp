// One-vs-all and all-vs-all: a binary classifier for each contest between the indicators of an embedding.
#include <atomic>

#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/binary.hpp>

namespace bary {
namespace {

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
void require_room(std::size_t classifiers, const Design& design, const RidgeOptions& options) {
  const double bytes = (design.sparse() ? 4.0 : 24.0) * classifiers * design.width() + 100.0 * classifiers;
  if (bytes <= static_cast<double>(host_memory(options))) return;
  throw Error(concat(classifiers, " classifiers of ", design.width(), " features need ", spell_bytes(bytes),
                     ", which is more than the memory; use the learner ssvm or knn"));
}

Model fit_contests(const Lesson& lesson, std::string_view learner, Link link) {
  const std::string loss = lesson.options.at("loss");
  const auto fit = loss == "hinge" ? fit_hinge : loss == "logistic" ? fit_logistic : fit_binary_perceptron;
  const double tolerance = lesson.rough ? 0.05 : lesson.number("tolerance");
  const Design design(lesson.parts.rows, lesson.fit.ridge, lesson.monitor);
  const Matrix<double> indicators = embed(lesson.space, lesson.parts.outputs);
  const Layout layout = lesson.space.layout().value_or(Layout());
  require_room(count_contests(link, layout), design, lesson.fit.ridge);
  const auto contests = contests_of(link, layout);

  std::vector<BinaryFit> fits(contests.size());
  std::atomic<std::size_t> done = 0;
  parallel_for(contests.size(), [&](std::size_t k) {
    const auto [positive, negative] = contests[k];
    BinaryTask task{design, {}, {}, lesson.c(), tolerance, lesson.fit.ridge.seed + k, lesson.monitor.muted()};
    for (std::size_t i = 0; i < design.size(); ++i) {
      if (negative != Contest::kRest && indicators(i, positive) + indicators(i, negative) == 0) continue;
      task.rows.push_back(i);
      task.signs.push_back(indicators(i, positive) > 0 ? 1 : -1);
    }
    fits[k] = fit(task);
    lesson.monitor.progress("fitting", ++done, contests.size());
  });

  ModelRecord record = lesson.record(learner, link);
  if (loss != "perceptron") record.learner_options["C"] = spell(lesson.c());
  Convergence& total = record.convergence.emplace();
  for (const auto& [weights, own] : fits) {
    total = {total.objective + own.objective, total.gap + own.gap, std::max(total.passes, own.passes),
             total.converged && own.converged};
  }
  design.store(by_feature(fits, design.width()), record);
  return {lesson.space, std::move(record)};
}

}  // namespace

Model fit_one_vs_all(const Lesson& lesson) {
  return fit_contests(lesson, "one-vs-all",
                      lesson.options.at("loss") == "logistic" ? Link::probabilities : Link::largest);
}

Model fit_all_vs_all(const Lesson& lesson) {
  return fit_contests(lesson, "all-vs-all",
                      lesson.options.at("decision") == "vote" ? Link::votes : Link::tournament);
}

}  // namespace bary
