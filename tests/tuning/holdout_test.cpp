#include <bary/select/train.hpp>
#include <bary/tuning/holdout.hpp>

#include "support/algebra.hpp"
#include "support/problems.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

using Predictions = std::map<std::size_t, double>;  // by example

constexpr std::size_t kExamples = 60;
Settings settings_for_all() { return {.kernel = {Family::gaussian, 0.5}, .lambda = 0.01}; }

Problem wavy_problem(const Options& options = {}) {
  const Matrix<double> rows = random_matrix(kExamples, 2, 1);
  return posed(
      rows, [&](std::size_t i) { return std::sin(rows(i, 0)) + 3 * rows(i, 1); }, "vector", options);
}

Predictions held_out_by(const Problem& problem, std::string_view name, bool closed_form, Split split) {
  const Learner& learner = find_learner(name);
  const Tuning tuning{.closed_form = closed_form};
  Holdout holdout(problem, learner, tuning, {.split = split}, {});
  REQUIRE(holdout.prepare({.parts = 1000}));
  CHECK(holdout.is_closed_form() == closed_form);
  Settings settings = settings_for_all();
  settings.options = learner.complete({});
  Predictions predictions;
  for (const HeldOut::Fold& fold : holdout.predict({settings}).folds) {
    if (problem.space.folds()) {  // a blend would add these up
      const Matrix<double> values = fold.values();
      CHECK(outputs_of(fold.examples.space.decode_folded(
                sdk::Queries::from_rows(values.span(), values.columns()))) == outputs_of(fold.predictions));
    }
    for (std::size_t k = 0; k < fold.examples.size(); ++k)
      predictions[fold.examples.data.origin(k)] = fold.predictions[k].output[0];
  }
  return predictions;
}

}  // namespace

TEST_CASE("the closed form gives what a fit without each example gives, under any loss and weights") {
  for (const char* loss : {"squared", "absolute"}) {
    Problem problem = wavy_problem({{"loss", loss}});
    problem.data.weights = random_weights(kExamples, 2);
    const Predictions predictions = held_out_by(problem, "ridge", true, Split::random);
    REQUIRE(predictions.size() == kExamples);
    for (const auto& [example, prediction] : predictions) {
      auto others = indices(kExamples);
      std::erase(others, example);
      const Problem rest = problem.select(others);
      const RidgeOptions same_ridge{.kernel = settings_for_all().kernel,
                                    .lambda = 0.01 * problem.mass() / rest.mass()};
      const auto refitted = Model::fit(rest, {same_ridge}).decode(problem.data.select({&example, 1}));
      CHECK(prediction == doctest::Approx(refitted[0].output[0]).epsilon(1e-4));
    }
  }
}

TEST_CASE("no held-out prediction depends on its own target, even through the space") {
  const Problem problem = wavy_problem({{"constraint", "box"}});
  const auto value = [&](std::size_t i) { return problem.outputs[i][0]; };
  const std::size_t highest = std::ranges::max(indices(kExamples), {}, value);
  Dataset altered = problem.data;
  altered.targets[highest] = Cells(Array{0});
  for (const auto& [name, closed_form] :
       {std::pair("ridge", true), {"ridge", false}, {"knn", false}, {"low-rank", false}}) {
    for (const Split split : {Split::random, Split::blocks}) {
      const double before = held_out_by(problem, name, closed_form, split).at(highest);
      const double after =
          held_out_by(Problem::pose(problem.space, altered), name, closed_form, split).at(highest);
      CHECK(before == doctest::Approx(after).epsilon(1e-4));
    }
  }
}

TEST_CASE("every learner is judged on the same examples, as far as its budget goes") {
  const Problem problem = posed(random_matrix(3000, 2, 1), its_number);
  const Predictions by_ridge = held_out_by(problem, "ridge", true, Split::automatic);
  const Predictions by_neighbours = held_out_by(problem, "knn", false, Split::automatic);
  CHECK(by_ridge.size() == 1000);
  CHECK(by_neighbours.size() == 600);
  for (const auto& entry : by_neighbours) CHECK(by_ridge.contains(entry.first));
}
