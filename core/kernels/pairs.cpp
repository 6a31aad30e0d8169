#include <cmath>

#include <bary/algebra/blas.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/kernels/pairs.hpp>

namespace bary {
namespace {

Matrix<double> whole_gram(const Kernel& kernel, const Rows& rows) {
  Matrix<double> gram(rows.size(), rows.size());
  Blocks<double>({kernel, rows}).gram(gram.view());
  mirror(gram.view());
  return gram;
}

// As −log k / γ, for a kernel so wide that it vanishes only where all others do.
Matrix<double> distances_under(Family family, const Rows& rows) {
  const double gamma = 1e-3 / typical_distance(family, rows);
  Matrix<double> distances = whole_gram({family, gamma}, rows);
  for (double& value : distances.span()) value = -std::log(value) / gamma;
  return distances;
}

}  // namespace

bool Pairs::serves(const Kernel& kernel) const {
  return rows_.entries() > static_cast<double>(rows_.size()) && kernel.family != Family::precomputed &&
         !kernel.has_trend();
}

const Matrix<double>& Pairs::arguments_of(const Kernel& kernel) const {
  if (kernel.family == Family::laplacian)
    return magnitudes_.get([this] { return distances_under(Family::laplacian, rows_); });
  if (kernel.is_distance()) return squares_.get([this] { return distances_under(Family::gaussian, rows_); });
  return products_.get([this] { return whole_gram({Family::linear}, rows_); });
}

Matrix<double> Pairs::gram(const Kernel& kernel) const {
  Matrix<double> gram = arguments_of(kernel);
  const std::vector<double> zeros(gram.columns());
  for (std::size_t i = 0; i < gram.rows(); ++i) simd::finish(kernel, gram.row(i), 0, zeros.data());
  return gram;
}

}  // namespace bary
