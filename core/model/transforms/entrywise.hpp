// For transforms that change each entry by itself.
#pragma once

#include <bary/algebra/machine.hpp>
#include <bary/data/rows.hpp>

namespace bary {

template <class T, class Change>
Rows dense_entrywise(const Rows& rows, Change change) {
  Matrix<T> changed(rows.size(), rows.width());
  parallel_pieces(rows.size(), 4096, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      T* const row = changed.row(i).data();
      const auto put = [=](std::size_t j, double x) { row[j] = static_cast<T>(change(j, x)); };
      for (std::size_t j = 0; rows.sparse() && j < rows.width(); ++j) put(j, 0);
      rows.for_each(i, put);
    }
  });
  return changed;
}

// change(column, value) of each entry, in the same precision. Sparse rows stay so if it `keeps_zeros`.
template <class Change>
Rows entrywise(const Rows& rows, bool keeps_zeros, Change change) {
  Rows changed;
  if (rows.sparse() && keeps_zeros) {
    SparseMatrix sparse(rows.width());
    for (std::size_t i = 0; i < rows.size(); ++i) {
      rows.for_each(i, [&](std::size_t j, double x) { sparse.add(j, change(j, x)); });
      sparse.end_row();
    }
    changed = std::move(sparse);
  } else if (std::holds_alternative<View<const float>>(rows.storage())) {
    changed = dense_entrywise<float>(rows, change);
  } else {
    changed = dense_entrywise<double>(rows, change);
  }
  changed.set_origins(rows.origins());
  return changed;
}

}  // namespace bary
