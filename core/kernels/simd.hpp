// The inner loops of kernel blocks, in the widest vectors that the processor has.
#pragma once

#include <cstdint>
#include <vector>

#include <bary/data/matrix.hpp>
#include <bary/kernels/kernel.hpp>

namespace bary::simd {

// Centres lie in panels of this many: feature 0 of each, then feature 1 of each, and so on.
inline constexpr std::size_t kPanel = 32;

// Queries go in groups of this many.
inline constexpr std::size_t kQueries = 4;

// For each group of queries, ascending, the features at which a minimum may be other than 0.
using Support = std::vector<std::vector<std::uint32_t>>;

// Of a feature x and a centre's c. The minimum takes two instructions, where |x − c| takes three.
enum class Term { square, magnitude, minimum };  // (x − c)², |x − c| and −2 min(x, c)

// out(i, c) = the sum of that term over the features. A row of `panels` is a panel. Only the minimum reads
// the support.
void sum_terms(In<float> queries, const Support& support, In<float> panels, Term term, View<float> out);
void sum_terms(In<double> queries, const Support& support, In<double> panels, Term term, View<double> out);

// That sum of minima for integers, in panels of their own. Each run of features counts in units of its step,
// and its sum fits in 16 bits. A query holds each integer twice.
inline constexpr std::size_t kIntegerPanel = 64;
inline constexpr std::size_t kRun = 32;
void integer_minima(In<std::uint16_t> queries, const Support& support, In<std::uint16_t> panels,
                    std::span<const float> steps, View<float> out);

// values[c] ← the kernel's value, given its distance or inner product as values[c] + norm + norms[c].
void finish(const Kernel& kernel, std::span<float> values, float norm, const float* norms);
void finish(const Kernel& kernel, std::span<double> values, double norm, const double* norms);

}  // namespace bary::simd
