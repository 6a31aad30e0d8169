#include <bary/model/predictors/expansion.hpp>
#include <bary/weights/conjugate.hpp>
#include <bary/weights/factor.hpp>
#include <bary/weights/ridge.hpp>

#include "support/remote.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// Two smooth functions with noise, and a constant.
Matrix<double> targets_for(const Matrix<double>& rows) {
  Matrix<double> targets = random_matrix(rows.rows(), 3, 9);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    targets(i, 0) = 5 + std::sin(rows(i, 0)) + 0.1 * targets(i, 0);
    targets(i, 1) = 100 * (rows(i, 1) * rows(i, 2) + 0.1 * targets(i, 1));
    targets(i, 2) = 0.1;
  }
  return targets;
}

Matrix<double> predictions(const Ridge& ridge, const Rows& queries, const Device& device = {}) {
  Matrix<double> values = values_of(*predictor_of(ridge.expansion(), device), queries);
  for (std::size_t i = 0; i < values.rows(); ++i) values(i, 1) /= 100;
  return values;
}

template <class T>
void check_thin_algebra(double tolerance) {
  for (const std::size_t thin : {1, 2, 7}) {
    const Matrix<double> a = random_matrix(thin, 531, 1);
    const Matrix<double> square = random_matrix(531, 531, 2);
    const Matrix<double> flipped = transposed<double>(square.view());
    const Matrix<T> left(a.view());
    const Matrix<T> right(square.view());
    Matrix<T> out(thin, 531);
    multiply(left, Op::plain, right, Op::plain, out.view());
    CHECK(gap(out, times(a, square)) < tolerance);
    multiply(left, Op::plain, right, Op::transposed, out.view());
    CHECK(gap(out, times(a, flipped)) < tolerance);
    Matrix<T> tall(531, thin);
    multiply(right, Op::plain, left, Op::transposed, tall.view(), 3);
    multiply(right, Op::plain, left, Op::transposed, tall.view(), -0.5, 0.5);
    CHECK(gap(transposed<T>(tall.view()), times(a, flipped)) < 2 * tolerance);

    Matrix<double> upper(531, 531);
    for (std::size_t i = 0; i < 531; ++i) {
      for (std::size_t j = i; j < 531; ++j) upper(i, j) = i == j ? 2 : square(i, j) / 30;
    }
    for (const Op op : {Op::plain, Op::transposed}) {
      Matrix<T> solved(times(a, op == Op::plain ? upper : transposed<double>(upper.view())).view());
      solve_triangle(solved.view(), Matrix<T>(upper.view()), op);
      CHECK(gap(solved, a) < tolerance);
    }
  }
}

// Every solver, prediction and the held-out weights give there what they give on the CPU.
void check_device(const Device& device) {
  for (const std::size_t width : {4, 30}) {
    const Matrix<double> dense = random_matrix(150, width, 1, width == 4 ? 1 : 0.5);
    const Matrix<double> targets = targets_for(dense);
    const Rows queries = random_matrix(70, width, 2);
    const RowSource source = RowSource::of(dense, targets, 0, random_weights(width == 4 ? 150 : 0, 3));
    for (const Family family :
         {Family::gaussian, Family::laplacian, Family::matern, Family::linear, Family::polynomial}) {
      for (const auto& [centers, method] : {std::pair(kAllCenters, Method::automatic),
                                            {kAllCenters, Method::iterative},
                                            {40, Method::direct},
                                            {40, Method::iterative}}) {
        for (const Precision precision : {Precision::single, Precision::twice}) {
          const std::string title = concat(name_of(family), " ", width, " ", centers, " ",
                                           static_cast<int>(method), " ", name_of(precision));
          INFO(title);
          RidgeOptions options{.kernel = {family, 0.3 / width},
                               .lambda = 0.01,
                               .centers = centers,
                               .precision = precision,
                               .method = method,
                               .tolerance = 1e-12};
          const Ridge here(source, options);
          options.device = device;
          const Ridge there(source, options);
          const double tolerance = precision == Precision::single ? 5e-3 : 1e-5;
          CHECK(gap(predictions(there, queries, device), predictions(here, queries)) < tolerance);
          if (method == Method::iterative) continue;
          Matrix<double> expected(70, 150);
          Matrix<double> alpha(70, 150);
          here.weights(queries, expected.view());
          there.weights(queries, alpha.view());
          CHECK(gap(alpha, expected) < tolerance);
        }
      }
    }
  }
  const Rows sparse = sparse_rows(random_matrix(100, 500, 3, 0.02));
  for (const std::size_t centers : {kAllCenters, std::size_t{30}}) {
    Partition blocks;
    for (const auto& block : {indices(10), indices(1, 10), indices(centers == 30 ? 20 : 70, 11)})
      blocks.add(block);
    RidgeOptions options{.kernel = {Family::gaussian, 0.02}, .lambda = 0.005, .centers = centers};
    const Matrix<double> expected = Ridge(sparse, {}, options).held_out_weights(blocks);
    options.device = device;
    const Ridge there(sparse, {}, options);
    const Matrix<double> targets = random_matrix(100, 2, 4);
    CHECK(gap(there.held_out_weights(blocks), expected) < 1e-3);
    CHECK(gap(there.held_out_values(blocks, targets), times(expected, targets)) < 1e-3);
  }
}

void check_rough_factor(const Device& device, std::size_t n) {
  const Matrix<double> rows = random_matrix(n, 8, 1);
  const Rows queries = random_matrix(50, 8, 2);
  RidgeOptions options{.kernel = {Family::gaussian, 0.1}, .lambda = 1.0 / n, .precision = Precision::twice};
  const Ridge exact(rows, targets_for(rows), options);
  options.precision = Precision::single;
  options.device = device;
  const Ridge refined(rows, targets_for(rows), options);
  CHECK(refined.plan().iterations > 0);
  CHECK(gap(predictions(refined, queries), predictions(exact, queries)) < 2e-3);
}

}  // namespace

TEST_CASE("thin products and solves equal plain loops") {
  check_thin_algebra<float>(2e-4);
  check_thin_algebra<double>(1e-11);
}

TEST_CASE("conjugate gradients reach the direct solution, with blocks kept or computed again") {
  const Matrix<double> rows = random_matrix(6000, 4, 1);
  const Matrix<double> targets = targets_for(rows);
  const Rows queries = random_matrix(50, 4, 2);
  for (const Precision precision : {Precision::single, Precision::twice}) {
    RidgeOptions options{
        .kernel = {Family::gaussian, 0.3}, .lambda = 1e-5, .centers = 200, .precision = precision};
    const Ridge direct(rows, targets, options);
    CHECK(direct.plan().iterations == 0);
    options.method = Method::iterative;
    const Ridge loose(rows, targets, options);
    CHECK(gap(predictions(loose, queries), predictions(direct, queries)) < 0.03);
    options.tolerance = 1e-7;
    const Ridge kept(rows, targets, options);
    CHECK(kept.plan().iterations > loose.plan().iterations);
    const double tolerance = precision == Precision::single ? 5e-3 : 1e-3;
    CHECK(gap(predictions(kept, queries), predictions(direct, queries)) < tolerance);
    options.memory = precision == Precision::single ? 9 << 20 : 12 << 20;
    CHECK(gap(predictions(Ridge(rows, targets, options), queries), predictions(direct, queries)) < tolerance);
  }
}

TEST_CASE("a system that is indefinite is not reported as solved") {
  const auto flip_second = [](Matrix<double> x) {
    x(0, 1) *= -3;
    return x;
  };
  const Iteration iteration{.apply = flip_second,
                            .precondition = [](const Matrix<double>& x) { return x; },
                            .offsets = {0},
                            .tolerance = 1e-6,
                            .floor = 0,
                            .limit = 10};
  Matrix<double> b(1, 2);
  b(0, 0) = b(0, 1) = 1;
  Matrix<double> x(1, 2);
  const Iterated state = conjugate_gradients(iteration, b, x);
  CHECK(state.broken);
  CHECK_FALSE(state.converged);
}

TEST_CASE("conjugate gradients that take a sum of squares below 0 have broken down") {
  const auto same = [](const Matrix<double>& x) { return x; };
  Matrix<double> b(1, 1);
  b(0, 0) = 2;
  for (const double squares : {3.0, 5.0}) {  // from which the solution takes 4
    Matrix<double> x(1, 1);
    const Iteration iteration{.apply = same,
                              .precondition = same,
                              .offsets = {squares},
                              .tolerance = 1e-6,
                              .floor = 0,
                              .limit = 10};
    CHECK(conjugate_gradients(iteration, b, x).broken == (squares < 4));
  }
}

TEST_CASE("centres that cover the categories give each its mean") {
  constexpr std::size_t kCategories = 100;
  const Matrix<double> effects = random_matrix(kCategories, 1, 1);
  SparseMatrix indicators(kCategories);
  Matrix<double> targets(6 * kCategories, 1);
  for (std::size_t i = 0; i < targets.rows(); ++i) {
    indicators.add(i % kCategories, 1);
    indicators.end_row();
    targets(i, 0) = effects(i % kCategories, 0);
  }
  const Rows rows = std::move(indicators);
  RidgeOptions options{.kernel = {Family::gaussian, 0.5}, .lambda = 1e-8, .centers = kCategories};
  const auto error = [&] {
    return gap(values_of(*predictor_of(Ridge(rows, targets, options).expansion(), {}), rows), targets);
  };
  CHECK(error() > 0.1);
  options.covered = {{0, kCategories}};
  CHECK(error() < 1e-4);
}

TEST_CASE("a path of lambda reads the rows no more, and starts warm") {
  const Matrix<double> rows = random_matrix(3000, 12, 1);
  const Matrix<double> targets = targets_for(rows);
  const Rows queries = random_matrix(50, 12, 2);
  for (const Method method : {Method::direct, Method::iterative}) {
    std::size_t passes = 0;
    RowSource source = RowSource::of(rows, targets, 0);
    source.replay = [&passes, replay = source.replay](bool with_targets, const RowSource::Visit& visit) {
      ++passes;
      replay(with_targets, visit);
    };
    RidgeOptions options{.kernel = {Family::gaussian, 0.05},
                         .lambda = 2e-5,
                         .centers = 500,
                         .method = method,
                         .tolerance = 1e-5};
    Ridge path(source, options);
    path.refit(options.lambda = 1e-5);
    const Ridge cold(rows, targets, options);
    CHECK(passes == 1);
    CHECK(gap(predictions(path, queries), predictions(cold, queries)) < 5e-3);
    if (method == Method::iterative) CHECK(path.plan().iterations < cold.plan().iterations);
  }
}

TEST_CASE("the plan iterates for a narrow embedding, and solves a wide one directly") {
  RowSource source = RowSource::of(random_matrix(60000, 2, 1), {}, 0);
  const RidgeOptions options{.centers = 5000, .memory = std::size_t{8} << 30};
  source.origin.resize(12);
  CHECK(plan_ridge(source, options).iterations > 0);
  source.origin.resize(500);
  CHECK(plan_ridge(source, options).iterations == 0);
}

TEST_CASE("centres that are far apart or equal allow single precision at any lambda") {
  const Matrix<double> distinct = random_matrix(1500, 20, 1);
  auto twice = indices(3000);
  for (std::size_t& i : twice) i /= 2;
  const Matrix<double> rows = pick_rows(distinct.view(), twice);
  const Matrix<double> targets = targets_for(rows);
  const Rows queries = random_matrix(50, 20, 2);
  RidgeOptions options{.kernel = {Family::gaussian, 0.025},
                       .lambda = 1e-9,
                       .centers = 300,
                       .method = Method::iterative,
                       .tolerance = 1e-4};
  const Ridge chosen(rows, targets, options);
  CHECK(chosen.plan().precision == Precision::single);
  CHECK(plan_ridge(RowSource::of(random_matrix(3000, 2, 1), {}, 0), options).precision == Precision::twice);
  options.precision = Precision::twice;
  CHECK(gap(predictions(chosen, queries), predictions(Ridge(rows, targets, options), queries)) < 0.01);
}

TEST_CASE("an accelerator with a memory of its own gives the CPU's results") {
  check_device(remote_device());
  check_rough_factor(remote_device(), 600);
}

TEST_CASE("a GPU opens, or the error says what is missing") {
  const std::string why = error_of([] { Device::open("cuda"); });
  const auto mentions = [&](const char* part) { return why.find(part) != std::string::npos; };
  INFO(why);
  CHECK((why.empty() || mentions("no usable GPU") || mentions("built without cuda") ||
         mentions("needs the CUDA toolkit")));
}

// The test weights_gpu runs this case.
TEST_CASE("a GPU gives the CPU's results" * doctest::test_suite("gpu") * doctest::skip()) {
  Device gpu;
  if (const std::string why = error_of([&] { gpu = Device::open("cuda"); }); !why.empty()) {
    MESSAGE("skipped: ", why);
    return;
  }
  check_device(gpu);
  if (gpu.accelerator<float>()->has_rough_cholesky(17000)) check_rough_factor(gpu, 17000);
}
