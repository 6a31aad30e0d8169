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

// The root mean square error of an entry.
struct Roughness {
  double quantised = 0;  // in 16 bits
  double rounded = 0;    // under Products::rounded; infinite where there are none
};
Roughness roughness_of(const Basis& basis);

}  // namespace bary
