#include <numeric>
#include <tuple>

#include <bary/sdk/random.hpp>
#include <bary/tuning/locality.hpp>

namespace bary {
namespace {

using Index = std::ptrdiff_t;

constexpr Index kReach = 8;  // in patches
constexpr Index kSpan = 2 * kReach + 1;

// A patch of a picture.
struct Site {
  ArrayView picture;
  Index side;
  Index row;
  Index column;

  Index rows() const { return Index(picture.shape().rows) / side; }
  Index columns() const { return Index(picture.shape().columns) / side; }
  bool exists() const { return row >= 0 && column >= 0 && row < rows() && column < columns(); }
  Site moved(Index down, Index right) const { return {picture, side, row + down, column + right}; }

  // Adds sign · x_p. A grey pixel counts in every channel.
  void add_to(std::vector<double>& sum, double sign) const {
    const Shape shape = picture.shape();
    const std::size_t channels = sum.size() / (side * side);
    double* out = sum.data();
    for (Index k = 0; k < side * side; ++k) {
      const double* pixel = picture.data() + shape.index(row * side + k / side, column * side + k % side);
      for (std::size_t c = 0; c < channels; ++c) *out++ += sign * pixel[c % shape.channels];
    }
  }
};

// ½ ⟨x_p − x′_p, x_q − x′_q⟩ has the expectation C_pq, and no variance from the mean picture. With a single
// picture, x′ is another place in it.
Array covariance_map(const std::vector<ArrayView>& pictures, Index side, Random random) {
  std::size_t channels = 1;
  for (const ArrayView picture : pictures) channels = std::max(channels, picture.shape().channels);
  const std::size_t length = side * side * channels;
  Array sums = Array::filled({kSpan, kSpan});
  Array counts = sums;
  std::vector<double> here(length);
  std::vector<double> there(length);
  const auto difference = [](const Site& a, const Site& b, std::vector<double>& out) {
    std::fill(out.begin(), out.end(), 0);
    a.add_to(out, 1);
    b.add_to(out, -1);
  };
  for (std::size_t draws = std::clamp<std::size_t>(400'000 / length, 500, 50'000); draws > 0; --draws) {
    const bool single = pictures.size() == 1;
    const std::size_t i = random.below(pictures.size());
    Site a{pictures[i], side, 0, 0};
    Site b{pictures[single ? 0 : (i + 1 + random.below(pictures.size() - 1)) % pictures.size()], side, 0, 0};
    const double down = random.uniform();
    const double right = random.uniform();
    a = a.moved(down * a.rows(), right * a.columns());
    b = single ? b.moved(random.below(b.rows()), random.below(b.columns()))
               : b.moved(down * b.rows(), right * b.columns());
    difference(a, b, here);
    for (Index k = 0; k < kSpan * kSpan; ++k) {
      const Site p = a.moved(k / kSpan - kReach, k % kSpan - kReach);
      const Site q = b.moved(k / kSpan - kReach, k % kSpan - kReach);
      if (!p.exists() || !q.exists()) continue;
      difference(p, q, there);
      const double product = std::transform_reduce(here.begin(), here.end(), there.begin(), 0.0);
      sums[k] += std::isnan(product) ? 0 : product;
      counts[k] += !std::isnan(product);
    }
  }
  const double variance = sums[sums.size() / 2] / counts[sums.size() / 2];
  if (!(variance > 0)) throw InputError("the pictures are all alike, so their patches have no variance");
  for (std::size_t k = 0; k < sums.size(); ++k)
    sums[k] = counts[k] > 0 ? sums[k] / counts[k] / variance : kNaN;
  return sums;
}

double distance_of(Index k) { return std::hypot(k / kSpan - kReach, k % kSpan - kReach); }

// Least squares on the map itself: its logarithm would be ruled by the noise of the far offsets. Each
// distance weighs the same.
double fit_decay(const Array& map) {
  double best = 0;
  double least = kInfinity;
  for (int step = 0; step <= 1000; ++step) {
    const double gamma = 1e-3 * std::pow(1e4, step / 1000.0);
    double error = 0;
    for (Index k = 0; k < kSpan * kSpan; ++k) {
      const double d = distance_of(k);
      if (d > 0 && !std::isnan(map[k])) error += std::pow(map[k] - std::exp(-gamma * d), 2) / d;
    }
    if (error < least) std::tie(least, best) = std::pair(error, gamma);
  }
  return best;
}

double independent_patches(Index rows, Index columns, double gamma) {
  double sum = 0;
  for (Index y = 1 - rows; y < rows; ++y) {
    for (Index x = 1 - columns; x < columns; ++x) {
      sum += (rows - std::abs(y)) * (columns - std::abs(x)) * std::exp(-gamma * std::hypot(y, x));
    }
  }
  return std::pow(rows * columns, 2) / sum;
}

}  // namespace

Locality measure_locality(std::span<const Cells> pictures, std::size_t side, std::uint64_t seed) {
  std::vector<ArrayView> usable;
  for (const Cells& picture : pictures) {
    if (side > 0 && (picture.shape().rows / side) * (picture.shape().columns / side) > 1)
      usable.push_back(picture.numbers());
  }
  if (usable.empty())
    throw InputError(concat("no picture has room for two patches of ", side, " pixels; use smaller ones"));

  Locality locality{covariance_map(usable, Index(side), Random(seed)), {}};
  locality.gamma = fit_decay(locality.map);
  for (Index d = 0; d <= kReach; ++d) {
    double sum = 0;
    double count = 0;
    for (Index k = 0; k < kSpan * kSpan; ++k) {
      if (std::lround(distance_of(k)) != d || std::isnan(locality.map[k])) continue;
      sum += locality.map[k];
      count += 1;
    }
    if (count > 0) locality.profile.push_back(sum / count);
  }
  for (const ArrayView picture : usable) {
    const Site site{picture, Index(side), 0, 0};
    locality.parts += 1.0 * site.rows() * site.columns() / usable.size();
    locality.independent += independent_patches(site.rows(), site.columns(), locality.gamma) / usable.size();
  }
  return locality;
}

}  // namespace bary
