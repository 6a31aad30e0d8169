#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/binning.hpp>
#include <bary/learners/solvers/booster.hpp>
#include <bary/learners/solvers/tree_growth.hpp>
#include <bary/sdk/values.hpp>
#include <bary/sdk/wide.hpp>

namespace bary {
namespace {

// Noisy targets are done early, in short steps. Those that go on gaining get longer ones.
double rate_of_round(double first, std::size_t round) {
  constexpr double kRoundsToDouble = 400;
  constexpr double kLongest = 0.3;
  return std::min(first * (1 + static_cast<double>(round) / kRoundsToDouble), std::max(first, kLongest));
}

// Without trees: the mean of each column, and its greatest deviation, so that floats hold the rest.
Forest constant_forest(const BoostedRows& training, std::span<const double> priors) {
  const In<double> targets = training.targets;
  Forest forest{nullptr, {}, std::vector<double>(targets.columns), std::vector<double>(targets.columns)};
  std::vector<double> masses(priors.begin(), priors.end());
  masses.resize(targets.columns);
  for (std::size_t i = 0; i < targets.rows; ++i) {
    const double weight = weight_of(training.weights, i);
    for (std::size_t j = 0; j < targets.columns; ++j) {
      if (std::isnan(targets(i, j))) continue;
      masses[j] += weight;
      forest.bias[j] += weight / masses[j] * (targets(i, j) - forest.bias[j]);
    }
  }
  for (std::size_t i = 0; i < targets.rows; ++i) {
    for (std::size_t j = 0; j < targets.columns; ++j)
      forest.scales[j] = std::fmax(forest.scales[j], std::abs(targets(i, j) - forest.bias[j]));
  }
  forest.has_weights = priors.empty();
  return forest;
}

BARY_WIDE void add_to_leaves(In<float> rows, std::span<const std::uint8_t> leaves, RowWeights weights,
                             View<double> sums) {
  for (std::size_t i = 0; i < rows.rows; ++i) {
    const double own = weight_of(weights, i);
    for (std::size_t j = 0; j < rows.columns; ++j) sums(leaves[i], j) += own * rows(i, j);
  }
}

BARY_WIDE void subtract_steps(View<float> rows, std::span<const std::uint8_t> leaves, In<float> steps) {
  for (std::size_t i = 0; i < rows.rows; ++i) {
    for (std::size_t j = 0; j < rows.columns; ++j) rows(i, j) -= steps(leaves[i], j);
  }
}

// What the trees so far leave of some targets, in the forest's scales. It is 0 where they are not observed.
class Remainder {
 public:
  Remainder(const BoostedRows& given, const Forest& forest)
      : values_(given.targets.rows(), forest.bias.size()),
        observed_(forest.has_weights ? 0 : values_.rows(), values_.columns()),
        weights_(given.weights) {
    for (std::size_t i = 0; i < values_.rows(); ++i) {
      for (std::size_t j = 0; j < values_.columns(); ++j) {
        const double gap = given.targets(i, j) - forest.bias[j];
        if (std::isnan(gap) || forest.scales[j] == 0) continue;
        values_(i, j) = static_cast<float>(gap / forest.scales[j]);
        if (has_gaps()) observed_(i, j) = 1;
      }
    }
  }

  In<float> values() const { return values_; }

  // As `grow_tree` takes them.
  Matrix<float> projected(In<float> projection) const {
    if (projection.rows == 1) return with_weights();
    Matrix<float> rows(values_.rows(), kSteeringColumns + 1);
    multiply(values().slice_columns(0, projection.rows), Op::plain, projection, Op::plain, rows.view());
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      rows(i, kSteeringColumns) = 1;
      Eigen::Array4f::Map(rows.row(i).data()) *= weight(i);
    }
    return rows;
  }

  Matrix<float> leaf_values(std::span<const std::uint8_t> leaves, const Trees& trees) const {
    Matrix<double> sums(trees.leaves(), values_.columns());
    Matrix<double> masses(trees.leaves(), has_gaps() ? values_.columns() : 1);
    by_columns([&](std::size_t first, std::size_t count) {
      Matrix<double> own(sums.rows(), count);
      add_to_leaves(values().slice_columns(first, count), leaves, weights_, own.view());
      assign(sums.view().slice_columns(first, count), own.view());
    });
    for (std::size_t i = 0; i < leaves.size(); ++i) {
      const double own = weight_of(weights_, i);
      for (std::size_t j = 0; j < masses.columns(); ++j)
        masses(leaves[i], j) += has_gaps() ? own * observed_(i, j) : own;
    }
    for (std::size_t leaf = 0; leaf < sums.rows(); ++leaf) {
      for (std::size_t j = 0; j < sums.columns(); ++j)
        sums(leaf, j) *= trees.rates.back() / (masses(leaf, has_gaps() ? j : 0) + trees.penalty);
    }
    return Matrix<float>(sums.view());
  }

  void subtract(std::span<const std::uint8_t> leaves, In<float> steps) {
    const auto work = [&](std::size_t first, std::size_t count) {
      subtract_steps(values_.view().slice(first, count), leaves.subspan(first, count), steps);
    };
    is_wide() ? parallel_pieces(leaves.size(), leaves.size(), work) : work(0, leaves.size());
    if (has_gaps()) as_matrix(values_).array() *= as_matrix(observed_).array();
  }

  // Of the first columns, each times its unit.
  double squares(const Eigen::RowVectorXf& units) const {
    double sum = 0;
    for (std::size_t i = 0; i < values_.rows(); ++i)
      sum += weight(i) * as_row(values_.row(i)).head(units.size()).cwiseProduct(units).squaredNorm();
    return sum;
  }

 private:
  Matrix<float> with_weights() const {
    Matrix<float> rows(values_.rows(), 2);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      rows(i, 0) = weight(i) * values_(i, 0);
      rows(i, 1) = weight(i);
    }
    return rows;
  }

  bool is_wide() const { return values_.columns() >= 16; }
  void by_columns(const std::function<void(std::size_t first, std::size_t count)>& work) const {
    is_wide() ? parallel_pieces(values_.columns(), values_.columns(), work) : work(0, values_.columns());
  }
  bool has_gaps() const { return observed_.rows() > 0; }
  float weight(std::size_t i) const { return static_cast<float>(weight_of(weights_, i)); }

  Matrix<float> values_;
  Matrix<float> observed_;
  RowWeights weights_;
};

// The scales of the steering columns, beside the largest.
Eigen::RowVectorXf units_of(const Forest& forest, std::size_t steering) {
  const auto scales = as_row(forest.scales).head(steering);
  return (scales / std::max(scales.maxCoeff(), 1e-300)).cast<float>();
}

// Few columns are taken as they are, each first in its turn.
Matrix<float> projection_for(const Eigen::RowVectorXf& units, std::size_t round, Random& random) {
  const std::size_t count = units.size();
  Matrix<float> projection(count, kSteeringColumns + 1);
  for (std::size_t j = 0; j < count; ++j) {
    if (count <= kSteeringColumns) {
      projection(j, (j + round) % count) = units[j];
      continue;
    }
    for (std::size_t k = 0; k < kSteeringColumns; ++k)
      projection(j, k) = units[j] * static_cast<float>(random.normal());
  }
  return projection;
}

// The round with the least error, and whether to wait any longer for a better one.
struct EarlyStopping {
  double least = kInfinity;
  std::size_t best = 0;

  void record(std::size_t rounds, double error) {
    if (error >= least) return;
    least = error;
    best = rounds;
  }
  bool is_over(std::size_t rounds) const { return rounds > best + 25 + best / 8; }
};

}  // namespace

Forest boost_trees(const BoostedRows& training, const BoostedRows& watched, const BoosterOptions& options,
                   const Monitor& monitor) {
  Forest forest = constant_forest(training, options.priors);
  Remainder remainder(training, forest);
  Remainder unseen(watched, forest);
  const Eigen::RowVectorXf units = units_of(forest, options.steering);
  const In<float> steering = remainder.values().slice_columns(0, options.steering);
  Trees trees{.binning = bins_for(training.rows, training.weights, steering, options.bins),
              .depth = options.depth,
              .penalty = options.penalty};
  const bool watches = watched.rows.size() > 0;
  const Matrix<std::uint8_t> bins = trees.binning.apply(training.rows);
  const Matrix<std::uint8_t> unseen_bins =
      watches ? trees.binning.apply(watched.rows) : Matrix<std::uint8_t>();

  Random random(options.seed);
  EarlyStopping stopping;
  std::vector<Matrix<float>> steps;
  std::vector<std::uint8_t> unseen_leaves(watched.rows.size());
  for (std::size_t round = 0; round < options.rounds && !trees.binning.variables.empty(); ++round) {
    monitor.progress("boosting", round, options.rounds);
    const auto leaves =
        grow_tree(trees, bins, remainder.projected(projection_for(units, round, random)), random);
    trees.rates.push_back(rate_of_round(options.rate, round));
    steps.push_back(remainder.leaf_values(leaves, trees));
    remainder.subtract(leaves, steps.back());
    if (watches) {
      trees.find_leaves(round, unseen_bins, unseen_leaves);
      unseen.subtract(unseen_leaves, steps.back());
      stopping.record(trees.size(), unseen.squares(units));
    }
    if (options.deadline.has_passed() || (watches && stopping.is_over(trees.size()))) break;
  }
  monitor.progress("boosting", 1, 1);

  if (watches) trees.rates.resize(stopping.best);
  trees.cuts.resize(trees.size() * trees.depth);
  forest.leaves = Matrix<float>(trees.size() * trees.leaves(), forest.bias.size());
  for (std::size_t t = 0; t < trees.size(); ++t)
    assign(forest.leaves.view().slice(t * trees.leaves(), trees.leaves()), steps[t].view());
  forest.trees = std::make_shared<const Trees>(std::move(trees));
  return forest;
}

}  // namespace bary
