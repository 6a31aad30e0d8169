#include <bary/weights/ridge.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

const Matrix<double> kRows = random_matrix(60, 4, 1);
const Matrix<double> kTargets = random_matrix(60, 2, 2);
const Matrix<double> kQueries = random_matrix(9, 4, 3);
constexpr Kernel kGaussian{Family::gaussian, 0.3};
constexpr double kLambda = 0.01;

Matrix<double> regressed(const Ridge& ridge, const Rows& queries) {
  Matrix<double> values(queries.size(), ridge.expansion().width());
  Regressor(ridge.expansion()).evaluate(queries, 0, values.view());
  return values;
}

void check_weights(const Ridge& ridge, const Rows& queries, const Matrix<double>& expected) {
  Matrix<double> alpha(expected.rows(), expected.columns());
  ridge.weights(queries, 0, alpha.view());
  CHECK(gap(alpha, expected) < 1e-8);
  CHECK(gap(regressed(ridge, queries), times(expected, kTargets)) < 1e-8);
}

Matrix<double> exact_weights(const Kernel& kernel) {
  return times(kernel_matrix(kernel, kQueries, kRows),
               inverse(kernel_matrix(kernel, kRows, kRows), 60 * kLambda));
}

}  // namespace

TEST_CASE("the exact and primal solvers give (K + nλI)⁻¹ kₓ") {
  for (const Kernel& kernel : {kGaussian, Kernel{Family::linear}}) {
    const Ridge ridge(kRows, kTargets, {.kernel = kernel, .lambda = kLambda, .intercept = false});
    CHECK(ridge.plan().solver == (kernel.family == Family::linear ? Solver::primal : Solver::exact));
    check_weights(ridge, kQueries, exact_weights(kernel));
  }
}

TEST_CASE("the intercept spreads the remainder evenly") {
  Matrix<double> expected = exact_weights(kGaussian);
  for (std::size_t q = 0; q < expected.rows(); ++q) {
    const double sum = std::reduce(expected.row(q).begin(), expected.row(q).end());
    for (double& a : expected.row(q)) a += (1 - sum) / 60;
  }
  check_weights(Ridge(kRows, kTargets, {.kernel = kGaussian, .lambda = kLambda}), kQueries, expected);
}

TEST_CASE("a precomputed kernel gives the weights of the kernel that it came from") {
  const Ridge ridge(kernel_matrix(kGaussian, kRows, kRows), kTargets,
                    {.kernel = {Family::precomputed}, .lambda = kLambda, .intercept = false});
  check_weights(ridge, kernel_matrix(kGaussian, kQueries, kRows), exact_weights(kGaussian));
}

TEST_CASE("Nyström is ridge with the kernel k(x, C) K_CC⁻¹ k(C, x′)") {
  const Ridge ridge(kRows, kTargets,
                    {.kernel = kGaussian, .lambda = kLambda, .intercept = false, .centers = 15});
  REQUIRE(ridge.plan().solver == Solver::nystrom);
  const auto centres = pick_rows(kRows.view(), ridge.expansion().basis.centres.origins());
  const auto right =
      times(inverse(kernel_matrix(kGaussian, centres, centres), 0), kernel_matrix(kGaussian, centres, kRows));
  const auto system = inverse(times(kernel_matrix(kGaussian, kRows, centres), right), 60 * kLambda);
  check_weights(ridge, kQueries, times(times(kernel_matrix(kGaussian, kQueries, centres), right), system));
}

TEST_CASE("the automatic precision is single only where it agrees with double") {
  const Matrix<double> targets = random_matrix(5000, 1, 5);
  for (const std::size_t centers : {kAllCenters, std::size_t{100}}) {
    const std::size_t n = centers == kAllCenters ? 1100 : 5000;  // more than one block
    const Rows rows = random_matrix(n, 4, 4);
    for (const double lambda : {1e-3, 1e-11}) {
      RidgeOptions options{.kernel = {Family::gaussian, 0.05}, .lambda = lambda, .centers = centers};
      const Ridge automatic(rows, targets.view().slice(0, n), options);
      CHECK(automatic.plan().precision == (lambda > 1e-6 ? Precision::single : Precision::twice));
      options.precision = Precision::twice;
      const Ridge twice(rows, targets.view().slice(0, n), options);
      CHECK(gap(regressed(automatic, kQueries), regressed(twice, kQueries)) < 1e-3);
    }
  }
}

TEST_CASE("a singular system gets a jitter, which is reported") {
  const std::array x{0.0, 0.0, 1.0};
  const std::array y{1.0, 3.0, 5.0};
  const Rows rows(View<const double>{x.data(), 3, 1});
  std::string said;
  const Ridge ridge(rows, View<const double>{y.data(), 3, 1}, {.lambda = 0},
                    {.on_message = [&](Level, const std::string& text) { said += text; }});
  CHECK(regressed(ridge, rows)(0, 0) == doctest::Approx(2).epsilon(1e-4));
  CHECK(regressed(ridge, rows)(2, 0) == doctest::Approx(5).epsilon(1e-4));
  CHECK_MENTIONS(said, "jitter");
}

TEST_CASE("the solver follows the size and the memory") {
  const Rows many = random_matrix(200000, 2, 1);
  constexpr std::size_t kMemory = std::size_t{8} << 30;
  CHECK(plan_ridge(many, {.memory = kMemory}).solver == Solver::nystrom);
  CHECK(plan_ridge(many, {.memory = 16 << 20}).size < plan_ridge(many, {.memory = kMemory}).size);
  CHECK_FAILS_WITH(plan_ridge(many, {.centers = kAllCenters, .memory = kMemory}), "needs 149 GiB");
  CHECK_FAILS_WITH(plan_ridge(many, {.centers = kAllCenters, .memory = kMemory}), "--centers 2700 fits");
}
