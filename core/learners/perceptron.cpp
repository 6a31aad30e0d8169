#include <bary/learners/solvers/oracle.hpp>
#include <bary/learners/structured.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

// The mean of the iterates is w − Σ t · stepₜ / T, so the second layer gathers that sum.
Model fit_perceptron(const Lesson& lesson) {
  const Design design(lesson.parts.rows, lesson.fit.ridge, lesson.monitor);
  JointWeights weights(design, sdk::score_widths(lesson.space).value_or(Widths()), lesson.number("eta"));
  const Oracle oracle(lesson.space, lesson.parts, Constraint::order);
  Random random(lesson.fit.ridge.seed);
  const double passes = lesson.number("passes");
  double time = 0;
  Convergence state{1, kNaN};
  for (; state.passes < passes && state.objective > 0; ++state.passes) {
    lesson.monitor.progress("fitting", state.passes, passes);
    state.objective = 0;
    oracle.sweep(random.permutation(oracle.size()), weights,
                 [&](std::size_t /*example*/, const Plane& plane) {
                   state.objective += plane.offset > 0;
                   if (plane.offset > 0 && weights.at(plane.terms, kIterate) <= 1e-6) {
                     for (const Term& term : plane.terms) {
                       weights.add(term, 1);
                       weights.add(term, time, kMean);
                     }
                   }
                   time += 1;
                 });
  }
  lesson.monitor.progress("fitting", 1, 1);
  weights.blend(-1 / time, 1);

  ModelRecord record = lesson.record("perceptron", Link::scores);
  record.convergence = state;
  weights.store(kMean, record);
  return {lesson.space, std::move(record)};
}

}  // namespace bary
