#include <bary/bary.hpp>
#include <bary/confidence/risk.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;
using doctest::Approx;

namespace {

// The space's own samples, which are exchangeable. A table gets features that say a little about its targets.
Dataset samples_of(const Space& space, std::uint64_t seed, std::size_t count) {
  Dataset data;
  Matrix<double> rows = random_matrix(count, 3, seed);
  for (Sample& sample : space.samples(seed, count)) {
    const double first = sample.target.numbers()[0];
    rows(data.targets.size(), 0) += std::isnan(first) ? 0 : 2 * std::sin(first);
    data.targets.push_back(std::move(sample.target));
    if (sdk::has_parts(space)) data.inputs.push_back(std::move(sample.input));
  }
  if (data.inputs.empty()) data.features = std::move(rows);
  return data;
}

struct Fitted {
  Fitted(const std::string& name, const Options& options, TrainOptions settings, std::size_t count)
      : data(samples_of(Registry().open(name, options), 1, count)),
        model(train(Registry().open(name, options), data, given(std::move(settings), data))) {}

  static TrainOptions given(TrainOptions settings, const Dataset& data) {
    settings.gamma = 0.3;
    if (settings.learner.empty() || find_learner(settings.learner).can_take("lambda")) settings.lambda = 0.01;
    settings.scale = Scale::none;
    settings.time_limit = 0;
    settings.parts = data.inputs.empty() ? 0 : 2000;
    return settings;
  }
  double loss(const Array& z, const Array& y) const { return model.space().losses({&z, 1}, {&y, 1})[0]; }

  Dataset data;
  Model model;
};

void check_coverage(const std::string& name, const Options& options, const std::string& learner = "") {
  constexpr std::size_t kAside = 300;
  constexpr std::size_t kTests = 500;
  INFO(name, " ", learner);
  const Fitted fitted(name, options, {.calibrate = 0.75, .learner = learner}, 400);
  CHECK(fitted.model.record().examples ==
        doctest::Approx(100).epsilon(fitted.data.inputs.empty() ? 1e-9 : 0.3));  // repeats stay together
  const Dataset test = samples_of(Registry().open(name, options), 2, kTests);
  const auto truths = read_outputs(fitted.model.space(), test);
  const auto assessed = Assessor(fitted.model, {.coverage = 0.8}).assess(test);
  double covered = 0;
  double strictly = 0;
  for (std::size_t i = 0; i < kTests; ++i) {
    const Assessment& one = assessed[i];
    const double loss = fitted.loss(one.prediction.output, truths[i]);
    covered += one.set.empty() ? loss <= one.radius * (1 + 1e-12) : std::ranges::count(one.set, truths[i]);
    strictly += one.set.empty() ? loss < one.radius * (1 - 1e-9) : std::ranges::count(one.set, truths[i]);
  }
  const double error = 3 * std::sqrt(0.8 * 0.2 * (1.0 / kAside + 1.0 / kTests));
  CHECK(covered / kTests >= 0.8 - error);
  CHECK(strictly / kTests <= 0.8 + error);
}

}  // namespace

TEST_CASE("every space covers as often as was asked, and no more") {
  for (const std::string& name : Registry().names()) check_coverage(name, {});
  check_coverage("ranking", {{"form", "queries"}});
  for (const char* learner : {"ssvm", "perceptron", "all-vs-all", "logistic", "knn"})
    check_coverage("classes", {}, learner);
}

TEST_CASE("a host gets probabilities, scores and a report that agree") {
  const Fitted fitted("classes", {}, {}, 300);
  const Dataset test = samples_of(Registry().open("classes"), 2, 100);
  const Assessor assessor(fitted.model, {.probabilities = true});
  const auto assessed = assessor.assess(test);
  double log_loss = 0;
  for (std::size_t i = 0; i < assessed.size(); ++i) {
    const std::size_t truth =
        std::ranges::find(assessor.labels(), test.targets[i].text(0)) - assessor.labels().begin();
    log_loss -= std::log(assessed[i].probabilities[truth]) / 100;
  }
  Report report(fitted.model);
  report.add(test.select(indices(30)));
  report.add(test.select(indices(70, 30)));
  CHECK(report.scores().labels.value().log_loss == Approx(log_loss));
  CHECK(report.scores().evaluation.loss == Approx(fitted.model.evaluate(test).loss));
  CHECK_MENTIONS(report.page(), report.conclusion());
}

TEST_CASE("the risk curve finds a known relation, and keeps the order of the doubts") {
  Random random(1);
  std::vector<double> doubts(20000);
  std::vector<double> losses(doubts.size());
  for (std::size_t i = 0; i < doubts.size(); ++i) {
    doubts[i] = random.uniform(-0.5, 1);
    losses[i] = random.uniform() < std::pow(std::max(doubts[i], 0.0), 2);
  }
  const RiskCurve curve = fit_risk(doubts, losses);
  for (int step = -8; step < 10; ++step) {
    const double doubt = step / 10.0;
    CHECK(std::abs(risk_at(curve, doubt) - std::pow(std::max(doubt, 0.0), 2)) < 0.05);
    CHECK(risk_at(curve, doubt) > risk_at(curve, doubt - 0.1));
    CHECK(risk_at(curve, doubt) > 0);
  }
  CHECK(risk_at(curve, 1e9) <= 1);
}

TEST_CASE("runners-up have the objective that the weights give them, in rising order") {
  for (const auto& [name, options] : std::map<std::string, Options>{{"classes", {{"loss", "ordinal"}}},
                                                                    {"circle", {}},
                                                                    {"vector", {}},
                                                                    {"multilabel", {}},
                                                                    {"ranking", {}},
                                                                    {"histogram", {}}}) {
    const Fitted fitted(name, options, {.fixed = {.precision = Precision::twice}}, 80);
    INFO(fitted.model.space().name());
    const auto outputs = read_outputs(fitted.model.space(), fitted.data);
    const Dataset test = samples_of(Registry().open(name, options), 2, 10);
    const Matrix<double> alpha = fitted.model.weights(test.features);
    const auto assessed = Assessor(fitted.model, {.top = 3}).assess(test);
    for (std::size_t q = 0; q < assessed.size(); ++q) {
      const auto& top = assessed[q].top;
      REQUIRE(top.size() == 3);
      CHECK(top[0].output == assessed[q].prediction.output);
      CHECK(top[2].verdict ==
            (fitted.model.space().name() == "classes" ? Verdict::exact : Verdict::heuristic));
      CHECK(top[1].objective <= top[2].objective);
      for (const Decoded& one : top) {
        double sum = 0;
        for (std::size_t i = 0; i < outputs.size(); ++i)
          sum += alpha(q, i) * fitted.loss(one.output, outputs[i]);
        CHECK(one.objective == Approx(sum).epsilon(1e-4));
      }
    }
  }
}

TEST_CASE("a search without runners-up of its own still finds the second best") {
  const Fitted fitted("multilabel", {}, {.learner = "ssvm"}, 80);
  const Dataset test = samples_of(Registry().open("multilabel"), 2, 20);
  const auto assessed = Assessor(fitted.model, {.top = 2}).assess(test);
  std::size_t found = 0;
  fitted.model.for_each_batch(test, 0, {}, [&](std::size_t, const sdk::Queries& queries) {
    for (std::size_t q = 0; q < queries.count; ++q) {
      std::vector<double> scores(queries.width);
      queries.pull(q, indices(1), scores.data());
      for (double& score : scores) score = std::abs(score);
      const auto& top = assessed[q].top;  // the second best flips the least sure label
      found += top.size() == 2 && top[1].objective == Approx(top[0].objective - std::ranges::min(scores));
    }
  });
  CHECK(found == test.size());
}

TEST_CASE("reasons are the largest weights, numbered as in the data that was given") {
  for (const std::size_t centers : {kAllCenters, std::size_t{20}}) {
    const Fitted fitted("vector", {},
                        {.calibrate = 0.5, .fixed = {.centers = centers}, .keep_rows = centers == 20}, 200);
    const Rows rows = fitted.model.record().held_rows();
    Matrix<double> queries = random_matrix(2, 3, 5, 1);
    queries(1, 2) = 40;
    const Matrix<double> alpha = fitted.model.weights(queries);
    const auto assessed = Assessor(fitted.model, {.explain = 2}).assess({.features = queries});
    const std::size_t heaviest = std::ranges::max_element(alpha.row(0)) - alpha.row(0).begin();
    const Reason& first = assessed[0].explanation.reasons.at(0);
    CHECK(first.weight == alpha(0, heaviest));
    const auto& given = std::get<View<const double>>(fitted.data.features.storage());
    rows.for_each(heaviest, [&](std::size_t j, double x) { CHECK(x == given(first.example, j)); });
    CHECK_FALSE(assessed[0].explanation.far);
    CHECK(assessed[1].explanation.far);
  }
}
