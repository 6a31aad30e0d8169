// The columns that a user knows, and the features that each of them became.
#pragma once

#include <string>

#include <bary/data/variables.hpp>

namespace bary {

struct InputColumn {
  std::string name;
  std::vector<FeatureRun> features;
};

// Every selection from a data set shares them.
using InputColumns = std::shared_ptr<const std::vector<InputColumn>>;

}  // namespace bary
