#include <bary/algebra/machine.hpp>
#include <bary/sdk/random.hpp>
#include <bary/weights/equations.hpp>

namespace bary {
namespace {

// Until the logarithm of the residual over its allowance is 0, at the pace of the later half of the steps so
// far. The first few say nothing of the pace.
double steps_to_come(std::span<const double> excesses) {
  constexpr std::size_t kFewest = 12;
  if (excesses.size() < kFewest) return 0;
  const std::size_t half = excesses.size() / 2;
  const double pace = (excesses[excesses.size() - 1 - half] - excesses.back()) / static_cast<double>(half);
  return pace > 0 ? excesses.back() / pace : INFINITY;
}

}  // namespace

Equations::Equations(const RidgeTask& task, double ridge, std::vector<std::size_t> order, std::size_t rank)
    : task_(task),
      ridge_(ridge),
      order_(std::move(order)),
      weights_(task.basis.size()),
      ridges_(weights_.size()),
      preconditioner_(preconditioner_for(task, order_, rank, ridge)),
      shares_(1, weights_.size()) {
  for (const std::size_t i : order_) {
    weights_[i] = weight_of(task.source.weights, i);
    ridges_[i] = std::min(ridge / weights_[i], kLargestRidge);
  }
  if (!is_definite() || !task.options.intercept) return;
  as_matrix(shares_).setOnes();
  shares_ = preconditioner_->solve(shares_);
  as_matrix(shares_) /= as_matrix(shares_).sum();
}

double Equations::variance() const {
  std::vector<double> variances = preconditioner_->variances();
  std::erase(variances, 0);
  const auto middle = variances.begin() + std::ssize(variances) / 2;
  std::ranges::nth_element(variances, middle);
  return *middle;
}

Matrix<double> Equations::image(Triangle& kernel, const Matrix<double>& x) const {
  Matrix<double> product = kernel.product(x);
  as_matrix(product) += as_matrix(x) * as_row(ridges_).asDiagonal();
  return product;
}

Matrix<double> Equations::residual(Triangle& kernel, const Matrix<double>& y, const Matrix<double>& x) const {
  Matrix<double> left = y;
  if (!as_matrix(x).isZero(0)) as_matrix(left) -= as_matrix(image(kernel, x).view());
  return left;
}

std::vector<double> Equations::intercepts(const Matrix<double>& residual) const {
  return to_vector(as_row(shares()).lazyProduct(as_matrix(residual).transpose()));
}

Matrix<double> Equations::centred(Matrix<double> residual) const {
  const std::vector<double> constants = intercepts(residual);
  as_matrix(residual).colwise() -= as_row(constants).transpose();
  return residual;
}

Eigen::ArrayXd Equations::mean_squares(const Matrix<double>& rows) const {
  return as_matrix(rows).cwiseAbs2().lazyProduct(as_row(weights_).transpose()) / as_row(weights_).sum();
}

// No fit is more exact than the rounding of its terms, nor need be.
Eigen::ArrayXd Equations::allowance(const Matrix<double>& y, const Matrix<double>& x,
                                    double tolerance) const {
  const double rounding = task_.plan.precision == Precision::single ? 1e-5 : 1e-10;
  const Eigen::RowVectorXd factors =
      as_row(preconditioner_->variances()).cwiseAbs2().cwiseProduct(as_row(weights_));
  const Eigen::ArrayXd held_out =
      as_matrix(x).cwiseAbs2().lazyProduct(factors.transpose()) / as_row(weights_).sum();
  return tolerance * tolerance * held_out + rounding * rounding * mean_squares(y);
}

// The residual of conjugate gradients zigzags. This moves `best`, whose residual is `least`, towards the new
// x as far as makes that residual smallest.
void Equations::smooth(Matrix<double>& best, Matrix<double>& least, In<double> x, In<double> residual) const {
  parallel_for(x.rows, [&](std::size_t k) {
    auto own = as_row(least.row(k)).array();
    const Eigen::Array<double, 1, Eigen::Dynamic> change = as_row(residual.row(k)).array() - own;
    const auto weights = as_row(weights_).array();
    const auto shares = as_row(this->shares()).array();
    const double own_intercept = (own * shares).sum();
    const auto centred_change = change - (change * shares).sum();
    const double square = (weights * centred_change.square()).sum();
    const double step = square > 0 ? -(weights * centred_change * (own - own_intercept)).sum() / square : 1;
    own += step * change;
    as_row(best.row(k)) += step * (as_row(x.row(k)) - as_row(best.row(k)));
  });
}

Iterated Equations::improve(Triangle& kernel, const Matrix<double>& y, Matrix<double>& x,
                            Matrix<double>& residual, double tolerance) const {
  constexpr std::size_t kMostSteps = 1000;
  std::size_t passes = 0;
  const auto apply = [&](const Matrix<double>& direction) {
    task_.monitor.progress("iterating", passes, passes + 6);
    ++passes;
    return image(kernel, direction);
  };
  const auto precondition = [&](const Matrix<double>& left) {
    Matrix<double> step = preconditioner_->solve(centred(left));
    for (std::size_t k = 0; k < step.rows(); ++k)
      as_row(step.row(k)) -= as_row(step.row(k)).sum() * as_row(shares());
    return step;
  };
  Matrix<double> best(x.rows(), x.columns());
  Matrix<double> least = residual;
  std::vector<double> excesses;
  const auto is_hopeless = [&] {
    return !task_.last_resort && steps_to_come(excesses) > static_cast<double>(task_.plan.iterations);
  };
  const auto is_done = [&](const Matrix<double>& move, const Matrix<double>& left) {
    smooth(best, least, move, left);
    Matrix<double> moved = x;
    as_matrix(moved) += as_matrix(best);
    const Eigen::ArrayXd squares = mean_squares(centred(least));
    const Eigen::ArrayXd allowed = allowance(y, moved, tolerance);
    excesses.push_back(std::log((squares / (allowed + 1e-300)).maxCoeff()));
    return (squares <= allowed).all();
  };
  const Iteration iteration{.apply = apply,
                            .precondition = precondition,
                            .is_done = is_done,
                            .is_hopeless = is_hopeless,
                            .offsets = std::vector<double>(x.rows()),
                            .limit = task_.last_resort ? kMostSteps : task_.plan.iterations,
                            .team = task_.source.team,
                            .deadline = task_.options.deadline};
  Matrix<double> move(x.rows(), x.columns());
  const Iterated state = conjugate_gradients(iteration, residual, move);
  task_.monitor.progress("iterating", 1, 1);
  if (state.broken) return state;
  as_matrix(x) += as_matrix(best);
  residual = std::move(least);
  return state;
}

Eigen::ArrayXd Equations::drift(const Matrix<double>& y, const Matrix<double>& x,
                                const Matrix<double>& residual) const {
  constexpr std::size_t kSample = 64;
  constexpr std::size_t kPiece = 8192;
  const Rows& rows = task_.basis.centres;
  std::vector<std::size_t> sample;
  for (const std::size_t k : Random(0).subset(order_.size(), kSample)) sample.push_back(order_[k]);
  const Blocks<double> blocks({task_.basis.kernel, rows.select(sample)});
  Matrix<double> gaps(x.rows(), sample.size());
  for (std::size_t k = 0; k < sample.size(); ++k) {
    const std::size_t i = sample[k];
    for (std::size_t v = 0; v < x.rows(); ++v) gaps(v, k) = y(v, i) - ridges_[i] * x(v, i) - residual(v, i);
  }
  Matrix<double> kernel(std::min(kPiece, rows.size()), sample.size());
  for (std::size_t first = 0; first < rows.size(); first += kPiece) {
    const View<double> piece = kernel.view().slice(0, rows.size() - first);
    blocks.fill(rows, first, piece);
    multiply(x.view().slice_columns(first, kPiece), Op::plain, piece, Op::plain, gaps.view(), -1, 1);
  }
  return as_matrix(gaps).cwiseAbs2().rowwise().mean();
}

}  // namespace bary
