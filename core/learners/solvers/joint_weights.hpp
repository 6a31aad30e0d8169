// The weights (W, v) of F(x, z) = Σₚ ⟨W xₚ, Λₚ(z)⟩ + ⟨v, η Γ(z)⟩, in two layers: the iterate, and a mean.
// A term's part is here a row of the design. Of sparse rows, a feature holds only the columns that have been
// changed, until they are many.
#pragma once

#include <bary/learners/solvers/design.hpp>
#include <bary/sdk/parts.hpp>

namespace bary {

enum Layer { kIterate, kMean };

class JointWeights {
 public:
  JointWeights(const Design& design, Widths widths, double eta);

  // The weights' product with the unit term at that place.
  double at(const Term& place, Layer layer) const;
  double at(std::span<const Term> terms, Layer layer) const;
  // For each of the places, which are sorted by row.
  std::vector<double> at_each(std::span<const Term> places, Layer layer) const;
  // The same for the sum of the terms, in place of the weights. Both are sorted by row and column.
  std::vector<double> inners(std::span<const Term> terms, std::span<const Term> places) const;
  void add(const Term& term, double step, Layer layer = kIterate);

  // What the space's search takes.
  std::vector<double> blocks(std::size_t first_row, std::size_t count, Layer layer) const;
  const std::vector<double>& shared(Layer layer) const { return shared_[layer]; }

  double square(Layer layer) const;
  // mean ← keep · mean + take · iterate
  void blend(double keep, double take);

  // W, as Design::predictor takes it.
  SparseMatrix by_feature(Layer layer) const;

 private:
  static constexpr std::size_t kLanes = 4;
  static constexpr std::size_t kCommon =
      16384;  // the first features of a design, which get every column at once
  static constexpr std::size_t kFew = 5;
  static constexpr std::uint16_t kAll = UINT16_MAX;
  struct Slots {
    std::uint32_t first = 0;  // among the values
    std::uint16_t count = 0;  // kAll if there is one for each column, in order
    std::array<std::uint16_t, kFew> columns{};
  };

  std::size_t slot_for(std::uint32_t feature, std::size_t column);
  // Before the k-th of `count` rows is scored.
  template <class RowAt>
  void prefetch(std::size_t k, std::size_t count, RowAt row_at, Layer layer) const;
  // Adds zeros beyond the block, up to its padded width.
  void add_sparse_block(std::size_t row, Layer layer, float* __restrict sums) const;
  // Of terms and places that are not shared.
  void sparse_inners(std::span<const Term> terms, std::span<const Term> places,
                     std::span<double> products) const;
  void dense_inners(std::span<const Term> terms, std::span<const Term> places,
                    std::span<double> products) const;
  std::uint32_t allocate(std::size_t count);
  std::size_t dense_column(std::size_t column) const { return column * design_.width(); }
  // visit(column, weight) for those that a feature holds.
  template <class Visit>
  void for_each(std::size_t feature, Layer layer, Visit&& visit) const;

  const Design& design_;
  Widths widths_;
  std::size_t padded_;  // the block's width, in whole vectors
  double eta_;
  HugeVector<Slots> slots_;
  std::array<HugeVector<float>, 2> values_;    // W
  std::array<std::vector<double>, 2> shared_;  // η v, as a search reads it: there may be millions
};

}  // namespace bary
