// Refuses a target that is far beyond all the others, as a code for "unknown" is. Under a squared loss,
// every prediction would follow it, and tuning on a sample might never see it. A heavy tail is not wild; see
// fence.hpp.
#pragma once

#include <bary/data/fence.hpp>
#include <bary/model/problem.hpp>

namespace bary {

// For each column of the targets; none if they are labels, or have parts.
std::vector<Fence> target_fences(const Problem& problem, Fence::Rule rule);
// The first cell of the target that is beyond its fence.
std::optional<std::size_t> wild_cell(std::span<const Fence> fences, const Cells& target);

class WildTargets {
 public:
  // `sample` stands for that many examples. It must outlive this.
  WildTargets(const Problem& sample, std::size_t examples);

  // Throws InputError, with its place, at the wild target with which they come to a tenth of the whole loss
  // of a constant. Batches add up.
  void check(const Dataset& data, std::span<const Array> outputs);

 private:
  const Problem& sample_;
  std::size_t examples_;
  std::vector<Fence> fences_;  // of each column of the targets
  std::vector<Array> tame_;    // a few outputs, once a wild one is found
  double typical_loss_ = 0;    // between two of them
  double wild_loss_ = 0;
};

}  // namespace bary
