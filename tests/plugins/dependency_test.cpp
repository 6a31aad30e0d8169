#include "support/scored.hpp"

using namespace bary;
using namespace bary::test;

namespace {

using HeadList = std::vector<std::size_t>;  // of the words 1, 2, …

// From "2 nsubj 0 root". The words differ, and so do the tags of neighbours.
Sample annotated(const std::string& targets) {
  Sample sample{.target = rows_of(targets, 2)};
  for (std::size_t k = 0; k < sample.target.shape().rows; ++k) {
    sample.input.add(std::string(1, static_cast<char>('a' + k % 26)));
    sample.input.add(concat("T", k % 3));
  }
  sample.input.reshape(sample.target.shape());
  return sample;
}

Space dependency_parser(const std::vector<std::string>& trees, const Options& options = {}) {
  std::vector<Sample> examples(trees.size());
  std::ranges::transform(trees, examples.begin(), annotated);
  return frozen(observing("dependency", options, examples));
}

bool is_below(const HeadList& heads, std::size_t word, std::size_t ancestor) {
  for (std::size_t step = 0; step < heads.size() && word != 0 && word != ancestor; ++step)
    word = heads[word - 1];
  return word == ancestor;
}

bool is_one_tree(const HeadList& heads) {
  const auto reaches_root = [&](std::size_t word) { return is_below(heads, word, 0); };
  return std::ranges::count(heads, 0) == 1 && std::ranges::all_of(indices(heads.size(), 1), reaches_root);
}

// By the definition: every word between the ends of an arc is below its head.
bool has_no_crossing(const HeadList& heads) {
  for (std::size_t d = 1; d <= heads.size(); ++d) {
    const std::size_t h = heads[d - 1];
    for (std::size_t between = std::min(h, d) + 1; between < std::max(h, d); ++between) {
      if (!is_below(heads, between, h)) return false;
    }
  }
  return true;
}

// Each word counts through the heads, and through the two relations or just the first.
std::vector<Array> every_tree(const Space& space, std::size_t words, std::size_t relations, bool crossing) {
  std::vector<Array> trees;
  const auto count = static_cast<std::size_t>(std::pow((words + 1) * relations, words));
  for (std::size_t number = 0; number < count; ++number) {
    HeadList heads;
    std::vector<std::size_t> kinds;
    for (std::size_t left = number; heads.size() < words; left /= (words + 1) * relations) {
      heads.push_back(left % (words + 1));
      kinds.push_back(left / (words + 1) % relations);
    }
    if (!is_one_tree(heads) || (!crossing && !has_no_crossing(heads))) continue;
    if (kinds[std::ranges::find(heads, 0) - heads.begin()] != 0) continue;
    std::string text;
    for (std::size_t k = 0; k < words; ++k)
      text += concat(heads[k], heads[k] == 0 ? " root " : kinds[k] == 0 ? " x " : " y ");
    trees.push_back(output_of(space, annotated(text)));
  }
  return trees;
}

HeadList heads_of(const Array& output) {
  HeadList heads;
  for (std::size_t at = 0; at < output.size(); at += 2) heads.push_back(static_cast<std::size_t>(output[at]));
  return heads;
}

// Each word hangs on the one before it.
std::string chain_of_words(std::size_t words) {
  std::string text = "0 root";
  for (std::size_t k = 1; k < words; ++k) text += concat(" ", k, " x");
  return text;
}

Scored randomly_scored(const Space& space, std::size_t words, Random& random) {
  Scored scored(space, annotated(chain_of_words(words)).input);
  for (auto* scores : {&scored.blocks, &scored.shared}) {
    for (double& score : *scores) score = random.normal();
  }
  return scored;
}

}  // namespace

TEST_CASE("the laws hold when some dependency trees are beyond the limit") {
  check_laws("dependency", {{"longest", "2"}});
}

TEST_CASE("Chu-Liu-Edmonds and Eisner's algorithm equal brute force") {
  for (const auto& [scores, crossing] : {std::pair("arcs", "yes"), {"arcs", "no"}, {"siblings", "no"}}) {
    for (std::size_t words = 1; words <= 6; ++words) {
      const std::string title = concat(scores, ", crossing ", crossing, ", ", words, " words");
      INFO(title);
      const std::size_t relations = words <= 4 ? 2 : 1;
      const Space space = dependency_parser({relations == 2 ? "2 x 0 root 2 y" : "2 x 0 root"},
                                            {{"scores", scores}, {"crossing", crossing}});
      const bool may_cross = crossing == std::string("yes");
      const auto candidates = every_tree(space, words, relations, may_cross);
      if (words == 6) CHECK(candidates.size() == (may_cross ? 7776 : 728));  // nⁿ⁻¹, and C(3n − 2, n − 1) / n
      Scored(space, annotated(chain_of_words(words)).input)
          .check_searches(candidates, words <= 4 ? every_tree(space, words, relations, true) : candidates,
                          12);
    }
  }
}

TEST_CASE("a climb ends where no one word would gain by another head or relation") {
  Random random(0);
  for (const auto& [scores, crossing] :
       {std::pair("siblings", "yes"), {"grandparents", "yes"}, {"grandparents", "no"}}) {
    const Space space = dependency_parser({"2 x 0 root 2 y"}, {{"scores", scores}, {"crossing", crossing}});
    const auto is_allowed = [may_cross = crossing == std::string("yes")](const HeadList& heads) {
      return is_one_tree(heads) && (may_cross || has_no_crossing(heads));
    };
    for (std::size_t trial = 0; trial < 40; ++trial) {
      const std::size_t words = 2 + trial % 6;
      Scored scored = randomly_scored(space, words, random);
      const Decoded found = scored.search();
      REQUIRE(is_allowed(heads_of(found.output)));
      CHECK(found.verdict == Verdict::heuristic);
      const Array relations = output_of(space, annotated("2 x 0 root 2 y"));
      for (std::size_t change = 0; change < 2 * words * words; ++change) {
        Array other = found.output;
        const std::size_t row = change / 2 / words;
        other[2 * row] = static_cast<double>(1 + change / 2 % words);
        other[2 * row + 1] = relations[change % 2 == 0 ? 1 : 5];
        if (!is_allowed(heads_of(other))) continue;
        CHECK(scored.score(sdk::joint_terms(space, scored.input, other)) <= found.objective + 1e-6);
      }
    }
  }
}

TEST_CASE("arcs cross only if some did in training, and a long sentence is one tree too") {
  Random random(1);
  for (const bool crossed : {false, true}) {
    const Space space =
        dependency_parser({crossed ? "3 x 0 root 2 x" : "2 x 0 root 2 x"}, {{"longest", "20"}});
    std::size_t crossing = 0;
    for (std::size_t words = 1; words < 70; ++words) {
      const Decoded found = randomly_scored(space, words, random).search();
      CHECK(is_one_tree(heads_of(found.output)));
      CHECK((found.verdict == Verdict::fallback) == (words > 20));
      crossing += !has_no_crossing(heads_of(found.output));
    }
    CHECK((crossing > 0) == crossed);
  }
}

TEST_CASE("the attachment scores ignore subtypes, and the loss does not") {
  const Space space = dependency_parser({"2 nsubj:pass 0 root 2 obj 2 punct"});
  const auto figures_against = [&](const std::string& truth) {
    return figures_of(space, annotated("2 nsubj:pass 0 root 2 obj 2 punct"), annotated(truth));
  };
  using Figures = std::map<std::string, double>;
  CHECK(figures_against("2 nsubj 0 root 2 obj:unseen 2 punct") ==
        Figures{{"uas", 1}, {"las", 1}, {"exact_match", 1}, {"loss", 1}});
  CHECK(figures_against("2 unseen 0 root 2 obj 3 punct") ==
        Figures{{"uas", 0.75}, {"las", 0.5}, {"exact_match", 0}, {"loss", 1.5}});
}

TEST_CASE("what is no tree is refused") {
  const Space space = dependency_parser({"2 x 0 root"});
  const auto read = [&](const std::string& text) { return output_of(space, annotated(text)); };
  CHECK_FAILS_WITH(read("0 root 3 x 2 x"), "lead back to 2");
  CHECK_FAILS_WITH(read("2 x 1 x"), "lead back to 1");
  CHECK_FAILS_WITH(read("0 root 2 x"), "word 2 is its own head");
  CHECK_FAILS_WITH(read("0 root 1 x 0 root"), "words 1 and 3 both have the head 0");
  CHECK_FAILS_WITH(read("0 root 1 _"), "no relation");
  for (const std::string head : {"3", "-1", "1.5", "_", "1e99"})
    CHECK_FAILS_WITH(read("0 root " + head + " x"), "the head '" + head + "'");

  const Cells input = annotated("2 x 0 root").input;
  for (const double number : {-1.0, 0.5, 99.0, kNaN}) {
    for (std::size_t at = 0; at < 4; ++at) {
      Array damaged = read("2 x 0 root");
      damaged[at] = number;
      CHECK_FAILS_WITH(text_of(space, input, damaged), "damaged");
    }
  }
}

TEST_CASE("the state of a treebank merges, and survives damage") {
  check_state("dependency", {annotated("2 x 0 root"), annotated("3 y 0 root 2 x")});
}
