#include <bary/learners/neighbours.hpp>

namespace bary {
namespace {

// A trial spares the dearest decoders, where a surrogate can stand in for them.
bool folds(const Lesson& lesson) {
  constexpr double kDear = 1e5;
  const Space& space = lesson.space;
  return space.folds() || (lesson.rough && space.layout() && space.traits().decode_cost > kDear);
}

Model keep(const Lesson& lesson, std::string_view learner, Neighbours model) {
  const RidgeOptions& options = lesson.fit.ridge;
  options.kernel.validate();
  const Rows rows = lesson.parts.rows.owned();
  if (rows.width() == 0) throw InputError("there are no features to learn from");
  model.basis = Basis::make(options.kernel, options.scale, rows, rows);
  if (lesson.options.contains("k")) model.k = static_cast<std::size_t>(std::min(lesson.number("k"), 1e18));

  ModelRecord record = lesson.record(learner, folds(lesson) ? Link::folded : Link::weights);
  const Layout layout = lesson.space.layout().value_or(Layout());
  if (record.link == Link::weights) {
    record.outputs = lesson.parts.outputs;
  } else {
    model.targets = lesson.targets(layout.gaps);
    if (layout.gaps) model.priors = priors_of(layout);
  }
  record.options = options;
  record.options.memory = 0;
  record.plan = {Solver::exact, rows.size()};
  record.neighbours = std::move(model);
  return {lesson.space, std::move(record)};
}

}  // namespace

Model fit_knn(const Lesson& lesson) { return keep(lesson, "knn", {}); }

Model fit_nadaraya_watson(const Lesson& lesson) {
  const double tail = lesson.number("tail");
  if (tail >= 1) throw UsageError(concat("nadaraya-watson: tail must be below 1, not ", tail));
  return keep(lesson, "nadaraya-watson", {.basis = {}, .by_kernel = true, .tail = tail});
}

}  // namespace bary
