// The weighted sum of predictors of the same rows. Weights and folded vectors are linear, so it is decoded
// once, in any space, and its α is the same sum of theirs.
#pragma once

#include <bary/model/predictor.hpp>

namespace bary {

struct Blend {
  std::vector<SharedPredictor> members{};  // of one width, and none of them a blend
  std::vector<double> shares{};
  Rows rows{};  // some training rows to give reasons by, if no member holds any
};

// Members of share 0 are left out, and one that is alone is returned as it is.
SharedPredictor predictor_of(const Blend& blend);

}  // namespace bary
