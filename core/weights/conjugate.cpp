#include <bary/algebra/eigen.hpp>
#include <bary/weights/conjugate.hpp>

namespace bary {

Iterated conjugate_gradients(const Iteration& iteration, const Matrix<double>& b, Matrix<double>& x) {
  using Column = Eigen::ArrayXd;  // a number for each row
  const auto dots = [](const Matrix<double>& left, const Matrix<double>& right) -> Column {
    return as_matrix(left).cwiseProduct(as_matrix(right)).rowwise().sum();
  };
  const auto add = [](Matrix<double>& to, const Column& factors, const Matrix<double>& from) {
    as_matrix(to) += factors.matrix().asDiagonal() * as_matrix(from);
  };
  const Column offsets = as_row(iteration.offsets).transpose();
  Matrix<double> residual = b;
  const bool warm = iteration.team.agree(!as_matrix(x).isZero(0));
  if (warm) add(residual, -Column::Ones(b.rows()), iteration.apply(x));
  Column objectives = offsets - dots(x, b) - dots(x, residual);
  Column last_products = Column::Zero(b.rows());  // of the residual and its preconditioned form
  Column last_gains = Column::Constant(b.rows(), INFINITY);

  Matrix<double> direction(b.rows(), b.columns());
  Iterated result;
  std::size_t limit = iteration.limit;
  for (; !result.converged && !result.late && !result.broken && result.steps < limit; ++result.steps) {
    Matrix<double> next = iteration.precondition(residual);
    const Column products = dots(residual, next);
    add(next, (last_products > 0).select(products / last_products, 0), direction);
    direction = std::move(next);
    const Matrix<double> image = iteration.apply(direction);
    const Column curvatures = dots(direction, image);
    const Column steps = (curvatures > 0).select(products / curvatures, 0);
    add(x, steps, direction);
    add(residual, -steps, image);
    const Column gains = steps * products;
    objectives -= gains;
    const Column enough = iteration.tolerance * objectives.abs().max(iteration.floor * offsets);
    const bool is_near =
        iteration.is_done ? iteration.is_done(x, residual) : (gains + last_gains <= enough).all();
    const bool done = curvatures.allFinite() && is_near;
    last_products = products;
    last_gains = gains;
    // A negative curvature gains nothing, which would pass for convergence. A sum of squares that falls below
    // 0 has gained what was only rounding.
    constexpr double kRounding = 1e-3;
    const bool is_negative = (offsets > 0 && objectives < -kRounding * offsets).any();
    result.broken = iteration.team.agree((curvatures < 0).any() || is_negative);
    result.converged = iteration.team.agree(done) && !result.broken;
    // The first steps gain nearly all.
    constexpr std::size_t kFewestSteps = 4;
    result.late = iteration.team.agree(result.steps >= kFewestSteps && iteration.deadline.has_passed());
    if (iteration.is_hopeless && iteration.team.agree(iteration.is_hopeless())) limit = 0;
  }
  return result;
}

}  // namespace bary
