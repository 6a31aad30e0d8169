// Ridge regression on targets with unobserved entries. Each column is fitted on the rows that observe it, and
// all columns share the kernel and nλ.
#pragma once

#include <bary/data/monitor.hpp>
#include <bary/weights/expansion.hpp>

namespace bary {

// A row for each example. An absent entry is unobserved, and an observed zero is stored.
using Observed = SparseMatrix;

// The columns that the same rows observe, which share one factorisation.
struct Pattern {
  std::vector<std::size_t> rows;
  std::vector<std::size_t> columns;
  Matrix<double> values;  // a row for each of the columns
};

// Leaves out the columns that no row observes.
std::vector<Pattern> patterns_of(const Observed& targets);

// A column with a prior above 0 has as its intercept the mean over the rows that observe it and that many
// zeros.
Expansion fit_with_gaps(const Rows& rows, RowWeights weights, const Observed& targets,
                        std::span<const double> priors, const RidgeOptions& options,
                        const Monitor& monitor = {});

}  // namespace bary
