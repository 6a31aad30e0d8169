// Under the linear kernel K = XXᵀ, so a product with it is two passes over the rows, and no entry is formed.
#pragma once

#include <bary/kernels/triangle.hpp>

namespace bary {

// Null unless the kernel is linear, and that is far less work than its triangle.
std::unique_ptr<Triangle> through_features(const Basis& basis, const TriangleOptions& options);

}  // namespace bary
