#include <bary/data/dataset.hpp>
#include <bary/model/predictors/expansion.hpp>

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
  return values_of(*predictor_of(ridge.expansion()), queries);
}

void check_weights(const Ridge& ridge, const Rows& queries, const Matrix<double>& expected) {
  Matrix<double> alpha(expected.rows(), expected.columns());
  ridge.weights(queries, alpha.view());
  CHECK(gap(alpha, expected) < 1e-8);
  CHECK(gap(regressed(ridge, queries), times(expected, kTargets)) < 1e-8);
}

Matrix<double> exact_weights(const Kernel& kernel) {
  return times(kernel_matrix(kernel, kQueries, kRows),
               inverse(kernel_matrix(kernel, kRows, kRows), 60 * kLambda));
}

// α from the bordered system [K + nλW⁻¹, 1; 1ᵀ, 0] [α; ν] = [kₓ; 1].
Matrix<double> bordered_weights(const Matrix<double>& among, const Matrix<double>& across,
                                RowWeights weights) {
  const std::size_t n = among.rows();
  Matrix<double> system(n + 1, n + 1);
  Matrix<double> right(across.rows(), n + 1);
  assign(system.view().slice(0, n).slice_columns(0, n), among.view());
  assign(right.view().slice_columns(0, n), across.view());
  for (std::size_t i = 0; i < n; ++i) {
    system(i, i) += kLambda * mass_of(weights, n) / weight_of(weights, i);
    system(i, n) = system(n, i) = 1;
  }
  for (std::size_t q = 0; q < right.rows(); ++q) right(q, n) = 1;
  return Matrix<double>(times(right, inverse(system, 0)).view().slice_columns(0, n));
}

// k(a, C) K_CC⁻¹ k(C, b)
Matrix<double> nystrom_kernel(const Ridge& ridge, const Matrix<double>& a, const Matrix<double>& b) {
  const auto centres = pick_rows(kRows.view(), ridge.expansion().basis.centres.origins());
  return times(
      times(kernel_matrix(kGaussian, a, centres), inverse(kernel_matrix(kGaussian, centres, centres), 0)),
      kernel_matrix(kGaussian, centres, b));
}

Plan plan_for(const Rows& rows, const RidgeOptions& options) {
  return plan_ridge(RowSource::of(rows, {}, 0), options);
}

}  // namespace

TEST_CASE("the exact and primal solvers give (K + nλI)⁻¹ kₓ") {
  for (const Kernel& kernel : {kGaussian, Kernel{Family::linear}}) {
    const Ridge ridge(kRows, kTargets, {.kernel = kernel, .lambda = kLambda, .intercept = false});
    CHECK(ridge.plan().solver == (kernel.family == Family::linear ? Solver::primal : Solver::exact));
    check_weights(ridge, kQueries, exact_weights(kernel));
  }
}

TEST_CASE("the intercept has no penalty, in every solver and under any weights") {
  for (const auto& weights : {std::vector<double>(), random_weights(60, 4)}) {
    const RowSource source = RowSource::of(kRows, kTargets, 0, weights);
    for (const Kernel& kernel : {kGaussian, Kernel{Family::linear}, Kernel{Family::polynomial, 0.2}}) {
      INFO(kernel.text());
      check_weights(Ridge(source, {.kernel = kernel, .lambda = kLambda}), kQueries,
                    bordered_weights(kernel_matrix(kernel, kRows, kRows),
                                     kernel_matrix(kernel, kQueries, kRows), weights));
    }
    RidgeOptions options{.kernel = kGaussian, .lambda = kLambda, .centers = 15, .tolerance = 1e-14};
    const Ridge direct(source, options);
    const auto expected = bordered_weights(nystrom_kernel(direct, kRows, kRows),
                                           nystrom_kernel(direct, kQueries, kRows), weights);
    check_weights(direct, kQueries, expected);
    options.method = Method::iterative;
    CHECK(gap(regressed(Ridge(source, options), kQueries), times(expected, kTargets)) < 1e-5);
  }
}

TEST_CASE("a line far from the origin is fitted, from dense and sparse rows") {
  Matrix<double> x(100, 1);
  for (std::size_t i = 0; i < x.rows(); ++i) x(i, 0) = 1.7e9 + static_cast<double>(i);
  for (const Rows& rows : {Rows(x), sparse_rows(x)}) {
    const Ridge ridge(rows, x, {.kernel = {Family::linear}, .lambda = 1e-9});
    CHECK(std::abs(regressed(ridge, rows)(7, 0) - x(7, 0)) < 1e-4);
  }
}

TEST_CASE("held-out weights and values equal those of a fit without the block") {
  const auto weights = random_weights(60, 4);
  Partition blocks;
  for (const auto& block : {std::vector<std::size_t>{3}, {59, 5, 20}, {0, 1}}) blocks.add(block);
  Partition singles;
  for (std::size_t row = 0; row < 60; ++row) singles.add({&row, 1});
  for (const Kernel& kernel : {kGaussian, Kernel{Family::linear}}) {
    for (const bool intercept : {true, false}) {
      RidgeOptions options{.kernel = kernel, .lambda = kLambda, .intercept = intercept};
      const Ridge ridge(RowSource::of(kRows, {}, 0, weights), options);
      for (const Partition& partition : {blocks, singles}) {
        const Matrix<double> alpha = ridge.held_out_weights(partition);
        CHECK(gap(ridge.held_out_values(partition, kTargets), times(alpha, kTargets)) < 1e-8);
        partition.for_each([&](std::size_t first, std::span<const std::size_t> block) {
          auto others = indices(60);
          std::erase_if(others, [&](std::size_t i) { return std::ranges::count(block, i) > 0; });
          const auto own = pick(weights, others);
          options.lambda = kLambda * mass_of(weights, 60) / mass_of(own, others.size());
          Matrix<double> expected(block.size(), others.size());
          Ridge(RowSource::of(Rows(kRows).select(others), {}, 0, own), options)
              .weights(Rows(kRows).select(block), expected.view());
          const View<const double> found = alpha.view().slice(first, block.size());
          CHECK(gap(pick_columns(found, others), expected) < 1e-8);
          CHECK(gap(pick_columns(found, block), Matrix<double>(block.size(), block.size())) == 0);
        });
      }
    }
  }
}

TEST_CASE("a fit that has had rows removed equals the fit without them, on the same centres") {
  const auto weights = random_weights(60, 4);
  const auto kept = indices(45);
  const auto removed = indices(15, 45);
  const Matrix<double> rows = pick_rows(kRows.view(), kept);
  for (const Method method : {Method::direct, Method::iterative}) {
    Ridge ridge(
        RowSource::of(kRows, kTargets, 0, weights),
        {.kernel = kGaussian, .lambda = kLambda, .centers = 15, .method = method, .tolerance = 1e-14});
    const auto own = pick(weights, removed);
    REQUIRE(ridge.without(RowSource::of(Rows(kRows).slice(0, 15), kTargets.view().slice(0, 15), 0)));
    const auto without =
        ridge.without(RowSource::of(Rows(kRows).select(removed), kTargets.view().slice(45, 15), 0, own));
    REQUIRE(without);
    auto others = pick(weights, kept);
    Matrix<double> among = nystrom_kernel(ridge, rows, rows);
    Matrix<double> across = nystrom_kernel(ridge, kQueries, rows);
    const double share = mass_of(others, 45) / mass_of(weights, 60);  // so that nλ stays
    for (Matrix<double>* kernel : {&among, &across}) {
      for (double& value : kernel->span()) value *= share;
    }
    const auto expected = times(bordered_weights(among, across, others), pick_rows(kTargets.view(), kept));
    CHECK(gap(values_of(*predictor_of(without.value_or(Ridge::Without()).expansion), kQueries), expected) <
          1e-5);
  }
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
  CHECK(plan_for(many, {.memory = kMemory}).solver == Solver::nystrom);
  CHECK(plan_for(many, {.memory = 16 << 20}).size < plan_for(many, {.memory = kMemory}).size);
  CHECK_FAILS_WITH(plan_for(many, {.centers = kAllCenters, .memory = kMemory}), "needs 149 GiB");
  CHECK_FAILS_WITH(plan_for(many, {.centers = kAllCenters, .memory = kMemory}), "--centers 2700 fits");
  CHECK(plan_for(many, {.memory = kMemory, .deadline = Deadline(0)}).size <= 1000);
}
