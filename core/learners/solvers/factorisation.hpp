// Fits a Completion by variational Bayes, with a Gaussian belief about each factor. A pass is one of
// alternating least squares, in which a partner's doubt adds to the penalty. The noise and the prior of each
// factor are then estimated anew, so no penalty needs tuning, and the factors that the data do not support
// fade.
//
// The prior mean of a row's factors is linear in its further features, and that of a column's in the
// logarithm of how often it is known.
#pragma once

#include <bary/data/deadline.hpp>
#include <bary/data/monitor.hpp>
#include <bary/model/diagnostics.hpp>
#include <bary/model/predictors/completion.hpp>

namespace bary {

struct FactorisationOptions {
  std::size_t rank;  // beside the biases
  std::size_t passes;
  std::uint64_t seed = 0;
  Deadline deadline{};
};

struct Factorisation {
  Completion completion;
  Convergence state;
};

// Both matrices have a row for each row of the table.
Factorisation factorise(const SparseMatrix& known, const SparseMatrix& further, RowWeights weights,
                        const FactorisationOptions& options, const Monitor& monitor = {});

}  // namespace bary
