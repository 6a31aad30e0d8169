#include <bary/kernels/basis.hpp>
#include <bary/kernels/pairs.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

template <class T>
void check_blocks(const Kernel& kernel, const Matrix<double>& centres, const Matrix<double>& queries,
                  bool sparse) {
  INFO(kernel.text(), ", ", centres.columns(), " features, ", sizeof(T), " bytes, sparse ", sparse);
  const double tolerance = sizeof(T) == 4 ? 2e-3 : 1e-7;  // Matérn takes the root of a rounded distance
  const Rows rows = sparse ? sparse_rows(centres) : Rows(centres);
  const Rows asked = sparse ? sparse_rows(queries) : Rows(queries);
  const Blocks<T> blocks({kernel, rows});
  const Matrix<double> expected = kernel_matrix(kernel, queries, centres);

  Matrix<T> filled(queries.rows(), centres.rows());
  blocks.fill(asked, 0, filled.view());
  CHECK(gap(filled, expected) < tolerance);

  const Matrix<double> coefficients = random_matrix(centres.rows(), 3, 3);
  Matrix<double> combined(queries.rows(), 3);
  blocks.combine(asked, 0, transposed<T>(coefficients.view()), combined.view());
  CHECK(gap(combined, times(expected, coefficients)) < tolerance);

  Matrix<T> gram(centres.rows(), centres.rows());
  blocks.gram(gram.view());
  for (std::size_t i = 0; i < gram.rows(); ++i) {
    for (std::size_t j = 0; j < i; ++j) gram(i, j) = gram(j, i);
  }
  CHECK(gap(gram, kernel_matrix(kernel, centres, centres)) < tolerance);
}

}  // namespace

TEST_CASE("blocks equal the formulas, by every method and across the edges of tiles") {
  const std::vector<Kernel> kernels{{Family::gaussian, 0.02},
                                    {Family::laplacian, 0.05},
                                    {Family::matern, 0.1, 0.5},
                                    {Family::matern, 0.1, 1.5},
                                    {Family::matern, 0.1, 2.5},
                                    {Family::linear},
                                    {.family = Family::laplacian, .gamma = 0.05, .trend = {1, 0.5, 0.3}},
                                    {Family::polynomial, 0.02, 1.5, 3, 0.5}};
  for (const auto& [width, density] : {std::pair{3, 1.0}, {40, 1.0}, {53, 1.0}, {40, 0.3}, {100, 0.02}}) {
    const Matrix<double> centres = random_matrix(531, width, 1, density);
    const Matrix<double> queries = random_matrix(37, width, 2, density);
    for (const Kernel& kernel : kernels) {
      check_blocks<double>(kernel, centres, queries, density < 1);
      check_blocks<float>(kernel, centres, queries, density < 1);
    }
  }
}

TEST_CASE("dense columns stand beside sparse ones, also in queries with features that no centre has") {
  for (const std::size_t dense : {2, 30}) {
    const auto mixed = [&](std::size_t rows, std::uint64_t seed) {
      Matrix<double> all = random_matrix(rows, 3000, seed, 0.002);
      assign(all.view().slice_columns(100, dense), random_matrix(rows, dense, seed + 1).view());
      return all;
    };
    REQUIRE(sparse_rows(mixed(150, 1)).density() < 0.02);
    for (const Family family : {Family::gaussian, Family::laplacian, Family::linear, Family::polynomial}) {
      check_blocks<double>({family, 0.02}, mixed(150, 1), mixed(20, 3), true);
      check_blocks<float>({family, 0.02}, mixed(150, 1), mixed(20, 3), true);
    }
  }
}

TEST_CASE("the L1 distance is right where most centres lie at a floor, and queries go below it") {
  const auto floored = [](Matrix<double> rows, double floor) {
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      for (std::size_t j = 0; j < rows.columns(); ++j)
        rows(i, j) = j % 9 == 0 ? rows(i, j) : std::max(rows(i, j), floor) + 5;
    }
    return rows;
  };
  const Kernel kernel{Family::laplacian, 0.05};
  const Matrix<double> centres = floored(random_matrix(150, 70, 1), 1.5);
  for (const double floor : {1.5, 1.0}) {
    const Matrix<double> queries = floored(random_matrix(37, 70, 2), floor);
    check_blocks<double>(kernel, centres, queries, false);
    check_blocks<float>(kernel, centres, queries, false);
    Matrix<float> rounded(queries.rows(), centres.rows());
    Blocks<float>({kernel, centres}, Products::rounded).fill(queries, 0, rounded.view());
    CHECK(gap(rounded, kernel_matrix(kernel, queries, centres)) < 2e-4);
  }
}

TEST_CASE("single precision has the exponential to its last bits") {
  Matrix<double> queries(4000, 1);
  for (std::size_t i = 0; i < queries.rows(); ++i) queries(i, 0) = static_cast<double>(i) / 128;
  Matrix<float> values(queries.rows(), 1);
  Blocks<float>({{Family::laplacian, 1}, Matrix<double>(1, 1)}).fill(queries, 0, values.view());
  for (std::size_t i = 0; i < queries.rows(); ++i) {
    const double exact = std::exp(-queries(i, 0));
    REQUIRE(std::abs(values(i, 0) - exact) <= 2e-7 * (1 + queries(i, 0)) * exact + 2e-13);
  }
}

TEST_CASE("the pairs of wide rows give every kernel, beside a row that lies far away") {
  Matrix<double> rows = random_matrix(20, 90, 1);
  rows(3, 5) = 300;
  const Pairs pairs(rows);
  for (const Family family :
       {Family::gaussian, Family::laplacian, Family::matern, Family::linear, Family::polynomial}) {
    for (const double gamma : {1e-4, 0.05}) {
      const Kernel kernel{family, gamma};
      CHECK(pairs.serves(kernel));
      CHECK(gap(pairs.gram(kernel), kernel_matrix(kernel, rows, rows)) < 1e-9);
    }
  }
  CHECK_FALSE(pairs.serves({.trend = {1, 0, 1}}));
  CHECK_FALSE(Pairs(random_matrix(90, 20, 1)).serves({}));
}

TEST_CASE("a large offset costs single precision nothing") {
  Matrix<double> rows = random_matrix(50, 40, 1);
  for (double& x : rows.span()) x += 1e6;
  check_blocks<float>({Family::gaussian, 0.02}, rows, rows, false);
}

TEST_CASE("rows of another width are refused") {
  const Rows rows = random_matrix(5, 3, 1);
  Matrix<double> out(5, 5);
  const Blocks<double> blocks({{}, rows});
  CHECK_FAILS_WITH(blocks.fill(random_matrix(5, 4, 1), 0, out.view()), "4 features");
}
