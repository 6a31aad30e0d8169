#include <bary/learners/solvers/metric_descent.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

struct Parameters {
  MetricMap map;
  Kernel kernel;
  double lambda;
};

Matrix<double> images_by_hand(const MetricMap& map, const Matrix<double>& rows) {
  Matrix<double> images(rows.rows(), map.width + map.directions.rows());
  assign(images.view().slice_columns(0, map.width), rows.view());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t k = 0; k < map.features.size(); ++k) {
      const double scaled = images(i, map.features[k]) *= map.relevances[k];
      for (std::size_t d = 0; d < map.directions.rows(); ++d)
        images(i, map.width + d) += map.directions(d, k) * scaled;
    }
  }
  return images;
}

// log Σ wᵢ ‖eᵢ‖², with a fit of its own for each row that is left out.
double log_held_out_error(const Parameters& at, const Matrix<double>& rows, const MetricBatch& batch) {
  const Matrix<double> images = images_by_hand(at.map, rows);
  const Matrix<double> targets(batch.targets.view());
  double sum = 0;
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    auto others = indices(rows.rows());
    std::erase(others, i);
    const Matrix<double> known = pick_rows(images.view(), others);
    const Matrix<double> alpha =
        times(kernel_matrix(at.kernel, Matrix<double>(images.view().slice(i, 1)), known),
              inverse(kernel_matrix(at.kernel, known, known), at.lambda));
    const Matrix<double> predicted = times(alpha, pick_rows(targets.view(), others));
    for (std::size_t j = 0; j < targets.columns(); ++j)
      sum += batch.weights[i] * std::pow(predicted(0, j) - targets(i, j), 2);
  }
  return std::log(sum);
}

// It leaves the feature 1 alone.
MetricMap some_metric() {
  MetricMap map;
  map.width = 4;
  map.features = {0, 2, 3};
  map.relevances = {0.5, 2, 1.2};
  map.directions = random_matrix(2, 3, 3);
  return map;
}

}  // namespace

TEST_CASE("a metric scales its features and appends their projections, of dense and of sparse rows") {
  const Matrix<double> rows = random_matrix(10, 4, 1, 0.6);
  const Matrix<double> expected = images_by_hand(some_metric(), rows);
  for (const Rows& given : {Rows(rows), sparse_rows(rows)}) {
    const Rows images = some_metric().apply(given);
    CHECK(images.sparse() == given.sparse());
    for (std::size_t k = 0; k < expected.span().size(); ++k)
      CHECK(images.at(k / 6, k % 6) == doctest::Approx(expected.span()[k]));
  }
}

TEST_CASE("the gradient is that of the leave-one-out error, under the L1 and the L2 distance") {
  const Matrix<double> rows = random_matrix(24, 4, 1);
  const MetricBatch batch{rows, Matrix<float>(random_matrix(24, 2, 2).view()), random_weights(24, 4)};
  for (const Family family : {Family::laplacian, Family::matern}) {
    const Parameters at{some_metric(), {.family = family, .gamma = 0.2, .nu = 0.5}, 0.1};
    const MetricGradient gradient = metric_gradient(at.map, batch, at.kernel, at.lambda, 1e20).value();
    const auto check_slope = [&](double found, const std::function<void(Parameters&, double)>& move) {
      constexpr double kStep = 1e-6;
      Parameters above = at;
      Parameters below = at;
      move(above, kStep);
      move(below, -kStep);
      const double rise = log_held_out_error(above, rows, batch) - log_held_out_error(below, rows, batch);
      CHECK(std::abs(found - rise / (2 * kStep)) < 1e-4);
    };
    check_slope(gradient.gamma, [](Parameters& own, double step) { own.kernel.gamma *= std::exp(step); });
    check_slope(gradient.lambda, [](Parameters& own, double step) { own.lambda *= std::exp(step); });
    for (std::size_t k = 0; k < 3; ++k)
      check_slope(gradient.relevances[k],
                  [k](Parameters& own, double step) { own.map.relevances[k] *= std::exp(step); });
    for (std::size_t k = 0; k < 6; ++k)
      check_slope(gradient.directions.span()[k],
                  [k](Parameters& own, double step) { own.map.directions.span()[k] += step; });
  }
}

TEST_CASE("the descent finds the features that the targets depend on") {
  const Rows rows = random_matrix(300, 10, 5);
  Matrix<double> targets(300, 1);
  for (std::size_t i = 0; i < 300; ++i) targets(i, 0) = rows.at(i, 8) * rows.at(i, 9);
  MetricMap identity;
  identity.width = 10;
  identity.features = indices(10);
  identity.relevances.assign(10, 1);
  for (const Family family : {Family::laplacian, Family::gaussian}) {
    const auto found = descend_metric(identity, {rows, targets, {}, family, indices(10)}, {}).relevances;
    CHECK(std::min(found[8], found[9]) > 10 * *std::max_element(found.begin(), found.begin() + 8));
  }
}
