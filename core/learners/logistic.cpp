#include <bary/learners/logistic.hpp>
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/sdk/marginals.hpp>

namespace bary {
namespace {

void add_to(View<float> blocks, double factor, const SparseMatrix& terms) {
  for (std::size_t i = 0; i < blocks.rows; ++i) {
    for (auto k = terms.starts[i]; k < terms.starts[i + 1]; ++k)
      blocks(i, terms.indices[k]) += static_cast<float>(factor * terms.values[k]);
  }
}

// The objective is 1-strongly convex, so the duality gap is ½‖gradient‖². Under a large C that bound is
// loose, and the descent also stops once it has all but ceased to gain.
Convergence minimise(Lbfgs& descent, const LogisticObjective& objective, double tolerance, double most,
                     const Monitor& monitor) {
  constexpr std::size_t kPatience = 10;
  std::vector<double> values;
  std::vector<float> curvatures;
  for (Convergence state;; ++state.passes) {
    values.push_back(state.objective = descent.value());
    state.gap = square_of(descent.gradient()) / 2;
    const double gain =
        state.passes < kPatience ? kInfinity : values[state.passes - kPatience] - values.back();
    const double enough = tolerance * std::abs(state.objective);
    state.converged = std::min(state.gap, gain) <= enough;
    if (state.converged || state.passes >= most) return state;
    monitor.progress("fitting", state.passes, state.passes + 30);
    if (state.passes % kPatience == 0 || state.passes == kPatience / 2) curvatures = objective.curvatures();
    if (descent.step(curvatures)) continue;
    state.converged = true;  // as far as single precision goes
    return state;
  }
}

}  // namespace

LogisticObjective::LogisticObjective(const Design& design, const Likelihood& likelihood, double c)
    : design_(design),
      likelihood_(likelihood),
      c_(c),
      map_(design, likelihood.true_blocks),
      means_(design.size(), likelihood.true_blocks.columns),
      shared_means_(likelihood.true_shared.size()) {}

double LogisticObjective::evaluate(std::span<const float> w, std::span<float> gradient) {
  map_.apply(w.subspan(shared()), means_.view());
  if (!std::isfinite(square_of(means_.span()) + square_of(w.first(shared())))) return kInfinity;
  std::copy_n(w.begin(), shared(), shared_means_.begin());
  const double loss = likelihood_.evaluate(means_.view(), shared_means_);

  add_to(means_.view(), -1, likelihood_.true_blocks);
  map_.gather(means_, gradient.subspan(shared()));
  add_to(means_.view(), 1, likelihood_.true_blocks);
  for (std::size_t k = 0; k < shared(); ++k)
    gradient[k] = static_cast<float>(shared_means_[k] - likelihood_.true_shared[k]);
  for (std::size_t k = 0; k < w.size(); ++k) gradient[k] = w[k] + static_cast<float>(c_) * gradient[k];
  return square_of(w) / 2 + c_ * loss;
}

// An indicator's variance is p (1 − p). A shared feature is taken to be as uncertain as they are on average.
// Features are correlated, so the diagonal overstates their differences, and its square root does better.
std::vector<float> LogisticObjective::curvatures() const {
  Matrix<float> variances = means_;
  double mass = 1e-30;
  double variance = 0;
  for (float& p : variances.span()) {
    mass += std::abs(p);
    variance += p = std::abs(p * (1 - std::abs(p)));
  }
  std::vector<float> diagonal(size());
  map_.gather(variances, std::span(diagonal).subspan(shared()), true);
  for (std::size_t k = 0; k < shared(); ++k)
    diagonal[k] = static_cast<float>(std::abs(shared_means_[k]) * variance / mass);
  for (float& entry : diagonal) entry = std::sqrt(1 + static_cast<float>(c_) * entry);
  return diagonal;
}

void LogisticObjective::store(std::span<const float> w, ModelRecord& record) const {
  design_.store(map_.by_feature(w.subspan(shared()), means_.columns()), record);
  record.shared.assign(w.data(), w.data() + shared());
}

Model fit_probabilities(const Lesson& lesson) {
  const bool field = sdk::has_marginals(lesson.space);
  const auto likelihood =
      field ? Likelihood::of_field(lesson.space, lesson.parts)
            : Likelihood::of_indicators(lesson.space.layout().value_or(Layout()), lesson.targets());
  Design design(lesson.parts.rows, lesson.fit.ridge, lesson.monitor);
  design.decorrelate();
  LogisticObjective objective(design, *likelihood, lesson.c());
  Lbfgs descent([&](auto w, auto gradient) { return objective.evaluate(w, gradient); },
                Lbfgs::Vector(objective.size()));
  if (!std::isfinite(square_of(descent.gradient())))
    throw UsageError(
        concat("logistic: C = ", lesson.c(), " overflows; give a smaller C, or a larger lambda"));

  const double given = lesson.options.contains("tolerance") ? lesson.number("tolerance")
                       : field                              ? 0.01
                                                            : 0.001;
  const double tolerance = lesson.rough ? 0.05 : given;
  ModelRecord record = lesson.record("logistic", field ? Link::marginals : Link::softmax);
  record.learner_options["C"] = spell(lesson.c());
  record.convergence =
      minimise(descent, objective, tolerance, lesson.rough ? 50 : lesson.number("passes"), lesson.monitor);
  lesson.monitor.progress("fitting", 1, 1);
  objective.store(descent.point(), record);
  return {lesson.space, std::move(record)};
}

}  // namespace bary
