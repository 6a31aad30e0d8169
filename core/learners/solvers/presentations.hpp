// What a pass of a perceptron shows it: each example as often as its weight says.
#pragma once

#include <cmath>
#include <string_view>

#include <bary/data/rows.hpp>

namespace bary {

// Its objective.
inline constexpr std::string_view kMistakes = "mistakes in the last pass";

struct Presentations {
  // A fraction of a weight is a shorter step. Large weights count in the unit of their mean.
  Presentations(RowWeights weights, std::size_t count) {
    constexpr double kMostRepeats = 10;
    const double mean = mass_of(weights, count) / static_cast<double>(count);
    const double unit = mean > kMostRepeats ? mean : 1;
    for (std::size_t i = 0; i < count; ++i) {
      const double weight = weight_of(weights, i) / unit;
      const double times = std::ceil(weight);
      examples.insert(examples.end(), static_cast<std::size_t>(times), i);
      steps.push_back(weight / times);
    }
  }

  std::vector<std::size_t> examples;
  std::vector<double> steps;  // for each example
};

}  // namespace bary
