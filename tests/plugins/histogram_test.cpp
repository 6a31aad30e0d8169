#include "plugins/histogram/kde.hpp"
#include "plugins/histogram/sinkhorn.hpp"
#include "support/gradients.hpp"
#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using histogram::Entropy;
using histogram::Ground;
using sdk::Point;
using test::Trained;

namespace {

// All the mass in one bin.
std::string spike(std::size_t bin, std::size_t bins = 5) {
  Point masses(bins);
  masses[bin] = 1;
  return test::line_of(masses);
}

Point random_histogram(Random& random, std::size_t bins, double empty_share = 0.4) {
  Point masses(bins);
  for (double& mass : masses) mass = random.uniform() < empty_share ? 0 : random.uniform(0.05, 1);
  masses[random.below(bins)] += 0.5;
  sdk::scale_by(masses, 1 / sdk::absolute_sum(masses));
  return masses;
}

std::vector<std::string> random_lines(Random& random, std::size_t count, std::size_t bins) {
  std::vector<std::string> lines(count);
  for (auto& line : lines) line = test::line_of(random_histogram(random, bins));
  return lines;
}

// Every histogram whose masses are multiples of 1 / units.
std::vector<Array> lattice(std::size_t bins, int units) {
  std::vector<int> cuts(units + bins - 1);  // stars and bars
  std::fill_n(cuts.rbegin(), bins - 1, 1);
  std::vector<Array> all;
  do {
    Point masses(1);
    for (const int cut : cuts) {
      if (cut == 1) masses.push_back(0);
      if (cut == 0) masses.back() += 1.0 / units;
    }
    all.emplace_back(masses);
  } while (std::next_permutation(cuts.begin(), cuts.end()));
  return all;
}

template <class Cost>
std::string cost_text(std::size_t bins, Cost cost) {
  std::string text = "# from, to\n";
  for (std::size_t k = 0; k < bins * bins; ++k)
    text += concat(cost(k / bins, k % bins), (k + 1) % bins == 0 ? "\r\n" : ",");
  return text;
}

// The textbook iteration in the log domain, on the whole matrix.
double plain_sinkhorn(const Ground& ground, Entropy entropy, const Point& a, const Point& b) {
  const std::size_t bins = a.size();
  Point f(bins);
  Point g(bins);
  const auto plan = [&](std::size_t j, std::size_t l) {
    return a[j] * b[l] == 0 ? 0 : std::exp((f[j] + g[l] - ground.cost(j, l)) / entropy.epsilon);
  };
  for (int half_step = 0; half_step < 3000; ++half_step) {
    const bool rows = half_step % 2 == 0;
    for (std::size_t j = 0; j < bins; ++j) {
      double sum = 0;
      for (std::size_t l = 0; l < bins; ++l) sum += rows ? plan(j, l) : plan(l, j);
      if (sum > 0) (rows ? f : g)[j] += entropy.epsilon * std::log((rows ? a : b)[j] / sum);
    }
  }
  double value = 0;
  for (std::size_t k = 0; k < bins * bins; ++k) {
    const double mass = plan(k / bins, k % bins);
    if (mass > 0)
      value +=
          mass * (ground.cost(k / bins, k % bins) + (entropy.sharp ? 0 : entropy.epsilon * std::log(mass)));
  }
  return value;
}

Ground lopsided_ground() {
  const auto text = cost_text(6, [](auto from, auto to) { return (to + 6 - from) % 6 * 0.7 + (from == 2); });
  return Ground::matrix({text, "the costs", sdk::SmallTable::Holds::numbers});
}

void check_is_histogram(const Array& z) {
  CHECK(*std::min_element(z.begin(), z.end()) >= 0);
  CHECK(std::reduce(z.begin(), z.end()) == Approx(1).epsilon(1e-12));
}

}  // namespace

TEST_CASE("hellinger squares the positive sums of roots, or takes the largest") {
  const Trained trained("histogram", {}, {"0.36 0.64 0", "0 0.36 0.64"});
  const Array z = trained.decode({2, -1}).output;  // the sums are 1.2, 1 and -0.8
  CHECK(z[0] == Approx(1.44 / 2.44));
  CHECK(z[1] == Approx(1 / 2.44));
  CHECK(z[2] == 0);
  CHECK(trained.decode_text({-2, -1}) == "0 0 1");
}

TEST_CASE("wasserstein on a line moves mass, and a negative weight extrapolates") {
  for (const Options& options :
       {Options{{"loss", "wasserstein"}}, Options{{"loss", "wasserstein"}, {"quantiles", "7"}}}) {
    CHECK(Trained("histogram", options, {spike(0), spike(4)}).decode({0.25, 0.75}).output[3] == Approx(1));
    CHECK(Trained("histogram", options, {spike(1), spike(2)}).decode({-1, 2}).output[3] == Approx(1));
    CHECK(Trained("histogram", options, {spike(1), spike(2)}).decode({0.5, 0.5}).output[1] == Approx(1));
  }
  CHECK(Trained("histogram", {{"loss", "wasserstein"}}, {spike(0), spike(4)}).decode_text({0.25, 0.75}) ==
        "0 0 0 1 0");
}

TEST_CASE("the transport cost is exact, whatever the decoder smooths") {
  const Trained wasserstein("histogram", {{"loss", "wasserstein"}}, {spike(0)});
  CHECK(wasserstein.loss(spike(0), spike(0)) == 0);
  CHECK(wasserstein.loss(spike(0), spike(4)) == 16);
  const Trained sinkhorn("histogram", {{"loss", "sinkhorn"}, {"epsilon", "50"}}, {spike(0)});
  CHECK(sinkhorn.metric("transport_cost", "1 1 0 0 0", "1 1 0 0 0") == 0);
  CHECK(sinkhorn.metric("transport_cost", spike(0), spike(4)) == 16);
}

TEST_CASE("wasserstein on a line matches brute force, for weights of any sum") {
  Random random(1);
  const auto rivals = lattice(5, 6);  // the optimum breaks where the outputs do, so it is among them
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<std::string> lines(5);
    std::vector<double> weights;
    for (auto& line : lines) {
      const Array& y = rivals[random.below(rivals.size())];
      line = test::line_of({y.begin(), y.end()});
      weights.push_back(random.normal() + 0.2);
    }
    const Trained exact("histogram", {{"loss", "wasserstein"}}, lines);
    const Decoded result = exact.decode(weights);
    CHECK(result.verdict == Verdict::exact);
    CHECK(result.objective == Approx(test::least_objective(exact, rivals, weights)));
    CHECK(result.objective == Approx(exact.objective(result.output, weights)));
    const Decoded folded =
        Trained("histogram", {{"loss", "wasserstein"}, {"quantiles", "12"}}, lines).decode(weights);
    CHECK(folded.verdict == Verdict::heuristic);
    CHECK(folded.objective == Approx(result.objective));
    CHECK(exact.objective(folded.output, weights) == Approx(result.objective));
  }
}

TEST_CASE("the network simplex matches the best assignment of unit masses") {
  const test::Scratch scratch;
  const Ground lopsided = lopsided_ground();
  const auto path =
      scratch.write("cost.csv", cost_text(6, [&](auto j, auto l) { return lopsided.cost(j, l); }));
  const std::vector<std::pair<Options, Ground>> grounds{{{}, Ground::line(7)},
                                                        {{{"grid", "3x4"}}, Ground::grid("3x4")},
                                                        {{{"grid", "2X3x1x3"}}, Ground::grid("2x3x3")},
                                                        {{{"cost", path}}, lopsided}};
  CHECK(Ground::grid("3x4").cost(1, 11) == 8);
  Random random(2);
  for (std::size_t trial = 0; trial < 60; ++trial) {
    const Ground& ground = grounds[trial % 4].second;
    Point a(ground.bins());
    Point b(ground.bins());
    std::vector<std::size_t> from(6);
    std::vector<std::size_t> to(6);
    for (auto& bin : from) ++a[bin = random.below(a.size())];
    for (auto& bin : to) ++b[bin = random.below(b.size())];
    std::sort(to.begin(), to.end());
    double best = kInfinity;
    do {
      double cost = 0;
      for (std::size_t k = 0; k < from.size(); ++k) cost += ground.cost(from[k], to[k]) / 6;
      best = std::min(best, cost);
    } while (std::next_permutation(to.begin(), to.end()));
    const Trained trained("histogram", grounds[trial % 4].first, {test::line_of(a)});
    CHECK(trained.metric("transport_cost", test::line_of(a), test::line_of(b)) ==
          Approx(best).epsilon(1e-12));
  }
}

TEST_CASE("linearised transport interpolates and extrapolates, on a grid or under its cost matrix") {
  const test::Scratch scratch;
  const Ground grid = Ground::grid("3x5");
  const auto path = scratch.write("cost.txt", cost_text(15, [&](auto j, auto l) { return grid.cost(j, l); }));
  for (const Options& options : {Options{{"loss", "wasserstein"}, {"grid", "3x5"}},
                                 Options{{"loss", "wasserstein"}, {"cost", path}}}) {
    const Trained trained("histogram", options, {spike(0, 15), spike(14, 15), spike(7, 15)});
    const Decoded middle = trained.decode({0.5, 0.5, 0});
    CHECK(middle.output[7] == Approx(1));
    CHECK(middle.objective == Approx(5));
    CHECK(middle.verdict == Verdict::heuristic);
    CHECK(trained.decode({-1, 0, 2}).output[14] == Approx(1));
    CHECK(trained.decode({-9, 0, 10}).output[14] == Approx(1));
    CHECK(trained.decode({0, -1, 0}).output[0] == Approx(1));
  }
}

TEST_CASE("linearised transport finds the best bin for spikes under a lopsided cost") {
  const test::Scratch scratch;
  const Ground ground = lopsided_ground();
  const auto path =
      scratch.write("cost.txt", cost_text(6, [&](auto j, auto l) { return ground.cost(j, l); }));
  std::vector<std::string> lines;
  for (std::size_t bin = 0; bin < 6; ++bin) lines.push_back(spike(bin, 6));
  const Trained trained("histogram", {{"loss", "wasserstein"}, {"cost", path}}, lines);
  Random random(3);
  for (int trial = 0; trial < 20; ++trial) {
    const auto weights = test::signed_weights(random, 6);
    const Decoded result = trained.decode(weights);
    CHECK(result.objective == Approx(test::least_objective(trained, trained.outputs, weights)));
    CHECK(result.objective == Approx(trained.objective(result.output, weights)));
  }
}

TEST_CASE("sinkhorn with a tiny epsilon finds the bin between two spikes") {
  for (const char* loss : {"sinkhorn", "entropic"}) {
    for (const char* epsilon : {"0.03", "0.001", "1e-9", "1e-300"}) {
      const Trained trained("histogram", {{"loss", loss}, {"epsilon", epsilon}}, {spike(0), spike(4)});
      const Decoded result = trained.decode({0.5, 0.5});
      check_is_histogram(result.output);
      CHECK(result.output[2] > 0.999);
      CHECK(result.objective == Approx(4));
    }
  }
}

TEST_CASE("both Sinkhorn solvers match the textbook iteration") {
  const Trained owner("histogram", {}, {"1"});
  Random random(4);
  for (const Ground& ground :
       {Ground::line(5), Ground::grid("3x5"), Ground::grid("2x2x3"), lopsided_ground()}) {
    for (const Entropy entropy :
         {Entropy{0.7, true}, Entropy{0.7, false}, Entropy{30, true}, Entropy{30, false}}) {
      const Point a = random_histogram(random, ground.bins());
      const Point b = random_histogram(random, ground.bins());
      const double expected = plain_sinkhorn(ground, entropy, a, b);
      const histogram::Gibbs gibbs(ground, entropy);
      CHECK(histogram::SinkhornSum(gibbs, {{b, 1}}, owner.space.host()).value(a) ==
            Approx(expected).epsilon(1e-9));
      Point gradient(a.size());
      CHECK(histogram::solve_by_newton(ground, entropy, a, b, 1, gradient) == Approx(expected).epsilon(1e-9));
    }
  }
}

TEST_CASE("as epsilon falls, both losses close in on the exact cost") {
  Random random(5);
  for (const double epsilon : {0.3, 0.05, 1e-2, 1e-4, 1e-8, 1e-100}) {
    for (int trial = 0; trial < 8; ++trial) {
      Point light = random_histogram(random, 30);
      for (double& mass : light) mass = std::pow(mass, 1 + 2 * trial);
      const std::string a = test::line_of(light);
      const std::string b = trial == 1 ? a : test::line_of(random_histogram(random, 30));
      for (const auto& [loss, sign] : {std::pair("sinkhorn", 1), std::pair("entropic", -1)}) {
        const Trained trained("histogram", {{"loss", loss}, {"epsilon", spell(epsilon)}, {"grid", "3x10"}},
                              {a});
        for (const auto& [z, y] : {std::pair(a, b), std::pair(b, a)}) {
          const double excess = sign * (trained.loss(z, y) - trained.metric("transport_cost", z, y));
          CHECK(excess >= -1e-7);
          CHECK(excess <= epsilon * std::log(900) + 1e-7);  // no plan has more entropy
        }
      }
    }
  }
}

TEST_CASE("the default epsilon spares a long line Newton's method, and a smaller one gets a note") {
  Random random(11);
  const auto lines = random_lines(random, 2, 100);
  const auto notes = [&](const Options& options) {
    const Trained trained("histogram", options, lines);
    CHECK(trained.loss(lines[0], spike(99, 100)) > 1000);
    trained.loss(lines[0], lines[1]);
    trained.loss("1 1 " + spike(0, 98), spike(97, 98) + "1 1");
    return join(*trained.messages, " ");
  };
  CHECK(notes({{"loss", "sinkhorn"}}).empty());
  CHECK_MENTIONS(notes({{"loss", "sinkhorn"}, {"epsilon", "0.01"}}), "Newton");
}

TEST_CASE("the Sinkhorn gradients match finite differences") {
  const Trained owner("histogram", {}, {"1"});
  Random random(6);
  for (const Ground& ground : {Ground::line(7), Ground::grid("4x5"), lopsided_ground()}) {
    for (const double epsilon : {1.0, 0.2, 0.002}) {  // the last needs Newton's method
      for (const bool sharp : {true, false}) {
        std::vector<histogram::Term> terms;
        for (const double weight : test::signed_weights(random, 11)) {
          terms.push_back({random_histogram(random, ground.bins()), weight});
        }
        const histogram::Gibbs gibbs(ground, {epsilon, sharp});
        histogram::SinkhornSum sum(gibbs, terms, owner.space.host());
        histogram::SinkhornObjective objective(sum, 1e-11);
        test::check_gradient(objective, histogram::roots_of(random_histogram(random, ground.bins(), 0)), 1e-5,
                             1e-5);
      }
    }
  }
}

TEST_CASE("the gradient of kde matches finite differences") {
  Random random(7);
  std::vector<Point> points(8);
  for (Point& point : points) point = random_histogram(random, 6);
  const auto weights = test::signed_weights(random, points.size());
  histogram::KdeObjective objective(points, weights, 0.4);
  test::check_gradient(objective, random_histogram(random, 6, 0));
}

TEST_CASE("under signed weights each descent matches a fine lattice") {
  Random random(8);
  const auto rivals = lattice(3, 24);
  for (const char* loss : {"fisher", "kde", "sinkhorn", "entropic"}) {
    for (int trial = 0; trial < 12; ++trial) {
      INFO(std::string(loss), ", trial ", trial);
      const Trained trained("histogram", {{"loss", loss}}, random_lines(random, 6, 3));
      const auto weights = test::signed_weights(random, 6);
      const Decoded result = trained.decode(weights);
      check_is_histogram(result.output);
      CHECK(result.verdict == Verdict::converged);
      CHECK(result.objective <= test::least_objective(trained, rivals, weights) + 1e-6);
    }
  }
}

TEST_CASE("fisher walks the arc between two histograms, and stops at the boundary") {
  const Trained trained("histogram", {{"loss", "fisher"}}, {"1 0", "0 1", "1 1"});
  CHECK(trained.loss("1 0", "1 1") == Approx(std::pow(std::numbers::pi / 4, 2)));
  CHECK(trained.decode({2.0 / 3, 1.0 / 3, 0}).output[1] == Approx(0.25));  // sin² 30°
  CHECK(trained.decode_text({2, 0, -1}) == "1 0");
}

TEST_CASE("Bregman projections and the descent agree where both apply") {
  Random random(9);
  const Trained trained("histogram", {{"loss", "entropic"}, {"grid", "3x4"}}, random_lines(random, 11, 12));
  std::vector<double> weights(11);
  for (double& weight : weights) weight = random.uniform();
  weights[0] = 0;
  const Decoded projected = trained.decode(weights);
  weights[0] = -1e-12;
  const Decoded descended = trained.decode(weights);
  CHECK(projected.verdict == Verdict::converged);
  CHECK(projected.objective == Approx(trained.objective(projected.output, weights)).epsilon(1e-8));
  CHECK(projected.objective == Approx(descended.objective));
  CHECK(sdk::squared_distance(ArrayView(projected.output).span(), ArrayView(descended.output).span()) < 1e-6);
}

TEST_CASE("sinkhorn ends below its linearised start, and says when it shortens the sum") {
  Random random(10);
  const auto lines = random_lines(random, 120, 12);
  const auto weights = test::signed_weights(random, lines.size());
  const Array start =
      Trained("histogram", {{"loss", "wasserstein"}, {"grid", "3x4"}}, lines).decode(weights).output;
  for (const char* loss : {"sinkhorn", "entropic"}) {
    const auto with = [&](const char* key, const char* value) {
      return Trained("histogram", {{"loss", loss}, {"grid", "3x4"}, {key, value}}, lines);
    };
    const Trained whole = with("terms", "0");
    const double before = whole.objective(start, weights);
    const Decoded best = whole.decode(weights);
    CHECK(best.objective == Approx(whole.objective(best.output, weights)));
    CHECK(best.objective < before);
    CHECK(whole.messages->empty());
    CHECK(whole.objective(with("iterations", "0").decode(weights).output, weights) == Approx(before));

    const Trained shortened = with("terms", "24");
    const Decoded result = shortened.decode(weights);
    CHECK(result.verdict == Verdict::heuristic);
    CHECK_MENTIONS(shortened.messages->at(0), "terms=0");
    CHECK(whole.objective(result.output, weights) < before);
  }
}

TEST_CASE("a verified result is never above its start, however short the sum") {
  Random random(12);
  const auto lines = random_lines(random, 40, 6);
  const Trained verified("histogram", {{"loss", "sinkhorn"}, {"terms", "2"}, {"verify", "yes"}}, lines);
  const Trained unverified("histogram", {{"loss", "sinkhorn"}, {"terms", "2"}}, lines);
  const Trained unmoved("histogram", {{"loss", "sinkhorn"}, {"iterations", "0"}}, lines);
  for (int trial = 0; trial < 20; ++trial) {
    const auto weights = test::signed_weights(random, lines.size());
    const Decoded result = verified.decode(weights);
    const double found = verified.objective(unverified.decode(weights).output, weights);
    CHECK(result.objective == Approx(std::min(found, unmoved.decode(weights).objective)));
    CHECK(result.objective == Approx(verified.objective(result.output, weights)));
  }
}

TEST_CASE("a shortened sum keeps the pull of the light outputs") {
  std::vector<std::string> lines(4, spike(0, 9));
  std::vector<double> weights(4, 0.125);
  lines.resize(104, spike(8, 9));
  weights.resize(104, 0.005);
  const Decoded result = Trained("histogram", {{"loss", "sinkhorn"}, {"terms", "8"}}, lines).decode(weights);
  CHECK(result.output[4] == Approx(1));
  CHECK(result.objective == Approx(16));
}

TEST_CASE("every loss copes with one bin, equal rows, and weights without a positive sum") {
  for (const char* loss : {"hellinger", "wasserstein", "sinkhorn", "entropic", "fisher", "kde"}) {
    CHECK(Trained("histogram", {{"loss", loss}}, {"3", "1"}).decode({2, -1}).output[0] == Approx(1));
    for (const char* grid : {"4", "2x2"}) {
      const Trained trained("histogram", {{"loss", loss}, {"grid", grid}}, {"1 0 2 0", "1 0 2 0"});
      for (const double weight : {1.0, 0.0, -1.0}) check_is_histogram(trained.decode({weight, 0}).output);
    }
  }
}

TEST_CASE("the metrics and the kde loss have their formulas") {
  const Trained trained("histogram", {{"loss", "kde"}}, {"1 0", "0 1"});
  CHECK(trained.loss("1 0", "0 1") == Approx(2 - 2 * std::exp(-2)));  // the mean squared distance is 1
  CHECK(trained.metric("hellinger", "36 64", "64 36") == Approx(0.08));
  CHECK(trained.metric("total_variation", "36 64", "64 36") == Approx(0.28));
  CHECK(trained.metric("kl", "1 3", "1 0") == Approx(std::log(4)));
  CHECK(trained.metric("kl", "0 1", "1 0") == Approx(std::log(1e10)));
}

TEST_CASE("rows are normalised, with one note for counts") {
  const Trained counts("histogram", {}, {"2 2 4 0 0", "0.333333 0.333333 0.333333 0 0", "1e308 1e308 0 0 0"});
  CHECK(counts.write(counts.outputs[0]) == "0.25 0.25 0.5 0 0");
  CHECK(counts.outputs[1][0] == Approx(1.0 / 3).epsilon(1e-14));
  CHECK(counts.write(counts.outputs[2]) == "0.5 0.5 0 0 0");
  REQUIRE(counts.messages->size() == 1);
  CHECK_MENTIONS(counts.messages->front(), "counts");
  CHECK(Trained("histogram", {}, {"0.333333 0.333333 0.333333 0 0"}).messages->empty());
}

TEST_CASE("a negative entry or a row of zeros is refused with its row") {
  for (const char* line : {"1 -1 1", "0 0 0"}) {
    try {
      const Trained accepted("histogram", {}, {"1 1 1", line});
      FAIL("accepted ", line);
    } catch (const InputError& fault) {
      CHECK(fault.item() == 1);
      CHECK_MENTIONS(fault.what(), line[0] == '1' ? "negative" : "all zeros");
    }
  }
}

TEST_CASE("bad options are refused") {
  const test::Scratch scratch;
  const auto open = [](const Options& options) { return Trained("histogram", options, {"1 2 3 4"}); };
  CHECK_FAILS_WITH(open({{"grid", "2x3"}}), "on this grid in 6 columns");
  for (const char* grid : {"2x", "0x4", "2,2", "1.5x2", "99999x99999"})
    CHECK_FAILS_WITH(open({{"grid", grid}}), "8x16");
  CHECK_FAILS_WITH(open({{"cost", scratch.write("a", "0 1\n1 0\n")}}), "cost matrix in 2 columns");
  CHECK_FAILS_WITH(open({{"cost", scratch.write("b", "0 1\n1\n")}}), "square");
  CHECK_FAILS_WITH(open({{"cost", scratch.write("c", "0 -1\n1 0\n")}}), "row 1");
  CHECK_FAILS_WITH(open({{"cost", scratch.write("d", "0 0\n0 0\n")}}), "above 0");
  CHECK_FAILS_WITH(open({{"cost", scratch.path("a")}, {"grid", "2x2"}}), "not both");
  CHECK_FAILS_WITH(open({{"epsilon", "1"}}), "set loss=sinkhorn");
  CHECK_FAILS_WITH(open({{"loss", "sinkhorn"}, {"epsilon", "0"}}), "epsilon must be");
  CHECK_FAILS_WITH(open({{"loss", "sinkhorn"}, {"terms", "1"}}), "terms must be");
  CHECK_FAILS_WITH(open({{"loss", "wasserstein"}, {"grid", "2x2"}, {"quantiles", "9"}}), "on a line");
}

TEST_CASE("the laws hold off the line, and the state merges in any order and survives damage") {
  for (const char* loss : {"wasserstein", "sinkhorn", "entropic"}) {
    test::check_laws("histogram", {{"loss", loss}, {"grid", "2x3"}});
  }
  test::check_state_ignores_order("histogram", {}, {"1 2 4", "0 3 7", "5 1 1"});
  test::check_damage_is_survived("histogram", {{"loss", "kde"}}, {"1 2 4"});
  test::check_damage_is_survived("histogram", {{"loss", "sinkhorn"}, {"grid", "2x2"}}, {"1 2 4 0"});
}
