// The multi-task side of `vector`: gaps, constraint sets and the Fisher embedding.
#include <bary/sdk/descent.hpp>

#include "support/gradients.hpp"
#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::line_of;
using test::Trained;

namespace {

using Point = sdk::Point;

Point decoded(const Options& options, const Point& target) {
  const Array z = Trained("vector", options, {line_of(target)}).decode({1}).output;
  return {z.begin(), z.end()};
}

// The multiples of 1/8 in [−2, 2]³.
std::vector<Point> grid() {
  std::vector<Point> points;
  points.reserve(33 * 33 * 33);
  const auto at = [](int step) { return (step % 33 - 16) / 8.0; };
  for (int code = 0; code < 33 * 33 * 33; ++code)
    points.push_back({at(code), at(code / 33), at(code / 33 / 33)});
  return points;
}

// Two clusters, one tight and one wide.
std::vector<std::string> clusters() {
  Random random(3);
  std::vector<std::string> lines(400);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const double centre = i % 2 == 0 ? 0 : 40;
    const double spread = i % 2 == 0 ? 1 : 4;
    lines[i] = line_of({centre + spread * random.normal(), centre + spread * random.normal()});
  }
  return lines;
}

const Options kFisher{{"embedding", "fisher"}};

}  // namespace

TEST_CASE("the loss and the metrics are over the cells that the truth has") {
  const Trained vector("vector", {}, {"1 NA 0", "3 2 0", "? 6 0"});
  CHECK(vector.loss("2 100 0", "1 NA n/a") == 1);
  const std::vector predictions(3, vector.read("2 2 0"));
  const Metrics metrics = vector.space.metrics({}, predictions, vector.outputs);
  const std::map<std::string, double> figures(metrics.begin(), metrics.end());
  CHECK(figures.at("rmse") == Approx(std::sqrt(18.0 / 7)));
  CHECK(figures.at("mae") == Approx(6.0 / 7));
  CHECK(figures.at("r2") == Approx((0 - 1 + 1) / 3.0));
  CHECK(Trained("vector", {{"loss", "absolute"}}, {"1 2"}).loss("3 9", "1 NA") == 2);
}

TEST_CASE("each column is the mean of the rows that have it, and gaps are declared only if seen") {
  const Trained vector("vector", {}, {"1 NA", "3 2", "NA 6"});
  CHECK(vector.loss(vector.decode_text({0.25, 0.25, 0.5}), concat("2 ", spell(14.0 / 3))) == Approx(0));
  CHECK(vector.space.layout().value_or(Layout()).gaps);
  CHECK(!Trained("vector", {}, {"1 2"}).space.layout().value_or(Layout()).gaps);
}

TEST_CASE("each projection is feasible, and no feasible point of a grid is better") {
  const test::Scratch scratch;
  using Feasible = std::function<bool(const Point&)>;
  const auto near = [](double a, double b) { return std::abs(a - b) < 1e-12; };
  const std::vector<std::pair<Options, Feasible>> sets{
      {{{"constraint", "box"}, {"lower", "-0.5,0,-inf"}, {"upper", "0.5"}},
       [](const Point& z) { return std::abs(z[0]) <= 0.5 && z[1] >= 0 && z[1] <= 0.5 && z[2] <= 0.5; }},
      {{{"constraint", "simplex"}, {"norm", "2"}},
       [&](const Point& z) {
         return near(z[0] + z[1] + z[2], 2) && std::min({z[0], z[1], z[2]}) >= 0;
       }},
      {{{"constraint", "sphere"}, {"norm", "1.125"}},
       [&](const Point& z) { return near(sdk::norm(z), 1.125); }},
      {{{"constraint", "monotone"}}, [](const Point& z) { return z[0] <= z[1] && z[1] <= z[2]; }},
      {{{"constraint", "decreasing"}}, [](const Point& z) { return z[0] >= z[1] && z[1] >= z[2]; }},
      {{{"equalities", scratch.write("a.csv", "x,y,z,sum\r\n1,1,0,1\r\n0,1,-1,0 # y = z\r\n\r\n2,3,-1,2")}},
       [&](const Point& z) { return near(z[0] + z[1], 1) && near(z[1], z[2]); }},
      {{{"points", scratch.write("p.txt", "0 0 1\n\"1\",-1,0\n-1;0,5;0\n")}}, [](const Point& z) {
         return z == Point{0, 0, 1} || z == Point{1, -1, 0} || z == Point{-1, 0.5, 0};
       }}};
  Random random(1);
  const std::vector weights{0.9, -0.3, 0.6};
  for (const auto& [options, feasible] : sets) {
    std::vector<Point> rivals = grid();
    std::erase_if(rivals, std::not_fn(feasible));
    REQUIRE(!rivals.empty());
    for (int trial = 0; trial < 10; ++trial) {
      std::vector<Point> targets(3);
      for (Point& y : targets) y = {random.normal(), random.normal(), random.normal()};
      const auto objective = [&](const Point& z) {
        double sum = 0;
        for (std::size_t i = 0; i < 3; ++i) sum += weights[i] * sdk::squared_distance(z, targets[i]);
        return sum;
      };
      const Trained vector("vector", options,
                           {line_of(targets[0]), line_of(targets[1]), line_of(targets[2])});
      const Decoded found = vector.decode(weights);
      const Point z(found.output.begin(), found.output.end());
      double best = kInfinity;
      for (const Point& rival : rivals) best = std::min(best, objective(rival));
      CHECK(feasible(z));
      CHECK(objective(z) <= best + 1e-12);
      CHECK(found.objective == Approx(objective(z)));
    }
    test::check_laws("vector", options);
  }
}

TEST_CASE("the relaxations of a circle match a grid") {
  const auto distance = [](const Point& z) { return std::abs(sdk::norm(z) - 1); };
  for (const Point& mean : {Point{1.5, -0.9}, Point{0.1, 0.2}, Point{0.6, 0.7}}) {
    const auto penalised = [&](const Point& z) {
      return sdk::squared_distance(z, mean) + 3 * distance(z) * distance(z);
    };
    double best_within = kInfinity;
    double best_penalised = kInfinity;
    for (int code = 0; code < 400 * 400; ++code) {
      const int row = code / 400;
      const Point z{code % 400 / 100.0 - 2, row / 100.0 - 2};
      if (distance(z) <= 0.25) best_within = std::min(best_within, sdk::squared_distance(z, mean));
      best_penalised = std::min(best_penalised, penalised(z));
    }
    const Point within = decoded({{"constraint", "sphere"}, {"within", "0.25"}}, mean);
    CHECK(distance(within) <= 0.25 + 1e-12);
    CHECK(sdk::squared_distance(within, mean) <= best_within + 1e-12);
    CHECK(penalised(decoded({{"constraint", "sphere"}, {"penalty", "3"}}, mean)) <= best_penalised + 1e-12);
  }
  CHECK(decoded({{"constraint", "sphere"}}, {0, 0}) == Point{1, 0});
}

TEST_CASE("a box with no bounds is the range of the targets") {
  CHECK(Trained("vector", {{"constraint", "box"}}, {"1 5", "2 3"}).decode_text({-1, 2}) == "2 3");
}

TEST_CASE("only the plain squared loss is linear") {
  CHECK(Registry().open("vector", {}).traits().linear);
  CHECK(!Registry().open("vector", {{"constraint", "sphere"}}).traits().linear);
  CHECK(!Registry().open("vector", kFisher).traits().linear);
}

TEST_CASE("the mixture finds two clusters, and the pre-image of each target's score is that target") {
  const Trained vector("vector", kFisher, clusters());
  REQUIRE(vector.space.layout().value_or(Layout()).width == 2 + 2);
  const Space loaded = vector.space.with({});
  std::vector<double> row(6);
  for (const char* line : {"0 1", "8 8", "10 9", "41 35", "-30 90"}) {
    const Array y = vector.read(line);
    vector.space.embed({&y, 1}, row);
    const Array z = loaded.decode_folded(sdk::Queries::from_rows(row, 6)).front().output;
    CHECK(sdk::squared_distance(ArrayView(z).span(), ArrayView(y).span()) < 1e-18);
  }
}

TEST_CASE("a Fisher score has mean 0 and variance 1 on the targets") {
  const Trained vector("vector", kFisher, clusters());
  std::vector<double> rows(400 * 6);
  vector.space.embed(vector.outputs, rows);
  for (const std::size_t j : {2, 3}) {
    double mean = 0;
    double variance = 0;
    for (std::size_t i = 0; i < 400; ++i) {
      mean += rows[6 * i + j] / 400;
      variance += rows[6 * i + j] * rows[6 * i + j] / 400;
    }
    CHECK(std::abs(mean) < 1e-6);
    CHECK(variance > 0.5);  // the variances are drawn together, and have a floor
    CHECK(variance < 1.1);
  }
}

TEST_CASE("the Fisher barycentre leans to the tight cluster, and with one component is the mean") {
  std::vector<double> weights(400, 1.0 / 400);
  const double mean = Trained("vector", {}, clusters()).decode(weights).output[0];
  CHECK(Trained("vector", kFisher, clusters()).decode(weights).output[0] < mean / 3);
  const Trained one("vector", {{"embedding", "fisher"}, {"components", "1"}}, clusters());
  CHECK(one.decode(weights).output[0] == Approx(mean));
  CHECK(
      Trained("vector", {{"embedding", "fisher"}, {"components", "5"}}, {"3 4", "3 4"}).decode_text({1, 1}) ==
      "3 4");
}

TEST_CASE("the state with gaps or a mixture ignores order and survives damage") {
  Random random(4);
  std::vector<std::string> lines(1500);
  for (std::string& line : lines) line = line_of({random.normal() + 9.0 * random.below(2), random.normal()});
  const sdk::State forwards = Trained("vector", kFisher, lines).space.save();
  CHECK(forwards.bytes.size() < 1000);
  CHECK(forwards.bytes == Trained("vector", kFisher, {lines.rbegin(), lines.rend()}).space.save().bytes);
  test::check_state_ignores_order("vector", {}, {"1 NA", "NA 2", "3 4"});
  test::check_damage_is_survived("vector", {}, {"1 NA", "NA 2"});
  test::check_damage_is_survived("vector", {{"embedding", "fisher"}, {"components", "2"}}, {"1 2", "3 5"});
}

TEST_CASE("bad gaps and constraints are refused") {
  const test::Scratch scratch;
  const auto open = [](const Options& options) { return Trained("vector", options, {"1 2"}, "x y"); };
  const auto with_file = [&](const char* option, const char* text) {
    return open({{option, scratch.write("file.csv", text)}});
  };
  CHECK_FAILS_WITH(Trained("vector", {}, {"1 NA"}), "column 2 is empty in every row");
  CHECK_FAILS_WITH(Trained("vector", {}, {"1", "NA"}), "'NA' is not a number");
  CHECK_FAILS_WITH(Trained("vector", {{"loss", "huber"}}, {"1 NA"}), "set loss=squared");
  CHECK_FAILS_WITH(Trained("vector", kFisher, {"1 NA"}), "set embedding=plain");
  CHECK_FAILS_WITH(open({{"loss", "huber"}, {"constraint", "box"}}), "takes no constraint");
  CHECK_FAILS_WITH(open({{"lower", "0"}}), "set constraint=box");
  CHECK_FAILS_WITH(open({{"constraint", "box"}, {"lower", "1"}, {"upper", "2,0"}}), "bounds of column 2");
  CHECK_FAILS_WITH(open({{"constraint", "box"}, {"lower", "1,2,3"}}), "on 3 columns, but the target has 2");
  CHECK_FAILS_WITH(open({{"within", "1"}}), "relax a constraint");
  CHECK_FAILS_WITH(open({{"constraint", "sphere"}, {"within", "1"}, {"penalty", "1"}}), "drop one");
  CHECK_FAILS_WITH(open({{"constraint", "sphere"}, {"penalty", "-1"}}), "0 or more");
  CHECK_FAILS_WITH(open({{"components", "2"}}), "set embedding=fisher");
  CHECK_FAILS_WITH(with_file("equalities", "1,1,1\n2,2,3"), "equality 2 cannot hold");
  CHECK_FAILS_WITH(with_file("equalities", "1,1"), "right-hand side");
  CHECK_FAILS_WITH(with_file("points", "1,1\n\n2,x"), "line 3 of the points file: 'x'");
  CHECK_FAILS_WITH(with_file("points", "1,1\n2"), "line 2 of the points file has 1");
  CHECK_FAILS_WITH(with_file("points", "x,y"), "no row of numbers");
  CHECK_FAILS_WITH(with_file("points", "y,x\n1,2"), "--target y,x");
}
