// Training data as a space has read it.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/loader/space.hpp>
#include <bary/weights/gaps.hpp>

namespace bary {

struct Problem {
  Space space;  // frozen
  Dataset data;
  std::vector<Array> outputs;

  // With a space of these settings that has observed `data`, less the examples of weight 0. The given space
  // stays as it is.
  static Problem pose(const Space& settings, Dataset data);

  std::size_t size() const { return outputs.size(); }
  double mass() const { return mass_of(data.weights, size()); }
  Problem select(std::span<const std::size_t> chosen) const {
    return {space, data.select(chosen), pick(outputs, chosen)};
  }
};

// Checks the examples, and shows them to a space that is not yet frozen.
void observe(Space& space, const Dataset& data);

// The outputs that the targets of `data` spell. An error names its row, if the data can locate rows.
std::vector<Array> read_outputs(const Space& space, const Dataset& data);

// Of the space's embedding; of width 0 if it has none.
inline Layout layout_of(const Space& space) { return space.layout().value_or(Layout()); }
// Whether it folds with a regression for each pattern of gaps.
inline bool folds_with_gaps(const Space& space) { return space.folds() && layout_of(space).gaps; }

// One row [φ(y), 1, c′(y)] for each output.
Matrix<double> embed(const Space& space, std::span<const Array> outputs);
// The outputs in a batch of embeddings, and visit(first, their rows) for each such batch.
std::size_t embedding_batch(const Space& space);
void embed_in_batches(const Space& space, std::span<const Array> outputs,
                      const std::function<void(std::size_t first, In<double> rows)>& visit);
// The entries of those rows that are observed.
Observed embed_observed(const Space& space, std::span<const Array> outputs, bool zeros);
// For each of their columns; see bary_layout.
std::vector<double> priors_of(const Layout& layout);

}  // namespace bary
