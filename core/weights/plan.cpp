#include <cmath>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/text.hpp>
#include <bary/weights/factor.hpp>
#include <bary/weights/plan.hpp>

namespace bary {
namespace {

constexpr std::size_t kMostPrimalFeatures = 12000;
constexpr std::size_t kFewRows = 1000;  // up to which double precision costs nothing worth saving

// What a sample of the kernel matrix says about all of it.
struct Probe {
  double diagonal = 0;  // its mean
  double rounding = 0;  // ‖error of K in single precision‖ / n
};

Probe probe(const Basis& basis) {
  constexpr std::size_t kRows = 128;
  const Basis sample{basis.kernel, basis.scaling,
                     basis.centres.select(Random(0).subset(basis.centres.size(), kRows))};
  const std::size_t m = sample.size();
  Matrix<double> exact(m, m);
  Matrix<float> rounded(m, m);
  Blocks<double>(sample).gram(exact.view());
  Blocks<float>(sample).gram(rounded.view());
  Probe result;
  double squares = 0;
  double errors = 0;
  for (std::size_t i = 0; i < m; ++i) {
    result.diagonal += exact(i, i) / m;
    for (std::size_t j = i; j < m; ++j) {
      squares += exact(i, j) * exact(i, j);
      errors += (exact(i, j) - rounded(i, j)) * (exact(i, j) - rounded(i, j));
    }
  }
  // The root mean square of K bounds its largest eigenvalue over n. Measured errors partly cancel.
  const double entries = 0.5 * m * (m + 1);
  result.rounding = std::max(std::sqrt(errors / entries) / 4, 0x1p-24 * std::sqrt(squares / entries));
  return result;
}

double item_bytes(const Plan& plan) { return plan.precision == Precision::single ? 4 : 8; }

// Without the strips that conjugate gradients may keep.
double bytes_for(const Plan& plan, const RowSource& source) {
  const double item = item_bytes(plan);
  const auto size = static_cast<double>(plan.size);
  const double centres = plan.solver == Solver::primal ? 0 : item * size * source.entries;
  if (plan.solver == Solver::exact) return centres + item * size * size;
  const double block = item * std::min(kBlockRows, source.size) * size;
  if (plan.iterations > 0)
    return centres + 8.0 * plan.sample * source.entries + (8 + item) * size * size + block;
  return centres + (16 + item) * size * size + block;
}

// Of the rows that are in memory, with their targets as cells, outputs and embeddings. They are there
// whatever the plan, so they take at most half from it.
double held_bytes(const RowSource& source, const RidgeOptions& options) {
  if (!options.device.is_host()) return 0;
  const double each = 200 + 8 * (source.entries + static_cast<double>(source.means.size()));
  return std::min(each * static_cast<double>(source.all.size()), solver_memory(options) / 2);
}

// The same in every process of a team, and in every run.
double room_for_strips(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  return solver_memory(options) - bytes_for(plan, source);
}

class Planner {
 public:
  Planner(const RowSource& source, const RidgeOptions& options) : source_(source), options_(options) {}

  Plan with(Solver solver, std::size_t size) const {
    Plan plan{solver, size};
    plan.precision = precision_for(plan);
    if (solver != Solver::nystrom || source_.means.empty() || options_.method == Method::direct) return plan;
    const Plan iterative = best_iterative(plan);
    // Below this, about a second, the direct solver's exactness is worth more than the time.
    constexpr double kLittleWork = 1e11;
    const bool cheaper = direct_cost(plan) > std::max(kLittleWork, iterative_cost(iterative));
    return cheaper || !fits(plan) || options_.method == Method::iterative ? iterative : plan;
  }

  bool fits(const Plan& plan) const { return fits_in_memory(plan, source_, options_); }

 private:
  Precision precision_for(const Plan& plan) const {
    if (options_.precision != Precision::automatic) return options_.precision;
    if (plan.solver == Solver::primal || source_.size <= kFewRows) return Precision::twice;
    const Rows sample = source_.draw(kFewRows);
    const Basis basis = Basis::make(options_.kernel, options_.scale, sample, sample);
    // Whitening damps the directions below the centres' jitter, which is harmless if λ damps them more, or if
    // there are none.
    const Probe kernel = probe(basis);
    const double noise = std::max(30 * kernel.rounding, kCentreJitter<float> * kernel.diagonal);
    const bool single = plan.solver == Solver::exact
                            ? single_suffices(basis, options_.lambda)
                            : centres_exceed(basis, plan.size, 30 * noise - options_.lambda * plan.size);
    return source_.team.agree(single) ? Precision::single : Precision::twice;
  }

  // Whether every eigenvalue of the centres' kernel matrix is above `floor`.
  bool centres_exceed(const Basis& sample, std::size_t count, double floor) const {
    if (floor <= 0) return true;
    if (count > source_.most_drawn || !fits({Solver::exact, count, Precision::twice})) return false;
    Matrix<double> gram(count, count);
    Blocks<double>({sample.kernel, sample.scaling, source_.draw(count)}).gram(gram.view());
    if (options_.device.is_host()) silence_repeats(gram.view(), kCentreJitter<double>);
    for (std::size_t i = 0; i < count; ++i) gram(i, i) -= floor;
    return cholesky(gram.view());
  }

  // Costs are in the operations that a large matrix product would do in that time, in one process.
  double own_rows() const {
    return static_cast<double>(source_.size) / static_cast<double>(source_.team.size);
  }
  double kernel_cost() const { return 3 * source_.entries + 40; }

  double direct_cost(const Plan& plan) const {
    const auto m = static_cast<double>(plan.size);
    return 2 * m * m * m + own_rows() * 2 * m * (m + static_cast<double>(source_.means.size()));
  }

  double pass_cost(const Plan& plan) const {
    const auto m = static_cast<double>(plan.size);
    const auto targets = static_cast<double>(source_.means.size());
    const double kept =
        std::clamp(room_for_strips(plan, source_, options_) / (item_bytes(plan) * own_rows() * m), 0.0, 1.0);
    const double each_row =
        m * (5 * targets + 20 * kept + (1 - kept) * kernel_cost()) + (kept < 1 ? source_.replay_cost : 0);
    return own_rows() * each_row + m * m * (5 * targets + 40);
  }

  // On s rows the preconditioner is off by about √(M/s), which is then the gain of each step.
  double iterative_cost(const Plan& plan) const {
    const auto m = static_cast<double>(plan.size);
    const auto s = static_cast<double>(plan.sample);
    const double passes = 2 + 12 / std::log(s / m + 0.7);
    return m * m * m + (s - m) * m * (2 * m + kernel_cost()) + passes * pass_cost(plan);
  }

  // It may take as many steps as would have paid for the direct solver.
  Plan best_iterative(Plan plan) const {
    plan.iterations = 1;
    plan.sample = plan.size;
    for (Plan more = plan; 2 * more.sample <= source_.most_drawn;) {
      more.sample *= 2;
      if (fits(more) && iterative_cost(more) < iterative_cost(plan)) plan = more;
    }
    plan.iterations = static_cast<std::size_t>(std::clamp(direct_cost(plan) / pass_cost(plan), 30.0, 1000.0));
    return plan;
  }

  const RowSource& source_;
  const RidgeOptions& options_;
};

}  // namespace

std::string Plan::text() const {
  const auto unit = std::array{" rows, ", " features, ", " centres, "}.at(static_cast<std::size_t>(solver));
  return concat(name_of(solver), " solver, ", size, unit, name_of(precision), " precision");
}

// The relative error is about the rounding of K over its least eigenvalue, which is at least nλ.
bool single_suffices(const Basis& basis, double lambda) { return probe(basis).rounding < 5e-3 * lambda; }

std::size_t host_memory(const RidgeOptions& options) {
  return options.memory != 0 ? options.memory : available_memory() / 4 * 3;
}

double solver_memory(const RidgeOptions& options) {
  if (!options.device.is_host())
    return 0.9 * static_cast<double>(options.device.accelerator<float>()->memory());
  return static_cast<double>(host_memory(options));
}

bool fits_in_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  return bytes_for(plan, source) + held_bytes(source, options) <= solver_memory(options);
}

double strip_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  const double room = room_for_strips(plan, source, options);
  if (!options.device.is_host()) return room - 0x1p31;
  // The matrices of the plan are counted twice, which leaves their size for the batches and the threads.
  return 0.9 * room - static_cast<double>(resident_memory());
}

Plan plan_ridge(const RowSource& source, const RidgeOptions& options) {
  options.kernel.validate();
  if (!(options.lambda >= 0) || std::isinf(options.lambda)) {
    throw UsageError(concat("lambda must be 0 or more, not ", options.lambda));
  }
  if (source.size == 0) throw InputError("there are no rows to learn from");
  if (source.width == 0) throw InputError("there are no features to learn from");

  const std::size_t n = source.size;
  const Planner planner(source, options);
  const bool automatic = options.centers == kAutoCenters;
  const bool exact = options.centers >= n;
  if (options.kernel.family == Family::linear && source.width < n && (automatic || exact)) {
    const Plan primal = planner.with(Solver::primal, source.width);
    if (planner.fits(primal) && (exact || source.width <= kMostPrimalFeatures)) return primal;
  }
  const Plan wanted =
      automatic || exact ? planner.with(Solver::exact, n) : planner.with(Solver::nystrom, options.centers);
  const bool at_hand =
      wanted.solver == Solver::exact ? source.all.size() > 0 : wanted.size <= source.most_drawn;
  if (planner.fits(wanted) && at_hand && (!automatic || n <= kMostExactRows)) return wanted;

  // The direct solver's cost is 2nM², and grows with n alone once M is at its floor.
  auto centers = std::min(source.most_drawn,
                          static_cast<std::size_t>(std::clamp(std::sqrt(1.5e12 / n), 1000.0, 8000.0)));
  const auto precision = options.precision == Precision::single ? Precision::single : Precision::twice;
  while (centers > 1 && !planner.fits({Solver::nystrom, centers, precision})) centers = centers * 9 / 10;
  if (centers >= 100) centers -= centers % 100;
  if (automatic && centers > 1) return planner.with(Solver::nystrom, centers);
  const std::string way_out = centers > 1 ? concat("--centers ", centers, " fits") : "raise --memory";
  if (planner.fits(wanted))
    throw Error(concat("the ", wanted.text(), ", needs more rows in memory than streaming holds; ", way_out));
  throw Error(concat("the ", wanted.text(), ", needs ",
                     spell_bytes(bytes_for(wanted, source) + held_bytes(source, options)), " and may use ",
                     spell_bytes(solver_memory(options)), "; ", way_out));
}

}  // namespace bary
