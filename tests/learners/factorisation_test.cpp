#include <bary/learners/solvers/factorisation.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// A table of rank 2 with biases, of which a third is known with noise.
struct SpottyTable {
  static constexpr std::size_t kRows = 300;
  static constexpr std::size_t kColumns = 60;
  static constexpr double kNoise = 0.3;

  SpottyTable() {
    const Matrix<double> u = random_matrix(kRows, 3, 1);
    const Matrix<double> v = random_matrix(kColumns, 3, 2);
    Random random(3);
    for (std::size_t i = 0; i < kRows; ++i) {
      for (std::size_t j = 0; j < kColumns; ++j) {
        truth(i, j) = u(i, 0) * v(j, 0) + u(i, 1) * v(j, 1) + 0.3 * u(i, 2) + v(j, 2);
        if (random.below(3) == 0) known.add(j, truth(i, j) + kNoise * random.normal());
      }
      known.end_row();
      none.end_row();
    }
  }

  Matrix<double> truth{kRows, kColumns};
  SparseMatrix known{kColumns};
  SparseMatrix none;
};

}  // namespace

TEST_CASE("the beliefs about one factor are those of the closed form") {
  Beliefs partners{{2, 2}, {2, 2}};
  partners.means(0, 0) = 0.5;  // biases
  partners.means(1, 0) = -1;
  partners.means(0, 1) = 2;
  partners.means(1, 1) = 1;
  partners.variances(1, 1) = 0.25;
  const std::vector<float> spreads{1, 4};
  const std::vector<KnownEntry> entries{{0, 3.5, 1}, {1, 0, 2}};
  std::vector<float> means{0, 1};
  std::vector<float> variances(2);
  const double squares = Inference(partners, 0, spreads, 2).infer(entries, means, variances);
  const double precision = (4 + 2 * 1.25) / 2 + 1.0 / 4;
  const double mean = ((3 * 2 + 2 * 1 * 1) / 2.0 + 1.0 / 4) / precision;
  CHECK(means[0] == 1);
  CHECK(means[1] == doctest::Approx(mean));
  CHECK(variances[1] == doctest::Approx(1 / precision));
  CHECK(squares == doctest::Approx(std::pow(3 - 2 * mean, 2) +
                                   2 * (std::pow(1 - mean, 2) + 0.25 * mean * mean) + 6.5 / precision));
}

TEST_CASE("a factorisation finds the noise, and the entries that it was not shown") {
  const SpottyTable table;
  const auto [completion, state] = factorise(table.known, table.none, {}, {.rank = 8, .passes = 40});
  CHECK(state.objective == doctest::Approx(SpottyTable::kNoise).epsilon(0.03));
  const Matrix<double> completed = values_of(*predictor_of(completion), table.known);
  double squares = 0;
  for (std::size_t k = 0; k < completed.span().size(); ++k)
    squares += std::pow(completed.span()[k] - table.truth.span()[k], 2);
  CHECK(std::sqrt(squares / completed.span().size()) < 0.6 * SpottyTable::kNoise);
}

TEST_CASE("in a factorisation, a weight of 2 is a repeated row") {
  const SpottyTable table;
  std::vector<double> weights;
  std::vector<std::size_t> repeats;
  for (std::size_t i = 0; i < SpottyTable::kRows; ++i)
    repeats.insert(repeats.end(), weights.emplace_back(1 + i % 2), i);
  const Rows known = table.known;
  const Rows further = sparse_rows(random_matrix(SpottyTable::kRows, 5, 4, 0.5));
  const auto completed = [&](std::span<const std::size_t> rows, RowWeights own) {
    const auto chosen = [&](const Rows& all) {
      return SparseMatrix(std::get<SparseView>(all.select(rows).storage()));
    };
    return values_of(
        *predictor_of(factorise(chosen(known), chosen(further), own, {.rank = 3, .passes = 5}).completion),
        known);
  };
  CHECK(gap(completed(indices(SpottyTable::kRows), weights), completed(repeats, {})) < 5e-3);
}
