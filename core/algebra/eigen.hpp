// Our views as Eigen's, for small and elementwise algebra. Large products go to blas.hpp, which is ten times
// as quick. No installed header includes this one.
#pragma once

#include <vector>

#include <Eigen/Core>

#include <bary/data/matrix.hpp>

namespace bary {

template <class T>
auto as_matrix(View<T> view) {
  using Plain = Eigen::Matrix<std::remove_const_t<T>, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  using Map = Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, 0, Eigen::OuterStride<>>;
  return Map(view.data, view.rows, view.columns, Eigen::OuterStride<>(view.stride));
}

template <class Owner>
requires requires(Owner& owner) { owner.view(); }
auto as_matrix(Owner& owner) { return as_matrix(owner.view()); }

// Of a vector or a span.
template <class Values>
auto as_row(Values&& values) {
  using T = std::remove_pointer_t<decltype(values.data())>;
  using Plain = Eigen::Matrix<std::remove_const_t<T>, 1, Eigen::Dynamic>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>>(values.data(), values.size());
}

template <class Expression>
std::vector<double> to_vector(const Expression& values) {
  std::vector<double> copy(values.size());
  as_row(copy) = values.template cast<double>();
  return copy;
}

}  // namespace bary
