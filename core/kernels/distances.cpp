#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

double typical_distance(Family family, const Rows& rows) {
  constexpr std::size_t kPairs = 500;
  Random random(0);
  std::vector<double> distances;
  const std::size_t n = rows.size();
  const bool takes_all = n * n <= kPairs;
  for (std::size_t pair = 0; pair < std::min(n * n, kPairs); ++pair) {
    const std::size_t a = takes_all ? pair / n : random.below(n);
    const std::size_t b = takes_all ? pair % n : random.below(n);
    double sum = 0;
    for_each_difference(rows, a, b, [&](std::size_t /*column*/, double gap) {
      sum += family == Family::laplacian ? std::abs(gap) : gap * gap;
    });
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
