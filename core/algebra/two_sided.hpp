// The product with a tile of a symmetric matrix, which stands for its mirror image too. Each entry is read
// once for both, and may be held in 16 bits. All run on the calling thread.
#pragma once

#include <cstdint>

#include <bary/data/matrix.hpp>

namespace bary::two_sided {

// The vectors x and their images y, a row for each, at the rows of a tile and at its columns.
template <class T>
struct Operands {
  View<const T> x_rows;
  View<const T> x_columns;
  View<T> y_rows;
  View<T> y_columns;
};

// y_rows += x_columns · tileᵀ, and y_columns += x_rows · tile.
void add(In<float> tile, const Operands<float>& operands);
void add(In<double> tile, const Operands<double>& operands);
void add(In<std::uint16_t> tile, const Operands<float>& operands);

// An entry is about low + step · its level.
struct Levels {
  double low = 0;
  double step = 1;
};
// Spreads 2¹⁶ levels evenly over the range of the entries. Those of a kernel have much the same size, so this
// keeps 5 to 8 bits more than a floating type would.
Levels quantise(In<float> tile, View<std::uint16_t> levels);

}  // namespace bary::two_sided
