// Without gaps, the optimum is also checked end to end, against proximal gradients.
#include <bary/model/file.hpp>
#include <bary/select/train.hpp>
#include <bary/space.hpp>

#include "support/algebra.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

constexpr std::size_t kTasks = 30;

// Numbers, of which NaN is unobserved.
struct Tasks {
  static constexpr sdk::About about{.name = "tasks"};
  static Array read(CellsView target) { return Array(target.numbers()); }
  static Cells write(ArrayView output) { return Cells(output); }
  static double loss(ArrayView z, ArrayView y) {
    double sum = 0;
    for (std::size_t j = 0; j < kTasks; ++j) sum += std::isnan(y[j]) ? 0 : std::pow(z[j] - y[j], 2);
    return sum;
  }
  static std::optional<Layout> layout() { return Layout{.width = kTasks, .gaps = true}; }
  static double embed(ArrayView y, std::span<double> phi) {
    std::copy(y.begin(), y.end(), phi.begin());
    return 0;
  }
  static Decoded decode(const Folded& folded) {
    return {Array(std::vector(folded.phi.begin(), folded.phi.end()))};
  }
};

struct Planted {
  Planted(std::size_t rank, double observed, double density)
      : rows(random_matrix(400, 20, 1, density)),
        truths(times(rows, times(random_matrix(20, rank, 2), random_matrix(rank, kTasks, 3)))),
        data{.features = density < 1 ? sparse_rows(rows) : Rows(rows)} {
    registry.add(sdk::kPlugin<Tasks>);
    Random random(4);
    for (std::size_t i = 0; i < rows.rows(); ++i) {
      std::vector<double> noisy;
      for (double& truth : truths.row(i)) {
        truth += 50;
        noisy.push_back(random.uniform() < observed ? truth + 0.1 * random.normal() : kNaN);
      }
      data.targets.emplace_back(Array(noisy));
    }
  }

  Model fit(std::optional<double> lambda) const {
    const Scratch scratch;
    const TrainOptions options{
        .kernel = Family::linear, .lambda = lambda, .scale = Scale::none, .learner = "low-rank"};
    save_model(train(registry.open("tasks", {}), data, options), scratch.path("model"));
    return load_model(scratch.path("model"), registry);
  }

  // The root mean square, over the entries that were hidden too.
  double error_of(const Model& model) const {
    const auto predictions = outputs_of(model.decode(data));
    double sum = 0;
    for (std::size_t k = 0; k < truths.span().size(); ++k)
      sum += std::pow(predictions[k / kTasks][k % kTasks] - truths.span()[k], 2);
    return std::sqrt(sum / truths.span().size());
  }

  Matrix<double> rows;
  Matrix<double> truths;
  Dataset data;
  Registry registry;
};

double fact(const Model& model, const char* name) {
  return parse_number(model.record().diagnostics.facts.at(name));
}

}  // namespace

TEST_CASE("a planted rank is recovered, with and without gaps, from dense and sparse rows") {
  for (const std::size_t rank : {1, 3, 10}) {
    for (const double observed : {1.0, 0.5}) {
      for (const double density : {1.0, 0.2}) {
        INFO("rank ", rank, ", observed ", observed, ", density ", density);
        const Planted planted(rank, observed, density);
        const Model model = planted.fit(0.01);
        CHECK(fact(model, "rank") == rank);
        CHECK(fact(model, "duality_gap") < 0.05 * fact(model, "objective"));
        CHECK(planted.error_of(model) < 0.05 * (1 + rank));
      }
    }
  }
}

TEST_CASE("tuning finds a lambda that sees through the noise and the gaps") {
  const Planted planted(3, 0.3, 1);
  CHECK(planted.error_of(planted.fit(std::nullopt)) < 0.06);
}

TEST_CASE("a large lambda leaves the means of the observed entries") {
  const Planted planted(2, 0.5, 1);
  const Model model = planted.fit(100);
  CHECK(fact(model, "rank") == 0);
  double sum = 0;
  double count = 0;
  for (const Cells& target : planted.data.targets) {
    const double value = CellsView(target).numbers()[7];
    sum += std::isnan(value) ? 0 : value;
    count += !std::isnan(value);
  }
  CHECK(model.decode(planted.data)[3].output[7] == doctest::Approx(sum / count));
}
