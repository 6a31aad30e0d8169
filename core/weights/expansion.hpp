// A fitted regression: g(x) = readout · coefficients · basis(x) + bias.
// Either matrix may be absent. Both together have a low rank, and a readout alone is sparse.
#pragma once

#include <optional>

#include <bary/weights/plan.hpp>

namespace bary {

struct Expansion {
  Basis basis;
  Matrix<double> coefficients;  // absent if it has no rows
  std::vector<double> bias;
  Precision precision = Precision::twice;
  std::optional<SparseMatrix> readout{};

  std::size_t width() const { return bias.size(); }
};

}  // namespace bary
