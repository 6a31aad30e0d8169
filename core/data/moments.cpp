#include <bary/data/moments.hpp>
#include <bary/sdk/values.hpp>

namespace bary {

// Dense columns are summed about their first value, which a large offset would otherwise drown.
ColumnMoments ColumnMoments::of(const Rows& rows, RowWeights weights) {
  constexpr std::size_t kWidest = 1 << 26;
  const std::size_t width = rows.width();
  if (width > kWidest)
    throw UsageError(concat("at most ", kWidest, " features can be scaled; use --scale none"));
  ColumnMoments moments{.mass = mass_of(weights, rows.size()),
                        .means = std::vector<double>(width),
                        .squares = std::vector<double>(width),
                        .lows = std::vector(width, kInfinity),
                        .highs = std::vector(width, -kInfinity),
                        .sparse = rows.sparse()};
  if (rows.size() == 0) return moments;
  std::vector<double> origins(width);
  if (!rows.sparse()) rows.for_each(0, [&](std::size_t j, double x) { origins[j] = x; });
  const double* const origin = origins.data();
  double* const sums = moments.means.data();
  double* const squares = moments.squares.data();
  double* const lows = moments.lows.data();
  double* const highs = moments.highs.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = weight_of(weights, i);
    rows.for_each(i, [=](std::size_t j, double x) {
      sums[j] += weight * (x - origin[j]);
      squares[j] += weight * (x - origin[j]) * (x - origin[j]);
      lows[j] = std::min(lows[j], x);
      highs[j] = std::max(highs[j], x);
    });
  }
  for (std::size_t j = 0; j < width; ++j) {
    squares[j] = std::max(squares[j] - sums[j] * sums[j] / moments.mass, 0.0);
    sums[j] = origin[j] + sums[j] / moments.mass;
  }
  return moments;
}

void ColumnMoments::merge(const ColumnMoments& other) {
  if (mass == 0) {
    *this = other;
    return;
  }
  const double total = mass + other.mass;
  for (std::size_t j = 0; j < other.means.size(); ++j) {
    const double gap = other.means[j] - means[j];
    squares[j] += other.squares[j] + gap * gap * mass * other.mass / total;
    means[j] += gap * other.mass / total;
    lows[j] = std::min(lows[j], other.lows[j]);
    highs[j] = std::max(highs[j], other.highs[j]);
  }
  mass = total;
  sparse = sparse || other.sparse;
}

}  // namespace bary
