// Centres in 16 bits, with which the sums behind a kernel take half the time or less. Rows are rounded as the
// centres are, so the result is the exact kernel of slightly moved rows, and stays positive semi-definite.
#pragma once

#include <bary/data/matrix.hpp>
#include <bary/kernels/kernel.hpp>
#include <bary/kernels/simd.hpp>

namespace bary {

class RoundedCentres {
 public:
  using Codes = Matrix<std::uint16_t>;

  virtual ~RoundedCentres() = default;
  // It adds to each row's norm, so that a distance is a value of `fill` plus two norms.
  virtual Codes round(In<float> rows, std::span<float> norms) const = 0;
  // These are the centres from `first` on, which is a multiple of 64.
  virtual void put(std::size_t first, const Codes& centres) = 0;
  // Against the centres from `first` on, likewise. Integers read the support of the rows.
  virtual void fill(const Codes& rows, const simd::Support& support, std::size_t first,
                    View<float> out) const = 0;
};

// For a kernel of products, in bfloat16. Null unless this machine has those.
std::unique_ptr<RoundedCentres> centres_in_bfloat(const Kernel& kernel, std::size_t count, std::size_t width);
// For the L1 distance, in integers. `bounds` has the centres' least value of each feature, and their
// greatest.
std::unique_ptr<RoundedCentres> centres_in_integers(std::size_t count, In<float> bounds);

}  // namespace bary
