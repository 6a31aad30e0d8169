// What a solver reads: rows with their targets, batch by batch, as often as it needs.
#pragma once

#include <bary/data/rows.hpp>
#include <bary/data/team.hpp>

namespace bary {

// Orders the rows of all files at random, wherever and in whatever batches they are read.
// Model files depend on it: one that decodes from weights draws its centres again when it is opened.
std::uint64_t draw_key(std::uint64_t seed, std::size_t file, std::size_t row);

// The `wanted` rows of one file that have the least keys, in that order.
std::vector<std::size_t> draw_rows(std::uint64_t seed, std::size_t rows, std::size_t wanted);

struct RowBatch {
  Rows rows;
  View<const double> targets;
  RowWeights weights{};

  RowBatch slice(std::size_t first, std::size_t count) const {
    count = std::min(count, rows.size() - first);
    const View<const double> own = targets.rows > 0 ? targets.slice(first, count) : View<const double>();
    return {rows.slice(first, count), own, slice_of(weights, first, count)};
  }
};

struct RowSource {
  using Visit = std::function<void(const RowBatch&)>;

  // It borrows the targets, which may be empty.
  static RowSource of(const Rows& rows, In<double> targets, std::uint64_t seed, RowWeights weights = {});

  std::size_t size = 0;  // over the whole team
  double mass = 0;       // the sum of the weights, likewise
  std::size_t width = 0;
  double entries = 0;  // that a row stores, on average
  // Near the means of the targets' columns, and the same in every process. Sums are taken about it.
  std::vector<double> origin;
  // This process's batches, the same each time. Without `targets`, it may leave them out.
  std::function<void(bool targets, const Visit&)> replay;
  // The first `count` rows by draw_key, at most `most_drawn`; the same in every process.
  std::function<Rows(std::size_t count)> draw;
  std::size_t most_drawn = 0;

  // None unless all the rows are in this process's memory. The team's batches, by rank, are then these rows.
  Rows all{};
  std::vector<double> weights{};  // of those
  double replay_cost = 0;         // of a row, in arithmetic operations that would take as long
  Team team{};
};

}  // namespace bary
