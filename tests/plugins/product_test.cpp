#include <bary/sdk/structure.hpp>

#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

Trained wind(const Options& options) { return {"product", options, {"1 350", "7 10"}, "speed direction"}; }

}  // namespace

TEST_CASE("columns go to their spaces by name or position, and come back in their own order") {
  for (const char* spaces : {"circle:Direction,vector:speed", "circle:2,vector", "vector,circle"}) {
    const Trained product = wind({{"spaces", spaces}});
    CHECK(product.loss(product.decode_text({0.5, 0.5}), "4 0") == Approx(0));
  }
  const Trained mixed("product", {{"spaces", "vector:a+c..d,classes"}}, {"1 red 2 3", "3 blue 4 7"},
                      "a b c d");
  CHECK(mixed.decode_text({0.75, 0.25}) == "1.5 red 2.5 4");
  CHECK_MENTIONS(join(*mixed.messages, "\n"), "classes takes b");
}

TEST_CASE("the loss is the weighted sum, and each space reports under its role") {
  const Trained product =
      wind({{"spaces", "vector,wind=circle"}, {"wind.loss", "arc"}, {"weights", "3,0.5"}});
  CHECK(product.loss("1 359", "3 5") == Approx(3 * 4 + 0.5 * 6));
  CHECK(product.metric("wind.loss", "1 359", "3 5") == Approx(6));
  CHECK(product.metric("vector.loss", "1 359", "3 5") == 4);
  CHECK(product.metric("vector.mae", "1 359", "3 5") == 2);
}

TEST_CASE("a space may be used twice, with options of its own") {
  const Trained product("product", {{"spaces", "circle,circle"}, {"circle2.period", "24"}}, {"23 23", "3 3"});
  CHECK(product.loss(product.decode_text({0.5, 0.5}), "13 1") == Approx(0));
}

TEST_CASE("a product folds and has scores only if all its spaces do") {
  CHECK(wind({}).space.folds());
  CHECK(!wind({{"circle.grid", "0"}}).space.folds());
  CHECK(wind({{"circle.loss", "chordal"}}).space.folds());
  CHECK(!sdk::score_widths(wind({{"spaces", "classes,vector"}}).space));
  CHECK(sdk::score_widths(wind({{"spaces", "classes,classes"}}).space));
}

TEST_CASE("the decode matches a grid over both spaces, folded or not") {
  Random random(1);
  for (const char* loss : {"arc", "chordal"}) {
    std::vector<std::string> lines(5);
    for (std::string& line : lines) line = concat(10 * random.below(36), " ", random.uniform(0, 50));
    const std::vector weights{0.5, -0.2, 0.4, 0.4, -0.1};
    const Trained product("product", {{"circle.loss", loss}, {"weights", "0.1,2"}}, lines);
    const Decoded found = product.decode(weights);
    double best = kInfinity;
    for (int angle = 0; angle < 360; angle += 5) {
      for (int speed = -15; speed <= 65; ++speed)
        best = std::min(best, product.objective(product.read(concat(angle, " ", speed)), weights));
    }
    CHECK(found.objective == Approx(product.objective(found.output, weights)));
    CHECK(found.objective <= best + 1e-9);
    CHECK(found.objective >= best - 1);
  }
}

TEST_CASE("products obey the laws") {
  test::check_laws("product", {{"circle.loss", "chordal"}, {"weights", "0.01,3"}});
  test::check_laws("product",
                   {{"spaces", "classes,multilabel"}, {"multilabel.loss", "f1"}, {"weights", "0.3,2"}});
  test::check_laws("product", {{"spaces", "sphere:1..3,product"}, {"product.spaces", "classes,vector"}});
}

TEST_CASE("the slack search is nearly always the best of all pairs of classes") {
  Random random(2);
  std::vector<std::string> lines;
  lines.reserve(25);
  for (int code = 0; code < 25; ++code) lines.push_back(concat(code / 5, " ", code % 5));
  const Trained product("product", {{"spaces", "classes,classes"}, {"classes.loss", "ordinal"}}, lines);
  double found = 0;
  double possible = 0;
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<double> block(10);
    for (double& value : block) value = 0.5 * random.normal();
    const auto score = [&](std::size_t code) { return block[code / 5] + block[5 + code % 5]; };
    const std::size_t truth = random.below(25);
    double best = 0;
    for (std::size_t z = 0; z < 25; ++z)
      best = std::max(best, product.loss(lines[z], lines[truth]) * (1 + score(z) - score(truth)));
    possible += best;
    found += sdk::search(product.space, sdk::Queries::from_rows(block, 10), {}, Mode::slack,
                         {&product.outputs[truth], 1})[0]
                 .objective;
  }
  CHECK(found <= possible + 1e-9);
  CHECK(found >= 0.98 * possible);
}

TEST_CASE("the state of a product ignores order and survives damage") {
  const Options options{{"spaces", "classes:2,vector"}};
  test::check_state_ignores_order("product", {}, {"10 1", "20 2", "30 5"});
  test::check_damage_is_survived("product", options, {"1 a 2", "3 b 4"});
}

TEST_CASE("bad products are refused") {
  CHECK_FAILS_WITH(wind({{"spaces", "circle:bearing,vector"}}), "circle: 'bearing' is not among the targets");
  CHECK_FAILS_WITH(wind({{"spaces", "circle:2,vector:1..2"}}), "'direction' is given twice");
  CHECK_FAILS_WITH(wind({{"spaces", "circle:2"}}), "'speed' has no space");
  CHECK_FAILS_WITH(wind({{"spaces", "circle,vector,classes"}}), "left for classes");
  CHECK_FAILS_WITH(wind({{"spaces", "a=circle,a=vector"}}), "a role of its own");
  CHECK_FAILS_WITH(wind({{"spaces", "circle,sequence"}}), "not columns of a table");
  CHECK_FAILS_WITH(wind({{"spaces", "circle,square"}}), "square");
  CHECK_FAILS_WITH(wind({{"weights", "1"}}), "1 weights for 2 spaces");
  CHECK_FAILS_WITH(wind({{"weights", "1,0"}}), "above 0");
  CHECK_FAILS_WITH(Trained("product", {}, {"10 fast"}), "vector: 'fast' is not a number");
  CHECK_FAILS_WITH(Trained("product", {{"circle.grid", "0"}}, {"10 1 NA", "20 1 2"}),
                   "every space of the product to fold");
}
