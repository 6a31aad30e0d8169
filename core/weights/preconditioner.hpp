// An approximation P of K + nλW⁻¹ that is cheap to invert: a low rank for what all rows share, and blocks for
// what near rows share beyond it.
//
//     P = ΦΦᵀ + D,    Φ = K_nm T⁻¹,    TᵀT = K_mm,    D = the blocks of K − ΦΦᵀ + nλW⁻¹ among near rows
//
// With D = UᵀU and G = U⁻ᵀΦ, Woodbury's identity gives P⁻¹ = U⁻¹ (I − G (I + GᵀG)⁻¹ Gᵀ) U⁻ᵀ. The processes of
// a team share the blocks.
#pragma once

#include <bary/weights/system.hpp>

namespace bary {

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;
  // rows · P⁻¹, the same in every process. It is 0 at the rows that are left out.
  virtual Matrix<double> solve(const Matrix<double>& rows) const = 0;
  // 1 / (D⁻¹)ᵢᵢ, or 0 if the row is left out: what the others leave of each row's variance. Times its
  // coefficient, that is about its leave-one-out error.
  virtual const std::vector<double>& variances() const = 0;
};

// For some rows of the task's basis, in the order of their neighbourhoods, with Φ of that rank. Null if their
// kernel is not positive semi-definite.
std::unique_ptr<Preconditioner> preconditioner_for(const RidgeTask& task, std::span<const std::size_t> order,
                                                   std::size_t rank, double ridge);

}  // namespace bary
