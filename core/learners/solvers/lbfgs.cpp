#include <cmath>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/learners/solvers/lbfgs.hpp>

namespace bary {

double square_of(std::span<const float> x) { return as_row(x).cast<double>().squaredNorm(); }

Lbfgs::Lbfgs(Function function, Vector start)
    : function_(std::move(function)),
      point_(std::move(start)),
      gradient_(point_.size()),
      value_(function_(point_, gradient_)) {}

// H⁻¹ gradient, by the two-loop recursion.
Lbfgs::Vector Lbfgs::newton_step(std::span<const float> curvatures) const {
  Vector q = gradient_;
  std::vector<double> lengths;
  for (const Pair& pair : pairs_) {
    lengths.push_back(dot(pair.step, q.data()) / pair.product);
    add_scaled(-lengths.back(), pair.change, q.data());
  }
  as_row(q).array() /= as_row(curvatures).array();
  if (!pairs_.empty()) {
    const auto change = as_row(pairs_.front().change).cast<double>().array();
    const double scale =
        pairs_.front().product / (change.square() / as_row(curvatures).cast<double>().array()).sum();
    as_row(q) *= static_cast<float>(scale);
  }
  for (std::size_t k = pairs_.size(); k-- > 0;) {
    const Pair& pair = pairs_[k];
    add_scaled(lengths[k] - dot(pair.change, q.data()) / pair.product, pair.step, q.data());
  }
  return q;
}

// Backtracks to the minimum of a parabola, within limits, until Armijo's rule holds.
bool Lbfgs::search(const Vector& uphill) {
  constexpr double kRounding = 1e-10;
  const std::size_t memory = point_.size() > 500'000 ? 5 : 15;
  const double slope = dot(uphill, gradient_.data());
  Vector point;
  Vector gradient(point_.size());
  // No parabola that stays above 0 has its bottom further away.
  const double longest = std::min(1.0, 2 * std::abs(value_) / slope);
  for (double t = longest; t * slope > kRounding * std::abs(value_) && std::isfinite(slope);) {
    point = point_;
    add_scaled(-t, uphill, point.data());
    const double value = function_(point, gradient);
    if (!(value <= value_ - 1e-4 * t * slope)) {
      t *= std::isfinite(value) ? std::clamp(t * slope / (2 * (value - value_ + t * slope)), 0.1, 0.5) : 0.1;
      continue;
    }
    value_ = value;
    point_.swap(point);
    gradient_.swap(gradient);
    as_row(point) = as_row(point_) - as_row(point);
    as_row(gradient) = as_row(gradient_) - as_row(gradient);
    const double product = dot(point, gradient.data());
    if (product > 0) pairs_.push_front({std::move(point), std::move(gradient), product});
    if (pairs_.size() > memory) pairs_.pop_back();
    return true;
  }
  return false;
}

bool Lbfgs::step(std::span<const float> curvatures) {
  if (search(newton_step(curvatures))) return true;
  if (pairs_.empty()) return false;
  pairs_.clear();
  return search(newton_step(curvatures));
}

}  // namespace bary
