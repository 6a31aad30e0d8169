#include <doctest/doctest.h>

#include <bary/confidence/curve_fit.hpp>
#include <bary/confidence/label_scores.hpp>
#include <bary/sdk/random.hpp>

using namespace bary;
using doctest::Approx;

namespace {

// Steep above 0 and shallow below, so that no one temperature fits.
double bent(double evidence) { return evidence > 0 ? 6 * evidence : 2 * evidence; }

std::vector<double> softmax_of(std::span<const double> evidence, const std::function<double(double)>& line) {
  std::vector<double> shares;
  for (const double value : evidence) shares.push_back(std::exp(line(value)));
  const double sum = std::reduce(shares.begin(), shares.end());
  for (double& share : shares) share /= sum;
  return shares;
}

std::vector<double> random_evidence(std::size_t labels, Random& random) {
  std::vector<double> evidence(labels);
  for (double& value : evidence) value = 0.4 * random.normal() - 0.2;
  return evidence;
}

}  // namespace

TEST_CASE("the curve recovers known probabilities, also of more classes than it keeps") {
  for (const std::size_t labels : {3, 100}) {
    Random random(labels);
    CurveFit fit(labels, true);
    for (int place = 0; place < 8000; ++place) {
      const auto evidence = random_evidence(labels, random);
      std::vector<double> below = softmax_of(evidence, bent);
      std::partial_sum(below.begin(), below.end(), below.begin());
      const std::size_t truth =
          std::lower_bound(below.begin(), below.end() - 1, random.uniform()) - below.begin();
      fit.add(evidence, indices(labels), {&truth, 1}, 1);
    }
    const ProbabilityCurve curve = fit.solve().value();
    const BrokenLine line(curve.knots, curve.slopes);
    double distance = 0;
    for (int place = 0; place < 200; ++place) {
      const auto evidence = random_evidence(labels, random);
      const auto found = softmax_of(evidence, line);
      const auto truth = softmax_of(evidence, bent);
      for (std::size_t k = 0; k < labels; ++k) distance += std::abs(found[k] - truth[k]) / 2 / 200;
    }
    CHECK(distance < 0.025);
  }
}

TEST_CASE("examples without a mistake leave some doubt") {
  CurveFit fit(2, true);
  for (std::size_t place = 0; place < 50; ++place) {
    const std::size_t truth = place % 2;
    fit.add(std::array{1.0 - truth, 1.0 * truth}, indices(2), {&truth, 1}, 1);
  }
  const ProbabilityCurve curve = fit.solve().value();
  const double likelier = softmax_of(std::array{0.0, 1.0}, BrokenLine(curve.knots, curve.slopes))[1];
  CHECK(likelier > 0.95);
  CHECK(likelier < 0.995);
}

TEST_CASE("rounding very many probabilities keeps their area under the curve") {
  constexpr std::size_t kLabels = 1024;
  sdk::Names names;
  for (std::size_t k = 0; k < kLabels; ++k) names.push_back(concat(k));
  LabelTally tally(names, false);
  Random random(1);
  std::array<std::vector<double>, 2> sides;
  for (int example = 0; example < 2500; ++example) {
    const double p = random.uniform();
    const bool is_true = random.uniform() < p;
    sides.at(is_true ? 1 : 0).push_back(p);
    tally.add(Array::filled({1, kLabels}, p), {}, is_true ? sdk::LabelPositions{0} : sdk::LabelPositions(), 1,
              0);
  }
  double ordered = 0;
  for (const double with : sides[1])
    ordered += std::ranges::count_if(sides[0], [&](double without) { return with > without; });
  CHECK(tally.finish(std::array{1.0}).roc_auc ==
        Approx(ordered / sides[0].size() / sides[1].size()).epsilon(1e-3));
}
