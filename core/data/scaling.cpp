#include <cmath>
#include <numeric>

#include <bary/data/scaling.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

// Dense columns are summed about their first value, which a large offset would otherwise drown.
ColumnMoments ColumnMoments::of(const Rows& rows) {
  constexpr std::size_t kWidest = 1 << 26;
  const std::size_t width = rows.width();
  if (width > kWidest)
    throw UsageError(concat("at most ", kWidest, " features can be scaled; use --scale none"));
  ColumnMoments moments{static_cast<double>(rows.size()), std::vector<double>(width),
                        std::vector<double>(width), rows.sparse()};
  if (rows.size() == 0) return moments;
  std::vector<double> origins(width);
  if (!rows.sparse()) rows.for_each(0, [&](std::size_t j, double x) { origins[j] = x; });
  const double* const origin = origins.data();
  double* const sums = moments.means.data();
  double* const squares = moments.squares.data();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [=](std::size_t j, double x) {
      sums[j] += x - origin[j];
      squares[j] += (x - origin[j]) * (x - origin[j]);
    });
  }
  for (std::size_t j = 0; j < width; ++j) {
    squares[j] = std::max(squares[j] - sums[j] * sums[j] / moments.count, 0.0);
    sums[j] = origin[j] + sums[j] / moments.count;
  }
  return moments;
}

void ColumnMoments::merge(const ColumnMoments& other) {
  if (count == 0) {
    *this = other;
    return;
  }
  const double total = count + other.count;
  for (std::size_t j = 0; j < other.means.size(); ++j) {
    const double gap = other.means[j] - means[j];
    squares[j] += other.squares[j] + gap * gap * count * other.count / total;
    means[j] += gap * other.count / total;
  }
  count = total;
  sparse = sparse || other.sparse;
}

Scaling Scaling::fit(const ColumnMoments& moments, Scale scale, bool centre) {
  Scaling scaling;
  if (!moments.sparse && (centre || scale == Scale::standard)) scaling.shift = moments.means;
  for (std::size_t j = 0; j < moments.means.size() && scale == Scale::standard; ++j) {
    const double deviation = std::sqrt(moments.squares[j] / moments.count);
    // But for the rounding of the sums.
    const double noise = moments.sparse ? std::sqrt(moments.count * 0x1p-50) : 0x1p-50;
    scaling.factor.push_back(deviation <= noise * std::abs(moments.means[j]) ? 1 : 1 / deviation);
  }
  return scaling;
}

Scaling Scaling::fit(const Rows& rows, Scale scale, bool centre) {
  if (scale == Scale::none && (!centre || rows.sparse())) return {};
  return fit(ColumnMoments::of(rows), scale, centre);
}

}  // namespace bary
