#include <bary/algebra/eigen.hpp>
#include <bary/data/variables.hpp>
#include <bary/learners/metric.hpp>
#include <bary/learners/sketch.hpp>
#include <bary/learners/solvers/metric_descent.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// Those whose features are few enough to be taken one by one.
FeatureBlocks narrow_blocks(const Rows& rows, FeatureBlocks blocks) {
  constexpr std::size_t kWidestColumns = 30'000;
  constexpr std::size_t kWidestSparseColumns = 4096;
  constexpr std::size_t kWidestSparseBlock = 256;
  if (blocks.empty()) blocks = {{kPlainBlock, 0, rows.width(), FeatureBlock::Kind::columns, rows.sparse()}};
  std::erase_if(blocks, [](const FeatureBlock& block) {
    if (!block.sparse) return block.width > kWidestColumns;
    return block.width >
           (block.kind == FeatureBlock::Kind::columns ? kWidestSparseColumns : kWidestSparseBlock);
  });
  return blocks;
}

struct MetricStart {
  MetricMap map;
  std::vector<std::size_t> groups;
};

// A group for each variable among the plain columns, and one for each other block.
MetricStart identity_for(const Parts& parts) {
  MetricStart start;
  start.map.width = parts.rows.width();
  const auto add_group = [&](FeatureRun run) {
    start.groups.resize(start.groups.size() + run.width, start.groups.empty() ? 0 : start.groups.back() + 1);
    std::ranges::copy(indices(run.width, run.first), std::back_inserter(start.map.features));
  };
  for (const FeatureBlock& block : narrow_blocks(parts.rows, parts.blocks)) {
    if (block.kind != FeatureBlock::Kind::columns) {
      add_group({block.first, block.width});
      continue;
    }
    for (const FeatureRun& run : variables_of(feature_values(parts.rows, indices(block.width)), SIZE_MAX))
      add_group(run);
  }
  start.map.relevances.assign(start.groups.size(), 1);
  return start;
}

// Standardising sets a rare category far from all the others. This puts those of one column equally far
// apart.
void level_categories(const Parts& parts, MetricMap& map) {
  const Rows plain = plain_columns(parts.rows, parts.blocks);
  if (plain.width() == 0 || map.features.front() != 0) return;
  const Matrix<double> values = feature_values(plain, indices(plain.width()));
  for (const FeatureRun& run : variables_of(values, SIZE_MAX)) {
    for (std::size_t j = run.first; j < run.end() && run.width > 1; ++j) {
      const auto [low, high] = std::ranges::minmax(values.row(j));
      if (low < high) map.relevances[j] = 1 / (high - low);
    }
  }
}

// They start short and at random, and the gradient draws them out.
Matrix<double> first_directions(std::size_t features, std::uint64_t seed) {
  constexpr std::size_t kDirections = 12;
  Matrix<double> directions(std::min(features, kDirections), features);
  Random random(seed);
  for (double& entry : directions.span()) entry = 0.1 * random.normal() / std::sqrt(directions.rows());
  return directions;
}

Parts metric_sample(const Problem& problem, std::uint64_t seed) {
  const double entries = std::max(problem.data.features.entries(), 1.0);
  const double most = std::clamp<double>(budget::kMetricEntries / entries, 1000, budget::kMetricParts);
  return Parts::of(problem, {static_cast<std::size_t>(most), seed});
}

}  // namespace

bool can_learn_metric(const Space& space, const Rows& rows, const FeatureBlocks& blocks) {
  const FeatureBlocks narrow = narrow_blocks(rows, blocks);
  const bool has_columns = !narrow.empty() && narrow.front().kind == FeatureBlock::Kind::columns;
  const bool has_choice = has_columns ? rows.width() > 1 : narrow.size() > 1;
  return has_choice && has_outputs(space) && Sketch::suits(space);
}

Settings settings_of_rows(const Settings& settings) {
  Settings own{.scale = settings.scale, .block_weights = settings.block_weights, .metric = settings.metric};
  if (settings.metric != Metric::none && settings.kernel.family == Family::laplacian)
    own.kernel.family = Family::laplacian;
  return own;
}

void MetricCache::transform(Parts& parts, const Problem& problem, const Settings& settings,
                            const Resources& resources, const Monitor& monitor) {
  if (settings.metric == Metric::none) return parts.transform(settings.scale, settings.block_weights);
  parts.apply(learn(problem, settings_of_rows(settings), resources, monitor));
}

Transforms MetricCache::learn(const Problem& problem, const Settings& settings, const Resources& resources,
                              const Monitor& monitor) {
  constexpr std::size_t kTargetColumns = 32;
  std::unique_lock lock(mutex_);
  const auto known = std::ranges::find(learned_, settings, &std::pair<Settings, Transforms>::first);
  if (known != learned_.end()) return known->second;
  lock.unlock();

  Parts parts = metric_sample(problem, resources.seed);
  if (settings.metric == Metric::full) {
    Settings first = settings;
    first.metric = Metric::relevance;
    parts.apply(learn(problem, first, resources, monitor));
  } else {
    parts.transform(settings.scale, settings.block_weights);
  }
  auto [map, groups] = identity_for(parts);
  if (settings.metric == Metric::full) {
    map.directions = first_directions(map.features.size(), resources.seed);
  } else if (settings.scale != Scale::none) {
    level_categories(parts, map);
  }
  const Matrix<double> targets = Sketch(problem.space, parts.outputs, kTargetColumns).of(parts.outputs);
  const MetricTask task{.rows = parts.rows,
                        .targets = targets,
                        .weights = parts.weights,
                        .family = settings.kernel.family,
                        .groups = groups,
                        .seed = resources.seed + parts.transforms.size(),
                        .deadline = resources.deadline};
  parts.transforms.push_back(std::make_shared<MetricMap>(descend_metric(std::move(map), task, monitor)));
  lock.lock();
  learned_.emplace_back(settings, parts.transforms);
  return parts.transforms;
}

}  // namespace bary
