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

TEST_CASE("a block spreads the rows as its share of the plain columns does, whatever its unit and width") {
  using Kind = FeatureBlock::Kind;
  Matrix<double> all = random_matrix(300, 4 + 1 + 50, 1);
  for (std::size_t i = 0; i < all.rows(); ++i) all(i, 4) = 1e9 + 1e3 * all(i, 4);
  const FeatureBlocks blocks{{"columns", 0, 4, Kind::columns}, {"narrow", 4, 1}, {"wide", 5, 50}};
  for (const Rows& rows : {Rows(all), sparse_rows(all)}) {
    TransformTask task{
        .rows = rows, .blocks = blocks, .scale = Scale::standard, .block_weights = {{"wide", 3}}};
    fit_transforms(Phase::tuned, task);
    const auto variance = [&](const FeatureBlock& block) {
      const auto moments = ColumnMoments::of(columns_of(task.rows, block.first, block.width, false), {});
      for (const double mean : moments.means) CHECK(mean == doctest::Approx(0));
      return std::accumulate(moments.squares.begin(), moments.squares.end(), 0.0) / moments.mass;
    };
    CHECK(variance(blocks[0]) == doctest::Approx(4));
    CHECK(variance(blocks[1]) == doctest::Approx(1));
    CHECK(variance(blocks[2]) == doctest::Approx(3 * 3 * 4));
    const auto loaded = from_bytes<Transforms>(to_bytes(task.done));
    CHECK(gap(entries_of(transformed(loaded, rows.slice(7, 1))), entries_of(task.rows.slice(7, 1))) == 0);
  }
}

TEST_CASE("a sparse query has the image of the dense one") {
  const FeatureBlocks blocks{{"columns", 0, 4, FeatureBlock::Kind::columns}, {"vector", 4, 3}};
  TransformTask task{.rows = random_matrix(50, 7, 1), .blocks = blocks, .scale = Scale::standard};
  fit_transforms(Phase::tuned, task);
  const Matrix<double> queries = random_matrix(20, 7, 2, 0.3);
  CHECK(gap(entries_of(transformed(task.done, sparse_rows(queries))),
            entries_of(transformed(task.done, queries))) == 0);
}

TEST_CASE("a sparse block beside a dense one is not filled in") {
  Matrix<double> all = random_matrix(100, 2000, 1, 0.005);
  assign(all.view().slice_columns(0, 3), random_matrix(100, 3, 2).view());
  const Rows rows = sparse_rows(all);
  const Rows scaled = evenly_scaled(rows, {{"columns", 0, 3, FeatureBlock::Kind::columns},
                                           {.name = "terms", .first = 3, .width = 1997, .sparse = true}});
  CHECK(scaled.sparse());
  CHECK(scaled.entries() == rows.entries());
}

TEST_CASE("ranks take the skew from a column, keep its order beyond its range too, and leave the others") {
  Matrix<double> dense = random_matrix(1000, 2, 5, 0.9);
  for (std::size_t i = 0; i < dense.rows(); ++i) dense(i, 1) = std::expm1(2 * std::abs(dense(i, 1)));
  for (const Rows& rows : {Rows(dense), sparse_rows(dense)}) {
    TransformTask ranked{.rows = rows, .scale = Scale::ranks};
    TransformTask standard{.rows = rows, .scale = Scale::standard};
    fit_transforms(Phase::tuned, ranked);
    fit_transforms(Phase::tuned, standard);
    CHECK(ranked.rows.sparse() == rows.sparse());
    CHECK(ranked.rows.at(3, 0) == standard.rows.at(3, 0));
    const Matrix<double> images = entries_of(ranked.rows);
    CHECK(std::ranges::max(transposed<double>(images.view()).row(1)) < 5);

    Matrix<double> rising(60, 2);
    for (std::size_t i = 0; i < rising.rows(); ++i) rising(i, 1) = std::sinh(static_cast<double>(i) / 2 - 10);
    const Rows mapped = transformed(from_bytes<Transforms>(to_bytes(ranked.done)), sparse_rows(rising));
    for (std::size_t i = 1; i < rising.rows(); ++i) CHECK(mapped.at(i, 1) > mapped.at(i - 1, 1));
  }
}
