#include <bary/model/file.hpp>
#include <bary/model/predictors/neighbours.hpp>
#include <bary/sdk/bound.hpp>
#include <bary/select/train.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

const std::array<Kernel, 6> kKernels{{{Family::gaussian, 0.7},
                                      {Family::laplacian, 0.9},
                                      {Family::matern, 2, 0.5},
                                      {Family::matern, 2, 2.5},
                                      {Family::linear},
                                      {Family::polynomial, 0.5}}};

Neighbours near(const Kernel& kernel, const Rows& rows, double k, bool by_kernel = false, double tail = 0) {
  return {{kernel, rows}, k, by_kernel, tail};
}

Matrix<double> weights_of(const Neighbours& model, const Rows& queries) {
  return values_of(*predictor_of(model), queries);
}

Matrix<double> column(std::vector<double> values) {
  return Matrix<double>(View<double>{values.data(), values.size(), 1});
}

std::vector<double> numbers(const Matrix<double>& matrix) {
  return {matrix.span().begin(), matrix.span().end()};
}

// Rows of a few entries among many columns, so that the sparse ones are searched by their postings.
Matrix<double> scattered(std::size_t count, std::uint64_t seed) {
  return random_matrix(count, 300, seed, 0.03);
}

}  // namespace

TEST_CASE("the k nearest are those of the kernel's own distance, for dense and sparse rows") {
  const Matrix<double> rows = scattered(60, 1);
  const Matrix<double> queries = scattered(9, 2);
  for (const Kernel& kernel : kKernels) {
    Matrix<double> expected(9, 60);
    for (std::size_t q = 0; q < 9; ++q) {
      const auto remoteness = [&](std::size_t i) {
        const double own = kernel.is_distance() ? 0 : kernel_value(kernel, rows.row(i), rows.row(i));
        return own - 2 * kernel_value(kernel, queries.row(q), rows.row(i));
      };
      auto order = indices(60);
      std::sort(order.begin(), order.end(), [&](auto a, auto b) { return remoteness(a) < remoteness(b); });
      for (std::size_t k = 0; k < 4; ++k) expected(q, order[k]) = 0.25;
    }
    INFO(kernel.text());
    CHECK(gap(weights_of(near(kernel, rows, 4), queries), expected) == 0);
    CHECK(gap(weights_of(near(kernel, sparse_rows(rows), 4), sparse_rows(queries)), expected) == 0);
  }
}

TEST_CASE("Nadaraya-Watson weights are the kernel's, but for the tail") {
  const Matrix<double> rows = random_matrix(400, 3, 1);
  const Matrix<double> queries = random_matrix(7, 3, 2);
  for (const Kernel& kernel : kKernels) {
    Matrix<double> expected = kernel_matrix(kernel, queries, rows);
    for (std::size_t q = 0; q < 7; ++q) {
      double sum = 0;
      for (double& value : expected.row(q)) sum += value = std::max(value, 0.0);
      for (double& value : expected.row(q)) value /= sum;
    }
    INFO(kernel.text());
    CHECK(gap(weights_of(near(kernel, rows, kInfinity, true), queries), expected) < 1e-9);
    const Matrix<double> cut = weights_of(near(kernel, rows, kInfinity, true, 0.02), queries);
    for (std::size_t q = 0; q < 7; ++q) {
      double lost = 0;
      for (std::size_t i = 0; i < 400; ++i) lost += cut(q, i) == 0 ? expected(q, i) : 0;
      CHECK(lost > 0);
      CHECK(lost <= 0.02);
    }
  }
}

TEST_CASE("ties share the last places, and a far query still has a nearest row") {
  const Rows rows = column({0, 1, 1, 1, 1, 5});
  const Kernel narrow{Family::gaussian, 1e4};
  CHECK(numbers(weights_of(near(narrow, rows, 2), column({0}))) ==
        std::vector{0.5, 0.125, 0.125, 0.125, 0.125, 0.0});
  CHECK(numbers(weights_of(near(narrow, rows, 1), column({500}))) == std::vector<double>{0, 0, 0, 0, 0, 1});
  CHECK(numbers(weights_of(near(narrow, rows, kInfinity, true, 1e-3), column({500}))) ==
        std::vector<double>{0, 0, 0, 0, 0, 1});
  CHECK(numbers(weights_of(near(narrow, column({2, 2}), 9), column({3}))) == std::vector{0.5, 0.5});
}

TEST_CASE("a row takes as many places as it weighs") {
  Neighbours model = near({}, column({0, 1, 2, 3}), 4);
  model.weights = {0.5, 2.5, 7, 1};
  CHECK(numbers(weights_of(model, column({0}))) == std::vector{0.125, 0.625, 0.25, 0.0});
}

TEST_CASE("an outlier does not blur the other rows") {
  const Rows rows = column({0, 1, 2, 3, 4, 5, 6, 7, 8, 1e12});
  for (const Family family : {Family::gaussian, Family::laplacian}) {
    const Matrix<double> alpha = weights_of(near({family}, rows, 1), rows);
    for (std::size_t i = 0; i < rows.size(); ++i) CHECK(alpha(i, i) == 1);
  }
}

TEST_CASE("a column with gaps has neighbours of its own, and a prior") {
  Neighbours model = near({}, column({0, 1, 2, 3}), 2);
  model.targets.columns = 4;
  model.targets.starts = {0, 1, 2, 4, 7};
  model.targets.indices = {0, 0, 0, 1, 0, 1, 2};
  model.targets.values = {1, 2, 4, 10, 8, 20, 6};
  model.priors = {0, 0, 2, 0};
  CHECK(numbers(weights_of(model, column({0}))) == std::vector<double>{1.5, 15, 2, 0});
}

TEST_CASE("a saved model decodes its own weights, whether they are few or many") {
  const Scratch scratch;
  const Registry registry;
  Dataset data{.features = random_matrix(120, 2, 1)};
  Random random(2);
  for (std::size_t i = 0; i < 120; ++i) data.targets.emplace_back(Array{random.uniform(0, 360)});
  const Dataset queries{.features = random_matrix(10, 2, 3)};
  for (const char* loss : {"geodesic", "chordal"}) {
    for (const char* k : {"3", "100"}) {
      const Problem problem = Problem::pose(registry.open("circle", {{"loss", loss}}), data);
      save_model(train(problem, {.learner = "nadaraya-watson", .learner_options = {{"k", k}}}),
                 scratch.path("model"));
      const Model model = load_model(scratch.path("model"), registry);
      const Matrix<double> alpha = model.weights(queries.features);
      const sdk::Bound all(problem.space, problem.outputs);
      const auto decoded = model.decode(queries);
      for (std::size_t q = 0; q < decoded.size(); ++q) {
        CHECK(decoded[q].output[0] == doctest::Approx(all.decode(alpha.row(q)).output[0]));
        CHECK(decoded[q].objective == doctest::Approx(all.decode(alpha.row(q)).objective));
      }
    }
  }
}
