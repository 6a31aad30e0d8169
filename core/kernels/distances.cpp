#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// L1, or the square of L2.
double distance_between(const Rows& rows, std::size_t a, std::size_t b, bool is_l1) {
  const auto of_dense = [&](auto dense) {
    const auto gaps =
        as_row(dense.row(a)).template cast<double>() - as_row(dense.row(b)).template cast<double>();
    return is_l1 ? gaps.cwiseAbs().sum() : gaps.squaredNorm();
  };
  if (const auto* dense = std::get_if<View<const double>>(&rows.storage())) return of_dense(*dense);
  if (const auto* dense = std::get_if<View<const float>>(&rows.storage())) return of_dense(*dense);
  double sum = 0;
  for_each_difference(rows, a, b,
                      [&](std::size_t /*column*/, double gap) { sum += is_l1 ? std::abs(gap) : gap * gap; });
  return sum;
}

}  // namespace

// The distances among very wide rows are much alike, so fewer pairs will do.
double typical_distance(Family family, const Rows& rows) {
  constexpr double kEntries = 2e6;
  const auto pairs = static_cast<std::size_t>(std::clamp(kEntries / (rows.entries() + 1), 25.0, 500.0));
  Random random(0);
  std::vector<double> distances;
  const std::size_t n = rows.size();
  const bool takes_all = n * n <= pairs;
  for (std::size_t pair = 0; pair < std::min(n * n, pairs); ++pair) {
    const std::size_t a = takes_all ? pair / n : random.below(n);
    const std::size_t b = takes_all ? pair % n : random.below(n);
    const double sum = distance_between(rows, a, b, family == Family::laplacian);
    if (sum > 0 && std::isfinite(1 / sum))
      distances.push_back(family == Family::matern ? std::sqrt(sum) : sum);
  }
  if (distances.empty()) return 1;
  const auto middle = distances.begin() + std::ssize(distances) / 2;
  std::ranges::nth_element(distances, middle);
  return std::min(*middle, 1e300);
}

double typical_square(const Kernel& kernel, const Rows& rows, bool centred) {
  constexpr std::size_t kRows = 200;
  if (kernel.is_distance()) return 1;
  const Rows sample = rows.select(Random(0).subset(rows.size(), kRows));
  Matrix<double> gram(sample.size(), sample.size());
  Blocks<double>({kernel, sample}).gram(gram.view());
  mirror(gram.view());
  const double whole = as_matrix(gram).diagonal().mean();
  const double square = centred ? whole - as_matrix(gram).mean() : whole;
  return square > 1e-14 * whole ? square : std::max(1e-14 * whole, 1.0);
}

}  // namespace bary
