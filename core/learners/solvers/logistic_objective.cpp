#include <bary/algebra/eigen.hpp>
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/learners/solvers/logistic_objective.hpp>

namespace bary {
namespace {

void add_to(View<float> blocks, double factor, const SparseMatrix& terms) {
  for (std::size_t i = 0; i < blocks.rows; ++i) {
    for (auto k = terms.starts[i]; k < terms.starts[i + 1]; ++k)
      blocks(i, terms.indices[k]) += static_cast<float>(factor * terms.values[k]);
  }
}

}  // namespace

LogisticObjective::LogisticObjective(const Design& design, const Likelihood& likelihood, double c)
    : likelihood_(likelihood),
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
  as_row(gradient).head(shared()) = as_row(shared_means_) - as_row(likelihood_.true_shared).cast<float>();
  as_row(gradient) = as_row(w) + static_cast<float>(c_) * as_row(gradient);
  return square_of(w) / 2 + c_ * loss;
}

// An indicator's variance is p (1 − p). A shared feature is taken to be as uncertain as they are on average.
// Features are correlated, so the diagonal overstates their differences, and its square root does better.
std::vector<float> LogisticObjective::curvatures() const {
  Matrix<float> variances = means_;
  for (std::size_t i = 0; i < variances.rows(); ++i) {
    auto shares = as_row(variances.row(i)).array();  // the means are the probabilities times the row's weight
    shares = (shares * (1 - shares.abs() / static_cast<float>(weight_of(likelihood_.row_weights, i)))).abs();
  }
  const double mass = as_matrix(means_).cast<double>().cwiseAbs().sum() + 1e-30;
  const double variance = as_matrix(variances).cast<double>().sum();
  std::vector<float> diagonal(size());
  map_.gather(variances, std::span(diagonal).subspan(shared()), true);
  as_row(diagonal).head(shared()) = as_row(shared_means_).cwiseAbs() * static_cast<float>(variance / mass);
  as_row(diagonal) = (1 + static_cast<float>(c_) * as_row(diagonal).array()).sqrt();
  return diagonal;
}

}  // namespace bary
