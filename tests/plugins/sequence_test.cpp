#include <bary/sdk/answers.hpp>
#include <bary/sdk/marginals.hpp>
#include <bary/sdk/words.hpp>

#include "support/scored.hpp"

using namespace bary;
using namespace bary::test;

namespace {

// The tags serve as their own words.
Sample tagged(std::string_view tags) { return {rows_of(tags), rows_of(tags)}; }

Space tagger(const std::vector<std::string>& lines, const Options& options = {}) {
  std::vector<Sample> examples(lines.size());
  std::transform(lines.begin(), lines.end(), examples.begin(), tagged);
  return frozen(observing("sequence", options, examples));
}

std::vector<std::string> all_sequences(std::string_view tags, std::size_t length) {
  std::vector<std::string> lines{""};
  for (std::size_t t = 0; t < length; ++t) {
    for (const std::string& line : std::exchange(lines, {})) {
      for (const auto tag : split(tags, " ")) lines.push_back(concat(line, " ", tag));
    }
  }
  return lines;
}

bool is_legal_bio(std::string_view line) {
  std::string_view before = "O";
  for (const auto tag : split(line, " ")) {
    if (tag[0] == 'I' && tag.substr(1) != before.substr(1)) return false;
    before = tag;
  }
  return true;
}

// The best sequence when each favoured tag scores 10, and the runners-up 1.
std::string best_when(const Space& space, std::string_view favoured, std::string_view runners_up) {
  Scored scored(space, rows_of(favoured));
  for (const auto& [line, score] : {std::pair(favoured, 10), {runners_up, 1}}) {
    for (const Term& term : sdk::joint_terms(space, scored.input, output_of(space, tagged(line)))) {
      if (term.part != kShared) scored.at(term) += score;
    }
  }
  return text_of(space, scored.input, scored.search().output);
}

// Against sums over the `legal` sequences.
void check_marginals(const Scored& scores, const std::vector<Array>& legal) {
  const Space& space = scores.space;
  Scored weights = scores;
  std::vector<double> chances;
  chances.reserve(legal.size());
  for (const Array& z : legal) chances.push_back(weights.score(sdk::joint_terms(space, scores.input, z)));
  const double top = *std::max_element(chances.begin(), chances.end());
  double sum = 0;
  for (double& chance : chances) sum += chance = std::exp(chance - top);

  Scored errors(space, scores.input);
  CHECK(sdk::expect(space, scores.input, scores.blocks, scores.shared, {errors.blocks, errors.shared}) ==
        doctest::Approx(top + std::log(sum)).epsilon(1e-10));
  for (std::size_t i = 0; i < legal.size(); ++i) {
    for (const Term& term : sdk::joint_terms(space, scores.input, legal[i]))
      errors.at(term) -= chances[i] / sum;
  }
  for (const auto* values : {&errors.blocks, &errors.shared})
    CHECK(std::all_of(values->begin(), values->end(), [](double error) { return std::abs(error) < 1e-9; }));

  const auto risk = [&](const Array& z) {
    const auto losses = space.losses({&z, 1}, legal);
    return std::inner_product(losses.begin(), losses.end(), chances.begin(), 0.0) / sum;
  };
  const Decoded found = sdk::least_risk(space, scores.query(), scores.shared).front();
  CHECK(std::count(legal.begin(), legal.end(), found.output) == 1);
  CHECK(found.objective == doctest::Approx(risk(found.output)));
  CHECK(std::all_of(legal.begin(), legal.end(),
                    [&](const Array& z) { return risk(z) > found.objective - 1e-9; }));
}

Features features_of(const Cells& input, const Options& options = {}) {
  Cells tags(Array::filled({input.shape().rows, 1}));
  return sdk::part_features(frozen(observing("sequence", options, {{input, tags}})), input,
                            indices(input.shape().rows));
}

}  // namespace

TEST_CASE("the laws hold for a wide window") { check_laws("sequence", {{"window", "5"}}); }

TEST_CASE("every search equals brute force") {
  for (const std::string tags : {"a", "a b c", "a b c d e", "O B-X I-X B-Y I-Y"}) {
    const Space space = tagger({tags});
    for (std::size_t length = 1; length <= (tags.size() > 5 ? 4 : 6); ++length) {
      std::vector<Array> legal;
      std::vector<Array> truths;
      const auto lines = all_sequences(tags, length);
      for (const std::string& line : lines) {
        truths.push_back(output_of(space, tagged(line)));
        if (is_legal_bio(line)) legal.push_back(truths.back());
      }
      Scored(space, rows_of(lines[0])).check_searches(legal, truths, 36);
    }
  }
}

TEST_CASE("the marginals and the least risk equal brute force, for scores of any size") {
  Random random(1);
  for (const std::string tags : {"a", "a b c", "O B-X I-X B-Y I-Y"}) {
    const Space space = tagger({tags});
    for (std::size_t length = 1; length <= (tags.size() > 5 ? 4 : 6); ++length) {
      std::vector<Array> legal;
      const auto lines = all_sequences(tags, length);
      for (const std::string& line : lines) {
        if (is_legal_bio(line)) legal.push_back(output_of(space, tagged(line)));
      }
      Scored scores(space, rows_of(lines[0]));
      for (const double size : {0.0, 1.0, 30.0, 100.0, 300.0, 3000.0}) {
        INFO(tags, ", length ", length, ", scores of size ", size);
        for (auto* values : {&scores.blocks, &scores.shared})
          std::generate(values->begin(), values->end(), [&] { return size * random.normal(); });
        check_marginals(scores, legal);
      }
    }
  }
}

TEST_CASE("a step that training takes has a probability, but is never predicted if it is illegal") {
  const Space space = tagger({"O B-X I-X O", "B-X O B-X", "O I-X"});
  Scored scores(space, rows_of("O I-X"));
  const auto terms = sdk::joint_terms(space, scores.input, output_of(space, tagged("O I-X")));
  for (const Term& term : terms) scores.at(term) = 20;
  Scored means = scores;
  CHECK(sdk::expect(space, scores.input, scores.blocks, scores.shared, {means.blocks, means.shared}) ==
        doctest::Approx(scores.score(terms)));
  CHECK(is_legal_bio(
      text_of(space, scores.input, sdk::least_risk(space, scores.query(), scores.shared)[0].output)));
}

TEST_CASE("predictions are legal in the scheme of the training tags") {
  CHECK(best_when(tagger({"O B-PER I-PER O"}), "O I-PER", "O B-PER") == "O B-PER");
  CHECK(best_when(tagger({"O B-PER I-PER O"}), "O I-PER", "B-PER I-PER") == "B-PER I-PER");
  CHECK(best_when(tagger({"O B-PER I-PER O"}, {{"scheme", "none"}}), "O I-PER", "O B-PER") == "O I-PER");
  CHECK(best_when(tagger({"O B I O"}), "O I", "O B") == "O B");

  const Space mostly_bio = tagger({"O B-PER I-PER O", "B-PER O B-PER", "O I-PER"});
  CHECK(best_when(mostly_bio, "O I-PER", "O B-PER") == "O B-PER");

  const Space iob1 = tagger({"O I-PER I-PER B-PER O I-PER"});
  CHECK(best_when(iob1, "O I-PER", "O O") == "O I-PER");
  CHECK(best_when(iob1, "O B-PER", "O I-PER") == "O I-PER");

  const Space bioes = tagger({"O B-PER I-PER E-PER S-PER"});
  CHECK(best_when(bioes, "O B-PER", "O S-PER") == "O S-PER");

  CHECK(best_when(tagger({"I B I O I"}), "O I", "O B") == "O I");
  CHECK(best_when(tagger({"B I A O"}), "O I", "O B") == "O I");
}

TEST_CASE("chunks are counted as conlleval counts them") {
  const Space space = tagger({"B-NP I-NP B-VP I-VP O B-LST"});
  // True: NP 1-2, VP 3, NP 5-6. Predicted: NP 1-2, VP 3-4, NP 5, NP 6.
  auto figures =
      figures_of(space, tagged("B-NP I-NP B-VP I-VP B-NP B-NP"), tagged("B-NP I-NP B-VP O B-NP I-NP"));
  CHECK(figures["loss"] == 2);
  CHECK(figures["accuracy"] == doctest::Approx(4.0 / 6));
  CHECK(figures["chunk_precision"] == doctest::Approx(1.0 / 4));
  CHECK(figures["chunk_recall"] == doctest::Approx(1.0 / 3));
  CHECK(figures["chunk_f1"] == doctest::Approx(2.0 / 7));
  CHECK(figures["exact_match"] == 0);

  // I- opens a chunk after O, and after another type.
  figures = figures_of(space, tagged("O B-NP B-VP I-VP"), tagged("O I-NP I-VP I-VP"));
  CHECK(figures["chunk_f1"] == 1);
  CHECK(figures["accuracy"] == 0.5);

  // Tags that training never saw still continue and open chunks.
  figures = figures_of(space, tagged("B-LST O B-NP O"), tagged("B-LST I-LST B-NP B-PP"));
  CHECK(figures["chunk_precision"] == doctest::Approx(1.0 / 2));
  CHECK(figures["chunk_recall"] == doctest::Approx(1.0 / 3));

  CHECK(figures_of(space, tagged("O"), tagged("O"))["chunk_f1"] == 0);
  CHECK(!figures_of(tagger({"DT NN"}), tagged("DT"), tagged("NN")).contains("chunk_f1"));
}

TEST_CASE("a word is known by its characters, not its bytes") {
  using sdk::Word;
  CHECK(Word("ÉCOLE").folded == Word("école").folded);
  CHECK(Word("Москва").folded == Word("москва").folded);
  CHECK(Word("Москва").shape == Word("Paris").shape);
  CHECK(Word("1984").folded == Word("2001").folded);
  CHECK(Word("Covid-19").shape != Word("Covid").shape);
  CHECK(Word("café").suffixes[1] != Word("thé").suffixes[1]);
  CHECK(Word("café").suffixes[0] == Word("thé").suffixes[0]);
  CHECK(Word("walking").suffixes[2] == Word("ing").suffixes[3]);
  CHECK(Word("unkind").prefixes[1] == Word("Undo").prefixes[1]);
  CHECK(Word("a\xf0").folded != Word("a").folded);
}

TEST_CASE("a token sees its window and no further") {
  const auto first_row = [](std::string_view words, const Options& options) {
    const Features rows = features_of(rows_of(words), options);
    return std::vector(rows.indices.data(), rows.indices.data() + rows.starts[1]);
  };
  CHECK(first_row("a b c d", {}) == first_row("a b c e", {}));
  CHECK(first_row("a b c d", {}) != first_row("a b e d", {}));
  CHECK(first_row("a b", {{"window", "0"}}) == first_row("a c", {{"window", "0"}}));

  Cells numbers(Array{1, 2, 3, 4});
  numbers.reshape({2, 2});
  CHECK(features_of(numbers).values == std::vector<float>{1, 2, 3, 4});
  CHECK(features_of(numbers, {{"window", "1"}}).values ==
        std::vector<float>{0, 0, 1, 2, 3, 4, 1, 2, 3, 4, 0, 0});
}

TEST_CASE("attributes are taken as given") {
  Cells lists{"\ta:b:2\ta:b:", "\t", "\ta:b:-0.5"};
  lists.reshape({3, 1});
  const Features rows = features_of(lists);
  CHECK(rows.starts == std::vector<std::size_t>{0, 1, 1, 2});
  CHECK(rows.values == std::vector<float>{3, -0.5});
  CHECK(rows.indices[0] == rows.indices[1]);
}

TEST_CASE("what does not fit is refused") {
  const Space space = tagger({"a b"});
  CHECK_FAILS_WITH(output_of(space, {rows_of("x y z"), rows_of("a b")}), "3 tokens need");
  CHECK_FAILS_WITH(Scored(space, rows_of("x y", 2)).search(), "2 columns of text");
  CHECK_FAILS_WITH(tagger({"a"}, {{"window", "-1"}}), "window");
}

TEST_CASE("the state merges, and survives damage") {
  check_state("sequence", {tagged("B-X I-X O"), tagged("O B-X")});
}

TEST_CASE("a stray among chunk tags is refused, in training and later") {
  const std::vector<std::string> sound(20, "B-PER I-PER O B-LOC O");
  for (const std::string stray : {"0", "o", "B_PER", "b-PER", "B-per", "PER", "B", "E-PER"}) {
    auto lines = sound;
    lines.push_back("O " + stray);
    CHECK_FAILS_WITH(output_of(tagger(lines), tagged(lines.back())), "the tag '" + stray + "'");
    CHECK_NOTHROW(output_of(tagger(lines), tagged(lines.front())));
    CHECK_NOTHROW(output_of(tagger(lines, {{"scheme", "none"}}), tagged(lines.back())));
  }
  CHECK_FAILS_WITH(output_of(tagger(sound), tagged("B-PER 0")), "write 'O'");
  CHECK_FAILS_WITH(output_of(tagger({"B-X I-X 0 0 0"}), tagged("0")), "write 'O'");
  CHECK_NOTHROW(output_of(tagger(sound), tagged("B-NEW O")));
  std::vector<std::string> bare(20, "B I O");
  bare.emplace_back("B 0");
  CHECK_FAILS_WITH(output_of(tagger(bare), tagged("0")), "write 'O'");
}

TEST_CASE("tags that mark no chunks have no strays") {
  for (const char* line : {"S E B V A RD", "NOUN VERB B-X", "0 0 0 1", "B 0 B 0", "I 0 B"})
    CHECK_NOTHROW(output_of(tagger({line}), tagged(line)));
}

TEST_CASE("heads are refused, and other numbers are tags as written") {
  CHECK_FAILS_WITH(output_of(tagger({"2 0 2", "3 3 0 3"}), tagged("2 0 2")), "'dependency'");
  CHECK_FAILS_WITH(output_of(tagger({"2:nsubj 0:root"}), tagged("0:root")), "'dependency'");
  CHECK_NOTHROW(output_of(tagger({"2 0 2"}, {{"scheme", "none"}}), tagged("2 0 2")));
  for (const char* line : {"0 1 2 3", "0 0 1 2 0", "2 1 0", "1.10 1.1 250.00"}) {
    const Space space = tagger({line});
    CHECK(text_of(space, rows_of(line), output_of(space, tagged(line))) == line);
  }
}

TEST_CASE("a long sequence is cut into legal pieces of many runs") {
  const auto repeated = [](const std::string& tags, std::size_t times) {
    return join(std::vector(times, tags), " ");
  };
  const auto cuts_in = [](const std::string& line, const Options& options) {
    const Space space = tagger({line}, options);
    return sdk::cuts_of(space, tagged(line).input, output_of(space, tagged(line)));
  };
  const std::string chunks = repeated("B-X I-X I-X I-X O", 100);
  const auto cuts = cuts_in(chunks, {});
  CHECK(cuts.size() >= 10);
  for (const std::size_t cut : cuts) CHECK(split(chunks, " ")[cut] != "I-X");
  CHECK(cuts_in(chunks, {{"cut", "0"}}).empty());
  CHECK(cuts_in(repeated("B-X I-X O", 60), {}).empty());
  CHECK(cuts_in(repeated(concat(repeated("a", 100), " ", repeated("b", 100)), 5), {}).empty());
}

TEST_CASE("the evidence for a tag is the score of the best legal sequence through it") {
  const Space space = tagger({"O B-X I-X", "B-X O O"});
  const sdk::Names tags = sdk::label_names(space);
  Scored scored(space, rows_of("a b c"));
  Random random(3);
  for (auto* scores : {&scored.blocks, &scored.shared})
    std::ranges::generate(*scores, [&] { return random.normal(); });
  std::vector<double> best(3 * tags.size(), -kInfinity);
  for (const std::string& line : all_sequences(join(tags, " "), 3)) {
    if (!is_legal_bio(line)) continue;
    const Array output = output_of(space, tagged(line));
    const double score = scored.score(sdk::joint_terms(space, scored.input, output));
    const sdk::LabelPositions own = sdk::labels_of(space, {&output, 1}, tags.size())[0];
    for (std::size_t t = 0; t < 3; ++t)
      best[t * tags.size() + own[t]] = std::max(best[t * tags.size() + own[t]], score);
  }
  const Array found =
      sdk::label_evidence(space, scored.query(), tags.size(), EvidenceSource::scores, scored.shared)[0];
  for (std::size_t k = 0; k < best.size(); ++k)
    CHECK((found[k] == best[k] || std::abs(found[k] - best[k]) < 1e-12));
}
