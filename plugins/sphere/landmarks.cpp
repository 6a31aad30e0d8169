#include "landmarks.hpp"

#include <bary/sdk/census.hpp>

namespace bary::sphere {
namespace {

constexpr double kDrift = 1e4;
constexpr double kJitter = 1e-9;  // for landmarks that differ by rounding

double chord(std::span<const double> a, std::span<const double> b) {
  return std::sqrt(sdk::squared_distance(a, b));
}

// The chords together have a small say in the squared error of φ, which steers tuning and trees.
double share_of_chords(std::size_t landmarks) { return std::sqrt(0.25 / static_cast<double>(landmarks)); }

// The sampled targets, each with the nearest of the landmarks so far.
class Regions {
 public:
  explicit Regions(const std::vector<sdk::CountedRow>& sample)
      : sample_(sample), nearest_(sample.size()), distances_(sample.size(), kInfinity) {}

  void add(const sdk::Point& landmark) {
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      const double distance = chord(sample_[i].values, landmark);
      if (distance >= distances_[i]) continue;
      distances_[i] = distance;
      nearest_[i] = count_;
    }
    ++count_;
  }

  // The farthest target of the region whose targets have the longest way in all.
  const sdk::Point& worst_served() const {
    std::vector<double> ways(count_);
    for (std::size_t i = 0; i < sample_.size(); ++i) ways[nearest_[i]] += sample_[i].count * distances_[i];
    const std::size_t region = std::max_element(ways.begin(), ways.end()) - ways.begin();
    std::size_t farthest = 0;
    double longest = 0;
    for (std::size_t i = 0; i < sample_.size(); ++i) {
      if (nearest_[i] != region || distances_[i] <= longest) continue;
      longest = distances_[i];
      farthest = i;
    }
    return sample_[farthest].values;
  }

 private:
  const std::vector<sdk::CountedRow>& sample_;
  std::vector<std::size_t> nearest_;
  std::vector<double> distances_;
  std::size_t count_ = 0;
};

}  // namespace

Landmarks::Landmarks(std::size_t most) : most_(most), sample_(sdk::kSampledPerNode * most) {}

void Landmarks::observe(std::span<const double> y) {
  if (most_ == 0) return;
  rows_ += 1;
  sample_.add(y);
}

void Landmarks::save(ByteWriter& state) const {
  sample_.save(state);
  state(rows_, points_, atoms_, exact_);
}

void Landmarks::merge(ByteReader& state, std::size_t dimension) {
  ByteReader::require(dimension < std::size_t{1} << 32);
  sample_.merge(state, dimension);
  rows_ += state.read<double>();
  auto points = state.read<std::vector<sdk::Point>>();
  const auto atoms = state.read<std::size_t>();
  const auto exact = state.read<bool>();
  if (points.empty()) return;
  ByteReader::require(points.size() <= most_);
  for (const sdk::Point& point : points)
    ByteReader::require(point.size() == dimension && std::abs(sdk::norm(point) - 1) < 1e-9);
  exact_ = exact && (empty() || (exact_ && points == points_));
  points_ = std::move(points);
  atoms_ = atoms;
}

void Landmarks::freeze(bool only_exact) {
  if (!sample_.empty()) {
    const auto sample = std::exchange(sample_, sdk::Sketch(sdk::kSampledPerNode * most_)).rows();
    exact_ = empty() && sample.size() <= most_;
    if (exact_) {
      for (const sdk::CountedRow& row : sample) points_.push_back(row.values);
    } else if (empty() && !only_exact) {
      choose(sample);
    }
  }
  rows_ = 0;
  if (!empty()) factorise();
}

void Landmarks::choose(const std::vector<sdk::CountedRow>& sample) {
  Regions regions(sample);
  const auto add = [&](const sdk::Point& point) {
    points_.push_back(point);
    regions.add(point);
  };
  for (const sdk::CountedRow& row : sample) {
    if (row.count >= sdk::count_of_atom(rows_, most_) && points_.size() < most_) add(row.values);
  }
  atoms_ = points_.size();
  if (empty()) add(sample.front().values);
  while (points_.size() < most_) add(regions.worst_served());
}

// With u the offsets, the covariance is |uᵢ| + |uⱼ| − |uᵢ − uⱼ| + 2 kDrift ⟨uᵢ, uⱼ⟩. Row 0 is all zeros.
void Landmarks::factorise() {
  extent_ = 0;
  for (const sdk::Point& point : points_) extent_ = std::max(extent_, chord(point, points_[0]));
  if (extent_ < 1e-12) extent_ = 1;
  offsets_ = points_;
  for (sdk::Point& offset : offsets_) {
    sdk::add_scaled(offset, -1, points_[0]);
    sdk::scale_by(offset, 1 / extent_);
  }
  factor_.assign(points_.size(), {});
  for (std::size_t i = 0; i < points_.size(); ++i) {
    sdk::Point& row = factor_[i];
    for (std::size_t j = 0; j <= i; ++j) {
      const sdk::Point& a = offsets_[i];
      const sdk::Point& b = offsets_[j];
      const double covariance = sdk::norm(a) + sdk::norm(b) - chord(a, b) + 2 * kDrift * sdk::dot(a, b);
      const double rest = covariance - sdk::dot(row, factor_[j]);
      row.push_back(j < i ? rest / factor_[j][j] : std::sqrt(std::max(rest, kJitter)));
    }
  }
}

void Landmarks::embed(std::span<const double> y, std::span<double> phi) const {
  for (std::size_t k = 0; k < y.size(); ++k) phi[k] = (y[k] - points_[0][k]) / extent_;
  const double unit = share_of_chords(points_.size()) / extent_;
  for (std::size_t j = 0; j < points_.size(); ++j) phi[y.size() + j] = unit * chord(y, points_[j]);
}

std::vector<double> Landmarks::weights(std::span<const double> phi, double mass) const {
  const auto offset = phi.first(points_[0].size());
  const auto chords = phi.subspan(offset.size());
  const double share = share_of_chords(points_.size());
  std::vector<double> weights(points_.size());
  for (std::size_t j = 1; j < weights.size(); ++j) {
    const double covariance = (chords[0] - chords[j]) / share + mass * sdk::norm(offsets_[j]) +
                              2 * kDrift * sdk::dot(offsets_[j], offset);
    weights[j] = (covariance - sdk::dot(std::span(weights).first(j), factor_[j])) / factor_[j][j];
  }
  for (std::size_t j = weights.size() - 1; j > 0; --j) {
    weights[j] /= factor_[j][j];
    sdk::add_scaled(std::span(weights).first(j), -weights[j], factor_[j]);
  }
  weights[0] = mass - std::reduce(weights.begin() + 1, weights.end());
  return weights;
}

double Landmarks::spacing_at(const sdk::Point& z) const {
  std::vector<double> distances;
  distances.reserve(points_.size());
  for (const sdk::Point& point : points_) distances.push_back(chord(z, point));
  const std::size_t nearest = std::min_element(distances.begin(), distances.end()) - distances.begin();
  if (nearest < atoms_ || points_.size() < 2) return 0;
  distances[nearest] = kInfinity;
  return *std::min_element(distances.begin(), distances.end());
}

}  // namespace bary::sphere
