// A learned metric, as the map under which the plain distance is that metric. Some features are scaled by
// their relevances r, and the projections of those on a few directions V are appended:
//
//     x → [r ∘ x, V (r ∘ x)]
//
// Under the Euclidean distance that is the matrix diag(r) (I + VᵀV) diag(r). The columns stay columns, so the
// L1 distance and the cuts of trees mean what they did. learners/metric.hpp fits it.
#pragma once

#include <bary/model/transform.hpp>

namespace bary {

struct MetricMap final : Transform {
  std::string_view kind() const override { return "metric"; }
  void save(Writer& archive) const override;
  Rows apply(const Rows& rows) const override;

  std::size_t width = 0;              // of the rows
  std::vector<std::size_t> features;  // ascending; the others stay as they are
  std::vector<double> relevances;     // of those
  Matrix<double> directions;          // a row for each, with a column for each of those features
};

}  // namespace bary
