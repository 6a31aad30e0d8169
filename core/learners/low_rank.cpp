#include <bary/learners/low_rank.hpp>
#include <bary/learners/solvers/trace_norm.hpp>

namespace bary {
namespace {

// The last two columns of a folded vector are constants here: the mass, and the mean of c′(y).
void append_constants(TraceNorm::Factors& fitted, const Observed& targets) {
  const std::size_t n = targets.starts.size() - 1;
  double offset = 0;
  for (std::size_t i = 1; i <= n; ++i) offset += targets.values[targets.starts[i] - 1] / n;
  for (const double constant : {1.0, offset}) {
    fitted.bias.push_back(constant);
    fitted.readout.end_row();
  }
}

template <class Function>
void read_out(std::optional<Function>& function, const TraceNorm::Factors& fitted) {
  if (!function) return;
  function->readout = fitted.readout;
  function->bias = fitted.bias;
}

}  // namespace

Model fit_low_rank(const Lesson& lesson) {
  RidgeOptions settings = lesson.fit.ridge;
  if (!(settings.lambda > 0) || std::isinf(settings.lambda))
    throw UsageError(concat("low-rank: lambda must be above 0, not ", settings.lambda));
  const bool intercept = std::exchange(settings.intercept, false);  // the residuals fit it, with no penalty
  Design design(lesson.parts.rows, settings, lesson.monitor);
  design.decorrelate();
  const Layout layout = lesson.space.layout().value_or(Layout());
  Residuals residuals(lesson.targets(), layout, intercept);
  const auto count = [&](const char* name) {
    return static_cast<std::size_t>(std::min(lesson.number(name), 1e9));
  };
  const double n = design.size();
  TraceNorm problem(design, residuals,
                    {.tau = n * settings.lambda / 2,
                     .most_rank = count("max_rank"),
                     .centred = intercept,
                     .tolerance = lesson.rough ? 0.01 : lesson.number("tolerance"),
                     .most_passes = lesson.rough ? 60 : count("passes"),
                     .seed = settings.seed});
  Convergence state = problem.solve(lesson.monitor);
  lesson.monitor.progress("fitting", 1, 1);
  for (double* value : {&state.objective, &state.gap}) *value *= 2 / n;  // over σ²
  if (state.rank == count("max_rank") && state.rank < std::min(design.width(), layout.width))
    lesson.monitor.note("the rank has reached max_rank, without which it may be higher");

  TraceNorm::Factors fitted = problem.factors();
  append_constants(fitted, lesson.targets());
  ModelRecord record = lesson.record("low-rank", Link::folded);
  design.store(fitted.weights, record);
  read_out(record.expansion, fitted);
  read_out(record.lookup, fitted);
  record.options.intercept = intercept;
  record.convergence = state;
  return {lesson.space, std::move(record)};
}

}  // namespace bary
