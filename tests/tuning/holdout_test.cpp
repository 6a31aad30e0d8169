#include <set>

#include <bary/select/train.hpp>
#include <bary/tuning/held_out.hpp>
#include <bary/weights/ridge.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

Problem regression(const Matrix<double>& rows, const std::function<double(std::size_t)>& target,
                   const std::string& space = "vector") {
  Dataset data{.features = rows};
  for (std::size_t i = 0; i < rows.rows(); ++i) data.targets.emplace_back(Array{target(i)});
  return Problem::pose(Registry().open(space), data);
}

Matrix<double> drifting_rows(std::size_t count) {
  Matrix<double> rows = random_matrix(count, 3, 1);
  for (std::size_t k = 3; k < rows.span().size(); ++k) rows.span()[k] += 0.95 * rows.span()[k - 3];
  return rows;
}

}  // namespace

TEST_CASE("held-out weights equal those of a fit without the block") {
  constexpr std::size_t kCount = 30;
  const Rows rows = random_matrix(kCount, 3, 1);
  const Candidate candidate{{Family::laplacian, 0.4}, Scale::none, 0.2};
  for (const auto& starts : {indices(kCount + 1), std::vector<std::size_t>{0, 7, 8, 20, kCount}}) {
    const auto held_out =
        HeldOut{rows, starts, {}}.weights(candidate).value_or(Matrix<double>(kCount, kCount));
    for (std::size_t b = 0; b + 1 < starts.size(); ++b) {
      const auto inside = indices(starts[b + 1] - starts[b], starts[b]);
      auto outside = indices(kCount);
      std::erase_if(outside, [&](std::size_t i) { return i >= starts[b] && i < starts[b + 1]; });
      const Ridge refit(rows.select(outside), {}, {candidate.kernel, Scale::none, 0.2 / outside.size()});
      Matrix<double> alpha(inside.size(), outside.size());
      refit.weights(rows.select(inside), 0, alpha.view());
      Matrix<double> expected(inside.size(), kCount);
      for (std::size_t k = 0; k < alpha.span().size(); ++k) {
        expected(k / outside.size(), outside[k % outside.size()]) = alpha.span()[k];
      }
      CHECK(gap(pick_rows(held_out.view(), inside), expected) < 1e-4);
    }
  }
}

TEST_CASE("a series is cut into blocks, and independent rows are not") {
  const auto index = [](std::size_t i) { return static_cast<double>(i); };
  const Folds series = make_folds(regression(drifting_rows(400), index), Split::automatic, 5, 0);
  CHECK(std::is_sorted(series.of.begin(), series.of.end()));
  CHECK(series.count == 5);
  CHECK(make_folds(regression(random_matrix(400, 3, 1), index), Split::automatic, 5, 0).independent);
}

TEST_CASE("blocks of a file sorted by class hold out no whole class") {
  const auto label = [](std::size_t i) { return std::floor(i / 100.0); };
  const Folds folds = make_folds(regression(drifting_rows(400), label, "classes"), Split::blocks, 4, 0);
  std::set<std::pair<std::size_t, double>> pairs;
  for (std::size_t i = 0; i < 400; ++i) pairs.emplace(folds.of[i], label(i));
  CHECK(pairs.size() == 16);
}

TEST_CASE("a group lies in one fold") {
  Problem problem = regression(random_matrix(100, 2, 1), [](std::size_t i) { return 0.5 * i; });
  for (std::size_t i = 0; i < 100; ++i) problem.data.groups.push_back(i % 7);
  const Folds folds = make_folds(problem, Split::random, 10, 0);
  CHECK(folds.count == 7);
  for (std::size_t i = 7; i < 100; ++i) CHECK(folds.of[i] == folds.of[i - 7]);
}

TEST_CASE("tuning comes near the noise, in any units, and promises what it delivers") {
  const auto wave = [](std::uint64_t seed) {
    Matrix<double> rows = random_matrix(400, 2, seed);
    for (std::size_t i = 0; i < rows.rows(); ++i) rows(i, 1) *= 1000;
    Random noise(seed + 100);
    return regression(rows, [&](std::size_t i) { return std::sin(2 * rows(i, 0)) + 0.3 * noise.normal(); });
  };
  const Model model = train(wave(1));
  const double loss = model.evaluate(wave(2).data).loss;
  CHECK(loss < 1.4 * 0.09);
  CHECK(model.record().options.scale == Scale::standard);
  CHECK(model.record().estimate.value_or(Estimate()).loss == doctest::Approx(loss).scale(0).epsilon(0.25));
}

TEST_CASE("degenerate data gives a constant prediction") {
  const auto predicted = [](const Problem& problem) {
    return parse_number(train(problem).predict({.features = random_matrix(1, 2, 9)})[0].text(0));
  };
  const auto index = [](std::size_t i) { return 3.0 + i; };
  CHECK(predicted(regression(Matrix<double>(5, 2), index)) == doctest::Approx(5));
  CHECK(predicted(regression(random_matrix(1, 2, 1), index)) == doctest::Approx(3));
  CHECK(predicted(regression(
            random_matrix(9, 2, 1), [](std::size_t) { return 4; }, "classes")) == 4);
}

TEST_CASE("cancelling stops the training") {
  const Problem problem = regression(random_matrix(50, 2, 1), [](std::size_t i) { return 0.5 * i; });
  CHECK_THROWS_AS(train(problem, {}, {.is_cancelled = [] { return true; }}), Cancelled);
}
