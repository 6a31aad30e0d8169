#include "maps.hpp"

#include <Eigen/Eigenvalues>

#include "smooth_maps.hpp"
#include "transport.hpp"

namespace bary::histogram {
namespace {

constexpr std::size_t kRememberedPlaces = 1 << 23;

double middle(const Axis& axis) { return static_cast<double>(axis.size - 1) / 2; }

}  // namespace

TransportMaps::TransportMaps(Ground ground, std::vector<double> reference)
    : ground_(std::move(ground)),
      reference_(std::move(reference)),
      occupied_(indices(ground_.bins())),
      smooth_maps_(kRememberedPlaces / ground_.bins() / ground_.axes().size()) {
  std::erase_if(occupied_, [&](std::size_t bin) { return reference_[bin] == 0; });
  if (ground_.is_matrix()) {
    factor_costs();
    return;
  }
  rank_ = ground_.axes().size();
  smoothing_ = smoothing_for(ground_, reference_);
  for (std::size_t bin = 0; bin < ground_.bins(); ++bin) {
    double square = 0;
    for (const Axis& axis : ground_.axes()) {
      places_.push_back(static_cast<double>(axis.position(bin)) - middle(axis));
      pulls_.push_back(-2 * places_.back());
      square += places_.back() * places_.back();
    }
    leaving_.push_back(square);
  }
  arriving_ = leaving_;
}

// The singular vectors of M less its row and column means, as many as keep φ short.
void TransportMaps::factor_costs() {
  constexpr Eigen::Index kWidest = 4096;
  constexpr Eigen::Index kLeastRank = 8;
  const auto bins = static_cast<Eigen::Index>(ground_.bins());
  const double unit = ground_.largest_cost();
  Eigen::MatrixXd costs = Eigen::MatrixXd::NullaryExpr(
      bins, bins, [&](Eigen::Index from, Eigen::Index to) { return ground_.cost(from, to) / unit; });
  const Eigen::VectorXd leaving = costs.rowwise().mean();
  costs.colwise() -= leaving;
  const Eigen::RowVectorXd arriving = costs.colwise().mean();
  costs.rowwise() -= arriving;

  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> spectrum(costs.transpose() * costs);
  const Eigen::VectorXd& squares = spectrum.eigenvalues();
  const Eigen::Index significant = (squares.array() > 1e-12 * squares.maxCoeff()).count();
  const Eigen::Index rank = std::clamp<Eigen::Index>(significant, 1, std::max(kWidest / bins, kLeastRank));
  const Eigen::MatrixXd right = spectrum.eigenvectors().rightCols(rank);
  const Eigen::MatrixXd left = costs * right;
  rank_ = rank;
  for (Eigen::Index bin = 0; bin < bins; ++bin) {
    leaving_.push_back(unit * leaving[bin]);
    arriving_.push_back(unit * arriving[bin]);
    for (Eigen::Index k = 0; k < rank; ++k) {
      const double length = std::pow(std::max(squares[bins - rank + k], 1e-30), 0.25);
      places_.push_back(right(bin, k) * length);
      pulls_.push_back(unit * left(bin, k) / length);
    }
  }
}

std::vector<double> TransportMaps::map_to(Masses y) const {
  if (!smoothing_) return mean_destinations(ground_, reference_, y, places_);
  const std::vector<float> map = smooth_maps_.recall({y}, [&] {
    const std::vector<double> found = smooth_map_to(y, *smoothing_);
    return std::vector<float>(found.begin(), found.end());
  });
  return {map.begin(), map.end()};
}

// A larger ε has smaller scalings, and converges sooner.
std::vector<double> TransportMaps::smooth_map_to(Masses y, double epsilon) const {
  for (const double factor : {1, 2, 4}) {
    if (auto map = smooth_destinations(ground_, reference_, y, places_, factor * epsilon))
      return std::move(*map);
  }
  return mean_destinations(ground_, reference_, y, places_);
}

// φ carries the root of each bin's mass, so that distances between embeddings estimate transport costs.
double TransportMaps::embed(Masses y, std::span<double> phi) const {
  const std::vector<double> map = map_to(y);
  for (std::size_t k = 0; k < occupied_.size(); ++k) {
    const std::size_t bin = occupied_[k];
    sdk::add_scaled(phi.subspan(k * rank_, rank_), std::sqrt(reference_[bin]), {&map[bin * rank_], rank_});
  }
  return sdk::dot(y, arriving_);
}

Decoded TransportMaps::decode(const Folded& folded) const {
  Decoded result{Array::filled({1, ground_.bins()}), folded.offset, Verdict::heuristic};
  std::vector<double> sum(rank_);
  for (std::size_t k = 0; k < occupied_.size(); ++k) {
    const double share = reference_[occupied_[k]];
    for (std::size_t j = 0; j < rank_; ++j) sum[j] = folded.phi[k * rank_ + j] / std::sqrt(share);
    result.objective += share * (ground_.is_matrix() || !(folded.mass > 0)
                                     ? put_in_cheapest(share, sum, folded.mass, result.output)
                                     : spread_on_grid(share, sum, folded.mass, result.output));
  }
  return result;
}

// Linearly between the neighbouring bins on each axis, which keeps the mean place.
double TransportMaps::spread_on_grid(double share, std::span<const double> sum, double mass, Array& z) const {
  constexpr double kRounding = 1e-9;
  std::vector<std::pair<std::size_t, double>> corners{{0, share}};
  corners.reserve(std::size_t{1} << rank_);
  double cost = 0;
  for (std::size_t j = 0; j < rank_; ++j) {
    const Axis& axis = ground_.axes()[j];
    const double place = std::clamp(sum[j] / mass, -middle(axis), middle(axis));
    cost += place * (mass * place - 2 * sum[j]);
    const double below = std::floor(place + middle(axis) + kRounding);
    const double beyond = place + middle(axis) - below;
    for (std::size_t c = corners.size(); c-- > 0;) {
      corners[c].first += static_cast<std::size_t>(below) * axis.stride;
      if (beyond < kRounding) continue;
      corners.emplace_back(corners[c].first + axis.stride, corners[c].second * beyond);
      corners[c].second *= 1 - beyond;
    }
  }
  for (const auto& [bin, part] : corners) z[bin] += part;
  return cost;
}

double TransportMaps::put_in_cheapest(double share, std::span<const double> sum, double mass,
                                      Array& z) const {
  const double tie = 1e-13 * ground_.largest_cost() * std::abs(mass);  // goes to the lower bin
  std::size_t cheapest = 0;
  double least = kInfinity;
  for (std::size_t bin = 0; bin < ground_.bins(); ++bin) {
    const double cost = mass * leaving_[bin] + sdk::dot({&pulls_[bin * rank_], rank_}, sum);
    if (cost >= least - tie) continue;
    cheapest = bin;
    least = cost;
  }
  z[cheapest] += share;
  return least;
}

}  // namespace bary::histogram
