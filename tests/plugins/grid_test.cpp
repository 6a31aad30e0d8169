// Folding on a grid, against brute force from the weights.
#include <bary/data/matrix.hpp>
#include <bary/sdk/grid.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

template <class Draw>
std::vector<std::string> drawn_lines(std::size_t count, Draw draw) {
  std::vector<std::string> lines;
  for (std::size_t i = 0; i < count; ++i) lines.push_back(draw());
  return lines;
}

Matrix<double> folded_rows(const Space& space, std::span<const Array> outputs) {
  Matrix<double> rows(outputs.size(), space.layout().value_or(Layout()).folded_width());
  space.embed(outputs, rows.span());
  return rows;
}

Decoded through_fold(const Trained& trained, const std::vector<double>& weights) {
  REQUIRE(trained.space.folds());
  const Matrix<double> rows = folded_rows(trained.space, trained.outputs);
  std::vector<double> sum(rows.columns());
  for (std::size_t i = 0; i < rows.rows(); ++i) {
    for (std::size_t j = 0; j < sum.size(); ++j) sum[j] += weights[i] * rows(i, j);
  }
  return trained.space.decode_folded(sdk::Queries::from_rows(sum, sum.size())).front();
}

// They sum to 1, and are heavy around one of the outputs.
std::vector<double> signed_bump(const Trained& trained, Random& random) {
  const Array& centre = trained.outputs[random.below(trained.outputs.size())];
  std::vector<double> weights = trained.space.losses({&centre, 1}, trained.outputs);
  const double mean = std::reduce(weights.begin(), weights.end()) / static_cast<double>(weights.size());
  for (double& weight : weights) weight = std::exp(-3 * weight / mean) * (1 + random.normal()) + 0.01;
  const double sum = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight /= sum;
  return weights;
}

double size_of_weights(const std::vector<double>& weights) {
  return std::transform_reduce(weights.begin(), weights.end(), 0.0, std::plus(),
                               [](double weight) { return std::abs(weight); });
}

double least_at_outputs(const Trained& trained, const std::vector<double>& weights) {
  double least = kInfinity;
  for (const Array& z : trained.outputs) least = std::min(least, trained.objective(z, weights));
  return least;
}

sdk::Grid grid_of(const std::vector<double>& values, double period = 0) {
  sdk::Grid grid({.period = period});
  for (const double value : values) grid.observe(value);
  grid.freeze();
  return grid;
}

std::string normal_cells(Random& random, std::size_t dimension) {
  std::string line;
  for (std::size_t j = 0; j < dimension; ++j) line += concat(random.normal(), " ");
  return line;
}

}  // namespace

TEST_CASE("targets of few values fold exactly") {
  Random random(1);
  const auto numbers = drawn_lines(300, [&] { return concat(10 * random.below(36)); });
  const auto pairs = drawn_lines(300, [&] { return concat(random.below(36), " ", 1000 * random.below(5)); });
  const auto places =
      drawn_lines(300, [&] { return concat(11 * random.below(7), " ", 50 * random.below(6)); });
  const std::vector<Trained> all{{"circle", {}, numbers},
                                 {"circle", {{"loss", "arc"}}, numbers},
                                 {"vector", {{"loss", "absolute"}}, pairs},
                                 {"vector", {{"loss", "huber"}}, pairs},
                                 {"vector", {{"loss", "cauchy"}}, pairs},
                                 {"sphere", {{"coordinates", "latlon"}}, places},
                                 {"sphere", {{"coordinates", "latlon"}, {"loss", "arc"}}, places},
                                 {"product", {{"vector.loss", "absolute"}, {"weights", "1,3"}}, pairs}};
  for (const Trained& trained : all) {
    for (int trial = 0; trial < 5; ++trial) {
      const auto weights = signed_bump(trained, random);
      const Decoded folded = through_fold(trained, weights);
      const Decoded weighted = trained.decode(weights);
      CHECK(folded.verdict == weighted.verdict);
      CHECK(folded.objective == Approx(trained.objective(folded.output, weights)).epsilon(1e-7));
      CHECK(folded.objective == Approx(weighted.objective).epsilon(1e-7));
      CHECK(folded.objective <= least_at_outputs(trained, weights) * (1 + 1e-7));
    }
  }
}

TEST_CASE("on a grid the objective is within the stated tolerance of its minimum") {
  Random random(2);
  std::vector<double> values(600);
  for (double& value : values) value = std::floor(random.uniform(0, 360000)) / 1000;
  std::vector<std::string> lines;
  lines.reserve(values.size());
  for (const double value : values) lines.push_back(spell(value, 10));
  struct Case {
    Trained trained;
    double period;
    double steepest;  // of the loss
  };
  const std::vector<Case> cases{{{"circle", {{"loss", "arc"}}, lines}, 360, 1},
                                {{"circle", {}, lines}, 360, 360},
                                {{"vector", {{"loss", "absolute"}}, lines}, 0, 1},
                                {{"vector", {{"loss", "huber"}, {"scale", "0.5"}}, lines}, 0, 0.5},
                                {{"vector", {{"loss", "huber"}, {"scale", "20"}}, lines}, 0, 20}};
  for (const auto& [trained, period, steepest] : cases) {
    const std::vector<double> nodes = grid_of(values, period).nodes();
    double widest = period > 0 ? nodes.front() + period - nodes.back() : 0;
    for (std::size_t j = 1; j < nodes.size(); ++j) widest = std::max(widest, nodes[j] - nodes[j - 1]);
    REQUIRE(widest < 8);
    for (int trial = 0; trial < 4; ++trial) {
      const auto weights = signed_bump(trained, random);
      const Decoded folded = through_fold(trained, weights);
      const double reached = trained.objective(folded.output, weights);
      const double tolerance = 2 * widest * steepest * size_of_weights(weights);
      CHECK(folded.verdict == Verdict::approximate);
      CHECK(reached <= least_at_outputs(trained, weights) + tolerance);
      CHECK(reached <= 1.01 * trained.decode(weights).objective);
      CHECK(folded.objective == Approx(reached).epsilon(0.02));
    }
  }
}

TEST_CASE("a lone target between two nodes is found again") {
  Random random(3);
  const auto lines = drawn_lines(2000, [&] { return spell(random.uniform(0, 360), 10); });
  const std::vector<Trained> all{{"circle", {}, lines},
                                 {"circle", {{"loss", "arc"}}, lines},
                                 {"vector", {{"loss", "absolute"}}, lines},
                                 {"vector", {{"loss", "huber"}, {"scale", "0.01"}}, lines}};
  for (const Trained& trained : all) {
    const Matrix<double> rows = folded_rows(trained.space, std::span(trained.outputs).first(200));
    const auto decoded = trained.space.decode_folded(sdk::Queries::from_rows(rows.span(), rows.columns()));
    double error = 0;
    for (std::size_t i = 0; i < decoded.size(); ++i)
      error += std::abs(std::remainder(decoded[i].output[0] - trained.outputs[i][0], 360)) / 200;
    CHECK(error < 0.02);  // the nearest node is 0.7 away
  }
}

TEST_CASE("the nodes do not depend on the order of the targets, nor on how they were divided") {
  Random random(4);
  std::vector<double> values(9000);
  for (double& value : values) value = random.below(10) == 0 ? 0.731 : random.normal();
  const sdk::Grid whole = grid_of(values);
  random.shuffle(values);
  std::vector<sdk::Grid> shares(3, sdk::Grid({}));
  for (std::size_t i = 0; i < values.size(); ++i) shares[i % 2].observe(values[i]);
  sdk::Grid merged({});
  for (const sdk::Grid& share : shares) {
    ByteWriter writer;
    share.save(writer);
    const std::string bytes = writer.take();
    ByteReader reader(bytes);
    merged.merge(reader);
  }
  merged.freeze();
  CHECK(merged.nodes() == whole.nodes());
}

TEST_CASE("a value that many rows share is a node, and is predicted as it is") {
  Random random(5);
  for (const double atom : {0.0, 0.731, -1.5, 2.0 / 3}) {
    std::vector<double> values(40'000);
    for (double& value : values) value = random.below(25) == 0 ? atom : random.normal();
    CHECK(std::ranges::count(grid_of(values).nodes(), atom) == 1);
  }
  const Trained trained("vector", {{"loss", "absolute"}},
                        drawn_lines(900, [&] { return concat(std::max(random.normal() - 0.2, 0.0) + 0.3); }));
  CHECK(through_fold(trained, std::vector(900, 1.0 / 900)).output[0] == 0.3);
}

TEST_CASE("an offset and wild outliers leave the grid fine where the targets are") {
  Random random(6);
  std::vector<double> values(20'000);
  for (double& value : values)
    value = 1e9 + (random.below(10) == 0 ? random.uniform(-1e6, 1e6) : random.normal());
  const sdk::Grid grid = grid_of(values);
  CHECK(std::ranges::count_if(grid.nodes(), [](double node) { return std::abs(node - 1e9) < 3; }) > 80);
}

TEST_CASE("a grid takes targets that it has not observed, however odd its own were") {
  for (const auto& lines :
       std::vector<std::vector<std::string>>{{"7"}, {"7", "9"}, {"-1e300", "0", "1e-300", "1e300"}}) {
    const Trained trained("vector", {{"loss", "absolute"}}, lines);
    const std::vector<Array> beyond{{-1e301}, {1e301}};
    const Matrix<double> rows = folded_rows(trained.space, beyond);
    const auto ends = trained.space.decode_folded(sdk::Queries::from_rows(rows.span(), rows.columns()));
    CHECK(ends[0].output == trained.outputs.front());
    CHECK(ends[1].output == trained.outputs.back());
  }
  CHECK(through_fold(Trained("circle", {}, {"70", "70"}), {0.5, 0.5}).output[0] == Approx(70));
  CHECK(through_fold(Trained("sphere", {}, {"0 1", "0 1"}), {0.5, 0.5}).output[1] == Approx(1));
}

TEST_CASE("landmarks on a sphere come near the minimum of the weights") {
  Random random(7);
  const auto lines = drawn_lines(1000, [&] { return normal_cells(random, 3); });
  for (const char* loss : {"geodesic", "arc"}) {
    const Trained trained("sphere", {{"loss", loss}}, lines);
    for (int trial = 0; trial < 5; ++trial) {
      const auto weights = signed_bump(trained, random);
      const Decoded folded = through_fold(trained, weights);
      CHECK(folded.verdict == Verdict::approximate);
      CHECK(trained.objective(folded.output, weights) <= 1.005 * trained.decode(weights).objective);
    }
  }
}

TEST_CASE("the option grid sets the nodes, and 0 keeps the weights") {
  Random random(8);
  const auto lines = drawn_lines(300, [&] { return concat(random.uniform(0, 360)); });
  CHECK(Trained("circle", {{"grid", "16"}}, lines).space.layout().value_or(Layout()).width <= 2 + 16);
  CHECK(!Trained("circle", {{"grid", "0"}}, lines).space.folds());
  CHECK(!Trained("vector", {{"loss", "huber"}, {"grid", "0"}}, lines).space.folds());
  CHECK(!Trained("sphere", {{"grid", "0"}}, {"1 0", "0 1"}).space.folds());
  CHECK(!Trained("product", {{"circle.grid", "0"}}, {"10 0", "20 1"}).space.folds());
  CHECK_FAILS_WITH(Trained("circle", {{"grid", "1"}}, lines), "from 2 to");
  CHECK_FAILS_WITH(Trained("vector", {{"grid", "9"}}, lines), "leave grid out");
  for (const char* name : {"circle", "sphere"}) test::check_laws(name, {{"grid", "0"}});
  test::check_laws("circle", {{"grid", "1000"}});
}

TEST_CASE("targets that no grid would serve keep the weights") {
  Random random(9);
  const auto lines = drawn_lines(200, [&] { return normal_cells(random, 20); });
  CHECK(!Trained("vector", {{"loss", "absolute"}}, lines).space.folds());
  CHECK(!Trained("sphere", {{"loss", "arc"}}, lines).space.folds());
  const Trained both("product", {{"spaces", "vector,sphere"}, {"sphere.loss", "arc"}}, lines);
  CHECK(!both.space.folds());
  CHECK(both.decode(std::vector(200, 0.005)).verdict == Verdict::converged);
}
