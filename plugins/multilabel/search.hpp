// Exact searches over all 2^labels sets.
#pragma once

#include <optional>

#include <bary/sdk/parts.hpp>

#include "sets.hpp"

namespace bary::multilabel {

struct Found {
  Set set;
  double value = 0;
};

// The `count` labels with the largest values, and the sum of those.
Found largest(std::span<const double> values, std::size_t count);

// The set with the greatest Σ αᵢ F1(z, yᵢ) (Dembczyński et al. 2011). `joint[t · labels + j]` is the weight
// of the outputs that hold label j and have `sizes[t]` labels, and `empty` that of the empty ones. Then
//
//     Σ αᵢ F1(z, yᵢ) = Σ_{j ∈ z} Σ_t 2 joint[t, j] / (sizes[t] + |z|),
//
// so the best set of each size has the largest of those inner sums.
Found best_f1(std::span<const double> joint, std::span<const std::size_t> sizes, double empty);

// The set with the greatest Σ αᵢ cos(z, yᵢ) = Σ_{j ∈ z} shares[j] / √|z|, where shares[j] is the sum of
// αᵢ / √|yᵢ| over the outputs that hold label j, and `empty` the weight of the empty ones.
Found best_cosine(std::span<const double> shares, double empty);

// The first set, in binary counting, that is not among `sets`, which ascend; none if all are.
std::optional<Set> first_absent(const std::vector<Set>& sets, std::size_t labels);

// The score of a set: the sum of its labels' scores, times a factor, plus a score for its size.
struct Scores {
  std::span<const double> labels;
  std::span<const double> sizes;  // may be empty
  const Loss& loss;

  // Under precision@k the truth may have any size, so it is scaled to compare with sets of k.
  static double factor(const Loss& loss, std::size_t size) {
    return loss.kind == Loss::precision && size > 0 ? static_cast<double>(loss.k) / size : 1;
  }
  double of(double sum, std::size_t size) const {
    return factor(loss, size) * sum + (sizes.empty() ? 0 : sizes[size]);
  }
};

// Sets with as many true and as many false labels have one loss, and the best of them takes the highest of
// each kind. So one sort and |truth| × labels steps serve every loss and mode (Joachims 2005).
Found best_scored(const Scores& scores, const Goal& goal);

}  // namespace bary::multilabel
