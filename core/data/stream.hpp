// Examples that need not fit in memory: this process's share of them, batch by batch, as often as is needed.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/data/team.hpp>

namespace bary {

struct Batch {
  Dataset data;           // rows of features; a group has one number in all batches
  std::size_t file = 0;   // among those of the whole team
  std::size_t first = 0;  // the rows of that file before this batch
};

struct Stream {
  using Visit = std::function<void(const Batch&)>;

  // The same batches each time. Without `targets`, it may leave them out, but not the weights.
  std::function<void(bool targets, const Visit&)> replay;
  double replay_cost = 0;  // see RowSource
  Team team{};
};

}  // namespace bary
