// Constituency trees over tagged sentences. The loss is the number of labelled brackets missed or spurious.
#include <bary/space.hpp>

#include "drawing.hpp"
#include "evalb.hpp"
#include "slack.hpp"

namespace bary::tree {
namespace {

class Tree {
 public:
  static constexpr sdk::About about{.name = "tree", .summary = "constituency trees over tagged sentences"};
  static constexpr std::array options{
      sdk::integer("longest", "120", "a sentence of more words gets a flat tree, and is not learned from")};

  explicit Tree(const sdk::Settings& settings) : host_(settings.host()) {
    constexpr double kHighestLimit = 500;
    if (settings.positive("longest") > kHighestLimit)
      throw InputError(concat("longest may be ", kHighestLimit, " at most"));
    longest_ = static_cast<std::size_t>(settings.number("longest"));
  }

  // ---- State ----

  void observe(CellsView input, CellsView target) {
    const std::string text = text_of(target);
    treebank_.add(read_fitting(input, text));
    if (too_long(input))
      host_.warn(concat("sentences of more than ", longest_,
                        " words are not learned from; the option longest sets the limit"));
  }
  void save(ByteWriter& state) const { treebank_.save(state); }
  void merge(ByteReader& state) { treebank_.merge(state); }
  void freeze() { grammar_ = Grammar(treebank_); }

  // ---- Whole trees ----

  static Array read(CellsView input, CellsView target) {
    return to_output(read_fitting(input, text_of(target)).brackets);
  }
  Cells write(CellsView input, ArrayView output) const {
    words_in(input);
    const auto name_of = [this](Code label) -> const std::string& { return grammar_.name(label); };
    return {write_brackets(brackets_of(output), input, grammar_.wrapper(), name_of)};
  }
  static double loss(ArrayView z, ArrayView y) { return distance(brackets_of(z), brackets_of(y)); }

  // ---- Scores ----

  // A sentence that is too long has one part and no terms, so it costs nothing and teaches nothing.
  PartList parts(CellsView input, ArrayView /*output*/) const {
    return {indices(too_long(input) ? 1 : Spans{words_in(input)}.parts())};
  }
  static Features features(CellsView input, std::span<const std::size_t> parts) {
    words_in(input);
    return span_features(input, parts);
  }
  // Each of a word's four parts has a slot of its own. The spans are too many to carry a word's vector.
  static std::array<std::size_t, 4> part_rows(CellsView input, std::size_t part) {
    std::array<std::size_t, 4> words{BARY_NO_ITEM, BARY_NO_ITEM, BARY_NO_ITEM, BARY_NO_ITEM};
    if (part / 4 < input.shape().rows) words[part % 4] = part / 4;
    return words;
  }

  std::optional<Widths> widths() const { return grammar_.widths(); }
  std::vector<Term> joint(CellsView input, ArrayView output) const {
    return too_long(input) ? std::vector<Term>() : grammar_.terms(brackets_of(output), {words_in(input)});
  }

  // Over the trees of the grammar and the truth, which may not be one.
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    const Spans spans{words_in(query.input())};
    if (too_long(query.input())) {
      if (goal.mode != Mode::plain) return {Array(goal.truth), 0, Verdict::fallback};
      host_.warn(
          concat("a sentence of ", spans.words, " words gets a flat tree; the limit is longest=", longest_));
      return {to_output(grammar_.flat_tree(spans.words)), 0, Verdict::fallback};
    }
    const Scores scores{grammar_, spans, query.pull(indices(spans.parts())), goal.shared};
    const Brackets truth = brackets_of(goal.truth);
    if (goal.mode == Mode::slack) return most_violating_tree(scores, truth);
    const double truth_score = goal.mode == Mode::margin ? scores.of(truth) : -kInfinity;
    const Chart chart(scores, truth, goal.mode == Mode::margin ? 1 : 0);
    const double objective = chart.best(chart.sentence());
    if (objective < truth_score) return {Array(goal.truth), truth_score};
    return {to_output(chart.best_tree()), objective};
  }

  // ---- Judging ----

  static std::size_t counters() { return kEvalbCounters; }
  static void count(CellsView input, ArrayView z, ArrayView y, std::span<double> totals) {
    words_in(input);
    count_brackets(input, brackets_of(z), brackets_of(y), totals);
  }
  static Metrics finish(std::span<const double> totals) { return bracket_scores(totals); }

  Drawing draw(CellsView input, ArrayView output) const {
    words_in(input);
    return draw_tree(brackets_of(output), input, [this](Code label) { return grammar_.name(label); });
  }

  // One of four short sentences, under any tree of a few labels.
  static Sample sample(Random& random) {
    const std::size_t words = 1 + random.below(4);
    Sample sample{.target = {concat("(ROOT", random_phrase(random, 0, words), ")")}};
    for (std::size_t t = 0; t < words; ++t) {
      sample.input.add(kSampleWords.at(t));
      sample.input.add("T");
    }
    sample.input.reshape({words, 2});
    return sample;
  }

  static Traits traits() {
    return {.scale = "none",
            .ragged = true,
            .form = Form::trees,
            .learner = "ssvm",
            .headline = "finds the constituents with an F1 of {bracket_f1%}"};
  }

 private:
  static constexpr std::array kSampleWords{"time", "flies", "like", "arrows"};

  static std::string random_phrase(Random& random, std::size_t begin, std::size_t end) {
    std::string children = end - begin == 1 ? concat(" (T ", kSampleWords.at(begin), ")") : "";
    for (std::size_t at = begin; at < end && end - begin > 1;) {
      const std::size_t next = at + 1 + random.below(end - at - (at == begin));
      children += random_phrase(random, std::exchange(at, next), next);
    }
    const std::size_t choice = random.below(4);
    if (choice == 0) return children;
    return choice == 1 ? concat(" (S (VP", children, "))")
                       : concat(choice == 2 ? " (NP" : " (VP", children, ")");
  }

  static std::size_t words_in(CellsView input) {
    const std::size_t words = input.shape().rows;
    if (words > 0 && input.has_text() && input.shape() == Shape{words, 2}) return words;
    throw InputError("a sentence needs a word and a tag for each token");
  }
  bool too_long(CellsView input) const { return words_in(input) > longest_; }

  static std::string text_of(CellsView target) {
    target.expect(1, "a tree");
    return target.text(0);
  }
  static Reading read_fitting(CellsView input, std::string_view text) {
    Reading tree = read_brackets(text);
    if (tree.words == words_in(input)) return tree;
    throw InputError(concat("the tree has ", tree.words, " words, and its sentence ", words_in(input)));
  }

  sdk::Host host_;
  std::size_t longest_;
  Treebank treebank_;
  Grammar grammar_;
};

}  // namespace
}  // namespace bary::tree

BARY_EXPORT_SPACE(bary::tree::Tree)
