#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/dataset.hpp>
#include <bary/data/ranks.hpp>
#include <bary/learners/solvers/binning.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// By the gain of a leaf for the rows that store the feature. One that most rows store is always read.
std::vector<std::size_t> features_to_read(const Rows& rows, RowWeights weights, In<float> targets) {
  constexpr std::size_t kMostSparse = 2048;
  constexpr std::size_t kMostTargets = 32;
  if (!rows.sparse() || rows.width() <= kMostSparse) return indices(rows.width());
  const Ranks stored(std::get<SparseView>(rows.storage()).indices);
  Matrix<float> sums(stored.members().size(), std::min(targets.columns, kMostTargets));
  std::vector<double> masses(sums.rows());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Eigen::RowVectorXf folded = Eigen::RowVectorXf::Zero(sums.columns());
    for (std::size_t j = 0; j < targets.columns; ++j) folded[j % sums.columns()] += targets(i, j);
    folded *= static_cast<float>(weight_of(weights, i));
    rows.for_each(i, [&](std::size_t j, double /*x*/) {
      as_row(sums.row(stored.rank(j))) += folded;
      masses[stored.rank(j)] += weight_of(weights, i);
    });
  }
  const double mass = mass_of(weights, rows.size());
  const double penalty = 10 * mass / static_cast<double>(rows.size());
  std::vector<double> gains(masses.size());
  for (std::size_t k = 0; k < gains.size(); ++k)
    gains[k] = 2 * masses[k] > mass ? kInfinity : as_row(sums.row(k)).squaredNorm() / (masses[k] + penalty);
  auto chosen = indices(gains.size());
  std::ranges::stable_sort(chosen, std::greater(), [&](std::size_t k) { return gains[k]; });
  chosen.resize(std::min(chosen.size(), kMostSparse));
  std::ranges::sort(chosen);
  for (std::size_t& k : chosen) k = stored.members()[k];
  return chosen;
}

// Half way between neighbouring values. A value that fills many bins leaves them to the others.
std::vector<double> edges_between(std::span<const double> values, RowWeights weights, std::size_t bins) {
  std::vector<std::pair<double, double>> sorted(values.size());  // a value and its weight
  for (std::size_t i = 0; i < values.size(); ++i) sorted[i] = {values[i], weight_of(weights, i)};
  std::ranges::sort(sorted);
  std::vector<std::pair<double, double>> distinct;
  for (const auto& [value, weight] : sorted) {
    if (distinct.empty() || distinct.back().first != value) distinct.emplace_back(value, 0);
    distinct.back().second += weight;
  }
  const double fair = mass_of(weights, values.size()) / static_cast<double>(bins);
  double left = 0;
  for (auto& [value, weight] : distinct) {
    weight = std::min(weight, fair);
    left += weight;
  }
  std::vector<double> edges;
  double filled = 0;
  for (std::size_t k = 0; k + 1 < distinct.size() && edges.size() + 1 < bins; ++k) {
    filled += distinct[k].second;
    const std::size_t bins_left = bins - edges.size();
    if (distinct.size() - k > bins_left && filled * static_cast<double>(bins_left) < left) continue;
    edges.push_back(std::midpoint(distinct[k].first, distinct[k + 1].first));
    left -= std::exchange(filled, 0);
  }
  return edges;
}

}  // namespace

Binning bins_for(const Rows& rows, RowWeights weights, In<float> targets, std::size_t bins) {
  constexpr std::size_t kSampleValues = 1 << 23;
  constexpr std::size_t kFewestSampled = 2000;
  Binning binning{.width = rows.width(), .features = features_to_read(rows, weights, targets)};
  const auto chosen =
      Random(0).subset(rows.size(), std::max(kSampleValues / (binning.features.size() + 1), kFewestSampled));
  const Matrix<double> values = feature_values(rows.select(chosen), binning.features);
  const std::vector<double> sampled_weights = pick(weights, chosen);

  for (const FeatureRun& places : variables_of(values, Binning::kMostBins - 1))
    binning.variables.push_back({places, {}});
  parallel_for(binning.variables.size(), [&](std::size_t v) {
    Variable& variable = binning.variables[v];
    if (!variable.is_category()) {
      variable.edges = edges_between(values.row(variable.places.first), sampled_weights, bins);
      return;
    }
    for (std::size_t k = variable.places.first; k < variable.places.end(); ++k) {
      const auto [low, high] = std::ranges::minmax(values.row(k));
      variable.edges.push_back(low < high ? std::midpoint(low, high) : kInfinity);
    }
  });
  std::erase_if(binning.variables, [](const Variable& variable) { return variable.edges.empty(); });
  return binning;
}

}  // namespace bary
