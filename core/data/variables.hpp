// Features taken column by column, as trees and a learned metric take them.
#pragma once

#include <bary/data/rows.hpp>

namespace bary {

// Adjacent features, or adjacent places in a list of them.
struct FeatureRun {
  std::size_t first = 0;
  std::size_t width = 0;

  std::size_t end() const { return first + width; }
};

// A row for each of the features, which ascend, with its value in each of the rows.
Matrix<double> feature_values(const Rows& rows, std::span<const std::size_t> features);

// Cuts such rows of values into variables. A variable is one feature, or the indicators of one column: up to
// `widest` neighbours that have two values at most, and of which no example has two at their higher one.
std::vector<FeatureRun> variables_of(In<double> values, std::size_t widest);

}  // namespace bary
