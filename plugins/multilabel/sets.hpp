// Sets of labels, and their losses.
#pragma once

#include <algorithm>
#include <vector>

#include <bary/sdk/values.hpp>

namespace bary::multilabel {

// The positions of its labels, ascending. A label that training never saw has a position past the others.
using Set = std::vector<std::size_t>;

inline Set set_of(ArrayView output) { return {output.begin(), output.end()}; }
inline Array output_of(const Set& set) { return std::vector<double>(set.begin(), set.end()); }

// Every loss depends on these three sizes alone.
struct Overlap {
  double predicted;
  double truth;
  double both;

  static Overlap of(ArrayView z, ArrayView y) {
    std::size_t both = 0;
    for (std::size_t i = 0, j = 0; i < z.size() && j < y.size();) {
      const double a = z[i];
      const double b = y[j];
      both += static_cast<std::size_t>(a == b);
      i += static_cast<std::size_t>(a <= b);
      j += static_cast<std::size_t>(!(a < b));
    }
    return {static_cast<double>(z.size()), static_cast<double>(y.size()), static_cast<double>(both)};
  }

  double mistakes() const { return predicted + truth - 2 * both; }
  // Nothing to find and nothing found is a perfect answer.
  double share_of(double whole) const { return whole > 0 ? both / whole : mistakes() == 0; }
  double f1() const { return share_of((predicted + truth) / 2); }
  double cosine() const { return share_of(std::sqrt(predicted * truth)); }
  double jaccard() const { return share_of(predicted + truth - both); }
};

struct Loss {
  enum Kind { hamming, subset, precision, f1, cosine, jaccard };

  Kind kind;
  std::size_t k = 1;  // of precision@k
  std::size_t labels = 0;

  double operator()(const Overlap& overlap) const {
    if (kind == hamming) return overlap.mistakes() / static_cast<double>(labels);
    if (kind == subset) return overlap.mistakes() > 0;
    if (kind == precision) return 1 - overlap.both / std::max(static_cast<double>(k), overlap.predicted);
    if (kind == cosine) return 1 - overlap.cosine();
    return 1 - (kind == jaccard ? overlap.jaccard() : overlap.f1());
  }

  // Whether a prediction may have that many labels.
  bool allows(std::size_t size) const { return kind != precision || size == k; }
};

}  // namespace bary::multilabel
