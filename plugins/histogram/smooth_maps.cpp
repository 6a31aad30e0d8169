#include "smooth_maps.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "lanes.hpp"

namespace bary::histogram {
namespace {

struct Spread {
  double mean = 0;
  double variance = 0;
};

Spread spread_along(const Axis& axis, Masses masses) {
  std::vector<double> marginal(axis.size);
  for (std::size_t first = 0, at = 0; first < masses.size(); first += axis.stride, at = (at + 1) % axis.size)
    marginal[at] += std::reduce(masses.data() + first, masses.data() + first + axis.stride);
  Spread spread;
  for (std::size_t at = 0; at < axis.size; ++at) spread.mean += marginal[at] * static_cast<double>(at);
  for (std::size_t at = 0; at < axis.size; ++at)
    spread.variance += marginal[at] * std::pow(static_cast<double>(at) - spread.mean, 2);
  return spread;
}

// Here the lanes hold neighbouring bins of one histogram.
Block block_of(Masses values) {
  Block block((values.size() + kLanes - 1) / kLanes);
  for (std::size_t bin = 0; bin < values.size(); ++bin) block[bin / kLanes][bin % kLanes] = values[bin];
  return block;
}

std::span<double> flat(Block& block) {
  return {reinterpret_cast<double*>(block.data()), block.size() * kLanes};
}

// exp(−(x + shift − y)² / ε) along each axis. The shift between the means changes no plan, and keeps the
// scalings small.
class ShiftedKernel {
 public:
  ShiftedKernel(const Ground& ground, std::span<const double> shifts, double epsilon) : ground_(ground) {
    std::size_t longest = 0;
    for (std::size_t k = 0; k < shifts.size(); ++k) {
      const std::size_t size = ground.axes()[k].size;
      std::vector<double> by_gap(2 * size);  // x − y + size
      for (std::size_t gap = 0; gap < by_gap.size(); ++gap) {
        const double entry = std::exp(
            -std::pow(static_cast<double>(gap) - static_cast<double>(size) + shifts[k], 2) / epsilon);
        by_gap[gap] = entry < kLeastEntry ? 0 : entry;
      }
      auto& matrix = matrices_.emplace_back();
      for (std::size_t x = 0; x < size; ++x) {
        for (std::size_t y = 0; y < size; ++y) matrix.push_back(by_gap[x + size - y]);
      }
      longest = std::max(longest, size * ((ground.bins() / size + kLanes - 1) / kLanes));
    }
    padded_.resize(longest);
    product_.resize(longest);
  }

  // Each step multiplies along the first axis, and makes that the last.
  void apply(Block& in, Block& out) {
    const double* from = flat(in).data();
    double* const to = flat(out).data();
    for (std::size_t k = 0; k < matrices_.size(); ++k) {
      const std::size_t size = ground_.axes()[k].size;
      const std::size_t rest = ground_.bins() / size;
      const std::size_t stride = (rest + kLanes - 1) / kLanes;
      padded_.resize(size * stride);
      product_.resize(size * stride);
      for (std::size_t x = 0; x < size; ++x) {
        padded_[(x + 1) * stride - 1].fill(0);
        std::copy_n(from + x * rest, rest, &flat(padded_)[x * stride * kLanes]);
      }
      multiply_along({size, stride}, matrices_[k].data(), padded_, product_);
      const double* const product = flat(product_).data();
      for (std::size_t r = 0; r < rest; ++r) {
        for (std::size_t x = 0; x < size; ++x) to[r * size + x] = product[x * stride * kLanes + r];
      }
      from = to;
    }
  }

  // Smaller ones count as zero, which spares most products the slow arithmetic of subnormal numbers.
  static constexpr double kLeastEntry = 1e-200;

 private:
  const Ground& ground_;
  std::vector<std::vector<double>> matrices_;
  Block padded_;
  Block product_;
};

double total(const Lanes& lanes) { return std::reduce(lanes.begin(), lanes.end()); }

}  // namespace

std::optional<double> smoothing_for(const Ground& ground, Masses reference) {
  constexpr std::size_t kFewBins = 512;
  constexpr std::size_t kLongestAxis = 1024;
  constexpr double kLeastEpsilon = 0.5;
  if (ground.is_matrix() || ground.bins() <= kFewBins) return std::nullopt;
  double epsilon = ground.largest_cost();
  for (const Axis& axis : ground.axes()) {
    if (axis.size > kLongestAxis) return std::nullopt;
    epsilon = std::min(epsilon, spread_along(axis, reference).variance / 30);
  }
  return epsilon >= kLeastEpsilon ? std::optional(epsilon) : std::nullopt;
}

std::optional<std::vector<double>> smooth_destinations(const Ground& ground, Masses a, Masses b,
                                                       std::span<const double> features, double epsilon) {
  constexpr std::size_t kMostSteps = 400;
  constexpr double kTolerance = 0.01;  // of the mass that the marginals miss
  constexpr double kRelaxation = 0.7;
  const std::size_t bins = ground.bins();
  std::vector<double> shifts;
  std::vector<double> opposite;
  for (const Axis& axis : ground.axes()) {
    shifts.push_back(spread_along(axis, b).mean - spread_along(axis, a).mean);
    opposite.push_back(-shifts.back());
  }
  ShiftedKernel rows(ground, shifts, epsilon);
  ShiftedKernel columns(ground, opposite, epsilon);
  const Block source = block_of(a);
  const Block target = block_of(b);
  Block u = source;
  Block v = target;
  Block sums(source.size());
  for (std::size_t step = 0;; ++step) {
    const double relaxation = step == 0 ? 0 : kRelaxation;
    rows.apply(v, sums);
    double error = total(rescale(source, sums, relaxation, u));
    if (step > 0 && error < kTolerance) break;
    columns.apply(u, sums);
    error += total(rescale(target, sums, relaxation, v));
    if (!std::isfinite(error) || step == kMostSteps) return std::nullopt;
  }

  // K (v ∘ feature) / K v
  const std::size_t width = features.size() / bins;
  std::vector<double> means(features.size());
  Block weighted(source.size());
  Block moments(source.size());
  for (std::size_t j = 0; j < width; ++j) {
    for (std::size_t bin = 0; bin < bins; ++bin)
      flat(weighted)[bin] = flat(v)[bin] * features[bin * width + j];
    rows.apply(weighted, moments);
    for (std::size_t bin = 0; bin < bins; ++bin) {
      if (a[bin] > 0) means[bin * width + j] = flat(moments)[bin] / flat(sums)[bin];
    }
  }
  const bool is_sound = std::ranges::all_of(means, [](double mean) { return std::isfinite(mean); });
  return is_sound ? std::optional(std::move(means)) : std::nullopt;
}

}  // namespace bary::histogram
