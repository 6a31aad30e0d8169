// Outputs that come with the queries, such as the molecules that have a spectrum's mass.
#pragma once

#include <functional>

#include <bary/sdk/values.hpp>

namespace bary {

struct Candidates {
  std::vector<Cells> targets{};     // spelled as those of training
  std::vector<std::string> keys{};  // of the queries that each is for; none if one list serves all
  std::function<std::string(std::size_t candidate)> locate{};  // as "molecules.csv:12"

  std::string where(std::size_t k) const { return locate ? locate(k) : concat("candidate ", k + 1); }
};

}  // namespace bary
