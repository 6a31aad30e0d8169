#include <cmath>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>
#include <bary/weights/factor.hpp>
#include <bary/weights/plan.hpp>
#include <bary/weights/probe.hpp>

namespace bary {
namespace {

double item_bytes(const Plan& plan) { return plan.precision == Precision::single ? 4 : 8; }

// Without the strips that conjugate gradients may keep.
double bytes_for(const Plan& plan, const RowSource& source) {
  const double item = item_bytes(plan);
  const auto size = static_cast<double>(plan.size);
  const double centres = plan.solver == Solver::primal ? 0 : (8 + item) * size * source.entries;
  const double model =
      centres + budget::kBytesPerCoefficient * size * static_cast<double>(source.origin.size());
  if (plan.solver == Solver::exact && plan.iterations == 0) return model + item * size * size;
  if (plan.solver == Solver::exact) {
    constexpr double kVectors = 12;  // of the iteration and of its threads' sums, for each target
    const auto preconditioner = static_cast<double>(plan.sample + budget::kNeighbourhoodRows);
    constexpr double kSlack = 1.5;  // for the threads' blocks, and the copies of the rows that tuning holds
    return kSlack * (model + size * (item * preconditioner +
                                     8 * kVectors * static_cast<double>(source.origin.size())));
  }
  const double block = item * std::min(budget::kBlockRows, source.size) * size;
  if (plan.iterations > 0)
    return model + 8.0 * plan.sample * source.entries + (8 + item) * size * size + block;
  return model + (16 + 2 * item) * size * size + block;
}

// Of the rows that are in memory, as given and as transformed, with their targets as cells and outputs and a
// batch of embeddings. They are there whatever the plan, so they take at most half from it.
double held_bytes(const RowSource& source, const RidgeOptions& options) {
  if (!options.device.is_host()) return 0;
  const auto rows = static_cast<double>(source.all.size());
  const double embedded = std::min<double>(rows * source.origin.size(), budget::kBatchValues);
  return std::min(rows * (budget::kBytesPerRow + budget::kBytesPerEntry * source.entries) + 16 * embedded,
                  solver_memory(options) / 2);
}

// The same in every process of a team, and in every run.
double room_for_strips(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  return solver_memory(options) - bytes_for(plan, source);
}

std::size_t in_hundreds(std::size_t count) { return count < 100 ? count : count - count % 100; }

// The direct solver's cost is 2nM², and grows with n alone once M is at its floor. Categories that are to be
// covered come on top of that floor.
std::size_t usual_centres(std::size_t n, const RidgeOptions& options) {
  constexpr std::size_t kFewest = 1000;
  const auto by_work = static_cast<std::size_t>(std::sqrt(budget::kNystromWork / n));
  const std::size_t wanted =
      options.found_centers > 0 ? options.found_centers : std::min(by_work, budget::kMostCentres);
  const std::size_t least =
      std::min(kFewest + count_categories(options.covered), budget::kMostCoveringCentres);
  return in_hundreds(std::max(wanted, least));
}

class Planner {
 public:
  Planner(const RowSource& source, const RidgeOptions& options) : source_(source), options_(options) {}

  Plan with(Solver solver, std::size_t size) const {
    Plan plan{solver, size};
    plan.precision = precision_for(plan);
    if (solver == Solver::exact) return exact(plan);
    if (solver != Solver::nystrom || source_.origin.empty() || options_.method == Method::direct) return plan;
    const Plan iterative = best_iterative(plan);
    const bool cheaper = direct_cost(plan) > std::max(budget::kLittleWork, iterative_cost(iterative));
    return cheaper || !fits(plan) || options_.method == Method::iterative ? iterative : plan;
  }

  bool fits(const Plan& plan) const { return fits_in_memory(plan, source_, options_); }

  // Whether it is within the budgets, as a plan must be that nobody has asked for.
  bool is_modest(const Plan& exact) const {
    if (exact.size > options_.most_centers) return false;
    if (exact.size <= budget::kFactoredRows) return true;
    // Centres have been counted where the final fit needs them, and a trial must be like it.
    if (exact.iterations == 0 || options_.found_centers > 0 || is_too_stiff()) return false;
    return (exact.size <= budget::kWholeRows && !source_.origin.empty() &&
            whole_cost(exact) * static_cast<double>(source_.team.size) <= budget::kWholeWork);
  }

  // Nyström's by the direct solver. Processes must agree, so the leader's clock counts.
  bool is_in_time(const Plan& plan) const {
    const double seconds = options_.deadline.seconds_left();
    if (std::isinf(seconds) || !options_.device.is_host()) return true;
    const auto size = static_cast<double>(plan.size);
    double cost = (direct_cost(plan) + own_rows() * size * kernel_cost()) * item_bytes(plan) / 4;
    if (plan.solver == Solver::exact) cost = plan.iterations > 0 ? whole_cost(plan) : factoring_cost(plan);
    return source_.team.agree(cost <= std::max(seconds, 0.1) * arithmetic_rate());
  }

 private:
  // The factor is exact to its precision, and gives weights and held-out errors cheaply. So the iteration
  // must gain much, and does not stand in where double precision is demanded.
  Plan exact(const Plan& direct) const {
    if (options_.method == Method::direct) return direct;
    const bool is_large = direct.size > budget::kFactoredRows;
    const bool must = options_.method == Method::iterative || source_.team.size > 1;
    const bool has_targets = !source_.origin.empty();
    const bool is_dear = has_targets &&
                         factoring_cost(direct) > budget::kLittleWork / (options_.rough ? 8 : 1) &&
                         (is_large || options_.precision != Precision::twice);
    if (!must && !is_dear && (fits(direct) || !has_targets)) return direct;
    if (!must && fits(direct) && is_too_stiff()) return direct;
    const Plan iterative = whole(direct.size);
    const bool gains = is_large || whole_cost(iterative) * (options_.rough ? 1 : 2) < factoring_cost(direct);
    return must || gains || !fits(direct) ? iterative : direct;
  }

  bool is_too_stiff() const {
    const Basis sample{options_.kernel, source_.draw(kStiffnessRows)};
    return source_.team.agree(is_stiff(sample, options_.lambda, source_.size));
  }

  // Its preconditioner costs about what three products do.
  Plan whole(std::size_t n) const {
    constexpr double kFewestRank = 200;
    constexpr double kMostRank = 2000;
    Plan plan{Solver::exact, n};
    plan.iterations = 1;
    plan.precision = precision_for(plan);
    const double rank = std::sqrt(product_cost(plan) / own_rows() / item_bytes(plan) *
                                  (keeps_kernel(source_, options_) ? 4 : 1));
    plan.sample = std::min(n, static_cast<std::size_t>(std::clamp(rank, kFewestRank, kMostRank)));
    while (plan.sample > kFewestRank && !fits(plan)) plan.sample = plan.sample * 3 / 4;
    // It may take as many steps as would have paid for the factor, or else for half the budget.
    const double work = std::min(factoring_cost(plan), budget::kWholeWork / 2);
    plan.iterations = static_cast<std::size_t>(std::clamp(work / product_cost(plan), 50.0, 300.0));
    return plan;
  }

  Precision precision_for(const Plan& plan) const {
    if (options_.precision != Precision::automatic) return options_.precision;
    // Double precision costs a small fit nothing once, and much in a hundred trials.
    constexpr std::size_t kFewRows = 200;
    const bool is_trial =
        options_.rough && plan.solver == Solver::exact && options_.kernel.family != Family::linear;
    if (plan.solver == Solver::primal || source_.size <= (is_trial ? kFewRows : budget::kDoubleRows))
      return Precision::twice;
    const Basis basis{options_.kernel, source_.draw(kProbedRows)};
    const bool single =
        plan.solver == Solver::exact ? single_may_solve(plan, basis) : single_may_whiten(plan, basis);
    return source_.team.agree(single) ? Precision::single : Precision::twice;
  }

  // Errors of rounding are not all alike, so their norm grows as √n and not as n. A trial can afford to count
  // on that, and so can the iteration, which measures what rounding has cost it.
  bool single_may_solve(const Plan& plan, const Basis& basis) const {
    const double root = std::sqrt(static_cast<double>(plan.size));
    const double boldness = plan.iterations > 0 ? root : options_.rough ? root / 2 : 1;
    return single_suffices(basis, boldness * options_.lambda, source_.weights);
  }

  // Whitening damps the directions below the centres' jitter, which is harmless if λ damps them more, or if
  // there are none.
  bool single_may_whiten(const Plan& plan, const Basis& basis) const {
    const Probe kernel = probe(basis);
    const double noise = std::max(30 * kernel.rounding, kCentreJitter<float> * kernel.diagonal);
    return centres_exceed(plan.size, 30 * noise - options_.lambda * plan.size);
  }

  // Whether every eigenvalue of the centres' kernel matrix is above `floor`.
  bool centres_exceed(std::size_t count, double floor) const {
    if (floor <= 0) return true;
    if (count > source_.most_drawn || !fits({Solver::exact, count, Precision::twice})) return false;
    Matrix<double> gram(count, count);
    Blocks<double>({options_.kernel, source_.draw(count)}).gram(gram.view());
    if (options_.device.is_host()) silence_repeats(gram.view(), kCentreJitter<double>);
    as_matrix(gram).diagonal().array() -= floor;
    return cholesky(gram.view());
  }

  // Costs are in the operations that a large matrix product would do in that time, in one process.
  double own_rows() const {
    return static_cast<double>(source_.size) / static_cast<double>(source_.team.size);
  }
  double kernel_cost() const { return 3 * source_.entries + 40; }

  double factoring_cost(const Plan& plan) const {
    const auto n = static_cast<double>(plan.size);
    return n * n * (n / 2 + kernel_cost() + 4.0 * source_.origin.size()) * item_bytes(plan) / 4;
  }

  // Of one product with the whole kernel matrix, after the first.
  double product_cost(const Plan& plan) const {
    constexpr double kReading = 25;  // of an entry from memory
    const double entries = own_rows() * static_cast<double>(plan.size) / 2;
    const double room = room_for_strips(plan, source_, options_) / (item_bytes(plan) / 2 * entries);
    const double kept = keeps_kernel(source_, options_) ? std::clamp(room, 0.0, 1.0) : 0;
    const double each = 5.0 * source_.origin.size() + kept * kReading + (1 - kept) * kernel_cost();
    return entries * each * item_bytes(plan) / 4;
  }

  double whole_cost(const Plan& plan) const {
    const double products = options_.rough ? 12 : 20;  // the preconditioner's worth among them
    const double first =
        own_rows() * static_cast<double>(plan.size) / 2 * kernel_cost() * item_bytes(plan) / 4;
    return first + products * product_cost(plan);
  }

  double direct_cost(const Plan& plan) const {
    const auto m = static_cast<double>(plan.size);
    return 2 * m * m * m + own_rows() * 2 * m * (m + static_cast<double>(source_.origin.size()));
  }

  double pass_cost(const Plan& plan) const {
    const auto m = static_cast<double>(plan.size);
    const auto targets = static_cast<double>(source_.origin.size());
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

void require_scalable(Family family, Scale scale) {
  if (family == Family::precomputed && scale != Scale::none)
    throw UsageError("a precomputed kernel cannot be scaled; use --scale none");
}

std::string Plan::text() const {
  const auto unit = std::array{" rows, ", " features, ", " centres, "}.at(static_cast<std::size_t>(solver));
  return concat(name_of(solver), " solver, ", size, unit, name_of(precision), " precision");
}

// The relative error is about the rounding of K over its least eigenvalue, which is at least nλ / max w.
bool single_suffices(const Basis& basis, double lambda, RowWeights weights) {
  const double evenness = weights.empty() ? 1 : as_row(weights).mean() / as_row(weights).maxCoeff();
  return probe(basis).rounding < 5e-3 * lambda * evenness;
}

double solver_memory(const RidgeOptions& options) {
  if (!options.device.is_host())
    return 0.9 * static_cast<double>(options.device.accelerator<float>()->memory());
  return static_cast<double>(memory_bound(options.memory));
}

bool fits_in_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  return bytes_for(plan, source) + held_bytes(source, options) <= solver_memory(options);
}

bool keeps_kernel(const RowSource& source, const RidgeOptions& options) {
  constexpr double kFewFeatures = 32;
  return !options.device.is_host() || source.entries > kFewFeatures;
}

double strip_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  const double room = room_for_strips(plan, source, options);
  if (!options.device.is_host()) return room - 0x1p31;
  // The matrices of the plan are counted twice, which leaves their size for the batches and the threads.
  return 0.9 * room - static_cast<double>(resident_memory());
}

std::size_t affordable_centres(const RowSource& source, const RidgeOptions& options, std::size_t wanted) {
  constexpr std::size_t kFewest = 120;  // that a time limit leaves
  const Planner planner(source, options);
  const auto precision = options.precision == Precision::single ? Precision::single : Precision::twice;
  wanted = std::min(wanted, options.most_centers);
  Plan plan{Solver::nystrom, wanted, precision};
  while (plan.size > 1 && !planner.fits(plan)) plan.size = plan.size * 9 / 10;
  while (plan.size > kFewest && !planner.is_in_time(plan)) plan.size = plan.size * 9 / 10;
  return plan.size == wanted ? wanted : in_hundreds(plan.size);
}

std::string fewer_centres(std::size_t left, std::size_t wanted, double bytes) {
  return concat(bytes > 0 ? "the memory" : "the time limit", " allows ", left, " centres in place of ",
                wanted, ", which may cost accuracy",
                bytes > 0 ? concat("; --memory ", std::ceil(bytes / 0x1p20), "M allows all") : "");
}

std::string cost_of_bounds(const Plan& plan, const Plan& wanted, const RowSource& source,
                           const RidgeOptions& options) {
  if (plan.solver != Solver::nystrom || plan.size >= wanted.size) return "";
  if (fits_in_memory(wanted, source, options) && std::isinf(options.deadline.seconds_left())) {
    return concat("conjugate gradients were too slow on all the rows, so ", plan.size,
                  " centres stand for them, which may cost accuracy; a larger --lambda may help");
  }
  const double held = held_bytes(source, {.memory = SIZE_MAX});
  return fewer_centres(plan.size, wanted.size,
                       fits_in_memory(wanted, source, options) ? 0 : bytes_for(wanted, source) + held);
}

Plan unbounded_plan(const RowSource& source, const RidgeOptions& options) {
  const std::size_t n = source.size;
  if (options.kernel.family == Family::linear && source.width < std::min(n, budget::kPrimalFeatures + 1))
    return {Solver::primal, source.width};
  RidgeOptions unbounded = options;
  unbounded.memory = SIZE_MAX;
  const Planner planner(source, unbounded);
  if (n <= budget::kWholeRows && source.all.size() > 0) {
    const Plan exact = planner.with(Solver::exact, n);
    if (planner.is_modest(exact)) return exact;
  }
  return {Solver::nystrom, std::min(n, usual_centres(n, options))};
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
    if (planner.fits(primal) &&
        (exact || (source.width <= budget::kPrimalFeatures && planner.is_in_time(primal))))
      return primal;
  }
  const Plan wanted =
      automatic || exact ? planner.with(Solver::exact, n) : planner.with(Solver::nystrom, options.centers);
  const bool is_shareable = source.team.size == 1 || wanted.iterations > 0;
  const bool at_hand = wanted.solver == Solver::exact ? source.all.size() > 0 && is_shareable
                                                      : wanted.size <= source.most_drawn;
  const bool modest = !automatic || (planner.is_modest(wanted) && planner.is_in_time(wanted));
  if (planner.fits(wanted) && at_hand && modest) return wanted;

  const std::size_t centers = affordable_centres(
      source, options, std::min(in_hundreds(source.most_drawn), usual_centres(n, options)));
  if (automatic && centers > 1) return planner.with(Solver::nystrom, centers);
  const std::string way_out = centers > 1 ? concat("--centers ", centers, " fits") : "raise --memory";
  if (planner.fits(wanted))
    throw Error(concat("the ", wanted.text(), ", needs more rows in memory than streaming holds; ", way_out));
  throw Error(concat("the ", wanted.text(), ", needs ",
                     spell_bytes(bytes_for(wanted, source) + held_bytes(source, options)), " and may use ",
                     spell_bytes(solver_memory(options)), "; ", way_out));
}

}  // namespace bary
