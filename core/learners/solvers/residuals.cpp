#include <bary/algebra/eigen.hpp>
#include <bary/learners/solvers/residuals.hpp>

namespace bary {

template <class Visit>
void Residuals::for_each(Visit&& visit) const {
  for (std::size_t i = 0; i < rows(); ++i) {
    for (auto k = starts_[i]; k < starts_[i + 1]; ++k) visit(i, indices_[k], k);
  }
}

Residuals::Residuals(const Observed& targets, RowWeights weights, const Layout& layout, bool intercept)
    : weights_(weights),
      counts_(layout.width, intercept ? layout.prior + 1e-300 : kInfinity),
      first_bias_(layout.width),
      bias_(layout.width),
      prior_(layout.prior) {
  std::vector<double> values;
  for (std::size_t i = 0; i + 1 < targets.starts.size(); ++i) {
    for (auto k = targets.starts[i]; k < targets.starts[i + 1] && targets.indices[k] < layout.width; ++k) {
      indices_.push_back(targets.indices[k]);
      values.push_back(targets.values[k]);
      counts_[indices_.back()] += weight_of(weights, i);
      first_bias_[indices_.back()] += weight_of(weights, i) * values.back();
    }
    starts_.push_back(indices_.size());
  }
  as_row(first_bias_).array() /= as_row(counts_).array();
  double square = 0;
  for_each([&](auto i, auto j, auto k) {
    values[k] -= first_bias_[j];
    square += weight_of(weights, i) * values[k] * values[k];
  });
  if (!std::isfinite(square)) throw InputError("the targets are so large that they overflow");
  if (square > 0) unit_ = std::sqrt(square / mass_of(weights, rows()));
  targets_.resize(values.size());
  as_row(targets_) = (as_row(values) / unit_).cast<float>();
  as_row(first_bias_) /= unit_;
  errors_.resize(targets_.size());
  update({nullptr, rows(), 0}, {nullptr, columns(), 0});
}

double Residuals::update(In<float> scores, In<float> loadings) {
  if (scores.columns == 0) {
    std::fill(errors_.begin(), errors_.end(), 0);
  } else if (complete()) {
    multiply(scores, Op::plain, loadings, Op::transposed, View<float>{errors_.data(), rows(), columns()});
  } else {
    for_each([&](auto i, auto j, auto k) { errors_[k] = dot(scores.row(i), loadings.row(j).data()); });
  }
  std::vector<double> shifts(columns());
  for_each([&](auto i, auto j, auto k) { shifts[j] -= weight_of(weights_, i) * errors_[k]; });
  as_row(shifts).array() /= as_row(counts_).array();
  as_row(bias_) = as_row(first_bias_) + as_row(shifts);
  double square = prior_ * as_row(bias_).squaredNorm();
  for_each([&](auto i, auto j, auto k) {
    const double error = errors_[k] + shifts[j] - targets_[k];
    errors_[k] = static_cast<float>(weight_of(weights_, i) * error);
    square += weight_of(weights_, i) * error * error;
  });
  return square / 2;
}

Matrix<float> Residuals::product(std::span<const float> entries, Op op, In<float> thin) const {
  Matrix<float> result(op == Op::plain ? rows() : columns(), thin.columns);
  if (complete()) {
    multiply(View<const float>{entries.data(), rows(), columns()}, op, thin, Op::plain, result.view());
  } else if (op == Op::plain) {
    for_each([&](auto i, auto j, auto k) { add_scaled(entries[k], thin.row(j), result.row(i).data()); });
  } else {
    for_each([&](auto i, auto j, auto k) { add_scaled(entries[k], thin.row(i), result.row(j).data()); });
  }
  return result;
}

Matrix<float> Residuals::mask_times(Op op, In<float> thin) const {
  std::vector<float> mask(errors_.size());
  for_each([&](auto i, auto /*j*/, auto k) { mask[k] = static_cast<float>(weight_of(weights_, i)); });
  return product(mask, op, thin);
}

}  // namespace bary
