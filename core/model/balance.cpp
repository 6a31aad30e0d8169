#include <bary/model/balance.hpp>
#include <bary/sdk/structure.hpp>

namespace bary {

void require_classes(const Space& space) {
  if (space.listed_outputs() > 0 && !sdk::has_parts(space)) return;
  throw UsageError(
      concat("--balance needs classes, which the space '", space.name(), "' has not; use --weight"));
}

void balance(Problem& problem) {
  require_classes(problem.space);
  ClassWeights classes;
  classes.add(problem.outputs, problem.data.weights);
  problem.data.weights = classes.balanced(problem.outputs, problem.data.weights);
}

void ClassWeights::add(std::span<const Array> outputs, RowWeights weights) {
  for (std::size_t i = 0; i < outputs.size(); ++i)
    masses[{outputs[i].begin(), outputs[i].end()}] += weight_of(weights, i);
}

std::vector<double> ClassWeights::balanced(std::span<const Array> outputs, RowWeights weights) const {
  double each = 0;
  for (const auto& [output, mass] : masses) each += mass / static_cast<double>(masses.size());
  std::vector<double> balanced(outputs.size());
  for (std::size_t i = 0; i < outputs.size(); ++i)
    balanced[i] = weight_of(weights, i) * each / masses.at({outputs[i].begin(), outputs[i].end()});
  return balanced;
}

}  // namespace bary
