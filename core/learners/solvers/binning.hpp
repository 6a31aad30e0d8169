// Chooses the variables that trees may cut, and their bins.
#pragma once

#include <bary/model/predictors/trees.hpp>

namespace bary {

// A number gets up to `bins` of about equal weight. Of wide and sparse rows, only those features are read
// whose presence says most about the targets, which are centred.
Binning bins_for(const Rows& rows, RowWeights weights, In<float> targets, std::size_t bins);

}  // namespace bary
