// The shares of a blend, and whether to blend at all, from figures of each held-out example.
#pragma once

#include <bary/tuning/embedding_errors.hpp>
#include <bary/tuning/merits.hpp>

namespace bary {

// Of some members, by the squared errors of their blends.
class Shares {
 public:
  explicit Shares(std::span<const EmbeddingErrors> members);

  // Those with the least squared error under these weights of the examples: twentieths, which sum to 1.
  std::vector<double> best(RowWeights weights) const;
  // Of one example under those shares.
  double squares(std::span<const double> shares, std::size_t example) const;

 private:
  std::size_t members_;
  std::vector<std::vector<double>> products_;  // for each pair of members, of each example
};

// The first member, unless another or the blend, which comes last, gains more than the noise. The blend is
// taken if it gains that over the best member, or is alone in gaining it over the first.
std::size_t choose_among(std::span<const Merits> merits, RowWeights weights);

}  // namespace bary
