#include <set>
#include <unordered_map>

#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/moments.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/model/transform.hpp>
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/wide.hpp>
#include <bary/tuning/copies.hpp>

namespace bary {
namespace {

using Firsts = std::vector<std::size_t>;  // for each example, the first of its group

constexpr std::size_t kMostCopies = 32;
constexpr std::size_t kFewestOriginals = 8;

sdk::Hash with_number(sdk::Hash hash, double x) {
  return sdk::extend(hash, std::bit_cast<sdk::Hash>(x + 0.0));
}

sdk::Hash with_cells(sdk::Hash hash, CellsView cells) {
  for (std::size_t k = 0; k < cells.size(); ++k)
    hash = cells.has_text() ? sdk::extend(hash, sdk::hash_of(cells.text(k)))
                            : with_number(hash, cells.numbers()[k]);
  return hash;
}

Firsts equal_examples(const Dataset& data, bool with_targets) {
  std::vector<sdk::Hash> hashes(data.size(), sdk::kEmptyHash);
  parallel_pieces(data.size(), 1024, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      sdk::Hash hash = data.inputs.empty() ? sdk::kEmptyHash : with_cells(sdk::kEmptyHash, data.inputs[i]);
      const auto add = [&](std::size_t j, double x) { hash = x == 0 ? hash : with_number(hash + j, x); };
      if (data.features.size() > 0) data.features.for_each(i, add);
      for (std::size_t row = 0; !data.encoded.empty() && row < data.encoded[i].size(); ++row)
        data.encoded[i].for_each(row, add);
      hashes[i] = with_targets ? with_cells(hash, data.targets[i]) : hash;
    }
  });
  std::unordered_map<sdk::Hash, std::size_t> seen;
  Firsts firsts(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) firsts[i] = seen.emplace(hashes[i], i).first->second;
  return firsts;
}

std::vector<std::size_t> originals_of(const Firsts& firsts) {
  auto originals = indices(firsts.size());
  std::erase_if(originals, [&](std::size_t i) { return firsts[i] != i; });
  return originals;
}

// That two rows are equal, and that two targets are, if all the columns were independent.
std::pair<double, double> chances_of_equality(const Problem& problem,
                                              const std::vector<std::size_t>& distinct) {
  constexpr std::size_t kPairs = 2000;
  std::unordered_map<std::size_t, double> differences;  // by column
  double other_targets = 0;
  Random random(0);
  for (std::size_t pair = 0; pair < kPairs; ++pair) {
    const std::size_t a = distinct[random.below(distinct.size())];
    const std::size_t b = distinct[random.below(distinct.size())];
    for_each_difference(problem.data.features, a, b,
                        [&](std::size_t j, double gap) { differences[j] += gap != 0; });
    other_targets += !(problem.outputs[a] == problem.outputs[b]);
  }
  const auto chance = [](double different) { return 1 - different / (kPairs + 1); };
  double of_rows = 1;
  for (const auto& [column, different] : differences) of_rows *= chance(different);
  return {of_rows, chance(other_targets)};
}

// Whether the source itself repeats some examples, and so will go on to. Independent draws leave at least 2
// N₂² / 3 N₁ triples, where Nₖ examples come k times (Cauchy–Schwarz on a mixture of Poisson counts). Files
// that overlap leave none.
bool repeats_recur(const Firsts& firsts) {
  constexpr double kFewestTriples = 10;
  constexpr double kLeastAlone = 2.0 / 3;  // of the examples; with fewer, the file was rather resampled
  std::vector<std::size_t> sizes(firsts.size());
  for (const std::size_t first : firsts) ++sizes[first];
  std::array<double, 4> counts{};
  for (const std::size_t size : sizes) ++counts[std::min<std::size_t>(size, 3)];
  if (counts[1] < kLeastAlone * static_cast<double>(firsts.size())) return false;
  const double least_triples = 2 * counts[2] * counts[2] / (3 * counts[1]);
  return counts[3] >= std::max(least_triples / 2, kFewestTriples) && counts[2] > counts[3];
}

// The rows in a few dimensions, with each column in units of its deviation; of two values, in units of their
// gap. Blocks are scaled as a whole.
Matrix<float> standard_sketch(const Dataset& data, std::span<const std::size_t> chosen) {
  constexpr std::size_t kDimensions = 24;
  const Rows rows = data.blocks.empty() ? data.features : evenly_scaled(data.features, data.blocks);
  std::vector<double> factors;
  std::vector<double> means;
  if (data.blocks.empty() && rows.width() <= budget::kWidestMoments) {
    const ColumnMoments moments = ColumnMoments::of(rows, {});
    if (!rows.sparse()) means = moments.means;
    for (std::size_t j = 0; j < rows.width(); ++j) {
      const double low = rows.sparse() ? std::min(moments.lows[j], 0.0) : moments.lows[j];
      const double variance = moments.squares[j] / moments.mass;
      const bool two_valued =
          variance > 0.999 * (moments.highs[j] - moments.means[j]) * (moments.means[j] - low);
      const double unit = two_valued ? moments.highs[j] - low : std::sqrt(variance);
      factors.push_back(unit > 0 ? 1 / unit : 0);
    }
  }
  Matrix<float> sketch(chosen.size(), std::min(rows.width(), kDimensions));
  parallel_pieces(chosen.size(), 1024, [&](std::size_t first, std::size_t count) {
    for (std::size_t k = first; k < first + count; ++k) {
      rows.for_each(chosen[k], [&](std::size_t j, double x) {
        const double value = (x - (means.empty() ? 0 : means[j])) * (factors.empty() ? 1 : factors[j]);
        sketch(k, j % kDimensions) +=
            static_cast<float>(sdk::extend(sdk::kEmptyHash, j) >> 63 == 0 ? value : -value);
      });
    }
  });
  return sketch;
}

BARY_WIDE void add_squared_gaps(const float* values, float own, std::span<float> squares) {
  for (std::size_t t = 0; t < squares.size(); ++t) squares[t] += (values[t] - own) * (values[t] - own);
}

// At least `count` of the values are no greater, and seldom many more: it is that far up among the minima of
// some lanes.
float bound_on_least(std::span<const float> values, std::size_t count) {
  using Lanes = Eigen::Array<float, 2 * kMostCopies, 1>;
  Lanes minima = Lanes::Constant(std::numeric_limits<float>::infinity());
  for (std::size_t first = 0; first + minima.size() <= values.size(); first += minima.size())
    minima = minima.min(Lanes::Map(&values[first]));
  std::nth_element(minima.data(), &minima[count], minima.data() + minima.size());
  return minima[count];
}

// Rows are sorted along one direction, and only those within a window of that order are compared.
class NearRows {
 public:
  explicit NearRows(const Matrix<float>& sketch) : order_(indices(sketch.rows())) {
    Eigen::VectorXf direction(sketch.columns());
    Random random(0);
    for (float& entry : direction) entry = static_cast<float>(random.normal());
    const Eigen::VectorXf along = as_matrix(sketch).lazyProduct(direction);
    std::ranges::stable_sort(order_, {}, [&](std::size_t k) { return along[k]; });
    columns_ = transposed<float>(pick_rows(sketch.view(), order_).view());
    typical_ = std::sqrt(typical_distance(Family::gaussian, Rows(View<const float>(sketch))));

    // Twice as many neighbours lie within 2^(1/dimension) times the distance.
    std::vector<double> growths;
    for (const std::size_t k : random.subset(order_.size(), kProbes)) {
      const Nearest& near = probes_.emplace_back(nearest(k));
      growths.push_back(std::log2((near.back().first + 1e-30) / (near[near.size() / 2 - 1].first + 1e-30)));
    }
    std::ranges::sort(growths);
    dimension_ = std::clamp(1 / growths[growths.size() / 2], 1.0, 8.0);
  }

  bool has_copies() const {
    constexpr std::size_t kShare = 20;  // one in so many
    return kShare *
               std::ranges::count_if(probes_, [&](const Nearest& near) { return count_copies(near) > 0; }) >
           probes_.size();
  }

  // For each row of the sketch, those that are its copies.
  std::vector<std::vector<std::size_t>> copies() const {
    std::vector<std::vector<std::size_t>> all(order_.size());
    parallel_for(order_.size(), [&](std::size_t k) {
      const Nearest near = nearest(k);
      for (const auto& [distance, other] : std::span(near).first(count_copies(near)))
        all[order_[k]].push_back(order_[other]);
    });
    return all;
  }

 private:
  using Nearest = std::vector<std::pair<float, std::size_t>>;  // distances and places in the order, ascending
  static constexpr std::size_t kProbes = 200;
  static constexpr std::size_t kWindow = 4000;

  Nearest nearest(std::size_t k) const {
    const std::size_t length = std::min(kWindow, order_.size());
    const std::size_t first = std::min(k - std::min(k, length / 2), order_.size() - length);
    std::vector<float> squares(length);
    for (std::size_t j = 0; j < columns_.rows(); ++j)
      add_squared_gaps(&columns_.row(j)[first], columns_(j, k), squares);
    const std::size_t count = std::min(kMostCopies, length / 2);
    squares[k - first] = std::numeric_limits<float>::infinity();
    const float bar = bound_on_least(squares, count);
    Nearest near;
    for (std::size_t t = 0; t < length; ++t) {
      if (squares[t] <= bar) near.emplace_back(squares[t], first + t);
    }
    std::ranges::sort(near);
    near.resize(count);
    for (auto& [distance, place] : near) distance = std::sqrt(distance);
    return near;
  }

  // Among random points, the neighbour after the k-th is r times as far with the chance r^(−k · dimension).
  std::size_t count_copies(const Nearest& near) const {
    constexpr double kChance = 1e-3;
    constexpr double kLeastRatio = 2;
    constexpr double kFarthest = 0.4;  // of the typical distance
    std::size_t count = 0;
    for (std::size_t k = 1; k < near.size() && near[k - 1].first <= kFarthest * typical_; ++k) {
      const double ratio = near[k].first / (near[k - 1].first + 1e-30);
      if (ratio >= kLeastRatio && std::pow(ratio, -dimension_ * static_cast<double>(k)) < kChance) count = k;
    }
    return count;
  }

  std::vector<std::size_t> order_;
  Matrix<float> columns_;  // of the sorted sketch
  double typical_;
  std::vector<Nearest> probes_;
  double dimension_;
};

// A forest in which each example points to an earlier one of its group, or to itself.
void join_groups(Firsts& parents, std::size_t a, std::size_t b) {
  while (parents[a] != a) a = parents[a];
  while (parents[b] != b) b = parents[b];
  parents[std::max(a, b)] = std::min(a, b);
}

void join_near_copies(const Dataset& data, const std::vector<std::size_t>& distinct, Firsts& firsts) {
  const Matrix<float> sketch = standard_sketch(data, distinct);
  if (!as_matrix(sketch).allFinite()) return;
  const NearRows near(sketch);
  if (!near.has_copies()) return;
  const auto copies = near.copies();
  for (std::size_t k = 0; k < copies.size(); ++k) {
    for (const std::size_t other : copies[k]) join_groups(firsts, distinct[k], distinct[other]);
  }
  for (std::size_t& first : firsts) first = firsts[first];
}

// Rows in which every input is missing are equal, and yet of different subjects.
bool is_all_gaps(const Dataset& data, std::size_t row) {
  const auto flags = std::ranges::find(data.blocks, FeatureBlock::Kind::indicators, &FeatureBlock::kind);
  if (flags == data.blocks.end() || data.features.size() == 0) return false;
  bool has_other = false;
  data.features.for_each(row, [&](std::size_t j, double x) {
    has_other = has_other || (x != 0 && (j < flags->first || j >= flags->end()));
  });
  return !has_other;
}

Firsts copies_in_table(const Problem& problem) {
  constexpr double kRare = 0.01;  // the chance that a row has a twin
  const Firsts equal = equal_examples(problem.data, false);
  const auto distinct = originals_of(equal);
  Firsts firsts = indices(problem.size());
  if (distinct.size() < kFewestOriginals) return firsts;
  if (distinct.size() < problem.size() && !repeats_recur(equal)) {
    const auto [of_rows, of_targets] = chances_of_equality(problem, distinct);
    const auto n = static_cast<double>(problem.size());
    if (n * of_rows < kRare) {
      firsts = equal;
    } else if (n * of_rows * of_targets < kRare) {
      firsts = equal_examples(problem.data, true);
    }
  }
  if (distinct.size() > kMostCopies) join_near_copies(problem.data, distinct, firsts);
  return firsts;
}

}  // namespace

std::vector<double> merged_weights(const Dataset& data) {
  const Firsts firsts = equal_examples(data, true);
  std::vector<double> weights(firsts.size());
  for (std::size_t i = 0; i < firsts.size(); ++i) weights[firsts[i]] += weight_of(data.weights, i);
  return weights;
}

Rows without_repeats(const Rows& rows) {
  return rows.select(originals_of(equal_examples({.features = rows}, false)));
}

std::vector<std::size_t> find_copies(const Problem& problem) {
  const Dataset& data = problem.data;
  Firsts firsts = data.inputs.empty() ? copies_in_table(problem) : equal_examples(data, true);
  const std::size_t originals = originals_of(firsts).size();
  if (originals < kFewestOriginals || originals == problem.size()) return indices(problem.size());
  std::vector<std::size_t> sizes(firsts.size());
  for (const std::size_t first : firsts) ++sizes[first];
  std::map<std::vector<double>, std::set<std::size_t>> groups_of_class;
  const bool has_classes = data.inputs.empty() && problem.space.listed_outputs() > 0;
  const auto class_of = [&](std::size_t i) {
    return std::vector(problem.outputs[i].begin(), problem.outputs[i].end());
  };
  for (std::size_t i = 0; i < firsts.size() && has_classes; ++i) {
    auto& groups = groups_of_class[class_of(i)];
    if (groups.size() < 2) groups.insert(firsts[i]);
  }
  const auto is_whole_class = [&](std::size_t first) {
    return has_classes && groups_of_class[class_of(first)].size() == 1;
  };
  // A rare class may have one subject, which is then no larger than those of the other classes.
  std::size_t largest_subject = 0;
  for (const std::size_t first : originals_of(firsts)) {
    if (!is_whole_class(first) && sizes[first] <= kMostCopies)
      largest_subject = std::max(largest_subject, sizes[first]);
  }
  const Firsts repeats = equal_examples(data, true);
  Firsts kept = firsts;
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    const bool is_class = is_whole_class(firsts[i]) && sizes[firsts[i]] > largest_subject;
    const std::size_t most =
        repeats[i] == firsts[i] ? std::max(kMostCopies, firsts.size() / kFewestOriginals) : kMostCopies;
    if (sizes[firsts[i]] > most || is_class || is_all_gaps(data, i)) kept[i] = i;
  }
  return kept;
}

}  // namespace bary
