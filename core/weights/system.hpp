// What the solvers behind Ridge have in common. Each does the work that λ does not change when it is made.
#pragma once

#include <bary/algebra/eigen.hpp>
#include <bary/weights/conjugate.hpp>
#include <bary/weights/factor.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {

struct RidgeTask {
  RowSource source;  // its origin is zero unless there is an intercept
  Basis basis;
  Plan plan;
  RidgeOptions options;
  bool last_resort = true;  // no other plan follows, so a jitter or an unfinished iteration is accepted
  Monitor monitor{};

  std::size_t targets() const { return source.origin.size(); }

  // A row for each column of the targets, less its origin, and then a row of ones.
  Matrix<double> columns_of(const RowBatch& batch) const;

  // Whether that solution will have to do. It warns if so, of one that has not converged.
  bool accepts(const Iterated& state) const;

  template <class T>
  std::optional<double> factor(View<T> a, double ridge, const std::function<void()>& fill) const {
    constexpr double kFirst = std::is_same_v<T, float> ? 1e-4 : 1e-10;
    constexpr std::array kJitters{0.0, kFirst, 10 * kFirst, 1000 * kFirst};
    const auto jitter =
        factor_with_jitter(a, ridge, std::span(kJitters).first(last_resort ? 4 : 1), fill, options.device);
    return source.team.agree(jitter.has_value()) ? std::optional(jitter.value_or(0)) : std::nullopt;
  }
};

// Weighted sums over rows with the features φ. An intercept centres φ and y, which is a correction of rank
// one.
struct CrossMoments {
  CrossMoments(std::size_t targets, std::size_t features)
      : products(targets + 1, features), sums(targets + 1) {}

  double mass() const { return sums.back(); }
  // Zero without an intercept.
  std::vector<double> feature_means(const RidgeTask& task) const;
  // Σ w y (φ − those means)ᵀ
  Matrix<double> centred(const RidgeTask& task) const;
  // The best one for these coefficients on φ + shift, where `shift` may be empty.
  std::vector<double> bias(const RidgeTask& task, In<double> coefficients,
                           std::span<const double> shift) const;

  Matrix<double> products;   // Σ w [y, 1] φᵀ
  std::vector<double> sums;  // Σ w [y, 1]
};

struct RidgeSolution {
  Matrix<double> coefficients;  // on the basis, a row for each column of the targets
  std::vector<double> bias;
  double jitter = 0;
  std::size_t iterations = 0;
  Matrix<double> left_out{};  // its values at the rows that it is without, if they come at no cost
};

// With the hat matrix H, whose rows are the weights of the training rows, let P be any multiple of W (I − H).
// It is symmetric. Without the rows of a block B, their residuals would be P_BB⁻¹ (P Y)_B.
class RidgeSystem {
 public:
  virtual ~RidgeSystem() = default;
  // `ridge` is nλ. Nothing if this precision or this solver is not up to it.
  virtual std::optional<RidgeSolution> solve(double ridge) = 0;
  // Whether that is known to be the fault of the precision.
  virtual bool lacks_precision() const { return false; }

  // The rest is for the last ridge.
  virtual void weights(const Rows& queries, View<double> out) const = 0;
  // Those rows of P.
  virtual Matrix<double> residual_rows(std::span<const std::size_t> rows) const = 0;
  // visit(first, P_BB, (P Y)_B) for each block, which begins at blocks.rows[first].
  using VisitBlock = std::function<void(std::size_t first, Matrix<double> inner, In<double> residuals)>;
  virtual void residual_blocks(const Partition& blocks, In<double> targets, const VisitBlock& visit) const;
  // The solution without these of its rows. Nothing if that would cost a pass over the others.
  virtual std::optional<RidgeSolution> solve_without(const RowSource& /*rows*/, double /*ridge*/) {
    return {};
  }
};

std::unique_ptr<RidgeSystem> dual_system(RidgeTask task);
std::unique_ptr<RidgeSystem> whole_system(RidgeTask task);
std::unique_ptr<RidgeSystem> primal_system(RidgeTask task);
std::unique_ptr<RidgeSystem> falkon_system(RidgeTask task);

template <template <class> class System>
std::unique_ptr<RidgeSystem> in_planned_precision(RidgeTask task) {
  if (task.plan.precision == Precision::single) return std::make_unique<System<float>>(std::move(task));
  return std::make_unique<System<double>>(std::move(task));
}

}  // namespace bary
