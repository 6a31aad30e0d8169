#include <bary/model/archive.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

Matrix<double> entries_of(const Rows& rows) {
  Matrix<double> entries(rows.size(), rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows.for_each(i, [&](std::size_t j, double x) { entries(i, j) = x; });
  return entries;
}

TransformTask fitted(const Rows& rows, RowWeights weights = {}) {
  TransformTask task{.rows = rows, .weights = weights, .scale = Scale::standard};
  fit_transforms(Phase::cleaning, task);
  fit_transforms(Phase::tuned, task);
  return task;
}

}  // namespace

TEST_CASE("saved transforms give each row, alone, the image that it had in training") {
  Matrix<double> dense = random_matrix(200, 3, 1, 0.7);
  dense(7, 1) = 1e6;
  for (const Rows& rows : {Rows(dense), sparse_rows(dense)}) {
    const TransformTask task = fitted(rows);
    const auto loaded = from_bytes<Transforms>(to_bytes(task.done));
    REQUIRE(loaded.size() == 2);
    CHECK(task.rows.sparse() == rows.sparse());
    for (std::size_t i = 0; i < rows.size(); ++i)
      CHECK(gap(entries_of(transformed(loaded, rows.slice(i, 1))), entries_of(task.rows.slice(i, 1))) == 0);
  }
}

TEST_CASE("standard columns have the weighted mean 0 and variance 1") {
  const std::vector<double> weights = random_weights(100, 2);
  const Matrix<double> scaled = entries_of(fitted(random_matrix(100, 3, 1), weights).rows);
  for (std::size_t j = 0; j < scaled.columns(); ++j) {
    std::array<double, 3> moments{};
    for (std::size_t i = 0; i < scaled.rows(); ++i) {
      for (std::size_t k = 0; k < moments.size(); ++k) moments[k] += weights[i] * std::pow(scaled(i, j), k);
    }
    CHECK(moments[1] == doctest::Approx(0));
    CHECK(moments[2] == doctest::Approx(moments[0]));
  }
}

TEST_CASE("clipping moves a wild cell to the edge of its column, and nothing else") {
  Matrix<double> rows = random_matrix(5000, 2, 1);
  for (std::size_t i = 0; i < rows.rows(); ++i) rows(i, 1) = std::exp(3 * rows(i, 1));
  Matrix<double> expected = rows;
  for (std::size_t i = 0; i < rows.rows(); ++i) expected(4321, 0) = std::min(expected(4321, 0), rows(i, 0));
  rows(4321, 0) = -999;
  TransformTask task{.rows = rows};
  fit_transforms(Phase::cleaning, task);
  CHECK(gap(entries_of(task.rows), expected) == 0);
}
