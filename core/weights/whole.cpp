// The exact solver for many rows: conjugate gradients on the whole kernel matrix, which is never factorised.
//
// Products with it may be rough: of entries that are kept in 16 bits, or that come from rows in bfloat16. An
// entry's error e moves the fit by about e ‖x‖, which is e √n / v of its leave-one-out error, where v is the
// variance that other rows leave of a row. Roughness is taken where that is small. If the solution still
// drifts, it is refined on exact residuals.
#include <mutex>

#include <bary/weights/equations.hpp>
#include <bary/weights/neighbourhoods.hpp>
#include <bary/weights/probe.hpp>

namespace bary {
namespace {

// Rounding may add so many times the tolerance.
constexpr double kDriftShare = 2;

template <class T>
class Whole final : public RidgeSystem {
 public:
  explicit Whole(RidgeTask task) : task_(std::move(task)), means_(task_.targets()) {
    task_.monitor.progress("fitting", 0, 1);
    gather_targets();
    find_order();
  }

  // Starts from the last solution.
  std::optional<RidgeSolution> solve(double ridge) override {
    equations_.emplace(task_, ridge, order_, task_.plan.sample);
    if (!equations_->is_definite()) return std::nullopt;
    if (!kernel_) choose_kernel(*equations_);
    return solve_targets(*equations_, solution_, tolerance(), {});
  }

  bool lacks_precision() const override { return lacks_precision_; }

  // α(x) solves the same equations for kₓ, with a sum of 1.
  void weights(const Rows& queries, View<double> out) const override {
    constexpr double kTighter = 0.1;
    const std::scoped_lock turn(turn_);
    Matrix<double> columns(size(), queries.size());
    const std::size_t width = queries.size();
    if (task_.basis.kernel.family == Family::precomputed) {
      Blocks<double>(task_.basis).fill(queries, 0, out);
    } else {
      Blocks<double>({task_.basis.kernel, queries}).fill(task_.basis.centres, 0, columns.view());
      as_matrix(out) = as_matrix(columns).transpose();
    }
    Matrix<double> alpha(width, size());
    const Equations& equations = equations_.value();
    as_matrix(alpha).rowwise() = as_row(equations.shares());
    Matrix<double> residual;
    if (solve_rows(equations, Matrix<double>(out), alpha, residual, kTighter * tolerance()).broken)
      throw unsolvable();
    assign(out, alpha.view());
  }

  Matrix<double> residual_rows(std::span<const std::size_t> /*rows*/) const override {
    throw Error("conjugate gradients give no held-out weights; use the direct solver");
  }

  // It starts from nothing, since the last solution has seen those rows. It need not be as exact.
  std::optional<RidgeSolution> solve_without(const RowSource& rows, double ridge) override {
    std::vector<bool> is_removed(size());
    const std::vector<std::size_t> removed = positions_in(task_.source.all, rows.all);
    for (const std::size_t i : removed) is_removed[i] = true;
    std::vector<std::size_t> order = order_;
    std::erase_if(order, [&](std::size_t i) { return is_removed[i]; });
    equations_.reset();
    constexpr std::size_t kFewTargets = 20;  // for which steps are cheap beside the preconditioner
    const std::size_t rank = varying_.size() <= kFewTargets ? task_.plan.sample / 2 + 1 : task_.plan.sample;
    const Equations equations(task_, ridge, std::move(order), rank);
    if (!equations.is_definite()) return std::nullopt;
    Matrix<double> solution(targets_.rows(), size());
    return solve_targets(equations, solution, kLooser * task_.options.tolerance, removed);
  }

 private:
  static constexpr double kLooser = 15;  // of a fit that is only judged

  std::size_t size() const { return task_.basis.size(); }
  const Team& team() const { return task_.source.team; }
  // An error of 5% in the fit adds 0.25% to its squared error. Where a factor would be the other choice, the
  // final fit is held closer.
  double tolerance() const {
    return task_.options.tolerance * (task_.options.rough || size() > budget::kFactoredRows ? 5 : 1);
  }

  // The processes' batches, by rank, are the rows in their order. A constant column is all bias.
  void gather_targets() {
    std::vector<double> counts(team().size);
    if (team().size > 1)
      task_.source.replay(false, [&](const RowBatch& batch) { counts[team().rank] += batch.rows.size(); });
    team().sum(counts);
    auto done = static_cast<std::size_t>(as_row(counts).head(team().rank).sum());
    Matrix<double> columns(task_.targets(), size());
    task_.source.replay(true, [&](const RowBatch& batch) {
      assign(columns.view().slice_columns(done, batch.rows.size()), task_.columns_of(batch).view());
      done += batch.rows.size();
    });
    team().sum(columns.span());
    std::vector<double> weights = task_.source.weights;
    weights.resize(size(), 1);
    for (std::size_t j = 0; j < columns.rows(); ++j) {
      auto column = as_row(columns.row(j)).array();
      if (task_.options.intercept) means_[j] = (column * as_row(weights).array()).sum() / task_.source.mass;
      column -= means_[j];
      if (column.abs().maxCoeff() > 1e-12 * std::abs(task_.source.origin[j])) varying_.push_back(j);
    }
    targets_ = pick_rows(columns.view(), varying_);
    solution_ = Matrix<double>(varying_.size(), size());
  }

  // The leader's, since processors may round a row to either side.
  void find_order() {
    std::vector<double> order(size());
    if (team().leads())
      std::ranges::copy(by_neighbourhood(task_.basis.centres, budget::kNeighbourhoodRows), order.begin());
    team().share(order);
    order_.assign(order.begin(), order.end());
  }

  TriangleOptions exact_options() const {
    return {.sum_bytes = solver_memory(task_.options) / 16,
            .device = task_.options.device,
            .team = team(),
            .monitor = task_.monitor};
  }

  void choose_kernel(const Equations& equations) const {
    TriangleOptions options = exact_options();
    if (std::is_same_v<T, float> && options.device.is_host() && !must_be_exact_) {
      const double spread = std::sqrt(static_cast<double>(size()));
      const double variance = equations.variance();
      const double harmless = kDriftShare * tolerance() * variance / spread;
      // Unlike rounded rows, rounded entries may leave H indefinite. Their errors have a norm of 2e √n.
      const double definite = (equations.ridge() + variance / 10) / (2 * spread);
      const Roughness errors = roughness_of(task_.basis);
      options.quantised = team().agree(errors.quantised < std::min(harmless, definite));
      if (team().agree(errors.rounded < harmless)) options.products = Products::rounded;
    }
    if (keeps_kernel(task_.source, task_.options))
      options.bytes = strip_memory(task_.plan, task_.source, task_.options);
    is_rough_ = options.quantised || options.products == Products::rounded;
    kernel_.reset();
    kernel_ = triangle_of<T>(task_.basis, options);
  }

  // It has not converged if rounding leaves it adrift.
  Iterated solve_rows(const Equations& equations, const Matrix<double>& y, Matrix<double>& x,
                      Matrix<double>& residual, double tolerance) const {
    constexpr int kRefinements = 2;
    residual = equations.residual(*kernel_, y, x);
    std::size_t steps = 0;
    for (int round = 0;; ++round) {
      Iterated state = equations.improve(*kernel_, y, x, residual, tolerance);
      steps += state.steps;
      state.steps = steps;
      const bool drifts =
          state.converged &&
          team().agree(
              (equations.drift(y, x, residual) > equations.allowance(y, x, kDriftShare * tolerance)).any());
      state.converged = state.converged && !drifts;
      if (state.converged || state.late) return state;
      if (!is_rough_) {
        lacks_precision_ = drifts || state.broken;
        return state;
      }
      if (drifts && round < kRefinements) {
        residual = equations.residual(*triangle_of<T>(task_.basis, exact_options()), y, x);
      } else {
        must_be_exact_ = true;
        choose_kernel(equations);
        residual = equations.residual(*kernel_, y, x);
      }
    }
  }

  std::optional<RidgeSolution> solve_targets(const Equations& equations, Matrix<double>& x, double tolerance,
                                             std::span<const std::size_t> removed) {
    RidgeSolution solution{Matrix<double>(task_.targets(), size()), task_.source.origin};
    as_row(solution.bias) += as_row(means_);
    if (varying_.empty()) return solution;
    Matrix<double> residual;
    const Iterated state = solve_rows(equations, targets_, x, residual, tolerance);
    if (!task_.accepts(state)) return std::nullopt;
    const std::vector<double> intercepts = equations.intercepts(residual);
    for (std::size_t k = 0; k < varying_.size(); ++k) {
      as_row(solution.coefficients.row(varying_[k])) = as_row(x.row(k));
      solution.bias[varying_[k]] += intercepts[k];
    }
    solution.iterations = state.steps;
    solution.left_out = Matrix<double>(removed.size(), task_.targets());
    for (std::size_t r = 0; r < removed.size(); ++r) {
      std::ranges::copy(solution.bias, solution.left_out.row(r).begin());
      for (std::size_t k = 0; k < varying_.size(); ++k)
        solution.left_out(r, varying_[k]) += targets_(k, removed[r]) - residual(k, removed[r]);
    }
    return solution;
  }

  RidgeTask task_;
  std::vector<std::size_t> order_;    // of the rows' neighbourhoods
  std::vector<double> means_;         // of the targets' columns, less their origin; 0 without an intercept
  std::vector<std::size_t> varying_;  // the columns that are solved for
  Matrix<double> targets_;            // those, less their means, as rows
  Matrix<double> solution_;
  std::optional<Equations> equations_;

  // Asking for weights may find that the kernel is too rough for them.
  mutable std::mutex turn_;
  mutable std::unique_ptr<Triangle> kernel_;
  mutable bool is_rough_ = false;
  mutable bool must_be_exact_ = false;
  mutable bool lacks_precision_ = false;
};

}  // namespace

std::unique_ptr<RidgeSystem> whole_system(RidgeTask task) {
  return in_planned_precision<Whole>(std::move(task));
}

}  // namespace bary
