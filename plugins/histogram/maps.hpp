// Linearised transport. An output embeds as the map that takes each bin of a reference histogram to the mean
// place where an optimal plan sends its mass. Maps fold like vectors; pushing the reference through the
// folded map gives a histogram again.
//
// A cost matrix has no places, so it is factored: M(k, l) ≈ leaving(k) + arriving(l) + ⟨uₖ, vₗ⟩, and vₗ
// serves as the place of bin l. If M holds squared Euclidean distances, these are the points, up to a
// rotation.
#pragma once

#include <optional>

#include "embedding.hpp"
#include "memo.hpp"

namespace bary::histogram {

class TransportMaps : public Embedding {
 public:
  TransportMaps(Ground ground, std::vector<double> reference);

  std::size_t width() const override { return occupied_.size() * rank_; }
  double embed(Masses y, std::span<double> phi) const override;
  Decoded decode(const Folded& folded) const override;

 private:
  void factor_costs();
  std::vector<double> map_to(Masses y) const;
  std::vector<double> smooth_map_to(Masses y, double epsilon) const;
  // Each adds `share` to the histogram, near the place sum / mass, and returns the least Σ αᵢ M(bin, placeᵢ),
  // but for the terms of `arriving`.
  double spread_on_grid(double share, std::span<const double> sum, double mass, Array& z) const;
  double put_in_cheapest(double share, std::span<const double> sum, double mass, Array& z) const;

  Ground ground_;
  std::vector<double> reference_;
  std::vector<std::size_t> occupied_;  // bins of the reference
  std::optional<double> smoothing_;    // the ε of the plans, unless they are exact
  Memo<std::vector<float>> smooth_maps_;
  std::size_t rank_ = 0;
  std::vector<double> places_;  // v, a row for each bin
  std::vector<double> pulls_;   // u
  std::vector<double> leaving_;
  std::vector<double> arriving_;
};

}  // namespace bary::histogram
