#include <bary/sdk/random.hpp>

#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

// Nine targets on a coarse grid, so that some repeat, under signed weights that sum to 1.
struct Problem {
  explicit Problem(Random& random) {
    for (int i = 0; i < 9; ++i) {
      lines.push_back(spell(static_cast<double>(random.below(21)) / 2));
      weights.push_back(0.4 * random.normal());
    }
    const double rest = (1 - std::reduce(weights.begin(), weights.end())) / 9;
    for (double& weight : weights) weight += rest;
  }

  double grid_minimum(const Trained& space) const {
    double best = kInfinity;
    for (int step = -200; step <= 400; ++step) best = std::min(best, space.objective({step / 20.0}, weights));
    return best;
  }

  std::vector<std::string> lines;
  std::vector<double> weights;
};

}  // namespace

TEST_CASE("each loss has its textbook value, summed over the columns") {
  const auto loss = [](const Options& options) {
    return Trained("vector", options, {"0 0"}).loss("1 4", "0 0");
  };
  CHECK(loss({}) == 17);
  CHECK(loss({{"loss", "absolute"}}) == 5);
  CHECK(loss({{"loss", "huber"}, {"scale", "2"}}) == 0.5 + 6);
  CHECK(loss({{"loss", "cauchy"}, {"scale", "2"}}) == Approx(2 * std::log(1.25) + 2 * std::log(5)));
}

TEST_CASE("the squared loss gives the weighted mean, and a negative weight extrapolates") {
  const Trained vector("vector", {}, {"1 10", "2 30"});
  CHECK(vector.decode_text({1, 3}) == "1.75 25");
  CHECK(vector.decode_text({-1, 2}) == "3 50");
}

TEST_CASE("a large offset costs no precision, even when the embedding is rounded to single") {
  const Trained vector("vector", {}, {"1000000000.125", "1000000000.875"});
  std::vector<double> row(3);
  vector.space.embed({vector.outputs.data(), 1}, row);
  for (double& value : row) value = static_cast<float>(value);
  CHECK(vector.space.decode_folded(sdk::Queries::from_rows(row, 3)).front().output[0] == 1000000000.125);
  CHECK(vector.decode({0.5, 0.5}).objective == Approx(0.375 * 0.375));
}

TEST_CASE("the sweep matches a fine grid") {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const Problem problem(random);
    const Options huber{{"loss", "huber"}, {"scale", spell(0.25 * (1 + trial % 9))}};
    const Trained vector("vector", trial % 4 == 0 ? Options{{"loss", "absolute"}} : huber, problem.lines);
    const Decoded result = vector.decode(problem.weights);
    CHECK(result.verdict == Verdict::exact);
    CHECK(result.objective <= problem.grid_minimum(vector) + 1e-9);
    CHECK(result.objective == Approx(vector.objective(result.output, problem.weights)));
  }
}

TEST_CASE("the Cauchy search matches a fine grid, and claims a local minimum only") {
  Random random(6);
  for (int trial = 0; trial < 60; ++trial) {
    const Problem problem(random);
    const Trained vector("vector", {{"loss", "cauchy"}, {"scale", spell(0.3 * (1 + trial % 9))}},
                         problem.lines);
    const Decoded result = vector.decode(problem.weights);
    CHECK(result.verdict == Verdict::converged);
    CHECK(result.objective <= problem.grid_minimum(vector) + 1e-9);
  }
}

TEST_CASE("far outliers on both sides do not blur a robust answer") {
  for (const char* loss : {"absolute", "huber", "cauchy"}) {
    const Trained vector("vector", {{"loss", loss}}, {"-1e30", "1", "2", "3", "1e30"});
    CHECK(vector.decode({0.2, 0.2, 0.2, 0.2, 0.2}).output[0] == Approx(2));
  }
}

TEST_CASE("of two equal minima the lower wins, in any row order") {
  const std::vector<Options> settings{
      {{"loss", "absolute"}}, {{"loss", "huber"}, {"scale", "1"}}, {{"loss", "cauchy"}, {"scale", "1"}}};
  for (const Options& options : settings) {
    const double forwards = Trained("vector", options, {"0", "9", "9"}).decode({0.3, 0.1, 0.2}).output[0];
    const double backwards = Trained("vector", options, {"9", "9", "0"}).decode({0.2, 0.1, 0.3}).output[0];
    CHECK(forwards <= 1);
    CHECK(forwards == backwards);
  }
}

TEST_CASE("the default scale is each column's median absolute deviation") {
  const Trained vector("vector", {{"loss", "huber"}}, {"1 7", "3 7", "5 7", "8 7", "1e6 7"});
  CHECK(vector.loss("100 7", "0 7") == 3 * (100 - 1.5));
  CHECK(vector.loss("0 107", "0 7") == 100 - 0.5);
}

TEST_CASE("a long column is sampled, to the same state in any order") {
  Random random(7);
  std::vector<std::string> lines(3000);
  for (std::string& line : lines) line = spell(random.normal(), 4);
  const double slope = Trained("vector", {{"loss", "huber"}}, lines).loss("1e6", "0") / 1e6;
  CHECK(slope == Approx(0.6745).epsilon(0.05));
  test::check_state_ignores_order("vector", {{"loss", "huber"}}, lines);
}

TEST_CASE("rmse and mae are over all cells, and r2 is the mean over the columns") {
  const Trained vector("vector", {}, {"1000000001 0", "1000000002 2", "1000000003 4"});
  const std::vector predictions{vector.read("1000000001 0"), vector.read("1000000002 2"),
                                vector.read("1000000004 2")};
  const Metrics metrics = vector.space.metrics({}, predictions, vector.outputs);
  const std::map<std::string, double> figures(metrics.begin(), metrics.end());
  CHECK(figures.at("rmse") == Approx(std::sqrt(5.0 / 6)));
  CHECK(figures.at("mae") == Approx(3.0 / 6));
  CHECK(figures.at("r2") == Approx((1 - 1.0 / 2 + 1 - 4.0 / 8) / 2));
  CHECK(vector.metric("r2", "1 1", "1 2") == 0.5);
}

TEST_CASE("damaged vector state is survived") {
  for (const char* loss : {"squared", "huber", "cauchy"}) {
    test::check_damage_is_survived("vector", {{"loss", loss}}, {"1 2", "3 5"});
  }
}

TEST_CASE("bad vectors, weights and scales are refused") {
  for (const char* loss : {"squared", "absolute", "huber", "cauchy"}) {
    CHECK_FAILS_WITH(Trained("vector", {{"loss", loss}}, {"1", "2"}).decode({1, -1}), "positive sum");
  }
  CHECK_FAILS_WITH(Trained("vector", {}, {"tall"}), "'tall' is not a number");
  CHECK_FAILS_WITH(Trained("vector", {}, {"1 2", "3"}), "2 columns");
  CHECK_FAILS_WITH(Trained("vector", {}, {}), "no targets");
  CHECK_FAILS_WITH(Trained("vector", {{"scale", "1"}}, {"1"}), "set loss=huber");
  CHECK_FAILS_WITH(Trained("vector", {{"loss", "huber"}, {"scale", "0"}}, {"1"}), "above 0");
}

TEST_CASE("quantiles are global minima of the pinball loss under signed weights, and never cross") {
  Random random(4);
  for (int trial = 0; trial < 200; ++trial) {
    const Problem problem(random);
    const Trained both("vector", {{"loss", "quantile"}, {"quantiles", "0.2,0.7"}}, problem.lines);
    const Decoded found = both.decode(problem.weights);
    double least = 0;
    for (const char* level : {"0.2", "0.7"})
      least += problem.grid_minimum(
                   Trained("vector", {{"loss", "quantile"}, {"quantiles", level}}, problem.lines)) /
               2;
    CHECK(found.objective == Approx(least));
    CHECK(found.output[0] <= found.output[1]);
  }
  test::check_damage_is_survived("vector", {{"loss", "quantile"}}, {"1", "2", "4"});
}
