#include <bary/sdk/text.hpp>
#include <bary/weights/ridge.hpp>
#include <bary/weights/system.hpp>

namespace bary {
namespace {

// P_BB⁻¹ · right
void divide(Matrix<double> inner, In<double> right, View<double> out) {
  if (inner.rows() == 1 && inner(0, 0) > 0) {
    as_matrix(out) = as_matrix(right) / inner(0, 0);
    return;
  }
  if (!cholesky(inner.view())) throw unsolvable();
  invert_from_factor(inner.view());
  multiply(inner, Op::plain, Matrix<double>(right), Op::plain, out);
}

}  // namespace

InputError unsolvable() {
  return InputError(
      "the kernel matrix overflows or is not positive semi-definite; check the inputs, or "
      "use a larger --lambda, --scale standard or --precision double");
}

Ridge::Ridge(RowSource source, const RidgeOptions& options, Monitor monitor)
    : source_(covering(std::move(source), options.covered)),
      options_(options),
      monitor_(std::move(monitor)),
      plan_(plan_ridge(source_, options)) {
  if (!options.intercept) std::ranges::fill(source_.origin, 0);
  prepare();
  refit(options.lambda);
}

// From conjugate gradients to the direct solver, and from single precision to double.
std::optional<RidgeOptions> Ridge::next_resort() const {
  const bool may_widen = plan_.precision == Precision::single && options_.precision != Precision::single;
  const bool must_widen = may_widen && system_ && system_->lacks_precision();
  if (plan_.iterations > 0 && options_.method == Method::automatic && !must_widen) {
    // The factor of a whole system may be out of reach, and centres that were left open then take its place.
    const bool is_open = plan_.solver == Solver::exact && options_.centers == kAutoCenters;
    if (is_open && plan_.size > budget::kFactoredRows) {
      RidgeOptions fewer = options_;
      fewer.most_centers = plan_.size - 1;
      return fewer;
    }
    RidgeOptions direct = options_;
    direct.method = Method::direct;
    if (is_open) return direct;
    direct.centers = plan_.size;
    const bool is_shared = plan_.solver == Solver::exact && source_.team.size > 1;
    if (!is_shared && fits_in_memory({plan_.solver, plan_.size, plan_.precision}, source_, direct))
      return direct;
  }
  if (!may_widen) return std::nullopt;
  RidgeOptions wider = options_;
  wider.precision = Precision::twice;
  return wider;
}

void Ridge::prepare() {
  system_.reset();
  const std::size_t drawn = plan_.solver == Solver::primal ? 0 : plan_.size;
  expansion_.basis = {options_.kernel,
                      plan_.solver == Solver::exact ? source_.all.owned() : source_.draw(drawn)};
  auto make = plan_.solver == Solver::exact ? dual_system : primal_system;
  if (plan_.iterations > 0) make = plan_.solver == Solver::exact ? whole_system : falkon_system;
  system_ = make({source_, expansion_.basis, plan_, options_, !next_resort(), monitor_});
}

// Centres that repeat have features of rounding noise, which no pivot shows and only a penalty keeps out.
double Ridge::least_lambda() const {
  const double jitter = plan_.precision == Precision::single ? kCentreJitter<float> : kCentreJitter<double>;
  return options_.lambda == 0 && plan_.solver == Solver::nystrom ? jitter : 0;
}

bool Ridge::solve() {
  const double least = least_lambda();
  expansion_.coefficients = {};
  auto solution = system_->solve((options_.lambda + least) * source_.mass);
  if (!solution) return false;
  outcome_ = plan_;
  outcome_.jitter = solution->jitter + least * source_.mass;
  outcome_.iterations = solution->iterations;
  expansion_.coefficients = std::move(solution->coefficients);
  expansion_.bias = std::move(solution->bias);
  expansion_.precision = plan_.precision;
  return true;
}

void Ridge::refit(double lambda) {
  const bool weaker = lambda < options_.lambda;
  options_.lambda = lambda;
  if (weaker && plan_.precision == Precision::single) {
    const Plan plan = plan_ridge(source_, options_);
    if (plan.precision == Precision::twice) {
      plan_ = plan;
      prepare();
    }
  }
  while (!solve()) {
    const auto next = next_resort();
    if (!next) throw unsolvable();
    options_ = *next;
    plan_ = plan_ridge(source_, options_);
    prepare();
  }
  monitor_.progress("fitting", 1, 1);
  if (outcome_.jitter > 0) {
    monitor_.note(concat("the system is singular at this lambda; added a jitter of ",
                         spell(outcome_.jitter, 3), " to its diagonal"));
  }
  if (options_.precision == Precision::single && plan_.solver == Solver::exact && plan_.iterations == 0 &&
      !single_suffices(expansion_.basis, lambda, source_.weights)) {
    monitor_.warn("single precision may lose most digits at this lambda; --precision auto is safe");
  }
}

RidgeOptions Ridge::settled() const {
  RidgeOptions options = options_;
  options.precision = plan_.precision;
  options.centers = plan_.solver == Solver::nystrom ? plan_.size : kAllCenters;
  options.method = Method::automatic;
  options.memory = 0;
  options.deadline = {};
  return options;
}

void Ridge::weights(const Rows& queries, View<double> out) const { system_->weights(queries, out); }

// On features, a row of weights takes a pass over all the rows.
bool Ridge::has_closed_form() const {
  constexpr double kShortPass = 2e7;
  const double pass = static_cast<double>(source_.size) * (static_cast<double>(plan_.size) + 1000);
  if (outcome_.iterations > 0 || plan_.iterations > 0 || source_.all.size() == 0) return false;
  return plan_.solver == Solver::exact || pass <= kShortPass;
}

Matrix<double> Ridge::held_out_weights(const Partition& blocks) const {
  Matrix<double> alpha = system_->residual_rows(blocks.rows);
  blocks.for_each([&](std::size_t first, std::span<const std::size_t> block) {
    const View<double> own = alpha.view().slice(first, block.size());
    divide(pick_columns(own, block), own, own);
    as_matrix(own) *= -1;
    for (const std::size_t row : block) as_matrix(own).col(row).setZero();
  });
  return alpha;
}

Matrix<double> Ridge::held_out_values(const Partition& blocks, In<double> targets) const {
  Matrix<double> errors(blocks.rows.size(), targets.columns);
  system_->residual_blocks(blocks, targets,
                           [&](std::size_t first, Matrix<double> inner, In<double> residuals) {
                             divide(std::move(inner), residuals, errors.view().slice(first, residuals.rows));
                           });
  Matrix<double> values = pick_rows(targets, blocks.rows);
  as_matrix(values) -= as_matrix(errors);
  return values;
}

std::optional<Ridge::Without> Ridge::without(const RowSource& rows) {
  if (source_.team.size > 1) return std::nullopt;
  auto solution = system_->solve_without(rows, (options_.lambda + least_lambda()) * source_.mass);
  if (!solution) return std::nullopt;
  return Without{
      {expansion_.basis, std::move(solution->coefficients), std::move(solution->bias), plan_.precision},
      std::move(solution->left_out)};
}

}  // namespace bary
