// The learners. Each is defined by its file in this folder.
#pragma once

#include <bary/learners/learner.hpp>

namespace bary {

extern const Learner kAuto, kRidge, kBoosting, kKnn, kNadarayaWatson, kLowRank, kFactors, kLogistic, kSsvm,
    kPerceptron, kOneVsAll, kAllVsAll;

}  // namespace bary
