// The objectives are checked end to end, against a quadratic program and LIBLINEAR.
#include <bary/learners/solvers/joint_weights.hpp>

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
  for (const std::size_t count : {1, 500}) {  // pair by pair, and summed first
    const std::vector<Term> terms(count, {3, 2, 1.0 / count});
    std::vector<Term> places(count, {5, 2, 1});
    places.push_back({5, 3, 1});
    const auto products = weights.inners(terms, places);
    CHECK(products.front() == doctest::Approx(gram(3, 5)).epsilon(1e-3));
    CHECK(products.back() == 0);
  }

  CHECK(gap(values_of(*design.predictor(weights.by_feature(kIterate)), rows), expected) < 1e-3);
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
