#include <bary/learners/solvers/booster.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// One stump, which takes a whole step.
BoosterOptions stump(std::size_t columns) {
  return {.steering = columns, .depth = 1, .bins = 256, .rate = 1, .penalty = 1e-6, .rounds = 1};
}

Matrix<double> boosted_values(const BoostedRows& training, const BoosterOptions& options) {
  return values_of(*predictor_of(boost_trees(training, {}, options, {})), training.rows);
}

double weighted_squares(const Matrix<double>& values, const BoostedRows& training) {
  double sum = 0;
  for (std::size_t i = 0; i < values.rows(); ++i) {
    for (std::size_t j = 0; j < values.columns(); ++j)
      sum += weight_of(training.weights, i) * std::pow(values(i, j) - training.targets(i, j), 2);
  }
  return sum;
}

// Of the two weighted means.
double squares_of_cut(const BoostedRows& training, const std::function<bool(std::size_t)>& goes_right) {
  const Matrix<double>& targets = training.targets;
  Matrix<double> means(targets.rows(), targets.columns());
  for (std::size_t i = 0; i < targets.rows(); ++i) {
    for (std::size_t j = 0; j < targets.columns(); ++j) {
      double mass = 0;
      for (std::size_t k = 0; k < targets.rows(); ++k) {
        const double weight = goes_right(k) == goes_right(i) ? weight_of(training.weights, k) : 0;
        mass += weight;
        means(i, j) += weight * targets(k, j);
      }
      means(i, j) /= mass;
    }
  }
  return weighted_squares(means, training);
}

BoostedRows noisy_step(std::size_t count, double noise, std::uint64_t seed) {
  BoostedRows made{random_matrix(count, 3, seed), random_matrix(count, 1, seed + 1)};
  for (std::size_t i = 0; i < count; ++i)
    made.targets(i, 0) = noise * made.targets(i, 0) + (made.rows.at(i, 0) > 0 ? 1 : 0);
  return made;
}

}  // namespace

TEST_CASE("a stump is the best of all cuts of a number, for all the columns together") {
  const std::vector<double> weights = random_weights(40, 1);
  const BoostedRows training{random_matrix(40, 1, 2), random_matrix(40, 3, 3), weights};
  double least = kInfinity;
  for (std::size_t edge = 0; edge < 40; ++edge) {
    const auto is_above = [&](std::size_t i) { return training.rows.at(i, 0) > training.rows.at(edge, 0); };
    least = std::min(least, squares_of_cut(training, is_above));
  }
  CHECK(weighted_squares(boosted_values(training, stump(3)), training) == doctest::Approx(least));
}

TEST_CASE("a stump is the best of all subsets of a column's categories, dense or sparse") {
  constexpr std::size_t kCategories = 7;
  Matrix<double> indicators(70, kCategories);
  for (std::size_t i = 0; i < indicators.rows(); ++i) indicators(i, i % kCategories) = 1;
  for (const Rows& rows : {Rows(indicators), sparse_rows(indicators)}) {
    const BoostedRows training{rows, random_matrix(70, 1, 4)};
    double least = kInfinity;
    for (unsigned subset = 0; subset < 1U << kCategories; ++subset) {
      const auto is_in = [&](std::size_t i) { return (subset >> i % kCategories & 1U) != 0; };
      least = std::min(least, squares_of_cut(training, is_in));
    }
    CHECK(weighted_squares(boosted_values(training, stump(1)), training) == doctest::Approx(least));
  }
}

TEST_CASE("the weights of many trees fold to their values, and sum to 1") {
  const std::vector<double> weights = random_weights(120, 5);
  const BoostedRows training{random_matrix(120, 4, 6), random_matrix(120, 9, 7), weights};
  const SharedPredictor forest = predictor_of(boost_trees(
      training, {}, {.steering = 9, .depth = 4, .bins = 32, .rate = 0.1, .penalty = 3, .rounds = 60}, {}));
  const Rows queries = random_matrix(45, 4, 8);
  const Matrix<double> alpha = values_of(*forest->weights(training.rows, weights), queries);
  CHECK(gap(times(alpha, training.targets), values_of(*forest, queries)) < 1e-5);
  CHECK(std::reduce(alpha.row(44).begin(), alpha.row(44).end()) == doctest::Approx(1));
}

TEST_CASE("early stopping keeps the trees with the least error on the watched rows") {
  const BoostedRows training = noisy_step(200, 1, 9);
  const BoostedRows watched = noisy_step(300, 1, 11);
  BoosterOptions options{.steering = 1, .depth = 3, .bins = 32, .rate = 0.2, .penalty = 3, .rounds = 500};
  const std::size_t kept = boost_trees(training, watched, options, {}).trees->size();
  REQUIRE(kept < 50);
  std::vector<double> errors;
  for (options.rounds = 1; options.rounds <= kept + 20; ++options.rounds) {
    const SharedPredictor forest = predictor_of(boost_trees(training, {}, options, {}));
    errors.push_back(weighted_squares(values_of(*forest, watched.rows), watched));
  }
  CHECK(std::ranges::min_element(errors) - errors.begin() + 1 == kept);
}

TEST_CASE("a column with gaps learns from the rows that observe it") {
  BoostedRows training{random_matrix(60, 1, 13), Matrix<double>(60, 2)};
  Matrix<double> truths(60, 2);
  for (std::size_t i = 0; i < 60; ++i) {
    truths(i, 0) = training.rows.at(i, 0) > 0 ? 5 : 1;
    truths(i, 1) = -2 * truths(i, 0);
    training.targets(i, 0) = truths(i, 0);
    training.targets(i, 1) = i % 3 == 0 ? truths(i, 1) : kNaN;
  }
  BoosterOptions options = stump(2);
  options.priors = {0, 0};
  CHECK(gap(boosted_values(training, options), truths) < 1e-5);
}

TEST_CASE("targets of any size keep their digits, and constant rows give their mean") {
  BoostedRows training = noisy_step(50, 0, 14);
  for (double& target : training.targets.span()) target = 1e60 * (1e9 + target);
  CHECK(gap(boosted_values(training, stump(1)), training.targets) < 1e-13);

  const BoostedRows constant{Matrix<double>(4, 2), random_matrix(4, 1, 15)};
  const auto targets = constant.targets.span();
  CHECK(boosted_values(constant, stump(1))(0, 0) ==
        doctest::Approx(std::reduce(targets.begin(), targets.end()) / 4));
}

TEST_CASE("of very many sparse features, a rare one that tells is read") {
  constexpr std::size_t kTelling = 99'999;
  SparseMatrix terms(kTelling + 1);
  Matrix<double> targets(3000, 1);
  for (std::size_t i = 0; i < targets.rows(); ++i) {
    terms.add(i, 0.5);
    targets(i, 0) = i % 100 == 0 ? 1 : 0;
    if (i % 100 == 0) terms.add(kTelling, 1 + static_cast<double>(i));
    terms.end_row();
  }
  BoosterOptions options = stump(1);
  options.rounds = 30;
  const BoostedRows training{std::move(terms), targets};
  CHECK(gap(boosted_values(training, options), targets) < 0.01);
}
