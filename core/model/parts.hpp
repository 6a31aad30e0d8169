// What a learner learns from: the rows of a table, or a sample of the (example, part) pairs of a space
// that has parts.
#pragma once

#include <bary/model/part_features.hpp>
#include <bary/model/problem.hpp>
#include <bary/model/transform.hpp>

namespace bary {

struct Sampling {
  std::size_t most = 0;  // parts; 0 for as many as suit the learner
  std::uint64_t seed = 0;
  std::size_t memory = 0;  // as in RidgeOptions
};

struct Parts {
  Rows rows;
  std::vector<Array> outputs;
  std::vector<double> weights{};  // of the outputs
  // Only of whole examples, whose outputs are whole too: where the rows of each begin, and its input.
  std::vector<std::size_t> starts{};
  std::vector<Cells> inputs{};
  std::vector<std::size_t> examples{};  // that each row belongs to; none if row i is example i
  Transforms transforms{};              // that the rows have been through
  FeatureBlocks blocks{};
  std::size_t appended = 0;  // features that the transforms have added to the rows

  // Samples parts by their priorities.
  static Parts of(const Problem& problem, const Sampling& sampling = {});
  // All the parts of random examples, until there are enough.
  static Parts whole(const Problem& problem, const Sampling& sampling = {});
  // Likewise, but each piece that the space cuts an example into counts as a whole example.
  static Parts pieces(const Problem& problem, const Sampling& sampling = {});

  std::size_t size() const { return rows.size(); }
  std::size_t count(std::size_t example) const { return starts[example + 1] - starts[example]; }
  // Those of whole examples have the weight of their example.
  std::vector<double> row_weights() const;
  double mass() const { return mass_of(row_weights(), size()); }

  // Fits the transforms of those settings, and applies them.
  void transform(Scale scale, const BlockWeights& block_weights = {});
  // Applies those, which were fitted elsewhere.
  void apply(const Transforms& fitted);
};

// As many as the examples, unless the space cuts some.
std::size_t count_pieces(const Problem& problem);

}  // namespace bary
