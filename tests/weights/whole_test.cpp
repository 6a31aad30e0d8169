// Conjugate gradients on the whole system, beside its Cholesky factor in double precision.
#include <bary/model/predictors/expansion.hpp>
#include <bary/weights/neighbourhoods.hpp>
#include <bary/weights/ridge.hpp>

#include "support/remote.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// Three neighbourhoods, the last of them short.
constexpr std::size_t kWholeTestRows = 1100;
constexpr double kNoise = 0.2;

struct NoisyTable {
  explicit NoisyTable(std::size_t width, double density = 1, std::size_t count = kWholeTestRows)
      : dense(random_matrix(count, width, 1, density)),
        rows(density < 1 ? sparse_rows(dense) : Rows(dense)),
        queries(random_matrix(40, width, 2, density)),
        targets(random_matrix(count, 3, 3)) {
    for (std::size_t i = 0; i < count; ++i) {
      targets(i, 0) = std::sin(dense(i, 0)) + kNoise * targets(i, 0);
      targets(i, 1) = 1 + std::tanh(dense(i, 1) * dense(i, 2)) + kNoise * targets(i, 1);
      targets(i, 2) = 7;
    }
  }

  Matrix<double> predict(const Expansion& expansion) const {
    return values_of(*predictor_of(expansion), queries);
  }

  Matrix<double> dense;
  Rows rows;
  Rows queries;
  Matrix<double> targets;
};

Ridge factorised(const RowSource& source, const RidgeOptions& like) {
  return {source,
          {.kernel = like.kernel,
           .lambda = like.lambda,
           .intercept = like.intercept,
           .precision = Precision::twice,
           .method = Method::direct}};
}

double gap_to_factor(const NoisyTable& table, const RidgeOptions& options, RowWeights weights = {}) {
  const RowSource source = RowSource::of(table.rows, table.targets, 0, weights);
  const Ridge iterated(source, options);
  CHECK(iterated.plan().solver == Solver::exact);
  CHECK(iterated.plan().iterations > 0);
  return gap(table.predict(iterated.expansion()), table.predict(factorised(source, options).expansion()));
}

}  // namespace

TEST_CASE("the iteration reaches the factor's solution, under every kernel, with weights and an intercept") {
  for (const auto& [width, density] : {std::pair{4, 1.0}, {70, 1.0}, {200, 0.05}}) {
    const NoisyTable table(width, density);
    for (const Family family : {Family::gaussian, Family::laplacian, Family::matern, Family::polynomial}) {
      RidgeOptions options{.kernel = {family, 0.5 / (width * density)},
                           .lambda = 1e-4,
                           .intercept = family != Family::matern,
                           .precision = Precision::twice,
                           .method = Method::iterative,
                           .tolerance = 1e-7};
      const auto weights = random_weights(family == Family::gaussian ? 0 : kWholeTestRows, 4);
      INFO(options.kernel.text(), ", ", table.rows.width(), " features");
      CHECK(gap_to_factor(table, options, weights) < 1e-5);
      // By default it may round, and stops far below the noise.
      options.precision = Precision::automatic;
      options.tolerance = RidgeOptions().tolerance;
      CHECK(gap_to_factor(table, options, weights) < kNoise / 10);
    }
  }
}

TEST_CASE("it is as exact as it is asked to be, whatever rounding would cost") {
  const NoisyTable table(70);
  for (const double lambda : {1e-3, 1e-9}) {
    const RidgeOptions options{
        .kernel = {Family::gaussian, 2e-4}, .lambda = lambda, .method = Method::iterative, .tolerance = 1e-3};
    CHECK(gap_to_factor(table, options) < 2e-3);
  }
}

TEST_CASE("rows that repeat, and fewer rows than a neighbourhood, are solved for") {
  const RidgeOptions options{
      .kernel = {Family::gaussian, 0.2}, .lambda = 1e-5, .method = Method::iterative, .tolerance = 1e-3};
  NoisyTable repeating(4);
  auto picked = indices(kWholeTestRows);
  for (std::size_t& i : picked) i %= 3;
  repeating.rows = pick_rows(repeating.dense.view(), picked);
  CHECK(gap_to_factor(repeating, options) < 5e-3);
  CHECK(gap_to_factor(NoisyTable(4, 1, 5), options) < 5e-3);
}

TEST_CASE("the iteration gives the factor's weights, and goes on along a path of lambda") {
  const NoisyTable table(4);
  const RowSource source = RowSource::of(table.rows, table.targets, 0, random_weights(kWholeTestRows, 4));
  RidgeOptions options{.kernel = {Family::laplacian, 0.2},
                       .lambda = 1e-3,
                       .precision = Precision::twice,
                       .method = Method::iterative,
                       .tolerance = 1e-6};
  Ridge iterated(source, options);
  options.lambda = 2e-4;
  iterated.refit(options.lambda);
  const Ridge direct = factorised(source, options);
  CHECK(gap(table.predict(iterated.expansion()), table.predict(direct.expansion())) < 1e-5);
  Matrix<double> alpha(table.queries.size(), kWholeTestRows);
  Matrix<double> expected = alpha;
  iterated.weights(table.queries, alpha.view());
  direct.weights(table.queries, expected.view());
  CHECK(gap(alpha, expected) < 1e-6);
}

TEST_CASE("the iteration without some rows equals a fit to the others, and knows its values there") {
  const NoisyTable table(4);
  constexpr std::size_t kKept = 900;
  RidgeOptions options{.kernel = {Family::gaussian, 0.3},
                       .lambda = 1e-4,
                       .precision = Precision::twice,
                       .method = Method::iterative,
                       .tolerance = 1e-8};
  const Rows removed = table.rows.select(indices(kWholeTestRows - kKept, kKept));
  const auto without =
      Ridge(table.rows, table.targets, options)
          .without(RowSource::of(removed, table.targets.view().slice(kKept, removed.size()), 0))
          .value_or(Ridge::Without());
  REQUIRE(without.values.rows() == removed.size());
  options.lambda *= static_cast<double>(kWholeTestRows) / kKept;  // so that nλ stays
  const Ridge others =
      factorised(RowSource::of(table.rows.slice(0, kKept), table.targets.view().slice(0, kKept), 0), options);
  CHECK(gap(table.predict(without.expansion), table.predict(others.expansion())) < 1e-5);
  CHECK(gap(without.values, values_of(*predictor_of(others.expansion()), removed)) < 1e-5);
}

TEST_CASE("the plan takes the whole system while that is cheap, and centres beyond") {
  const auto plan_of = [](std::size_t count, RidgeOptions options) {
    RowSource source = RowSource::of(random_matrix(count, 4, 1), {}, 0);
    source.origin.resize(1);
    options.memory = std::size_t{8} << 30;
    const Plan plan = plan_ridge(source, options);
    return std::pair(plan.solver, plan.iterations > 0);
  };
  CHECK(plan_of(2000, {}) == std::pair(Solver::exact, false));
  CHECK(plan_of(15'000, {}) == std::pair(Solver::exact, true));
  CHECK(plan_of(15'000, {.method = Method::direct}) == std::pair(Solver::exact, false));
  CHECK(plan_of(50'000, {}) == std::pair(Solver::exact, true));
  CHECK(plan_of(50'000, {.centers = 1000}).first == Solver::nystrom);
  const RidgeOptions stiff{.kernel = {Family::gaussian, 0.1}, .lambda = 1e-11};
  CHECK(plan_of(15'000, stiff) == std::pair(Solver::exact, false));
  CHECK(plan_of(50'000, stiff).first == Solver::nystrom);
  CHECK(plan_of(50'000, {.kernel = {Family::gaussian, 100}, .lambda = 1e-11}).first == Solver::exact);
  CHECK(plan_of(50'000, {.kernel = {Family::laplacian, 0.1}, .lambda = 1e-11}).first == Solver::exact);
  CHECK(plan_of(150'000, {}).first == Solver::nystrom);
  CHECK(plan_of(150'000, {.centers = kAllCenters}) == std::pair(Solver::exact, true));
}

TEST_CASE("neighbourhoods find clusters that are dealt through the rows") {
  constexpr std::size_t kSize = 50;
  Matrix<double> rows = random_matrix(4 * kSize, 6, 1);
  for (std::size_t i = 0; i < rows.rows(); ++i) rows(i, 0) += 100.0 * static_cast<double>(i % 4);
  std::vector<std::size_t> order = by_neighbourhood(rows, kSize);
  for (std::size_t k = 0; k < order.size(); ++k) CHECK(order[k] % 4 == order[k - k % kSize] % 4);
  std::ranges::sort(order);
  CHECK(order == indices(rows.rows()));
}
