#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

#include "support/spaces.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

TEST_CASE("the mean of 350 and 10 degrees is 0") {
  CHECK(Trained("circle", {}, {"350", "10"}).decode_text({0.5, 0.5}) == "0");
  CHECK(Trained("circle", {{"loss", "chordal"}}, {"350", "10"}).decode_text({0.5, 0.5}) == "0");
}

TEST_CASE("the error between 359 and 1 degrees is 2 under every loss") {
  for (const char* loss : {"geodesic", "arc", "chordal"}) {
    CHECK(Trained("circle", {{"loss", loss}}, {"90"}).metric("angular_error", "359", "1") == Approx(2));
  }
}

TEST_CASE("lines without an arrow wrap at 180 degrees") {
  for (const char* loss : {"geodesic", "chordal"}) {
    CHECK(Trained("circle", {{"period", "180"}, {"loss", loss}}, {"175", "5"}).decode_text({0.5, 0.5}) ==
          "0");
  }
}

TEST_CASE("the decode escapes local minima in any row order") {
  std::vector<std::pair<std::string, double>> rows{{"0", 0.3}, {"120", 0.3}, {"240", 0.4}};
  do {
    const Trained circle("circle", {}, {rows[0].first, rows[1].first, rows[2].first});
    CHECK(circle.decode({rows[0].second, rows[1].second, rows[2].second}).output[0] == Approx(240));
  } while (std::next_permutation(rows.begin(), rows.end()));
}

TEST_CASE("a negative weight pushes the answer to the antipode") {
  for (const char* loss : {"geodesic", "arc", "chordal"}) {
    CHECK(Trained("circle", {{"loss", loss}}, {"30"}).decode({-1}).output[0] == Approx(210));
  }
}

TEST_CASE("the sweep matches a fine grid, with repeated and opposite points and any total weight") {
  Random random(3);
  for (int trial = 0; trial < 40; ++trial) {
    std::vector<std::string> lines;
    std::vector<double> weights;
    for (int i = 0; i < 9; ++i) {
      lines.push_back(std::to_string(30 * random.below(12)));
      weights.push_back(random.normal());
    }
    const Trained circle("circle", {{"loss", trial % 2 == 0 ? "arc" : "geodesic"}}, lines);
    const Decoded result = circle.decode(weights);
    double best = kInfinity;
    for (int step = 0; step < 720; ++step) best = std::min(best, circle.objective({step / 2.0}, weights));
    CHECK(result.objective <= best + 1e-6);
    CHECK(result.objective == Approx(circle.objective(result.output, weights)));
    CHECK((result.output[0] >= 0 && result.output[0] < 360));
  }
}

TEST_CASE("targets that may be in another unit are refused, unless the user has said which") {
  CHECK_FAILS_WITH(Trained("circle", {{"unit", "radians"}}, {"350", "10"}), "unit=degrees");
  CHECK_FAILS_WITH(Trained("circle", {}, {"0.1", "6.2"}), "unit=radians");
  CHECK_FAILS_WITH(Trained("circle", {}, {"-3.1", "3.1"}, "phase"), "in 'phase'");
  CHECK_MENTIONS(Trained("circle", {{"period", "180"}}, {"0.1", "3"}).messages->at(0), "radians");
  CHECK(Trained("circle", {{"unit", "degrees"}}, {"0.1", "6.2"}).messages->empty());
  CHECK(Trained("circle", {{"period", "7"}}, {"0", "6"}).messages->empty());
  CHECK(Trained("circle", {}, {"0.1", "200"}).messages->empty());
  CHECK(Trained("circle", {}, {"0", "N"}).messages->empty());
}

TEST_CASE("codes for an unknown angle are refused, and angles that wrap are not") {
  for (const std::string code : {"999", "-999", "9999", "999.9", "990", "777", "-99"}) {
    CHECK_FAILS_WITH(Trained("circle", {}, {"90", code}), "--missing " + code);
    CHECK_NOTHROW(Trained("circle", {{"unwrapped", "yes"}}, {"90", code}));
  }
  CHECK_FAILS_WITH(Trained("circle", {}, {"90"}).read("999"), "--missing 999");
  CHECK_FAILS_WITH(Trained("circle", {{"period", "24"}}, {"23", "99"}), "--missing 99");
  CHECK_NOTHROW(Trained("circle", {}, {"-360", "-180", "-99", "360", "450"}));
  CHECK_NOTHROW(Trained("circle", {{"period", "180"}}, {"10", "359"}));
  CHECK_NOTHROW(Trained("circle", {{"period", "24"}}, {"-1", "25.5"}));
}

TEST_CASE("compass points are read in the unit and the period") {
  const auto angle = [](const Options& options, std::string_view text) {
    return Trained("circle", options, {"S"}).space.read({}, std::vector{Cells{text}})[0][0];
  };
  for (const char* text : {"NW", "nw", "N.W.", "Northwest", "north-west", "NORTH WEST"})
    CHECK(angle({}, text) == 315);
  for (const char* text : {"ENE", "east-northeast", "East North East"}) CHECK(angle({}, text) == 67.5);
  CHECK(angle({{"unit", "radians"}}, "E") == Approx(1.5707963));
  CHECK(angle({{"period", "400"}}, "NW") == 350);
  CHECK(angle({{"period", "180"}}, "NW") == 135);
  CHECK_FAILS_WITH(angle({}, "NS"), "compass point");
}

TEST_CASE("a state of version 1 opens whatever its angles were, and reads such angles") {
  for (const double largest : {3.0, 9999.0}) {
    ByteWriter state;
    state(largest);
    Space space = Registry().open("circle", {{"unit", "degrees"}});
    space.merge({1, state.take()});
    space.freeze();
    CHECK_NOTHROW(space.with({}).read({}, std::vector{Cells(Array{largest})}));
  }
}

TEST_CASE("bad targets and options are refused") {
  CHECK_FAILS_WITH(Trained("circle", {}, {"calm"}), "'calm' is not a number");
  CHECK_FAILS_WITH(Trained("circle", {}, {"1 2"}), "1 column");
  CHECK_FAILS_WITH(Trained("circle", {{"period", "0"}}, {"1"}), "period must be above 0");
}
