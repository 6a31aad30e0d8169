// xⱼ → (xⱼ − shiftⱼ) · factorⱼ
#pragma once

#include <bary/model/transform.hpp>

namespace bary {

struct Scaling final : Transform {
  Scaling() = default;
  // To mean 0 and variance 1. Sparse rows are not shifted, so that they stay sparse.
  explicit Scaling(const ColumnMoments& moments);

  std::string_view kind() const override { return "scaling"; }
  void save(Writer& archive) const override;
  Rows apply(const Rows& rows) const override;

  std::vector<double> shift;  // empty for 0
  std::vector<double> factor;
};

}  // namespace bary
