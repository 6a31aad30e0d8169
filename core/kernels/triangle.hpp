// Products with the kernel matrix among n rows, from its upper triangle alone. That is cut into bands of
// rows, which the processes of a team share. Those that fit are kept, and the others are computed again in
// each product, one tile at a time, so that no entry leaves the cache.
#pragma once

#include <bary/algebra/backend.hpp>
#include <bary/data/monitor.hpp>
#include <bary/data/team.hpp>
#include <bary/kernels/basis.hpp>

namespace bary {

struct TriangleOptions {
  double bytes = 0;        // that this process may keep
  double sum_bytes = 1e9;  // for the sums of its threads
  bool quantised = false;  // kept entries take 16 bits; on the host, in single precision
  Products products = Products::exact;
  Device device{};
  Team team{};
  Monitor monitor{};
};

class Triangle {
 public:
  virtual ~Triangle() = default;
  // x · K, the same in every process. The first call fills what is kept.
  virtual Matrix<double> product(const Matrix<double>& x) = 0;
};

// Of the basis among its own centres, in the precision T.
template <class T>
std::unique_ptr<Triangle> triangle_of(const Basis& basis, const TriangleOptions& options);

}  // namespace bary
