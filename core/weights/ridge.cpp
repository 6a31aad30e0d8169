#include <bary/sdk/text.hpp>
#include <bary/weights/ridge.hpp>
#include <bary/weights/system.hpp>

namespace bary {
namespace {

Basis basis_for(const Plan& plan, const RowSource& source, const RidgeOptions& options) {
  const Kernel& kernel = options.kernel;
  Rows centres = plan.solver == Solver::exact ? source.all.owned()
                                              : source.draw(plan.solver == Solver::primal ? 0 : plan.size);
  if (source.scaling) return {kernel, *source.scaling, std::move(centres)};
  if (source.all.size() > 0) return Basis::make(kernel, options.scale, source.all, std::move(centres));
  return {kernel, Scaling::fit(source.moments, options.scale, kernel.is_distance()), std::move(centres)};
}

RidgeOptions with_direct_solver(RidgeOptions options, const Plan& plan) {
  options.method = Method::direct;
  options.centers = plan.size;
  return options;
}

}  // namespace

InputError unsolvable() {
  return InputError(
      "the kernel matrix overflows or is not positive semi-definite; check the inputs, or "
      "use a larger --lambda, --scale standard or --precision double");
}

Ridge::Ridge(RowSource source, const RidgeOptions& options, Monitor monitor)
    : source_(std::move(source)),
      options_(options),
      monitor_(std::move(monitor)),
      plan_(plan_ridge(source_, options)) {
  expansion_.bias = options.intercept ? source_.means : std::vector<double>(source_.means.size());
  prepare();
  refit(options.lambda);
}

// From conjugate gradients to the direct solver, and from single precision to double.
std::optional<RidgeOptions> Ridge::next_resort() const {
  if (plan_.iterations > 0 && options_.method == Method::automatic) {
    const RidgeOptions direct = with_direct_solver(options_, plan_);
    if (fits_in_memory({plan_.solver, plan_.size, plan_.precision}, source_, direct)) return direct;
  }
  if (plan_.precision == Precision::twice || options_.precision == Precision::single) return std::nullopt;
  RidgeOptions wider = options_;
  wider.precision = Precision::twice;
  return wider;
}

void Ridge::prepare() {
  system_.reset();
  expansion_.basis = basis_for(plan_, source_, options_);
  const auto make = plan_.solver == Solver::exact ? dual_system
                    : plan_.iterations > 0        ? falkon_system
                                                  : primal_system;
  system_ = make({source_, expansion_.basis, expansion_.bias, plan_, options_, !next_resort(), monitor_});
}

void Ridge::refit(double lambda) {
  options_.lambda = lambda;
  std::optional<RidgeSolution> solution;
  // Centres that repeat have features of rounding noise, which no pivot shows and only a penalty keeps out.
  const auto least = [&] {
    if (lambda > 0 || plan_.solver != Solver::nystrom) return 0.0;
    return plan_.precision == Precision::single ? kCentreJitter<float> : kCentreJitter<double>;
  };
  const auto n = static_cast<double>(source_.size);
  while (!(solution = system_->solve((lambda + least()) * n))) {
    const auto next = next_resort();
    if (!next) throw unsolvable();
    options_ = *next;
    plan_ = plan_ridge(source_, options_);
    prepare();
  }
  monitor_.progress("fitting", 1, 1);
  outcome_ = plan_;
  outcome_.jitter = solution->jitter + least() * n;
  outcome_.iterations = solution->iterations;
  expansion_.coefficients = std::move(solution->coefficients);
  expansion_.precision = plan_.precision;

  if (outcome_.jitter > 0) {
    monitor_.note(concat("the system is singular at this lambda; added a jitter of ",
                         spell(outcome_.jitter, 3), " to its diagonal"));
  }
  if (options_.precision == Precision::single && plan_.solver == Solver::exact &&
      !single_suffices(expansion_.basis, lambda)) {
    monitor_.warn("single precision may lose most digits at this lambda; --precision auto is safe");
  }
}

RidgeOptions Ridge::settled() const {
  RidgeOptions options = options_;
  options.precision = plan_.precision;
  options.centers = plan_.solver == Solver::nystrom ? plan_.size : kAllCenters;
  options.method = Method::automatic;
  options.memory = 0;
  return options;
}

void Ridge::weights(const Rows& queries, std::size_t first, View<double> out) const {
  system_->weights(queries, first, out);
  for (std::size_t q = 0; q < out.rows && options_.intercept; ++q) {
    const auto alpha = out.row(q);
    const double share = (1 - std::reduce(alpha.begin(), alpha.end())) / static_cast<double>(alpha.size());
    for (double& a : alpha) a += share;
  }
}

}  // namespace bary
