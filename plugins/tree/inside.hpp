// The inside pass of CKY: the highest F + λ ℓ of every item, in O(n³ rules).
#pragma once

#include "grammar.hpp"

namespace bary::tree {

// What the model says about one sentence.
struct Scores {
  const Grammar& grammar;
  Spans spans;
  std::vector<double> blocks;  // parts × block width
  std::span<const double> shared;

  const double* block(std::size_t part) const { return &blocks[part * grammar.widths().block]; }
  // F(z).
  double of(const Brackets& tree) const;
};

// A score for each symbol and span. A row has the spans of one length, by their first words. It is padded to
// whole vectors, and what lands in the padding means nothing.
class Planes {
 public:
  static constexpr std::size_t kLanes = 8;

  Planes(std::size_t symbols, std::size_t words) : starts_(words + 1) {
    for (std::size_t length = 1; length <= words; ++length) {
      starts_[length] = plane_;
      plane_ += (words - length) / kLanes * kLanes + kLanes;
    }
    scores_.assign(symbols * plane_ + kLanes, -kInfinity);
  }

  // The distance from a row to that of the next symbol.
  std::size_t plane() const { return plane_; }
  double* row(std::size_t symbol, std::size_t length) { return &scores_[symbol * plane_ + starts_[length]]; }
  const double* row(std::size_t symbol, std::size_t length) const {
    return &scores_[symbol * plane_ + starts_[length]];
  }

 private:
  std::vector<std::size_t> starts_;  // by length
  std::size_t plane_ = 0;
  std::vector<double> scores_;
};

struct Inside {
  Planes children;  // two or more, by their parent
  Planes phrases;   // by their outermost label
};

// `truths` has for each cell the chain of the true tree, or null.
Inside inside_of(const Scores& scores, std::span<const Chain* const> truths, double lambda);

}  // namespace bary::tree
