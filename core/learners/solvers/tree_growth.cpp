#include <cstring>

#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/tree_growth.hpp>
#include <bary/sdk/wide.hpp>

namespace bary {
namespace {

// Rounding must not decide between cuts that are as good, so the earlier stays.
bool is_gain(double score, double best) { return score > best * (1 + 1e-5); }

struct ScoredCut {
  Cut cut{};
  double score = -1;
};

// The sums of the residuals, of kWidth numbers with the mass last, for each bin of a variable and each node.
// The nodes of one bin lie together, so that one vector takes several of them along the bins.
template <std::size_t kWidth>
class Histogram {
 public:
  typedef float Cell __attribute__((vector_size(kWidth * sizeof(float))));  // NOLINT(modernize-use-using)

  Histogram() = default;
  // Its memory must hold zeros, and does so again after `find_cut`.
  Histogram(const Variable& variable, std::size_t level, std::vector<float>& memory)
      : variable_(&variable), stride_(std::max(kWidth << level, kLanes)) {
    memory.resize(std::max(memory.size(), variable.bins() * stride_));
    sums_ = memory.data();
  }

  void add(std::size_t bin, std::size_t node, Cell residual) const {
    float* const place = sums_ + bin * stride_ + node * kWidth;
    Cell sums;
    std::memcpy(&sums, place, sizeof sums);
    sums += residual;
    std::memcpy(place, &sums, sizeof sums);
  }

  [[gnu::always_inline]] void find_cut(float penalty, ScoredCut& best) const {
    const auto order = order_of_bins(penalty);
    std::vector<float> totals(stride_);
    std::vector<float> lefts(stride_);
    for (const std::size_t bin : order) {
      for (std::size_t k = 0; k < stride_; ++k) totals[k] += sums_[bin * stride_ + k];
    }
    std::size_t last_left = 0;
    for (std::size_t k = 0; k < order.size(); ++k) {
      const float score = move_left(sums_ + order[k] * stride_, lefts.data(), totals.data(), penalty);
      if (k + 1 == order.size() || !is_gain(score, best.score)) continue;
      best.score = score;
      last_left = k;
    }
    for (const std::size_t bin : std::span(order).subspan(last_left + 1)) best.cut.send_right(bin);
  }

 private:
  static constexpr std::size_t kLanes = 8;
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

  // Those of a category are shrunk, so that a rare one does not go to an end by chance.
  std::vector<std::size_t> order_of_bins(float penalty) const {
    constexpr float kShrinking = 3;  // times the penalty
    auto order = indices(variable_->bins());
    if (!variable_->is_category()) return order;
    std::vector<float> means(order.size());
    for (const std::size_t bin : order) {
      float sum = 0;
      float mass = kShrinking * penalty;
      for (std::size_t k = bin * stride_; k < (bin + 1) * stride_; k += kWidth) {
        sum += sums_[k];
        mass += sums_[k + kWidth - 1];
      }
      means[bin] = sum / mass;
    }
    std::ranges::stable_sort(order, {}, [&](std::size_t bin) { return means[bin]; });
    return order;
  }

  // Empties a bin into the left side, and returns the score of a cut after it.
  [[gnu::always_inline]] float move_left(float* bin, float* lefts, const float* totals, float penalty) const {
    constexpr int kLast = kWidth - 1;
    Lanes scores{};
    for (std::size_t k = 0; k < stride_; k += kLanes) {
      Lanes left;
      Lanes moved;
      Lanes right;
      std::memcpy(&left, lefts + k, sizeof left);
      std::memcpy(&moved, bin + k, sizeof moved);
      std::memcpy(&right, totals + k, sizeof right);
      left += moved;
      right -= left;
      std::memcpy(lefts + k, &left, sizeof left);
      std::fill_n(bin + k, kLanes, 0);
      const Lanes left_mass =
          penalty + __builtin_shufflevector(left, left, kLast, 1 | kLast, 2 | kLast, 3 | kLast, 4 | kLast,
                                            5 | kLast, 6 | kLast, 7 | kLast);
      Lanes right_mass = __builtin_shufflevector(right, right, kLast, 1 | kLast, 2 | kLast, 3 | kLast,
                                                 4 | kLast, 5 | kLast, 6 | kLast, 7 | kLast);
      right_mass = penalty + (right_mass < 0 ? -right_mass : right_mass);
      scores += left * left / left_mass + right * right / right_mass;
    }
    float score = 0;
    for (std::size_t lane = 0; lane < kLanes; ++lane) {
      if (lane % kWidth != kLast) score += scores[lane];
    }
    return score;
  }

  const Variable* variable_ = nullptr;
  std::size_t stride_ = 0;  // from one bin to the next
  float* sums_ = nullptr;
};

struct GrowingLevel {
  const Trees& trees;
  In<std::uint8_t> bins;
  In<float> residuals;
  std::span<const std::uint8_t> nodes;
  std::size_t level;
};

// Rows that fall in one cell wait for each other, so up to so many variables are filled together.
constexpr std::size_t kTogether = 4;

template <std::size_t kWidth, std::size_t kCount>
[[gnu::always_inline]] inline void cut_together(const GrowingLevel& at, ScoredCut* cuts) {
  thread_local std::array<std::vector<float>, kCount> memories;
  std::array<Histogram<kWidth>, kCount> histograms;
  std::array<const std::uint8_t*, kCount> bins{};
  for (std::size_t k = 0; k < kCount; ++k) {
    histograms[k] = {at.trees.binning.variables[cuts[k].cut.variable], at.level, memories[k]};
    bins[k] = at.bins.row(cuts[k].cut.variable).data();
  }
  const auto nodes = at.nodes;
  const float* const residuals = at.residuals.data;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const std::size_t node = nodes[i];
    typename Histogram<kWidth>::Cell residual;
    std::memcpy(&residual, residuals + i * kWidth, sizeof residual);
#pragma GCC unroll 4
    for (std::size_t k = 0; k < kCount; ++k) histograms[k].add(bins[k][i], node, residual);
  }
  for (std::size_t k = 0; k < kCount; ++k)
    histograms[k].find_cut(static_cast<float>(at.trees.penalty), cuts[k]);
}

template <std::size_t kWidth>
[[gnu::always_inline]] inline void cut_all(const GrowingLevel& at, std::span<ScoredCut> cuts) {
  for (; cuts.size() >= kTogether; cuts = cuts.subspan(kTogether))
    cut_together<kWidth, kTogether>(at, cuts.data());
  if (cuts.size() == 3) cut_together<kWidth, 3>(at, cuts.data());
  if (cuts.size() == 2) cut_together<kWidth, 2>(at, cuts.data());
  if (cuts.size() == 1) cut_together<kWidth, 1>(at, cuts.data());
}

// Of the variables that the cuts name.
BARY_WIDE void find_cuts(const GrowingLevel& at, std::span<ScoredCut> cuts) {
  at.residuals.columns == 2 ? cut_all<2>(at, cuts) : cut_all<kSteeringColumns + 1>(at, cuts);
}

// Fewer than all make the trees differ, and of very many it saves time.
std::size_t variables_to_try(std::size_t all) {
  const auto count = static_cast<double>(all);
  return static_cast<std::size_t>(std::ceil(std::min(0.7 * count, 10 * std::sqrt(count))));
}

}  // namespace

std::vector<std::uint8_t> grow_tree(Trees& trees, In<std::uint8_t> bins, In<float> residuals,
                                    Random& random) {
  const std::size_t variables = trees.binning.variables.size();
  std::vector<std::uint8_t> nodes(residuals.rows);
  for (std::size_t level = 0; level < trees.depth; ++level) {
    std::vector<ScoredCut> cuts;
    for (const std::size_t variable : random.subset(variables, variables_to_try(variables)))
      cuts.push_back({{.variable = static_cast<std::uint32_t>(variable)}});
    parallel_pieces(cuts.size(), 16, [&](std::size_t first, std::size_t count) {
      find_cuts({trees, bins, residuals, nodes, level}, std::span(cuts).subspan(first, count));
    });
    ScoredCut best;
    for (const ScoredCut& cut : cuts) {
      if (is_gain(cut.score, best.score)) best = cut;
    }
    best.cut.descend(bins, nodes);
    trees.cuts.push_back(best.cut);
  }
  return nodes;
}

}  // namespace bary
