#include "support/scored.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// The sentence is the innermost brackets, less the traces.
Sample parsed(const std::string& text) {
  Sample sample{.target = {text}};
  for (const auto piece : split(text, "(")) {
    const auto atoms = split(piece.substr(0, piece.find(')')), " \n");
    if (atoms.size() != 2 || atoms[0] == "-NONE-") continue;
    sample.input.add(atoms[1]);
    sample.input.add(atoms[0]);
  }
  sample.input.reshape({sample.input.size() / 2, 2});
  return sample;
}

Space parser(const std::vector<std::string>& trees, const Options& options = {}) {
  std::vector<Sample> examples(trees.size());
  std::transform(trees.begin(), trees.end(), examples.begin(), parsed);
  return frozen(observing("tree", options, examples));
}

std::string rewritten(const std::string& tree) {
  const Space space = parser({tree});
  return text_of(space, parsed(tree).input, output_of(space, parsed(tree)));
}

std::map<std::string, double> compare(const std::string& prediction, const std::string& truth) {
  return figures_of(parser({"(S (T w))"}), parsed(prediction), parsed(truth));
}

// Every row of words and phrases over that many words, with each phrase under one of the chains. The first
// few of them are one word, or several children.
std::vector<std::string> all_forests(std::size_t words, const std::vector<std::vector<std::string>>& chains,
                                     bool may_be_one_phrase = true) {
  std::vector<std::string> forests;
  if (words == 1) forests.emplace_back("(T w)");
  for (std::size_t first = 1; first < words; ++first) {
    const auto heads = all_forests(first, chains);
    const std::size_t several = first == 1 ? 0 : all_forests(first, chains, false).size();
    for (const std::string& rest : all_forests(words - first, chains)) {
      for (std::size_t k = several; k < heads.size(); ++k) forests.push_back(heads[k] + rest);
    }
  }
  for (std::size_t k = 0, bare = forests.size(); k < bare && may_be_one_phrase; ++k) {
    for (const auto& chain : chains)
      forests.push_back(concat("(", join(chain, " ("), " ", forests[k], std::string(chain.size(), ')')));
  }
  return forests;
}

}  // namespace

TEST_CASE("the laws hold when some sentences are beyond the limit") {
  check_laws("tree", {{"longest", "3"}});
}

TEST_CASE("every search equals brute force") {
  using Chains = std::vector<std::vector<std::string>>;
  for (const auto& [chains, longest] : {std::pair(Chains{{"A"}}, 5),
                                        {Chains{{"A"}, {"B"}}, 4},
                                        {Chains{{"A"}, {"A", "B"}, {"B", "A"}, {"A", "A"}}, 3}}) {
    std::vector<std::vector<std::string>> trees;
    std::vector<std::string> all;
    for (int words = 1; words <= longest; ++words) {
      for (std::string& forest : trees.emplace_back(all_forests(words, chains)))
        all.push_back(forest = concat("(ROOT ", forest, ")"));
    }
    const Space space = parser(all);
    for (const auto& alike : trees) {
      std::vector<Array> candidates;
      candidates.reserve(alike.size());
      for (const std::string& tree : alike) candidates.push_back(output_of(space, parsed(tree)));
      Scored(space, parsed(alike[0]).input)
          .check_searches(candidates, candidates, candidates.size() > 2000 ? 12 : 48);
    }
  }
}

// Brute force stops short of the lengths that fill several vectors. A wrong chart reports an objective that
// its tree does not have, or one that a rival beats.
TEST_CASE("in a long sentence, the objective is that of the tree, and no other best tree has more") {
  const auto forests = all_forests(4, {{"A"}, {"B"}});
  std::vector<std::string> trees;
  trees.reserve(forests.size());
  for (const std::string& forest : forests) trees.push_back(concat("(ROOT ", forest, ")"));
  const Space space = parser(trees);
  Random random(1);
  for (const std::size_t words : {8, 9, 17, 35}) {
    Scored scored(space,
                  parsed(concat("(ROOT ", join(std::vector<std::string>(words, "(T w)"), " "), ")")).input);
    std::vector<Array> rivals;
    for (int round = 0; round < 8; ++round) {
      for (double& score : scored.blocks) score = 0.8 * score + random.normal();
      for (double& score : scored.shared) score = 0.8 * score + random.normal();
      const Decoded best = scored.search();
      const auto score_of = [&](const Array& z) {
        return scored.score(sdk::joint_terms(space, scored.input, z));
      };
      CHECK(best.objective == doctest::Approx(score_of(best.output)));
      for (const Array& rival : rivals) CHECK(score_of(rival) <= best.objective + 1e-9);
      rivals.push_back(best.output);
    }
  }
}

TEST_CASE("a truth that the grammar lacks is searched too") {
  const Space space = parser({"(ROOT (A (T w)))"});
  const std::vector<std::string> trees{"(ROOT (T w) (T w))", "(ROOT (A (T w) (T w)))",
                                       "(ROOT (A (A (T w)) (B (T w))))"};
  std::vector<Array> outputs;
  outputs.reserve(trees.size());
  for (const std::string& tree : trees) outputs.push_back(output_of(space, parsed(tree)));
  Scored(space, parsed(trees[0]).input).check_searches({outputs[0], outputs[1]}, {outputs[2]}, 24);
}

TEST_CASE("function tags and traces go, and unary chains stay") {
  CHECK(rewritten("( (S (NP-SBJ-1 (PRP I))\n (VP (VBP try) (S (NP-SBJ (-NONE- *-1)) (VP=2 (TO to) (VB go)))) "
                  "(. .)) )") == "( (S (NP (PRP I)) (VP (VBP try) (S (VP (TO to) (VB go)))) (. .)))");
  for (const std::string tree :
       {"(ROOT (NN one))", "(TOP (NP (NN a)) (VP (VB b)))", "(NP (NP (-LRB- -LRB-)))", "(NN x)"})
    CHECK(rewritten(tree) == tree);
}

TEST_CASE("brackets and blanks in words are escaped") {
  const Space space = parser({"(X (T a) (T b))"});
  Cells sentence{":-)", "(", "New York", "NNP"};
  sentence.reshape({2, 2});
  CHECK(text_of(space, sentence, output_of(space, parsed("(X (T a) (T b))"))) ==
        "(X (-LRB- :--RRB-) (NNP New_York))");
}

TEST_CASE("brackets are counted as evalb counts them") {
  // True: S, NP 1, VP 2-5, NP 3, PP 4-5, NP 5. The prediction has NP 3-5 besides.
  auto figures = compare("(ROOT (S (NP (P I)) (VP (V saw) (NP (NP (N men)) (PP (I with) (NP (N hats)))))))",
                         "(ROOT (S (NP (P I)) (VP (V saw) (NP (N men)) (PP (I with) (NP (N hats))))))");
  CHECK(figures["loss"] == 1);
  CHECK(figures["bracket_precision"] == doctest::Approx(6.0 / 7));
  CHECK(figures["bracket_recall"] == 1);
  CHECK(figures["bracket_f1"] == doctest::Approx(12.0 / 13));
  CHECK(figures["short_bracket_f1"] == doctest::Approx(12.0 / 13));
  CHECK(figures["exact_match"] == 0);

  // Where punctuation hangs, a phrase of it alone, and ADVP for PRT matter to the loss only.
  figures = compare("(S (VP (V go) (ADVP (R on)) (X (. !))))", "(S (VP (V go) (PRT (R on))) (. !))");
  CHECK(figures["loss"] == 5);
  CHECK(figures["bracket_f1"] == 1);
  CHECK(figures["exact_match"] == 1);

  figures = compare("(NP (N a))", "(NP (NP (N a)))");
  CHECK(figures["loss"] == 1);
  CHECK(figures["bracket_recall"] == 0.5);
  CHECK(compare("(S (VP (V a)))", "(VP (S (V a)))")["loss"] == 2);

  const auto flat = [](std::size_t words) {
    return concat("(S ", join(std::vector<std::string>(words, "(T w)"), " "), ")");
  };
  CHECK(compare(flat(40), flat(40)).contains("short_bracket_f1"));
  CHECK(!compare(flat(41), flat(41)).contains("short_bracket_f1"));
}

TEST_CASE("a sentence beyond the limit has one part and a flat tree") {
  const Space space = parser({"(ROOT (S (NP (T a)) (T b)))"}, {{"longest", "2"}});
  const Sample example = parsed("(ROOT (NP (NP (T a) (T b)) (T c)))");
  const Scored scored(space, example.input);
  CHECK(scored.blocks.size() == scored.widths.block);
  CHECK(scored.search().verdict == Verdict::fallback);
  CHECK(text_of(space, example.input, scored.search().output) == "(ROOT (S (T a) (T b) (T c)))");
  CHECK(scored.search(Mode::margin, output_of(space, example)).output == output_of(space, example));
  CHECK_FAILS_WITH(parser({"(S (T a))"}, {{"longest", "100000"}}), "at most");
}

TEST_CASE("very deep trees are read, compared and written") {
  constexpr std::size_t kDepth = 100'000;
  for (const std::string level : {"(A ", "(A (T w) "}) {
    const std::string tree = concat(join(std::vector(kDepth, level), ""), "(T w)", std::string(kDepth, ')'));
    CHECK((rewritten(tree) == tree));
    CHECK(compare(tree, tree)["loss"] == 0);
  }
}

TEST_CASE("what is no tree of its sentence is refused") {
  const Space space = parser({"(S (T a))"});
  for (const char* text :
       {"", "a", "(S (T a)", "(S (T a)))", "(S (T a b))", "(S (T a) b)", "(S (T a)) (S (T a))"})
    CHECK_FAILS_WITH(output_of(space, {rows_of("a T", 2), {text}}), "Penn brackets");
  CHECK_FAILS_WITH(output_of(space, {rows_of("a T b T", 2), {"(S (T a))"}}), "1 words, and its sentence 2");
  CHECK_FAILS_WITH(Scored(space, rows_of("a b")), "a word and a tag");
}

TEST_CASE("the state merges, and survives damage") {
  check_state("tree", {parsed("(ROOT (S (NP (T a)) (T b) (T c)))"), parsed("( (S (NP (T a))))")});
}
