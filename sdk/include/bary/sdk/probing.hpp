// The objective of outputs that a host brings, from a folded vector, in any space that has an embedding.
#pragma once

#include <bary/sdk/answers.hpp>

namespace bary::sdk {

// A fold decodes to the least of a linear function, so adding t rows of z adds t ℓ(·, z). For a large t the
// decoder gives z itself, with its objective under the fold and t ℓ(z, z). An output that the decoder cannot
// give gets infinity.
inline std::vector<double> probed_objectives(const Instance& space, std::span<const double> folded,
                                             std::span<const Array> outputs) {
  constexpr double kFar = 0x1p22;
  constexpr double kRounding = 1e-6;
  std::vector<double> rows(outputs.size() * folded.size());
  space.embed(outputs, rows);
  std::ranges::replace_if(
      rows, [](double value) { return std::isnan(value); }, 0);
  const std::vector<Decoded> alone = space.decode_folded(Queries::from_rows(rows, folded.size()));
  for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = kFar * rows[k] + folded[k % folded.size()];
  const std::vector<Decoded> moved = space.decode_folded(Queries::from_rows(rows, folded.size()));

  std::vector<Array> reached;
  reached.reserve(alone.size());
  for (const Decoded& one : alone) reached.push_back(one.output);
  const std::vector<double> to_itself = space.losses(reached, reached);
  const std::vector<double> to_output = space.losses(reached, outputs);

  const bool is_exact = space.layout().value_or(Layout()).exact;
  std::vector<double> objectives(outputs.size());
  for (std::size_t k = 0; k < objectives.size(); ++k) {
    objectives[k] = moved[k].objective - kFar * alone[k].objective;
    if (is_exact && std::abs(to_output[k] - to_itself[k]) > kRounding * (1 + std::abs(objectives[k])))
      objectives[k] = kInfinity;
  }
  return objectives;
}

inline std::vector<double> objectives_of(const Instance& space, std::span<const double> folded,
                                         std::span<const Array> outputs) {
  return has_objective(space) ? folded_objectives(space, folded, outputs)
                              : probed_objectives(space, folded, outputs);
}

}  // namespace bary::sdk
