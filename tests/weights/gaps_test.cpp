#include <bary/data/dataset.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/weights/gaps.hpp>
#include <bary/weights/ridge.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// Column j is observed in every (j + 1)-th row, and the last in none.
Observed thinned(const Matrix<double>& targets) {
  Observed observed(targets.columns() + 1);
  for (std::size_t i = 0; i < targets.rows(); ++i) {
    for (std::size_t j = 0; j < targets.columns(); ++j) {
      if (i % (j + 1) == 0) observed.add(j, targets(i, j));
    }
    observed.end_row();
  }
  return observed;
}

// An ordinary fit to the rows that observe the column.
Matrix<double> alone(const Rows& rows, RowWeights weights, const Matrix<double>& targets, std::size_t column,
                     RidgeOptions options, const Rows& queries) {
  auto own = indices(rows.size());
  std::erase_if(own, [&](std::size_t i) { return i % (column + 1) != 0; });
  const Matrix<double> values = pick_rows(targets.view().slice_columns(column, 1), own);
  const RowSource source = RowSource::of(rows.select(own), values, 0, pick(weights, own));
  options.lambda *= mass_of(weights, rows.size()) / source.mass;
  return values_of(*predictor_of(Ridge(source, options).expansion()), queries);
}

}  // namespace

TEST_CASE("each column is fitted on the rows that observe it") {
  const Rows queries = random_matrix(7, 3, 3);
  for (const std::size_t n : {40, 1100}) {
    const Rows rows = random_matrix(n, 3, 1);
    const Matrix<double> targets = random_matrix(n, 3, 2);
    for (const Kernel& kernel : {Kernel{Family::gaussian, 0.3}, Kernel{Family::linear}}) {
      const RidgeOptions options{.kernel = kernel, .lambda = 0.01, .precision = Precision::twice};
      const auto weights = random_weights(n, 4);
      const Expansion fitted = fit_with_gaps(rows, weights, thinned(targets), std::vector(4, 0.0), options);
      const Matrix<double> values = values_of(*predictor_of(fitted), queries);
      for (std::size_t j = 0; j < 3; ++j) {
        CHECK(gap(Matrix<double>(values.view().slice_columns(j, 1)),
                  alone(rows, weights, targets, j, options, queries)) < 1e-8);
      }
      CHECK(values(0, 3) == 0);
    }
  }
}

TEST_CASE("the prior draws the intercept of a rare column towards zero") {
  const Rows rows = random_matrix(2, 1, 1);
  Observed observed(1);
  observed.add(0, 5);
  observed.end_row();
  observed.end_row();
  CHECK(fit_with_gaps(rows, {}, observed, std::array{4.0}, {}).bias[0] == 1);
}
