#include <bary/sdk/structure.hpp>

#include "support/scored.hpp"
#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

constexpr std::size_t kLabels = 7;
const std::vector<Options> kSetLosses{
    {{"loss", "hamming"}}, {{"loss", "subset"}}, {{"loss", "precision"}, {"k", "3"}},
    {{"loss", "f1"}},      {{"loss", "cosine"}}, {{"loss", "jaccard"}}};

std::string bits_of(std::size_t code) {
  std::string line;
  for (std::size_t j = 0; j < kLabels; ++j) line += (code >> j) % 2 == 1 ? "1 " : "0 ";
  return line;
}

// All that the space may predict.
std::vector<Array> candidates(const Trained& space, const Options& options) {
  std::vector<Array> all;
  for (std::size_t code = 0; code < 1 << kLabels; ++code) {
    if (!options.contains("k") || std::popcount(code) == 3) all.push_back(space.read(bits_of(code)));
  }
  return all;
}

// Each list is one cell. Gives the first, read and written again.
std::string rewritten(const std::vector<std::string>& lists, const Options& options = {}) {
  std::vector<Sample> examples;
  examples.reserve(lists.size());
  for (const std::string& list : lists) examples.push_back({.target = {list}});
  const Space space = test::frozen(test::observing("multilabel", options, examples)).with({});
  const Array first = test::output_of(space, examples[0]);
  return concat(first.size(), ": ", test::text_of(space, {}, first));
}

}  // namespace

TEST_CASE("each loss has its textbook value") {
  const auto loss = [](const Options& options, const char* z, const char* y) {
    return Trained("multilabel", options, {"1 0 0 0 0"}).loss(z, y);
  };
  const std::array expected{3.0 / 5, 1.0, 1 - 1.0 / 3, 1 - 2.0 / 5, 1 - 1 / std::sqrt(6.0), 1 - 1.0 / 4};
  for (std::size_t i = 0; i < kSetLosses.size(); ++i)
    CHECK(loss(kSetLosses[i], "1 1 1 0 0", "1 0 0 1 0") == Approx(expected[i]));
  CHECK(loss({{"loss", "f1"}}, "0 0 0 0 0", "0 0 0 0 0") == 0);
  CHECK(loss({{"loss", "f1"}}, "0 0 0 0 0", "0 1 0 0 0") == 1);
}

TEST_CASE("under F1, {a} and {b} give {a, b}, though no set of that size was seen") {
  const Trained lists("multilabel", {{"loss", "f1"}}, {"a", "b"});
  CHECK(lists.decode_text({0.5, 0.5}) == "a,b");
  CHECK(lists.decode({0.5, 0.5}).objective == Approx(1.0 / 3));
  CHECK(Trained("multilabel", {{"loss", "f1"}}, {"1 0", "0 1"}).decode_text({0.5, 0.5}) == "1 1");
}

TEST_CASE("each decoder matches brute force, under weights of any sign and sum") {
  Random random(1);
  for (int trial = 0; trial < 240; ++trial) {
    const Options& options = kSetLosses[trial % kSetLosses.size()];
    std::vector<std::string> lines;
    std::vector<double> weights;
    for (std::size_t i = 1 + random.below(8); i > 0; --i) {
      const std::size_t mask = trial % 5 == 0 ? 127 : random.below(128) & random.below(128);
      lines.push_back(bits_of(random.below(128) & mask));
      weights.push_back(0.3 + 0.5 * random.normal());
    }
    const Trained space("multilabel", options, lines);
    double best = kInfinity;
    for (const Array& z : candidates(space, options)) best = std::min(best, space.objective(z, weights));
    const Decoded found = space.decode(weights);
    INFO("trial ", trial);
    CHECK(found.objective == Approx(best).epsilon(1e-10));
    CHECK(space.objective(found.output, weights) == Approx(best).epsilon(1e-10));
  }
}

TEST_CASE("among many labels, no flip improves the Jaccard median, and it is seldom not the best") {
  constexpr std::size_t kMany = 11;
  const auto line_of = [](std::size_t code) {
    std::string line;
    for (std::size_t j = 0; j < kMany; ++j) line += (code >> j) % 2 == 1 ? "1 " : "0 ";
    return line;
  };
  Random random(3);
  int best_found = 0;
  for (int trial = 0; trial < 20; ++trial) {
    std::vector<std::string> lines;
    std::vector<double> weights;
    for (int i = 0; i < 8; ++i) {
      lines.push_back(line_of(random.below(1 << kMany) & random.below(1 << kMany)));
      weights.push_back(0.3 + 0.3 * random.normal());
    }
    const Trained space("multilabel", {{"loss", "jaccard"}}, lines);
    const Decoded found = space.decode(weights);
    CHECK(found.verdict == Verdict::converged);
    CHECK(found.objective == Approx(space.objective(found.output, weights)));
    std::size_t own = 0;
    for (const double label : found.output) own |= std::size_t{1} << static_cast<std::size_t>(label);
    double least = kInfinity;
    for (std::size_t code = 0; code < 1 << kMany; ++code) {
      const double objective = space.objective(space.read(line_of(code)), weights);
      least = std::min(least, objective);
      if (std::popcount(code ^ own) == 1) CHECK(objective > found.objective - 1e-10);
    }
    best_found += found.objective < least + 1e-10 ? 1 : 0;
  }
  CHECK(best_found >= 18);
}

TEST_CASE("each search matches brute force, in every mode") {
  Random random(2);
  for (int trial = 0; trial < 120; ++trial) {
    const Options& options = kSetLosses[trial % kSetLosses.size()];
    const Trained space("multilabel", options, {bits_of(trial < 6 ? 0 : random.below(128))});
    const Widths widths = sdk::score_widths(space.space).value_or(Widths());
    std::vector<double> block(widths.block);
    std::vector<double> shared(widths.shared);
    for (double& value : block) value = 0.3 * random.normal();
    for (double& value : shared) value = 0.3 * random.normal();
    const auto score = [&](const Array& z) {
      double sum = 0;
      for (const Term& term : sdk::joint_terms(space.space, {}, z))
        sum += term.value * (term.part == kShared ? shared : block)[term.column];
      return sum;
    };
    for (const Mode mode : {Mode::plain, Mode::margin, Mode::slack}) {
      const auto objective = [&](const Array& z) {
        return Goal{mode}.objective(score(z), score(space.outputs[0]), space.objective(z, {1}));
      };
      double best = -kInfinity;
      for (const Array& z : candidates(space, options)) best = std::max(best, objective(z));
      const Decoded found = sdk::search(space.space, sdk::Queries::from_rows(block, block.size()), shared,
                                        mode, space.outputs)[0];
      CHECK(found.objective == Approx(best).epsilon(1e-10));
      CHECK(objective(found.output) == Approx(best).epsilon(1e-10));
    }
  }
}

TEST_CASE("an embedding is made of the indicators that it declares") {
  for (const Options& options : std::span(kSetLosses).first(4)) {
    const Trained space("multilabel", options, {bits_of(0), bits_of(5), bits_of(7), bits_of(96)});
    const Layout layout = space.space.layout().value_or(Layout());
    REQUIRE(layout.group > 0);
    std::vector<double> row(layout.folded_width());
    for (const Array& output : space.outputs) {
      space.space.embed({&output, 1}, row);
      for (std::size_t j = 0; j < layout.width; ++j) CHECK(row[j] * (1 - row[j]) == 0);
      for (std::size_t j = 0; j < layout.width && layout.group > 1; j += layout.group)
        CHECK(std::reduce(&row[j], &row[j + layout.group]) == 1);
    }
  }
}

TEST_CASE("lists come back with the separator that they came with") {
  CHECK(rewritten({"10,2.0,2", ""}) == "2: 2,10");
  CHECK(rewritten({"", "a"}) == "0: ");
  CHECK(rewritten({"sea sky", "sky"}) == "2: sea sky");
  CHECK(rewritten({"film noir", "drama|film noir"}) == "1: film noir");
  CHECK(rewritten({"war; drama"}) == "2: drama;war");
  CHECK(rewritten({"['b c', 'a']", "[]"}) == "2: a,b c");
  CHECK(rewritten({"b, c/a"}, {{"separator", "/"}}) == "2: a/b, c");
  CHECK(rewritten({"1", "0"}, {{"encoding", "columns"}}) == "1: 1");
  CHECK(Trained("multilabel", {}, {"yes FALSE -1 1.0"}).decode_text({1}) == "1 0 0 1");
  CHECK(Trained("multilabel", {{"encoding", "list"}}, {"b a"}).decode_text({1}) == "a,b");
}

TEST_CASE("labels in a list are as written") {
  CHECK(rewritten({"['1', '1.0']"}) == "2: 1,1.0");
  CHECK(rewritten({"345.1,345.10,250.00"}) == "3: 250.00,345.1,345.10");
  CHECK(Trained("multilabel", {}, {"6|7"}).loss("6", "6.0|6") == 0);
}

TEST_CASE("a label may hold a weaker mark than the one that separates") {
  CHECK(rewritten({"Food, Drink|Travel"}) == "2: Food, Drink|Travel");
  CHECK(rewritten({"Food, Drink; Travel"}) == "2: Food, Drink;Travel");
  CHECK(rewritten({"Food, Drink", "Art|Travel"}) == "1: Food, Drink");
  CHECK(rewritten({"'80s|'90s|rock 'n' roll"}) == "3: '80s|'90s|rock 'n' roll");
  CHECK(rewritten({"[a] b|c [d]"}) == "2: [a] b|c [d]");
  CHECK(rewritten({"(none)", "a,b"}) == "1: (none)");
}

TEST_CASE("a label in quotes may hold anything") {
  for (const char* list :
       {"['Food, Drink', 'Travel']", "('Food, Drink', 'Travel')", "{'Travel', 'Food, Drink'}",
        "['Food, Drink' 'Travel']", R"(["Food, Drink","Travel"])", R"({"Food, Drink",Travel})",
        R"x(c("Food, Drink", "Travel"))x", "frozenset({'Food, Drink', 'Travel'})"}) {
    CHECK(rewritten({list, "set()", "()"}) == R"(2: ["Food, Drink", "Travel"])");
  }
  CHECK(rewritten({"('film noir',)"}) == "1: film noir");
  CHECK(rewritten({"(1, 2)", "(1,)"}) == "2: 1,2");
  CHECK(rewritten({R"(["caf\u00e9", "\ud83d\ude00", 'it\'s'])"}) == "3: café,it's,😀");
}

TEST_CASE("any set of any labels reads back as it was written") {
  constexpr std::string_view kCharacters = "ab|;, '\"[](){}\\";
  Random random(4);
  for (int trial = 0; trial < 500; ++trial) {
    std::vector<Sample> examples(3);
    for (Sample& example : examples) {
      std::string list = "a";
      for (std::size_t k = random.below(5); k > 0; --k)
        list.insert(random.below(list.size() + 1), 1, kCharacters[random.below(kCharacters.size())]);
      example.target = {list};
    }
    const Space space = test::frozen(test::observing("multilabel", {}, examples)).with({});
    std::vector<double> set;
    for (std::size_t label = 0; label < space.layout().value_or(Layout()).width; ++label) {
      if (random.below(2) == 0) set.push_back(static_cast<double>(label));
    }
    const Cells written = space.write({}, std::vector<Array>(1, set))[0];
    INFO(written.text(0));
    CHECK(std::ranges::equal(test::output_of(space, {.target = written}), set));
  }
}

TEST_CASE("lists that may be cut in two ways are refused, until the separator is given") {
  const auto read_first = [](const std::vector<Sample>& examples, const Options& options = {}) {
    return test::output_of(test::frozen(test::observing("multilabel", options, examples)), examples[0])
        .size();
  };
  const std::vector<Sample> mixed{{.target = {"a,b"}}, {.target = {"a|b"}}};
  CHECK_FAILS_WITH(read_first(mixed), "separator='|'");
  CHECK(read_first(mixed, {{"separator", "|"}}) == 1);
  CHECK(read_first(mixed, {{"separator", ",|"}}) == 2);
  std::vector<Sample> bands(20);
  for (std::size_t i = 0; i < bands.size(); ++i) bands[i].target = {concat("rock,band", i)};
  bands.push_back({.target = {"rock,AC|DC"}});
  CHECK_FAILS_WITH(read_first(bands), "one label or several");
}

TEST_CASE("a later file may write its lists in another way") {
  const Space space =
      test::frozen(test::observing("multilabel", {}, {{.target = {"['Food, Drink', 'Travel']"}}}));
  CHECK(test::output_of(space, {.target = {"Food, Drink|Travel"}}) == Array{0, 1});
}

TEST_CASE("labels that training never saw count as missed") {
  const Trained space("multilabel", {{"loss", "f1"}}, {"a|b"});
  CHECK(space.loss("a", "a|x|y") == Approx(0.5));
  CHECK_MENTIONS(join(*space.messages, "\n"), "not seen in training");
}

TEST_CASE("the metrics of three examples, counted by hand") {
  const Trained space("multilabel", {}, {"1 1 0 0", "0 0 0 0", "0 1 1 0"});
  const std::vector predictions{space.read("1 0 0 0"), space.read("0 0 0 0"), space.read("1 1 1 0")};
  const Metrics metrics = space.space.metrics({}, predictions, space.outputs);
  const std::map<std::string, double> figures(metrics.begin(), metrics.end());
  CHECK(figures.at("example_f1") == Approx((2.0 / 3 + 1 + 4.0 / 5) / 3));
  CHECK(figures.at("example_precision") == Approx((1 + 1 + 2.0 / 3) / 3));
  CHECK(figures.at("example_recall") == Approx((0.5 + 1 + 1) / 3));
  CHECK(figures.at("jaccard") == Approx((0.5 + 1 + 2.0 / 3) / 3));
  CHECK(figures.at("hamming_loss") == Approx(2.0 / 12));
  CHECK(figures.at("subset_accuracy") == Approx(1.0 / 3));
  CHECK(figures.at("micro_f1") == Approx(6.0 / 8));
  CHECK(figures.at("macro_f1") == Approx((2.0 / 3 + 2.0 / 3 + 1) / 3));
}

TEST_CASE("the state of label sets ignores order and survives damage") {
  for (const char* loss : {"hamming", "subset", "f1"}) {
    for (const std::vector<std::string>& lines : {std::vector<std::string>{"a|b", "c"}, {"1 0", "1 1"}}) {
      test::check_state_ignores_order("multilabel", {{"loss", loss}}, lines);
      test::check_damage_is_survived("multilabel", {{"loss", loss}}, lines);
    }
  }
  test::check_laws("multilabel", {{"loss", "precision"}, {"k", "3"}, {"encoding", "list"}});
}

TEST_CASE("bad label sets and options are refused") {
  CHECK_FAILS_WITH(Trained("multilabel", {}, {"1 2"}), "target column 2 holds '2'");
  CHECK_FAILS_WITH(Trained("multilabel", {}, {"1 0", "1 0 1"}), "2 columns");
  CHECK_FAILS_WITH(Trained("multilabel", {}, {"[]"}), "no labels");
  CHECK_FAILS_WITH(Trained("multilabel", {{"k", "2"}}, {"a"}), "set loss=precision");
  CHECK_FAILS_WITH(Trained("multilabel", {{"loss", "precision"}, {"k", "0"}}, {"a"}), "above 0");
  CHECK_FAILS_WITH(Trained("multilabel", {{"loss", "precision"}, {"k", "3"}}, {"a|b"}), "only 2 labels");
}
