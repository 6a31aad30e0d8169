// What a sample of a kernel matrix says about the rounding of all of it.
#pragma once

#include <bary/kernels/basis.hpp>

namespace bary {

inline constexpr std::size_t kProbedRows = 128;

struct Probe {
  double diagonal = 0;  // its mean
  double rounding = 0;  // ‖error of K in single precision‖ / n
};
Probe probe(const Basis& basis);

// Whether the whole system of n rows like these is too stiff to iterate on: the kernel is smooth, a few
// hundred rows leave little of another's variance, and λ is near its rounding. Centres then lose next to
// nothing.
inline constexpr std::size_t kStiffnessRows = 512;
bool is_stiff(const Basis& sample, double lambda, std::size_t n);

// The root mean square error of an entry.
struct Roughness {
  double quantised = 0;  // in 16 bits
  double rounded = 0;    // under Products::rounded; infinite where there are none
};
Roughness roughness_of(const Basis& basis);

}  // namespace bary
