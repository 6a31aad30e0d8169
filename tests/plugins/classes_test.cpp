#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

#include "support/states.hpp"

using namespace bary;
using doctest::Approx;
using test::Trained;

namespace {

Trained with_costs(std::string_view csv, const std::vector<std::string>& lines) {
  const test::Scratch scratch;
  return {"classes", {{"costs", scratch.write("costs.csv", csv)}}, lines};
}

// Missing an illness costs ten false alarms.
constexpr std::string_view kScreening = "truth,well,ill\nill,10,0\nwell,0,1\n";

}  // namespace

TEST_CASE("the heaviest class wins, and negative weights count against theirs") {
  const Trained classes("classes", {}, {"cat", "dog", "dog"});
  CHECK(classes.decode_text({0.4, 0.3, 0.3}) == "dog");
  CHECK(classes.decode_text({0.4, 0.9, -0.6}) == "cat");
  CHECK(Trained("classes", {}, {"only"}).decode_text({-1}) == "only");
}

TEST_CASE("a whole number finds its class however an option or a later target spells it") {
  CHECK(Trained("classes", {}, {"6", "7"}).loss("6.0", "+6") == 0);
  CHECK(Trained("classes", {}, {"6", "7.5"}).loss("6", "6.0") == 1);
  CHECK(Trained("classes", {}, {"6", "7"}).loss("6", "06") == 1);
  CHECK(Trained("classes", {{"loss", "ordinal"}, {"order", "3.0,1.0,unsure"}}, {"1", "3"}).loss("1", "3") ==
        1);
}

TEST_CASE("a state of version 1 respells numbers, in its options too") {
  ByteWriter state;
  state(std::size_t{2}, std::set<std::string>{"1.5", "2.5"});
  const SpaceSettings settings{{"loss", {"ordinal", ""}}, {"order", {"2.50,1.50", "", false, 1}}};
  const Space space = Registry().restore({"classes", "1.0", settings, {1, state.take()}}).with({});
  CHECK(space.write({}, space.read({}, std::vector{Cells{"1.500"}}))[0].text(0) == "1.5");
}

TEST_CASE("a line of a taxonomy may be commented out") {
  const test::Scratch scratch;
  const Options options{{"taxonomy", scratch.write("tree", "all,ab\nall,c\nab,a\nab,b\n#ab,c\n")}};
  CHECK(Trained("classes", options, {"a", "b", "c"}).loss("a", "c") == 3);
}

TEST_CASE("labels are as written") {
  const Trained codes("classes", {}, {"345.1", "345.10", "250.00", "NA"});
  CHECK(codes.loss("345.1", "345.10") == 1);
  CHECK(codes.decode_text({0, 1, 0, 0}) == "345.10");
  CHECK(codes.decode_text({0, 0, 1, 0}) == "250.00");
  CHECK(codes.messages->empty());
  CHECK(Trained("classes", {}, {"1", "1.0", "01"}).space.listed_outputs() == 3);
  const Trained identifiers("classes", {}, {"12345678901234567890", "12345678901234567891"});
  CHECK(identifiers.decode_text({0.4, 0.6}) == "12345678901234567891");
}

TEST_CASE("a tie goes to the first class in any row order, by value if all are numbers") {
  CHECK(Trained("classes", {}, {"10", "10", "9"}).decode_text({0.1, 0.2, 0.3}) == "9");
  CHECK(Trained("classes", {}, {"9", "10", "10"}).decode_text({0.3, 0.2, 0.1}) == "9");
  CHECK(Trained("classes", {}, {"9", "10", "x"}).decode_text({0.5, 0.5, 0}) == "10");
}

TEST_CASE("the ordinal loss counts steps, and decodes to the median") {
  const Trained numbers("classes", {{"loss", "ordinal"}}, {"10", "9", "100"});
  CHECK(numbers.loss("9", "100") == 2);
  CHECK(numbers.decode_text({0.2, 0.4, 0.4}) == "10");
  const Trained words("classes", {{"loss", "ordinal"}, {"order", "low, mid, high"}}, {"high", "low"});
  CHECK(words.loss("low", "high") == 2);
  CHECK(words.loss("mid", "high") == 1);
}

TEST_CASE("rows of the cost matrix are true labels, and columns are predictions") {
  const Trained screening = with_costs(kScreening, {"well", "ill"});
  CHECK(screening.loss("well", "ill") == 10);
  CHECK(screening.loss("ill", "well") == 1);
  CHECK(screening.decode_text({0.9, 0.1}) == "ill");
  CHECK(screening.decode_text({0.92, 0.08}) == "well");
}

TEST_CASE("a declared class can be predicted without a training example") {
  const Trained classes = with_costs(",a,b,unsure\na,0,1,0.2\nb,1,0,0.2\nunsure,1,1,0", {"a", "b"});
  CHECK(classes.decode_text({0.6, 0.4}) == "unsure");
}

TEST_CASE("a costs file may have quotes, CRLF, other spellings of numbers and no corner cell") {
  const Trained classes = with_costs("\"a,\"\"b\"\"\",1.0\r\n\"a,\"\"b\"\"\",0,1\r\n1,0,5\r\n", {"1"});
  CHECK(classes.decode_text({1}) == "a,\"b\"");
}

TEST_CASE("every loss decodes to the best class under signed weights") {
  const std::vector<std::string> lines{"1", "2", "3", "4", "2", "4"};
  const std::vector<Trained> spaces{
      Trained("classes", {}, lines), Trained("classes", {{"loss", "ordinal"}}, lines),
      with_costs(",4,3,2,1\n1,7,1,2,0\n2,3,8,-1,1\n3,1,0,4,2\n4,0,5,1,9", lines)};
  Random random(4);
  std::vector<double> weights(lines.size());
  for (std::size_t trial = 0; trial < 90; ++trial) {
    for (double& weight : weights) weight = random.normal();
    const Trained& classes = spaces[trial % spaces.size()];
    double best = kInfinity;
    for (const Array& rival : classes.outputs) best = std::min(best, classes.objective(rival, weights));
    const Decoded result = classes.decode(weights);
    CHECK(result.objective == Approx(best));
    CHECK(classes.objective(result.output, weights) == Approx(best));
  }
}

TEST_CASE("declared classes obey the laws") {
  const test::Scratch scratch;
  test::check_laws("classes", {{"costs", scratch.write("costs.csv", kScreening)}});
  test::check_laws("classes", {{"loss", "ordinal"}, {"order", "low,mid,high"}});
}

TEST_CASE("a label that training never saw is a wrong prediction") {
  const Trained classes("classes", {}, {"a", "b"});
  CHECK(classes.loss("a", "z") == 1);
  CHECK(classes.metric("accuracy", "a", "z") == 0);
  CHECK_MENTIONS(classes.messages->at(0), "count as wrong");
  CHECK(with_costs(kScreening, {"well"}).loss("ill", "away") == 10);

  const Trained grades("classes", {{"loss", "ordinal"}}, {"2", "4", "6", "8"});
  CHECK(grades.loss("2", "1") == 1);
  CHECK(grades.loss("2", "5") == 2);
  CHECK(grades.loss("8", "9") == 1);
  CHECK(grades.loss("4", "absent") == 3);
}

TEST_CASE("macro F1 averages over the classes that are predicted or true") {
  const Trained classes("classes", {}, {"a", "b", "c", "unused"});
  const auto read = [&](std::string_view line) {
    std::vector<Array> outputs;
    for (const auto label : split(line, " ")) outputs.push_back(classes.read(label));
    return outputs;
  };
  const Metrics metrics = classes.space.metrics({}, read("a a b a"), read("a a b c"));
  CHECK(metrics == Metrics{{"accuracy", 0.75},
                           {"error", 0.25},
                           {"macro_f1", (0.8 + 1 + 0) / 3},
                           {"iou", (2.0 / 3 + 1 + 0) / 3}});
}

TEST_CASE("measurements get a warning, and many numbered classes do not") {
  CHECK_MENTIONS(Trained("classes", {}, {"0.31", "2.7", "1.41", "9.8", "6.02"}).messages->at(0), "vector");
  std::vector<std::string> numbered(500);
  for (std::size_t i = 0; i < numbered.size(); ++i) numbered[i] = std::to_string(i % 100);
  CHECK(Trained("classes", {}, numbered).messages->empty());
}

TEST_CASE("the state of classes ignores row order and survives damage") {
  for (const char* loss : {"zero-one", "ordinal"}) {
    test::check_state_ignores_order("classes", {{"loss", loss}}, {"3", "10", "3.0", "2"});
    test::check_damage_is_survived("classes", {{"loss", loss}}, {"3", "10"});
  }
}

TEST_CASE("bad labels and orders are refused") {
  CHECK_FAILS_WITH(Trained("classes", {}, {"a b"}), "1 column");
  CHECK_FAILS_WITH(Registry().open("classes", {}).observe({}, {}, std::vector{Cells{" "}}), "empty");
  CHECK_FAILS_WITH(Trained("classes", {{"loss", "ordinal"}}, {"low"}), "order=low,mid,high");
  CHECK_FAILS_WITH(Trained("classes", {{"order", "a,b"}}, {"a"}), "set loss=ordinal");
  CHECK_FAILS_WITH(Trained("classes", {{"loss", "ordinal"}, {"order", "a,b"}}, {"c"}), "'c' is not in");
  CHECK_FAILS_WITH(Trained("classes", {{"loss", "ordinal"}, {"order", "1,1"}}, {"1"}), "'1' twice");
}

TEST_CASE("bad cost matrices are refused") {
  CHECK_FAILS_WITH(with_costs(kScreening, {"away"}), "'away' is not in the costs file");
  CHECK_FAILS_WITH(with_costs("a,b", {"a"}), "a row for each true label");
  CHECK_FAILS_WITH(with_costs(",a,b\na,0,1", {"a"}), "one row and one column");
  CHECK_FAILS_WITH(with_costs(",a,b\na,0,1\nb,1", {"a"}), "needs 2 costs");
  CHECK_FAILS_WITH(with_costs(",a,b\na,0,1\nc,1,0", {"a"}), "'c' but no column");
  CHECK_FAILS_WITH(with_costs(",a,b\na,0,1\na,1,0", {"a"}), "'a' twice");
  CHECK_FAILS_WITH(with_costs(",a,b\na,0,x\nb,1,0", {"a"}), "'x', which is not a number");
  CHECK_FAILS_WITH(with_costs(",\"a,b\na,0,1", {"a"}), "not closed");
}

TEST_CASE("a taxonomy's loss is the distance in its tree, from paths or from a file") {
  const test::Trained paths("classes", {{"taxonomy", "paths"}}, {"6/2/0", "6/2/1", "6/3", "7"});
  CHECK(paths.loss("6/2/0", "6/2/1") == 2);
  CHECK(paths.loss("6/2/0", "7") == 4);
  CHECK(paths.loss("6/2/0", "6/2") == 1);
  CHECK(paths.loss("6/2/0", "6/9/9") == 4);
  CHECK(paths.decode_text({0.3, 0.3, 0, 0.4}) == "6/2/0");

  const test::Scratch scratch;
  const Options file{
      {"taxonomy", scratch.write("tree", "parent,child\npet,cat\npet,dog\nanimal,pet\nanimal,wolf\n")}};
  const test::Trained animals("classes", file, {"cat", "wolf"});
  CHECK(animals.loss("cat", "wolf") == 3);
  CHECK(animals.loss("cat", "dog") == 2);
  CHECK_FAILS_WITH(test::Trained("classes", file, {"fish"}), "'fish' is not in the taxonomy");
  CHECK_FAILS_WITH(test::Trained("classes", {{"taxonomy", scratch.write("loop", "a b\nb a\n")}}, {"a"}),
                   "cycle");
  CHECK_FAILS_WITH(test::Trained("classes", {{"taxonomy", scratch.write("two", "a c\nb c\n")}}, {"c"}),
                   "parents 'a' and 'b'");

  test::check_laws("classes", {{"taxonomy", "paths"}});
  test::check_laws("classes", file);
  test::check_laws(
      "classes", {{"features", scratch.write("attributes", "cat,1,0\ndog,0,1\nwolf,-1,2\n")}, *file.begin()});
}
