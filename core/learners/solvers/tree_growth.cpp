#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/learners/solvers/tree_growth.hpp>

namespace bary {
namespace {

using Sums = Eigen::Array4f;  // of rows of residuals
constexpr int kMass = kSteeringColumns;

// Rounding must not decide between cuts that are as good, so the earlier stays.
bool is_gain(double score, double best) { return score > best * (1 + 1e-5); }

// The sums in each bin, node after node.
void fill_histogram(std::span<const std::uint8_t> bins, std::span<const std::uint8_t> nodes,
                    In<float> residuals, std::size_t count, std::span<Sums> histogram) {
  std::ranges::fill(histogram, Sums::Zero());
  for (std::size_t i = 0; i < bins.size(); ++i)
    histogram[nodes[i] * count + bins[i]] += Sums::Map(&residuals(i, 0));
}

// Those of a category are shrunk, so that a rare one does not go to an end by chance.
std::vector<std::size_t> order_of_bins(const Variable& variable, std::span<const Sums> histogram,
                                       float penalty) {
  constexpr float kShrinking = 3;  // times the penalty
  auto order = indices(variable.bins());
  if (!variable.is_category()) return order;
  std::vector<Sums> totals(order.size(), Sums::Zero());
  for (std::size_t first = 0; first < histogram.size(); first += order.size()) {
    for (const std::size_t bin : order) totals[bin] += histogram[first + bin];
  }
  std::ranges::stable_sort(order, {}, [&](std::size_t bin) {
    return totals[bin][0] / (totals[bin][kMass] + kShrinking * penalty);
  });
  return order;
}

struct ScoredCut {
  Cut cut{};
  double score = -1;
};

ScoredCut best_cut(const Variable& variable, std::span<const Sums> histogram, float penalty) {
  const auto order = order_of_bins(variable, histogram, penalty);
  std::vector<Sums> scores(order.size() - 1, Sums::Zero());  // of a cut after each bin, by column
  for (std::size_t first = 0; first < histogram.size(); first += order.size()) {
    const auto node = histogram.subspan(first, order.size());
    Sums total = Sums::Zero();
    for (const Sums& sums : node) total += sums;
    if (total[kMass] == 0) continue;
    Sums left = Sums::Zero();
    for (std::size_t k = 0; k < scores.size(); ++k) {
      left += node[order[k]];
      const Sums right = total - left;
      scores[k] +=
          left.square() / (left[kMass] + penalty) + right.square() / (std::abs(right[kMass]) + penalty);
    }
  }
  ScoredCut best;
  std::size_t last_left = 0;
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const double score = scores[k].head<kSteeringColumns>().sum();
    if (!is_gain(score, best.score)) continue;
    best.score = score;
    last_left = k;
  }
  for (const std::size_t bin : std::span(order).subspan(last_left + 1)) best.cut.send_right(bin);
  return best;
}

// Fewer than all make the trees differ, and of very many it saves time.
std::size_t variables_to_try(std::size_t all) {
  const auto count = static_cast<double>(all);
  return static_cast<std::size_t>(std::ceil(std::min(0.7 * count, 10 * std::sqrt(count))));
}

}  // namespace

std::vector<std::uint8_t> grow_tree(Trees& trees, In<std::uint8_t> bins, In<float> residuals,
                                    Random& random) {
  const std::vector<Variable>& variables = trees.binning.variables;
  std::vector<std::uint8_t> nodes(residuals.rows);
  for (std::size_t level = 0; level < trees.depth; ++level) {
    const auto tried = random.subset(variables.size(), variables_to_try(variables.size()));
    std::vector<ScoredCut> cuts(tried.size());
    parallel_pieces(tried.size(), 16, [&](std::size_t first, std::size_t count) {
      std::vector<Sums> histogram;
      for (std::size_t k = first; k < first + count; ++k) {
        const Variable& variable = variables[tried[k]];
        histogram.resize(variable.bins() << level);
        fill_histogram(bins.row(tried[k]), nodes, residuals, variable.bins(), histogram);
        cuts[k] = best_cut(variable, histogram, static_cast<float>(trees.penalty));
        cuts[k].cut.variable = tried[k];
      }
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
