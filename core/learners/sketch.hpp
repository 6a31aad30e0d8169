// A few real columns that stand for an output, in any space, so that squared distances between them follow
// the loss. They are a count sketch of the embedding φ, which keeps squared distances on average; or, for a
// space without one, the losses to some landmark outputs.
#pragma once

#include <bary/model/problem.hpp>
#include <bary/sdk/structure.hpp>

namespace bary {

class Sketch {
 public:
  // `known` are training outputs. A gap in φ counts as their mean.
  Sketch(Space space, std::span<const Array> known, std::size_t most_columns);

  // The outputs of parts have no loss of their own.
  static bool suits(const Space& space) { return space.layout() || !sdk::has_parts(space); }

  std::size_t columns() const { return columns_; }
  Matrix<double> of(std::span<const Array> outputs) const;
  // Adds to `out` that of rows which begin with φ. A NaN counts as 0.
  void add_projection(In<double> embedded, View<double> out) const;

 private:
  Space space_;
  std::vector<Array> landmarks_;
  std::size_t columns_;
  std::vector<double> means_;  // if φ has gaps
};

}  // namespace bary
