#include <set>

#include <bary/tuning/copies.hpp>
#include <bary/tuning/folds.hpp>

#include "support/algebra.hpp"
#include "support/problems.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

Matrix<double> drifting_rows(std::size_t count) {
  Matrix<double> rows = random_matrix(count, 3, 1);
  for (std::size_t k = 3; k < rows.span().size(); ++k) rows.span()[k] += 0.95 * rows.span()[k - 3];
  return rows;
}

// Row i is a copy of row i mod `originals`, with that much noise.
Matrix<double> copied_rows(std::size_t originals, std::size_t times, std::size_t columns, double noise) {
  const Matrix<double> first = random_matrix(originals, columns, 1);
  Matrix<double> rows = random_matrix(originals * times, columns, 2);
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < columns; ++j) rows(i, j) = first(i % originals, j) + noise * rows(i, j);
  }
  return rows;
}

std::size_t count_copies(const Problem& problem) {
  const auto firsts = find_copies(problem);
  return firsts.size() - std::set(firsts.begin(), firsts.end()).size();
}

}  // namespace

TEST_CASE("a series is cut into blocks, and independent rows are not") {
  const Folds series = make_folds(posed(drifting_rows(400), its_number), Split::automatic, 5, 0);
  CHECK(std::is_sorted(series.of.begin(), series.of.end()));
  CHECK(series.count == 5);
  CHECK(make_folds(posed(random_matrix(400, 3, 1), its_number), Split::automatic, 5, 0).is_random);
}

TEST_CASE("blocks of a file sorted by class hold out no whole class") {
  const auto label = [](std::size_t i) { return std::floor(its_number(i) / 100); };
  const Folds folds = make_folds(posed(drifting_rows(400), label, "classes"), Split::blocks, 4, 0);
  std::set<std::pair<std::size_t, double>> pairs;
  for (std::size_t i = 0; i < 400; ++i) pairs.emplace(folds.of[i], label(i));
  CHECK(pairs.size() == 16);
}

TEST_CASE("a group lies in one fold") {
  Problem problem = posed(random_matrix(100, 2, 1), its_number);
  for (std::size_t i = 0; i < 100; ++i) problem.data.groups.push_back(i % 7);
  const Folds folds = make_folds(problem, Split::random, 10, 0);
  CHECK(folds.count == 7);
  for (std::size_t i = 7; i < 100; ++i) CHECK(folds.of[i] == folds.of[i - 7]);
}

TEST_CASE("the space of a fold has observed its training side alone") {
  const Problem problem = posed(random_matrix(50, 1, 1), its_number, "vector", {{"constraint", "box"}});
  const Sides sides = divide(problem, indices(30), indices(20, 30));
  const std::vector<double> far{1000, 1, 0};
  CHECK(problem.space.decode_folded(sdk::Queries::from_rows(far, 3))[0].output[0] == doctest::Approx(49));
  CHECK(sides.held_out.space.decode_folded(sdk::Queries::from_rows(far, 3))[0].output[0] ==
        doctest::Approx(29));
}

TEST_CASE("copies and near copies stay with their first, in few and many dimensions") {
  for (const std::size_t columns : {3, 10, 200}) {
    for (const double noise : {0.0, 1e-3}) {
      const Problem problem = posed(copied_rows(100, 3, columns, noise), its_number);
      const auto firsts = find_copies(problem);
      const Folds folds = make_folds(problem, Split::automatic, 5, 0);
      for (std::size_t i = 0; i < firsts.size(); ++i) {
        CHECK(firsts[i] == firsts[i % 100]);
        CHECK(folds.of[i] == folds.of[i % 100]);
      }
      CHECK(count_copies(problem) < 210);
    }
  }
}

TEST_CASE("independent rows have no copies, even where their values are few") {
  for (const std::size_t columns : {1, 2, 5, 50}) {
    Matrix<double> rows = random_matrix(1000, columns, 3);
    CHECK(count_copies(posed(rows, its_number)) == 0);
    for (double& x : rows.span()) x = std::round(x);
    CHECK(count_copies(posed(
              rows, [](std::size_t i) { return its_number(i % 2); }, "classes")) == 0);
  }
}

TEST_CASE("repeats are copies if files overlap, and not if the source itself draws some rows again") {
  const Problem pool = posed(random_matrix(10'000, 6, 1), its_number);
  auto overlapping = indices(2700);
  std::ranges::copy(indices(300), std::back_inserter(overlapping));
  CHECK(count_copies(pool.select(overlapping)) == 300);
  std::vector<std::size_t> drawn(3000);
  Random random(1);
  for (std::size_t& row : drawn) row = random.below(pool.size());
  CHECK(count_copies(pool.select(drawn)) == 0);
  for (std::size_t& row : drawn) row = random.below(drawn.size());
  CHECK(count_copies(pool.select(drawn)) > 1000);
}

TEST_CASE("a tight cluster that is a whole class is not held out whole") {
  const auto label = [](std::size_t i) { return its_number(i % 100); };
  CHECK(count_copies(posed(copied_rows(100, 4, 10, 1e-3), label, "classes")) == 0);
}
