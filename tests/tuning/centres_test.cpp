#include <bary/tuning/centres.hpp>

#include "support/algebra.hpp"
#include "support/problems.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

TEST_CASE("centres are doubled only where held-out rows gain by it") {
  constexpr std::size_t kFinalRows = 1'500'000;  // for which there is the time for 2,000 centres
  const Matrix<double> rows = random_matrix(3000, 2, 1);
  const auto centres_for = [&](double frequency) {
    Random noise(2);
    const Problem problem = posed(rows, [&](std::size_t i) {
      return std::sin(frequency * rows(i, 0)) * std::sin(frequency * rows(i, 1)) + 0.2 * noise.normal();
    });
    const Tuning tuning{.closed_form = true};
    Holdout holdout(problem, find_learner("ridge"), tuning, {.split = Split::random}, {});
    const Candidate best{{.kernel = {Family::gaussian, frequency * frequency / 2}, .lambda = 1e-4}};
    return count_centres(
        {.holdout = holdout, .anchor = {}, .best = best, .rows = kFinalRows, .deadline = {}});
  };
  CHECK(centres_for(1) == 1000);
  CHECK(centres_for(10) == 2000);
}
