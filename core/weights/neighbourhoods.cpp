#include <cmath>
#include <utility>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/sdk/random.hpp>
#include <bary/weights/neighbourhoods.hpp>

namespace bary {
namespace {

// Sparse rows may be far wider than they are long, so their columns share these places.
constexpr std::size_t kLinePlaces = 1 << 14;

// In both precisions, since a dot product is quick only in that of the row.
struct DividingLine {
  std::vector<double> twice;
  std::vector<float> single{twice.begin(), twice.end()};

  double height_of(const Rows& rows, std::size_t i) const {
    if (const auto* dense = std::get_if<View<const float>>(&rows.storage()))
      return as_row(single).dot(as_row(dense->row(i)));
    if (const auto* dense = std::get_if<View<const double>>(&rows.storage()))
      return as_row(twice).dot(as_row(dense->row(i)));
    double height = 0;
    rows.for_each(i, [&](std::size_t j, double x) { height += twice[j % kLinePlaces] * x; });
    return height;
  }
};

// Moves the `lower` rows that lie lowest along the line to the front.
void split_along(const Rows& rows, const DividingLine& line, std::span<std::size_t> chosen,
                 std::size_t lower) {
  std::vector<std::pair<double, std::size_t>> heights;
  heights.reserve(chosen.size());
  for (const std::size_t i : chosen) {
    const double height = line.height_of(rows, i);
    heights.emplace_back(std::isnan(height) ? 0 : height, i);
  }
  std::ranges::nth_element(heights, heights.begin() + static_cast<std::ptrdiff_t>(lower));
  for (std::size_t k = 0; k < chosen.size(); ++k) chosen[k] = heights[k].second;
}

// From the mean of one half of a sample to that of the other, after a few steps of balanced 2-means.
DividingLine dividing_line(const Rows& rows, std::span<const std::size_t> chosen) {
  constexpr std::size_t kSample = 128;
  constexpr int kSteps = 6;
  std::vector<std::size_t> sample;
  for (const std::size_t k : Random(0).subset(chosen.size(), std::min(kSample, chosen.size() / 2 * 2)))
    sample.push_back(chosen[k]);
  std::vector<double> line(rows.sparse() ? std::min(rows.width(), kLinePlaces) : rows.width());
  for (int step = 0; step < kSteps; ++step) {
    if (step > 0) split_along(rows, {line}, sample, sample.size() / 2);
    std::ranges::fill(line, 0);
    for (std::size_t k = 0; k < sample.size(); ++k) {
      const double sign = k < sample.size() / 2 ? -1 : 1;
      rows.for_each(sample[k],
                    [&](std::size_t j, double x) { line[rows.sparse() ? j % kLinePlaces : j] += sign * x; });
    }
  }
  return {line};
}

// Lloyd's steps, from evenly spaced members. A mean that loses all of them stays where it is.
void find_means(const Rows& rows, std::span<const std::size_t> members, View<double> out) {
  constexpr int kSteps = 3;
  Matrix<float> points(members.size(), rows.width());
  Eigen::RowVectorXd origin = Eigen::RowVectorXd::Zero(out.columns);
  rows.for_each(members.front(), [&](std::size_t j, double x) { origin[j] = x; });
  for (std::size_t i = 0; i < members.size(); ++i)
    rows.for_each(members[i],
                  [&](std::size_t j, double x) { points(i, j) = static_cast<float>(x - origin[j]); });
  Matrix<float> means(out.rows, out.columns);
  for (std::size_t k = 0; k < out.rows; ++k)
    as_row(means.row(k)) = as_row(points.row(k * members.size() / out.rows));
  Matrix<float> nearness(members.size(), out.rows);
  for (int step = 0; step < kSteps; ++step) {
    multiply(points, Op::plain, means, Op::transposed, nearness.view(), 2);
    as_matrix(nearness).rowwise() -= as_matrix(means).rowwise().squaredNorm().transpose().eval();
    std::vector<float> counts(out.rows);
    for (std::size_t i = 0; i < members.size(); ++i) {
      Eigen::Index nearest = 0;
      as_row(nearness.row(i)).maxCoeff(&nearest);
      auto mean = as_row(means.row(nearest));
      counts[nearest] += 1;
      mean += (as_row(points.row(i)) - mean) * (1 / counts[nearest]);
    }
  }
  as_matrix(out) = as_matrix(means).cast<double>().rowwise() + origin;
}

}  // namespace

std::vector<std::size_t> by_neighbourhood(const Rows& rows, std::size_t size) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::vector<std::span<std::size_t>> large;
  if (order.size() > size) large.emplace_back(order);
  const auto lower_half = [size](std::span<std::size_t> run) {
    return (run.size() + size - 1) / size / 2 * size;
  };
  while (!large.empty()) {
    parallel_for(large.size(), [&](std::size_t k) {
      split_along(rows, dividing_line(rows, large[k]), large[k], lower_half(large[k]));
    });
    for (const auto run : std::exchange(large, {})) {
      for (const auto half : {run.first(lower_half(run)), run.subspan(lower_half(run))}) {
        if (half.size() > size) large.push_back(half);
      }
    }
  }
  return order;
}

Matrix<double> local_means(const Rows& rows, std::span<const std::size_t> order, std::size_t size,
                           std::size_t count) {
  Matrix<double> means(std::min(count, order.size()), rows.width());
  parallel_for((order.size() + size - 1) / size, [&](std::size_t block) {
    const std::size_t first = block * size;
    const std::size_t last = std::min(first + size, order.size());
    const std::size_t start = first * means.rows() / order.size();
    const View<double> own = means.view().slice(start, last * means.rows() / order.size() - start);
    if (own.rows > 0) find_means(rows, order.subspan(first, last - first), own);
  });
  return means;
}

}  // namespace bary
