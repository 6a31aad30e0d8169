// The objectives are checked end to end, against a quadratic program and LIBLINEAR.
#include <bary/learners/solvers/oracle.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

TEST_CASE("sparse weights, common and rare, equal their expansion in the rows") {
  constexpr std::size_t kRows = 30;
  constexpr std::size_t kColumns = 9;
  const Matrix<double> dense = random_matrix(kRows, 30000, 1, 0.05);
  const Rows rows = sparse_rows(dense);
  const Design design(rows, {.kernel = {Family::linear}}, {}, {}, {});
  REQUIRE(design.sparse());
  REQUIRE(design.width() > 20000);

  JointWeights weights(design, {kColumns, 0}, 1);
  Matrix<double> steps(kRows, kColumns);
  Random random(2);
  for (int k = 0; k < 150; ++k) {
    const Term term{random.below(kRows), random.below(kColumns), 0.01 * random.normal()};
    steps(term.part, term.column) += term.value;
    weights.add(term, 1);
    if (k == 50) weights.blend(0, 1);
  }
  Matrix<double> gram = kernel_matrix({Family::linear}, dense, dense);
  for (double& product : gram.span()) product += 1;  // the constant feature
  const Matrix<double> expected = times(gram, steps);
  const auto blocks = weights.blocks(0, kRows, kIterate);
  CHECK(gap(Matrix<double>(View<const double>{blocks.data(), kRows, kColumns}), expected) < 1e-3);
  CHECK(weights.at(Term{4, 7, 1}, kIterate) == doctest::Approx(expected(4, 7)).epsilon(1e-3));

  CHECK(gap(values_of(*design.predictor(weights.by_feature(kIterate)), rows), expected) < 1e-3);
}

TEST_CASE("the products of a plane with places equal their sums over pairs of rows") {
  constexpr double kEta = 0.5;
  for (const bool sparse : {false, true}) {
    const Matrix<double> dense = random_matrix(12, 200, 1, sparse ? 0.1 : 1);
    const Design design(sparse ? sparse_rows(dense) : Rows(dense), {.kernel = {Family::linear}}, {}, {}, {});
    const JointWeights weights(design, {4, 4}, kEta);
    const Matrix<double> gram = kernel_matrix({Family::linear}, dense, dense);
    Random random(3);
    const auto draw = [&](std::size_t rows) {
      std::vector<Term> terms(20);
      for (std::size_t k = 0; k < terms.size(); ++k)
        terms[k] = {k < 3 ? kShared : random.below(rows), random.below(4), random.normal()};
      return combined(terms);
    };
    for (const std::size_t rows : {1, 12}) {
      const auto terms = draw(rows);
      const auto places = draw(rows);
      const auto products = weights.inners(terms, places);
      for (std::size_t p = 0; p < places.size(); ++p) {
        double expected = 0;
        for (const auto& [part, column, value] : terms) {
          if (column != places[p].column || (part == kShared) != (places[p].part == kShared)) continue;
          expected += value * (part == kShared ? kEta * kEta : gram(part, places[p].part) + 1);
        }
        CHECK(products[p] == doctest::Approx(expected).epsilon(1e-4));
      }
    }
  }
}

TEST_CASE("a vote and a tournament settle a cycle differently") {
  // 0 beats 1, 2 beats 0 narrowly, and 1 beats 2 widely.
  const std::vector scores{1.0, -0.1, 5.0};
  std::vector<double> folded(5);
  decide(Link::votes, {3, true, 3}, scores, folded);
  CHECK(folded == std::vector<double>{0, 1, 0, 1, 0});
  decide(Link::tournament, {3, true, 3}, scores, folded);
  CHECK(folded == std::vector<double>{0, 0, 1, 1, 0});
}
