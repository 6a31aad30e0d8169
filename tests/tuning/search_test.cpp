#include <bary/select/train.hpp>
#include <bary/tuning/search.hpp>

#include "support/algebra.hpp"
#include "support/problems.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// A learner from outside the list: it predicts its option, which tuning must bring to the mean target.
struct Level final : Predictor {
  explicit Level(const FitTask& task) : folded(embed(task.space, std::array{Array{task.number("level")}})) {}
  std::string_view kind() const override { return "level"; }
  std::string describe() const override { return "a level"; }
  void save(Writer& /*archive*/) const override {}
  std::size_t width() const override { return folded.columns(); }
  void evaluate(const Rows& /*rows*/, View<double> out) const override {
    for (std::size_t i = 0; i < out.rows; ++i) std::ranges::copy(folded.row(0), out.row(i).begin());
  }
  Matrix<double> folded;
};

constexpr std::array kLevelOptions{sdk::tuned(sdk::number("level", "2", ""), "1|2|4|8|16|32")};

const Learner kLevelLearner{.name = "level",
                            .summary = "",
                            .options = kLevelOptions,
                            .needs = "",
                            .suits = has_outputs,
                            .fit =
                                [](const FitTask& task) {
                                  return Fit{Link::folded, std::make_shared<Level>(task), task.settings};
                                },
                            .tuning =
                                [](const TuningTask& task) {
                                  Tuning tuning = small_fits(task, 100);
                                  tuning.axes = option_axes(kLevelOptions, learner_options);
                                  return tuning;
                                }};

}  // namespace

TEST_CASE("the search tunes a learner that it has never heard of, and leaves what is given") {
  const Problem problem = posed(random_matrix(100, 2, 1), [](std::size_t i) { return its_number(i % 19); });
  const Settings start{.options = {{"level", "32"}}};
  const Monitor monitor;
  CHECK(Search(problem, kLevelLearner, {.start = start}, monitor).run().settings.options.at("level") == "8");
  Search closed(problem, kLevelLearner, {.start = start, .given = {"level", "scale"}}, monitor);
  CHECK_FALSE(closed.is_open());
  CHECK(closed.run().settings == start);
}

TEST_CASE("tuning comes near the noise, in any units, and promises what it delivers") {
  const auto wave = [](std::uint64_t seed) {
    Matrix<double> rows = random_matrix(400, 2, seed);
    for (std::size_t i = 0; i < rows.rows(); ++i) rows(i, 1) *= 1000;
    Random noise(seed + 100);
    return posed(rows, [&](std::size_t i) { return std::sin(2 * rows(i, 0)) + 0.3 * noise.normal(); });
  };
  const Model model = train(wave(1));
  const double loss = model.evaluate(wave(2).data).loss;
  CHECK(loss < 1.4 * 0.09);
  CHECK(model.record().settings.scale == Scale::standard);
  CHECK(model.record().estimate.value_or(Estimate()).loss == doctest::Approx(loss).scale(0).epsilon(0.25));
}

TEST_CASE("degenerate data gives a constant prediction") {
  const auto predicted = [](const Problem& problem) {
    return parse_number(train(problem).predict({.features = random_matrix(1, 2, 9)})[0].text(0));
  };
  const auto from_three = [](std::size_t i) { return 3 + its_number(i); };
  CHECK(predicted(posed(Matrix<double>(5, 2), from_three)) == doctest::Approx(5));
  CHECK(predicted(posed(random_matrix(1, 2, 1), from_three)) == doctest::Approx(3));
  const auto four = [](std::size_t /*i*/) { return 4; };
  CHECK(predicted(posed(random_matrix(9, 2, 1), four, "classes")) == 4);
}

TEST_CASE("cancelling stops the training") {
  CHECK_THROWS_AS(
      train(posed(random_matrix(50, 2, 1), its_number), {}, {.is_cancelled = [] { return true; }}),
      Cancelled);
}
