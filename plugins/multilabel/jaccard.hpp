// The set with the greatest Σ αᵢ J(z, yᵢ), where J = |z ∩ y| / |z ∪ y|. No short vector holds that sum, and
// its maximum is NP-hard. So few labels are tried in every way, and more by ascent.
#pragma once

#include "search.hpp"

namespace bary::multilabel {

class JaccardMedian {
 public:
  JaccardMedian(std::span<const ArrayView> outputs, std::size_t labels);

  // The objective is Σ αᵢ (1 − J).
  Decoded decode(std::span<const double> alpha) const;

 private:
  class Ascent;

  Found by_trying_all(std::span<const double> weights) const;
  Found by_ascent(std::span<const double> weights) const;
  Set best_prefix(std::span<const double> weights) const;

  std::size_t labels_;
  std::vector<Set> sets_;      // the different outputs, without unknown labels
  std::vector<double> sizes_;  // with them
  std::vector<std::size_t> set_of_output_;
  std::vector<std::vector<std::size_t>> holders_;  // of each label: the sets that have it
};

}  // namespace bary::multilabel
