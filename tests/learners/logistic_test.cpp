// The optima are checked end to end, against scikit-learn and a sum over all sequences.
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/learners/solvers/logistic_objective.hpp>

#include "support/algebra.hpp"
#include "support/scored.hpp"

using namespace bary;
using namespace bary::test;

namespace {

const Settings kLinear{.kernel = {Family::linear}};

std::vector<float> random_floats(std::size_t count, std::uint64_t seed, double size) {
  Random random(seed);
  std::vector<float> values(count);
  for (float& value : values) value = static_cast<float>(size * random.normal());
  return values;
}

void check_gradient(const Design& design, const Likelihood& likelihood) {
  LogisticObjective objective(design, likelihood, 3);
  const auto w = random_floats(objective.size(), 1, 0.1);
  std::vector<float> gradient(w.size());
  std::vector<float> unused(w.size());
  objective.evaluate(w, gradient);
  for (std::uint64_t seed = 2; seed < 6; ++seed) {
    const auto step = random_floats(w.size(), seed, 1e-3);
    const auto at = [&](float sign) {
      auto moved = w;
      for (std::size_t j = 0; j < w.size(); ++j) moved[j] += sign * step[j];
      return objective.evaluate(moved, unused);
    };
    const double slope = std::inner_product(step.begin(), step.end(), gradient.begin(), 0.0);
    CHECK(std::abs((at(1) - at(-1)) / 2 - slope) < 1e-6 * std::sqrt(square_of(gradient)));
  }
}

// One-hot in each group, or bits. A fifth of the groups are unobserved.
Observed indicators(std::size_t rows, const Layout& layout) {
  Random random(3);
  Observed targets(layout.folded_width());
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t first = 0; first < layout.width; first += layout.group) {
      const std::size_t hot = random.below(std::max<std::size_t>(layout.group, 2));
      const bool observed = random.below(5) > 0;
      for (std::size_t k = 0; k < layout.group && observed; ++k) targets.add(first + k, k == hot);
    }
    targets.add(layout.width, 1);
    targets.end_row();
  }
  return targets;
}

}  // namespace

TEST_CASE("the gradient for bits and groups equals finite differences, on dense and sparse rows") {
  for (const std::size_t group : {1, 4, 12}) {
    const Layout layout{.width = 12, .group = group, .gaps = true};
    const auto likelihood = Likelihood::of_indicators(layout, indicators(40, layout), random_weights(40, 1));
    check_gradient(Design(random_matrix(40, 5, 1), {}, {}, {}, {}), *likelihood);
    check_gradient(Design(sparse_rows(random_matrix(40, 50, 1, 0.1)), kLinear, {}, {}, {}), *likelihood);
  }
}

TEST_CASE("at zero, each observed group costs the logarithm of its size") {
  const Layout layout{.width = 8, .group = 4, .gaps = true};
  const Observed targets = indicators(30, layout);
  Matrix<float> scores(30, 8);
  CHECK(Likelihood::of_indicators(layout, targets)->evaluate(scores.view(), {}) ==
        doctest::Approx((targets.values.size() - 30) / 4.0 * std::log(4)));
}

TEST_CASE("rare features have weights for their own classes only") {
  const Layout layout{.width = 500, .group = 500};
  const Design design(sparse_rows(random_matrix(40, 20000, 1, 0.002)), kLinear, {}, {}, {});
  const auto likelihood = Likelihood::of_indicators(layout, indicators(40, layout));
  CHECK(LogisticObjective(design, *likelihood, 1).size() < design.width() * layout.width / 2);
  check_gradient(design, *likelihood);
}

TEST_CASE("the gradient of a chain equals finite differences") {
  Dataset data;
  for (const char* tags : {"O B-X I-X O", "B-X", "O I-X B-Y I-Y I-Y", "B-Y O B-X I-X"}) {
    data.inputs.push_back(rows_of(tags));
    data.targets.push_back(rows_of(tags));
  }
  data.weights = {1, 2.5, 0.5, 1};
  const Problem problem = Problem::pose(Registry().open("sequence", {}), data);
  const Parts examples = Parts::whole(problem);
  check_gradient(Design(examples.rows, kLinear, {}, {}, {}), *Likelihood::of_field(problem.space, examples));
}

TEST_CASE("L-BFGS follows Rosenbrock's valley") {
  const auto valley = [](std::span<const float> x, std::span<float> gradient) {
    const float across = x[1] - x[0] * x[0];
    gradient[0] = 2 * (x[0] - 1) - 400 * x[0] * across;
    gradient[1] = 200 * across;
    return std::pow(x[0] - 1, 2) + 100 * across * across;
  };
  Lbfgs descent(valley, {-1.2, 1});
  for (int step = 0; step < 1000 && descent.value() > 1e-10; ++step) descent.step(std::array{1.0F, 1.0F});
  CHECK(descent.point()[0] == doctest::Approx(1).epsilon(1e-4));
}
