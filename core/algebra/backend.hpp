// The seam between the solvers and what computes for them: the CPU, or an accelerator with memory of its own.
// A view that a backend is given lies in its memory, which only `copy` reaches from outside. Each call means
// what the function of that name in blas.hpp does, and may come from any thread.
#pragma once

#include <string>

#include <bary/algebra/blas.hpp>
#include <bary/data/team.hpp>

namespace bary {

struct Kernel;

template <class T>
class Backend {
 public:
  virtual ~Backend() = default;

  // Zeroed.
  virtual std::shared_ptr<T> allocate(std::size_t rows, std::size_t columns) const = 0;
  // Either side may be the host's memory.
  virtual void copy(In<T> from, View<T> to) const = 0;

  virtual void multiply(In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha, double beta) const = 0;
  virtual void cross_product(In<T> a, View<T> c, double alpha, double beta) const = 0;
  virtual bool cholesky(View<T> a) const = 0;
  virtual void solve_triangle(View<T> rows, In<T> upper, Op op) const = 0;
  virtual void multiply_triangle(View<T> rows, In<T> upper, Op op) const = 0;
  virtual void invert_triangle(View<T> upper) const = 0;
  virtual void square_triangle(View<T> upper) const = 0;
};

template <class T>
class Accelerator : public Backend<T> {
 public:
  // In bytes.
  virtual std::size_t memory() const = 0;
  // out(i, c) = k(rowᵢ, centre_c), for any kernel but a precomputed one.
  virtual void kernel(const Kernel& kernel, In<T> rows, In<T> centres, View<T> out) const = 0;

  // Whether `rough_cholesky` is several times as quick as `cholesky` at this size.
  virtual bool has_rough_cholesky(std::size_t size) const = 0;
  // To about three digits: a factor that preconditions, and does not solve.
  virtual bool rough_cholesky(View<T> a) const = 0;
};

// The CPU, unless it is given accelerators. Copies share them.
class Device {
 public:
  Device() = default;
  Device(std::shared_ptr<const Accelerator<float>> single, std::shared_ptr<const Accelerator<double>> twice)
      : accelerators_(std::move(single), std::move(twice)) {}

  // "cpu", or "cuda", whose module is loaded now. Throws if there is no such device here.
  // The processes of a team open theirs together.
  static Device open(const std::string& name, const Team& team = {});

  bool is_host() const { return accelerator<float>() == nullptr; }
  template <class T>
  const Accelerator<T>* accelerator() const {
    return std::get<std::shared_ptr<const Accelerator<T>>>(accelerators_).get();
  }
  template <class T>
  const Backend<T>& backend() const;

 private:
  std::pair<std::shared_ptr<const Accelerator<float>>, std::shared_ptr<const Accelerator<double>>>
      accelerators_;
};

// A matrix in a backend's memory. Copies share it.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  // Of zeros.
  Buffer(const Backend<T>& backend, std::size_t rows, std::size_t columns)
      : backend_(&backend), memory_(backend.allocate(rows, columns)), view_{memory_.get(), rows, columns} {}
  template <class U>
  Buffer(const Backend<T>& backend, View<U> host) : Buffer(backend, host.rows, host.columns) {
    if constexpr (std::is_same_v<std::remove_const_t<U>, T>) {
      backend.copy(host, view_);
    } else {
      backend.copy(Matrix<T>(host), view_);
    }
  }

  View<T> view() const { return view_; }
  operator View<const T>() const { return view_; }
  bool empty() const { return view_.rows == 0; }

  template <class U = T>
  Matrix<U> download() const {
    Matrix<T> host(view_.rows, view_.columns);
    if (!empty()) backend_->copy(view_, host.view());
    if constexpr (std::is_same_v<U, T>) {
      return host;
    } else {
      return Matrix<U>(host.view());
    }
  }

 private:
  const Backend<T>* backend_ = nullptr;
  std::shared_ptr<T> memory_;
  View<T> view_;
};

// change(view), on a matrix of that device as if it lay in the host's memory.
template <class T, class Change>
void change_on_host(const Device& device, View<T> matrix, Change change) {
  if (device.is_host()) return change(matrix);
  Matrix<T> copy(matrix.rows, matrix.columns);
  device.backend<T>().copy(matrix, copy.view());
  change(copy.view());
  device.backend<T>().copy(copy, matrix);
}

// rows ← rows · (UᵀU)⁻¹
template <class T>
void solve(const Backend<T>& backend, In<T> factor, View<T> rows) {
  backend.solve_triangle(rows, factor, Op::plain);
  backend.solve_triangle(rows, factor, Op::transposed);
}

}  // namespace bary
