// Labelled dependency trees over tagged sentences. An output has a row for each word, with its head and the
// number of its relation. The loss counts the words with a wrong head, and by half those with only a wrong
// relation.
#include <bary/space.hpp>

#include "climb.hpp"
#include "drawing.hpp"
#include "edmonds.hpp"
#include "eisner.hpp"

namespace bary::dependency {
namespace {

class Dependency {
 public:
  static constexpr sdk::About about{.name = "dependency",
                                    .summary = "a head and a relation for each word of a tagged sentence"};
  static constexpr std::array options{
      sdk::choice("scores", "arcs|siblings|grandparents", "grandparents",
                  "the pieces of a tree that are scored, each with those before it"),
      sdk::choice("crossing", "auto|yes|no", "auto", "whether arcs may cross; auto if some do in training"),
      sdk::integer("longest", "150",
                   "a sentence of more words is parsed in pieces, and is not learned from")};

  explicit Dependency(const sdk::Settings& settings)
      : host_(settings.host()),
        crossing_(settings.choice<Crossing>("crossing")),
        grammar_{.scope = settings.choice<Scope>("scores")} {
    constexpr double kHighestLimit = 1000;
    if (settings.positive("longest") > kHighestLimit)
      throw InputError(concat("longest may be ", kHighestLimit, " at most"));
    longest_ = static_cast<std::size_t>(settings.number("longest"));
  }

  // ---- State ----

  // A faulty tree is left for `read` to refuse, since the host then finds the line at fault.
  void observe(CellsView input, CellsView target) {
    require_targets(input, target.shape());
    treebank_.adopt_columns(input.shape().columns);
    Heads heads{kRoot};
    for (std::size_t row = 0; row < words_in(input); ++row) {
      heads.push_back(head_in(target, row).value_or(kRoot));
      ++(heads.back() == kRoot ? treebank_.root_relations
                               : treebank_.word_relations)[relation_in(target, row)];
      ++treebank_.words[sdk::Word(sdk::spelling(input, input.shape().index(row, 0))).folded];
      ++treebank_.tags[tag_in(input, row)];
    }
    if (!is_projective(heads)) ++treebank_.crossing_trees;
    if (too_long(input)) {
      host_.warn(concat("sentences of more than ", longest_,
                        " words are not learned from; the option longest sets the limit"));
    }
  }
  void save(ByteWriter& state) const { treebank_.save(state); }
  void merge(ByteReader& state) { treebank_.merge(state); }
  void freeze() {
    grammar_.relations = Relations(treebank_);
    grammar_.lexicon = Lexicon(treebank_);
    grammar_.columns = Columns(grammar_.relations, grammar_.lexicon);
  }

  // ---- Whole trees ----

  Array read(CellsView input, CellsView target) const {
    require_targets(input, target.shape());
    Tree tree{{kRoot}, {0}};
    for (std::size_t row = 0; row < words_in(input); ++row) {
      const auto head = head_in(target, row);
      if (!head) {
        throw InputError(concat("the head '", target.text(2 * row),
                                "' is neither 0 nor the position of a word in its sentence"));
      }
      const std::string relation = relation_in(target, row);
      if (relation.empty() || relation == "_") throw InputError("a word has a head and no relation");
      tree.heads.push_back(*head);
      tree.relations.push_back(grammar_.relations.number(relation));
    }
    if (const std::string fault = why_no_tree(tree.heads); !fault.empty())
      throw InputError("the sentence that begins here is no tree: " + fault);
    return output_of(tree);
  }
  Cells write(CellsView input, ArrayView output) const {
    const Tree tree = tree_of(input, output);
    Cells cells;
    for (std::size_t d = 1; d < tree.heads.size(); ++d) {
      cells.add(concat(tree.heads[d]));
      cells.add(grammar_.relations.name(tree.relations[d]));
    }
    cells.reshape(output.shape());
    return cells;
  }
  static double loss(ArrayView z, ArrayView y) {
    if (z.size() != y.size()) throw InputError("trees of different lengths cannot be compared");
    double sum = 0;
    for (std::size_t at = 0; at + 1 < z.size(); at += 2) {
      if (z[at] != y[at]) {
        sum += 1;
      } else if (z[at + 1] != y[at + 1]) {
        sum += kWrongRelation;
      }
    }
    return sum;
  }

  // ---- Scores ----

  // A sentence that is too long has no terms, so it teaches nothing.
  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(words_in(input))}; }
  Features features(CellsView input, std::span<const std::size_t> words) const {
    require_columns(input);
    return word_features(input, words, grammar_.lexicon);
  }
  static std::array<std::size_t, 1> part_rows(CellsView /*input*/, std::size_t word) { return {word}; }

  std::optional<Widths> widths() const { return grammar_.columns.widths(); }
  std::vector<Term> joint(CellsView input, ArrayView output) const {
    if (too_long(input)) return {};
    return terms_of(tree_of(input, output), Sentence(input, 0, words_in(input), grammar_.lexicon), grammar_);
  }

  // Over the trees that the space may predict and the truth, which may not be one.
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    const CellsView input = query.input();
    require_columns(input);
    if (goal.mode == Mode::slack) throw Error("this space has no search for slack rescaling");
    if (too_long(input)) {
      Array output =
          goal.mode == Mode::plain ? output_of(parse_in_pieces(query, goal.shared)) : Array(goal.truth);
      return {std::move(output), 0, Verdict::fallback};
    }
    const Sentence sentence(input, 0, words_in(input), grammar_.lexicon);
    const std::vector<double> blocks = query.pull(indices(sentence.words()));
    const auto truth = goal.mode == Mode::margin ? std::optional(tree_of(input, goal.truth)) : std::nullopt;
    const Scores scores(sentence, grammar_, blocks, goal.shared, truth ? &*truth : nullptr);
    const Tree tree = parse(scores);
    Decoded found{output_of(tree), scores.of(tree), is_exact() ? Verdict::exact : Verdict::heuristic};
    if (!truth) return found;
    found.objective += loss(found.output, goal.truth);
    const double truth_score = scores.of(*truth);
    return found.objective >= truth_score ? found : Decoded{Array(goal.truth), truth_score, found.verdict};
  }

  // ---- Judging ----

  // As the CoNLL 2018 shared task counts: punctuation too, and relations without their subtypes.
  static std::size_t counters() { return kCounters; }
  void count(CellsView input, ArrayView z, ArrayView y, std::span<double> totals) const {
    const Tree found = tree_of(input, z);
    const Tree truth = tree_of(input, y);
    std::size_t labelled = 0;
    for (std::size_t d = 1; d < truth.heads.size(); ++d) {
      if (found.heads[d] != truth.heads[d]) continue;
      totals[kAttached] += 1;
      labelled += grammar_.relations.agree_but_for_subtypes(found.relations[d], truth.relations[d]);
    }
    totals[kLabelled] += labelled;
    totals[kWords] += words_in(input);
    totals[kRightSentences] += labelled == words_in(input);
    totals[kSentences] += 1;
  }
  static Metrics finish(std::span<const double> totals) {
    return {{"uas", totals[kAttached] / totals[kWords]},
            {"las", totals[kLabelled] / totals[kWords]},
            {"exact_match", totals[kRightSentences] / totals[kSentences]}};
  }

  Drawing draw(CellsView input, ArrayView output) const {
    return draw_arcs(tree_of(input, output), input, grammar_.relations);
  }

  // One of four short sentences, under any tree.
  static Sample sample(Random& random) {
    constexpr std::array kText{"time", "NOUN", "flies", "VERB", "like", "ADP", "arrows", "NOUN"};
    const std::size_t words = 1 + random.below(4);
    const std::vector<std::size_t> order = random.permutation(words);
    Heads heads(words + 1, kRoot);
    for (std::size_t k = 1; k < words; ++k) heads[1 + order[k]] = 1 + order[random.below(k)];
    Sample sample;
    for (std::size_t d = 1; d <= words; ++d) {
      sample.input.add(kText.at(2 * d - 2));
      sample.input.add(kText.at(2 * d - 1));
      sample.target.add(concat(heads[d]));
      sample.target.add(heads[d] == kRoot ? "root" : std::array{"nsubj", "obl"}.at(random.below(2)));
    }
    sample.input.reshape({words, 2});
    sample.target.reshape({words, 2});
    return sample;
  }

  static Traits traits() {
    constexpr double kSearchOfWord = 4e4;  // some 25 arcs, each with a hundred lookups that miss the cache
    return {.scale = "none",
            .decode_cost = kSearchOfWord,
            .ragged = true,
            .form = Form::sequences,
            .learner = "ssvm",
            .headline = "finds both the head and the relation of {las%} of the words",
            .input_columns = "form,upos",
            .target_columns = "head,deprel",
            .token_targets = 2,
            .declines_slack = true};
  }

 private:
  enum class Crossing { automatic, yes, no };
  enum Counter { kSentences, kRightSentences, kWords, kAttached, kLabelled, kCounters };

  // ---- Parsing ----

  bool may_cross() const {
    return crossing_ == Crossing::automatic ? treebank_.crossing_trees > 0 : crossing_ == Crossing::yes;
  }
  bool is_exact() const {
    return grammar_.scope == Scope::arcs || (grammar_.scope == Scope::siblings && !may_cross());
  }

  Tree parse(const Scores& scores) const {
    const bool by_edmonds = grammar_.scope == Scope::arcs && may_cross();
    Tree tree =
        with_best_relations(by_edmonds ? best_tree(scores.arcs()) : best_projective_tree(scores), scores);
    return is_exact() ? tree : climb(std::move(tree), scores, may_cross());
  }

  // Pieces of equal length are parsed as sentences, and the top word of the first is the head of those of the
  // rest.
  Tree parse_in_pieces(const sdk::Query& query, std::span<const double> shared) const {
    const std::size_t words = words_in(query.input());
    host_.warn(
        concat("a sentence of ", words, " words is parsed in pieces; the limit is longest=", longest_));
    const std::vector<double> blocks = query.pull(indices(words));
    const std::size_t pieces = (words + longest_ - 1) / longest_;
    Tree whole{{kRoot}, {0}};
    std::size_t top = kRoot;
    for (std::size_t k = 0; k < pieces; ++k) {
      host_.stop_if_cancelled();
      const std::size_t first = k * words / pieces;
      const Sentence piece(query.input(), first, (k + 1) * words / pieces - first, grammar_.lexicon);
      const Tree tree =
          parse({piece, grammar_, std::span(blocks).subspan(first * query.width()), shared, nullptr});
      for (std::size_t d = 1; d <= piece.words(); ++d) {
        const bool is_top = tree.heads[d] == kRoot;
        whole.heads.push_back(is_top ? top : first + tree.heads[d]);
        whole.relations.push_back(is_top && k > 0 ? grammar_.relations.commonest() : tree.relations[d]);
        if (is_top && k == 0) top = d;
      }
    }
    return whole;
  }

  // ---- Cells and arrays ----

  static std::size_t words_in(CellsView input) {
    if (input.size() > 0 && input.has_text() && input.shape().channels == 1) return input.shape().rows;
    throw InputError(
        "a sentence needs the text of a word and its tag for each token, as in CoNLL-U; a table has only "
        "numbers");
  }
  bool too_long(CellsView input) const { return words_in(input) > longest_; }

  void require_columns(CellsView input) const {
    words_in(input);
    if (input.shape().columns == treebank_.columns) return;
    throw InputError(concat("these words have ", input.shape().columns, " columns, and those of training ",
                            treebank_.columns));
  }
  static void require_targets(CellsView input, Shape targets) {
    if (targets == Shape{words_in(input), 2}) return;
    throw InputError(
        concat(words_in(input), " words need a head and a relation each, not ", targets.text(), " cells"));
  }

  static bool is_below(double number, std::size_t end) {
    return number >= 0 && number < static_cast<double>(end) && number == std::floor(number);
  }
  static std::optional<std::size_t> head_in(CellsView target, std::size_t row) {
    const double head = parse_number(trim(target.text(2 * row)));
    if (!is_below(head, target.shape().rows + 1)) return std::nullopt;
    return static_cast<std::size_t>(head);
  }
  static std::string relation_in(CellsView target, std::size_t row) {
    return std::string(trim(target.text(2 * row + 1)));
  }

  static Array output_of(const Tree& tree) {
    Array output = Array::filled({tree.heads.size() - 1, 2});
    for (std::size_t d = 1; d < tree.heads.size(); ++d) {
      output[2 * d - 2] = static_cast<double>(tree.heads[d]);
      output[2 * d - 1] = static_cast<double>(tree.relations[d]);
    }
    return output;
  }
  // The array may come from a model file.
  Tree tree_of(CellsView input, ArrayView output) const {
    require_targets(input, output.shape());
    Tree tree{{kRoot}, {0}};
    for (std::size_t at = 0; at < output.size(); at += 2) {
      ByteReader::require(is_below(output[at], words_in(input) + 1));
      ByteReader::require(is_below(output[at + 1], grammar_.relations.numbers()));
      tree.heads.push_back(static_cast<std::size_t>(output[at]));
      tree.relations.push_back(static_cast<std::size_t>(output[at + 1]));
    }
    ByteReader::require(why_no_tree(tree.heads).empty());
    return tree;
  }

  sdk::Host host_;
  Crossing crossing_;
  std::size_t longest_;
  Treebank treebank_;
  Grammar grammar_;
};

}  // namespace
}  // namespace bary::dependency

BARY_EXPORT_SPACE(bary::dependency::Dependency)
