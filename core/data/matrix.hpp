// Dense row-major matrices: a view of anyone's memory, and an owner.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <type_traits>

#include <bary/sdk/error.hpp>

namespace bary {

template <class T>
struct View {
  T* data = nullptr;
  std::size_t rows = 0;
  std::size_t columns = 0;
  std::size_t stride = columns;  // from one row to the next

  T& operator()(std::size_t i, std::size_t j) const { return data[i * stride + j]; }
  std::span<T> row(std::size_t i) const { return {data + i * stride, columns}; }
  // Both stop at the edge.
  View slice(std::size_t first, std::size_t count) const {
    return {data + first * stride, std::min(count, rows - first), columns, stride};
  }
  View slice_columns(std::size_t first, std::size_t count) const {
    return {data + first, rows, std::min(count, columns - first), stride};
  }
  operator View<const T>() const { return {data, rows, columns, stride}; }
};

// A read-only argument, from which T is not deduced: a Matrix<T> or a View<T> converts to it.
template <class T>
using In = std::type_identity_t<View<const T>>;

// For a program that must stay within so many bytes, or 0 for none. From then on a large matrix throws
// MemoryError unless the process has room for it.
void limit_memory(std::size_t bytes);
struct MemoryError : Error {
  using Error::Error;
};

// Zeroed. A large block takes memory only as it is touched, and asks for huge pages.
void* allocate_zeroed(std::size_t rows, std::size_t columns, std::size_t item_size);

template <class T>
class Matrix {
 public:
  Matrix() = default;
  // Of zeros.
  Matrix(std::size_t rows, std::size_t columns)
      : rows_(rows), columns_(columns), data_(static_cast<T*>(allocate_zeroed(rows, columns, sizeof(T)))) {}
  template <class U>
  explicit Matrix(View<U> source) : Matrix(source.rows, source.columns) {
    for (std::size_t i = 0; i < rows_; ++i) std::copy_n(source.row(i).data(), columns_, row(i).data());
  }
  Matrix(const Matrix& other) : Matrix(other.view()) {}
  Matrix(Matrix&& other) noexcept { swap(other); }
  Matrix& operator=(Matrix other) noexcept {
    swap(other);
    return *this;
  }

  std::size_t rows() const { return rows_; }
  std::size_t columns() const { return columns_; }
  View<T> view() { return {data_.get(), rows_, columns_}; }
  View<const T> view() const { return {data_.get(), rows_, columns_}; }
  operator View<const T>() const { return view(); }
  std::span<T> span() { return {data_.get(), rows_ * columns_}; }
  std::span<const T> span() const { return {data_.get(), rows_ * columns_}; }
  std::span<T> row(std::size_t i) { return view().row(i); }
  std::span<const T> row(std::size_t i) const { return view().row(i); }
  T& operator()(std::size_t i, std::size_t j) { return view()(i, j); }
  T operator()(std::size_t i, std::size_t j) const { return view()(i, j); }

 private:
  struct Free {
    void operator()(T* data) const { std::free(data); }
  };

  void swap(Matrix& other) noexcept {
    std::swap(rows_, other.rows_);
    std::swap(columns_, other.columns_);
    std::swap(data_, other.data_);
  }

  std::size_t rows_ = 0;
  std::size_t columns_ = 0;
  std::unique_ptr<T, Free> data_;
};

template <class T, class U>
void assign(View<T> to, View<U> from) {
  for (std::size_t i = 0; i < to.rows; ++i) std::copy_n(from.row(i).data(), to.columns, to.row(i).data());
}

template <class T, class U>
Matrix<T> transposed(View<U> source) {
  Matrix<T> result(source.columns, source.rows);
  for (std::size_t i = 0; i < source.rows; ++i) {
    for (std::size_t j = 0; j < source.columns; ++j) result(j, i) = static_cast<T>(source(i, j));
  }
  return result;
}

template <class T>
Matrix<std::remove_const_t<T>> pick_rows(View<T> source, std::span<const std::size_t> chosen) {
  Matrix<std::remove_const_t<T>> result(chosen.size(), source.columns);
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    std::copy_n(source.row(chosen[i]).data(), source.columns, result.row(i).data());
  }
  return result;
}

template <class T>
Matrix<std::remove_const_t<T>> pick_columns(View<T> source, std::span<const std::size_t> chosen) {
  Matrix<std::remove_const_t<T>> result(source.rows, chosen.size());
  for (std::size_t i = 0; i < source.rows; ++i) {
    for (std::size_t k = 0; k < chosen.size(); ++k) result(i, k) = source(i, chosen[k]);
  }
  return result;
}

}  // namespace bary
