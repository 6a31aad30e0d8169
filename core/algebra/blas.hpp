// The dense algebra that bary needs, on row-major views of float or double.
// Of a symmetric matrix A only the upper triangle is read or written. Its factor is the upper U with A = UᵀU.
#pragma once

#include <string>

#include <bary/data/matrix.hpp>

namespace bary {

enum class Op { plain, transposed };

// As one column.
template <class T>
View<T> diagonal_of(View<T> a) {
  return {a.data, a.rows, 1, a.stride + 1};
}

// ⟨x, y⟩ and y ← y + step · x, over the length of x.
double dot(std::span<const float> x, const float* y);
void add_scaled(double step, std::span<const float> x, float* y);

// c ← alpha · op(a) · op(b) + beta · c
template <class T>
void multiply(In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha = 1, double beta = 0);

// c ← alpha · aᵀa + beta · c
template <class T>
void cross_product(In<T> a, View<T> c, double alpha = 1, double beta = 0);

// A ← U. False if A is not positive definite.
template <class T>
bool cholesky(View<T> a);

// rows ← rows · A⁻¹
template <class T>
void solve(In<T> factor, View<T> rows);

// rows ← rows · op(U)⁻¹
template <class T>
void solve_triangle(View<T> rows, In<T> upper, Op op);

// U ← A⁻¹, both triangles.
template <class T>
void invert_from_factor(View<T> factor);

// U ← UUᵀ
template <class T>
void square_triangle(View<T> upper);

// Copies the upper triangle to the lower.
template <class T>
void mirror(View<T> a);

// U ← U⁻¹
template <class T>
void invert_triangle(View<T> upper);

// rows ← rows · op(U)
template <class T>
void multiply_triangle(View<T> rows, In<T> upper, Op op);

// The operations in a second of a large product in single precision. The first call measures it.
double arithmetic_rate();

// The library's version, and the processor that it took this one for.
std::string describe_blas();

// OpenBLAS maps a buffer of this many bytes for each thread that calls it, and if that fails tries for ever.
// Where the address space is limited, `use_threads` has it map them while there is room.
inline constexpr std::size_t kBlasBuffer = std::size_t{128} << 20;

}  // namespace bary
