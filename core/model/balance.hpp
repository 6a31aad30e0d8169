// Weights under which every class counts the same, and all together as much as before.
#pragma once

#include <bary/model/problem.hpp>

namespace bary {

// Throws UsageError unless the space lists its outputs, as classes.
void require_classes(const Space& space);

// The sum of the weights of each class. It adds up over batches.
struct ClassWeights {
  void add(std::span<const Array> outputs, RowWeights weights);

  // The weights of these examples, each times the factor of its class.
  std::vector<double> balanced(std::span<const Array> outputs, RowWeights weights) const;

  std::map<std::vector<double>, double> masses;  // by the numbers of the output
};

void balance(Problem& problem);

}  // namespace bary
