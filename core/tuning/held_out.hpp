// The weights that each row would get from a model fitted without it, from one factorisation.
//
// With G = (K + nλI)⁻¹, the rows of a block B get the weights −(G_BB)⁻¹ G_B· on the rows outside it. Blocks
// of one row are leave-one-out.
#pragma once

#include <optional>

#include <bary/weights/gaps.hpp>

namespace bary {

struct Candidate {
  Kernel kernel;
  Scale scale = Scale::none;
  double ridge = 1;  // nλ, which carries from a subsample to all the rows
};

struct HeldOut {
  Rows rows;
  std::vector<std::size_t> starts;  // of the blocks, and the end of the last
  Rows validation;                  // if there are any, these are the queries and no row is held out
  bool intercept = true;
  std::size_t centers = kAllCenters;  // fewer than the rows give the Nyström kernel

  double prior = 0;  // zeros that the intercept also counts
  Device device{};

  // A row for each query, a column for each of `rows`. Nothing if the system is singular.
  std::optional<Matrix<double>> weights(const Candidate& candidate) const;
  // The queries' values of targets with gaps, each column from the rows that observe it.
  std::optional<Matrix<double>> values(const Candidate& candidate, std::span<const Pattern> patterns,
                                       std::span<const double> priors) const;
};

}  // namespace bary
