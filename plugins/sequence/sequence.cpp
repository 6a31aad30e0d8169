// A tag for each token. An output is a column of tag codes, and the loss is the number of wrong ones.
#include <bary/sdk/matches.hpp>
#include <bary/sdk/objection.hpp>
#include <bary/space.hpp>

#include "bonus.hpp"
#include "chain.hpp"
#include "cuts.hpp"
#include "drawing.hpp"
#include "heads.hpp"
#include "marginals.hpp"
#include "strays.hpp"
#include "tags.hpp"
#include "tokens.hpp"

namespace bary::sequence {
namespace {

class Sequence {
 public:
  static constexpr sdk::About about{.name = "sequence",
                                    .summary = "a tag for each token: parts of speech, chunks, letters",
                                    .state_version = 3};
  static constexpr std::array options{
      sdk::integer("window", "", "the neighbours that a token sees on each side; 2 for text, otherwise 0"),
      sdk::choice("scheme", "auto|none", "auto",
                  "auto keeps BIO, IOB1 and BIOES predictions legal, and refuses stray tags"),
      sdk::integer(
          "cut", "",
          "ssvm, perceptron: learn from a sequence of more tokens in pieces; 200 if unset, 0 for never"),
      sdk::number(
          "bonus", "",
          "that each chunk earns in decoding; if unset, the best for the chunk F1 of held-out examples")};

  explicit Sequence(const sdk::Settings& settings)
      : host_(settings.host()), constrained_(settings.text("scheme") == "auto") {
    constexpr double kWidestWindow = 20;
    if (settings.has("cut")) longest_whole_ = settings.number("cut");
    if (longest_whole_ < 0) throw InputError("cut must be a number of tokens, or 0 for never");
    if (settings.has("bonus")) given_bonus_ = settings.number("bonus");
    if (!settings.has("window")) return;
    const double window = settings.number("window");
    if (window < 0 || window > kWidestWindow)
      throw InputError(concat("the window may be 0 to ", kWidestWindow));
    window_ = static_cast<std::size_t>(window);
  }

  // ---- State ----

  void observe(CellsView input, CellsView target) {
    adopt(TokenKind::of(input));
    require_one_each(input, target.shape());
    heads_.observe(target);
    std::pair<std::string, std::string> pair;
    for (std::size_t t = 0; t <= target.size(); ++t) {
      pair.first = std::exchange(pair.second, t < target.size() ? tag_in(target, t) : "");
      ++pairs_[pair];
    }
  }
  void save(ByteWriter& state) const { save_with(bonus_, state); }
  void merge(ByteReader& state) {
    const TokenKind kind{static_cast<TokenKind::Content>(state.read<std::uint8_t>()),
                         state.read<std::size_t>()};
    ByteReader::require(kind.content <= TokenKind::Content::attributes);
    if (kind.columns > 0) adopt(kind);
    for (const auto& [pair, count] : state.read<TagPairs>()) pairs_[pair] += count;
    version_one_ |= state.version() < 2 || state.read<bool>();
    if (state.version() >= 2) heads_.merge(state);
    if (state.version() >= 3) bonus_ = state.read<double>();
    ByteReader::require(std::isfinite(bonus_));
  }
  void freeze() {
    tags_ = Tags(pairs_, constrained_);
    if (constrained_ && !version_one_) strays_ = Strays(pairs_);
    if (given_bonus_ && *given_bonus_ != 0 && !tags_.mark_chunks())
      throw InputError("these tags mark no chunks, so a bonus has no effect; leave it out");
    bonus_ = given_bonus_.value_or(bonus_);
    if (tags_.illegal_training_steps() == 0) return;
    host_.note(concat("the training tags break the ", tags_.scheme_name(), " scheme ",
                      tags_.illegal_training_steps(), " time(s); predictions never do, unless scheme=none"));
  }

  // ---- Whole sequences ----

  Array read(CellsView input, CellsView target) const {
    require_one_each(input, target.shape());
    if (constrained_ && heads_.recognised()) {
      throw InputError(
          "the tags are the heads of dependency trees, and a tagger's output would be no tree. "
          "Use the space 'dependency'; if they are tags after all, set scheme=none");
    }
    Array codes = Array::filled(target.shape());
    for (std::size_t t = 0; t < codes.size(); ++t) {
      const std::string tag = tag_in(target, t);
      strays_.refuse(tag);
      codes[t] = tags_.code(tag);
    }
    return codes;
  }
  Cells write(ArrayView output) const {
    Cells names;
    for (const double code : output) names.add(tags_.name(code));
    names.reshape({output.size(), 1});
    return names;
  }
  static double loss(ArrayView z, ArrayView y) {
    if (z.size() != y.size()) throw InputError(concat(z.size(), " tags cannot be compared with ", y.size()));
    return std::inner_product(z.begin(), z.end(), y.begin(), 0.0, std::plus(), std::not_equal_to());
  }

  // ---- Tokens ----

  static PartList parts(CellsView input, ArrayView /*output*/) { return {indices(input.shape().rows)}; }
  Features features(CellsView input, std::span<const std::size_t> tokens) const {
    require_kind(TokenKind::of(input));
    return token_features(input, tokens, window_.value_or(kind_.content == TokenKind::Content::text ? 2 : 0));
  }
  static std::array<std::size_t, 1> part_rows(CellsView /*input*/, std::size_t token) { return {token}; }
  static std::vector<Array> part_outputs(CellsView /*input*/, ArrayView output,
                                         std::span<const std::size_t> tokens) {
    std::vector<Array> codes;
    for (const std::size_t t : tokens) codes.push_back({output[t]});
    return codes;
  }

  // [z ≠ y] = 1 − ⟨e(z), e(y)⟩, with e one-hot.
  std::optional<Layout> layout() const { return Layout{.width = tags_.size(), .group = tags_.size()}; }
  double embed(ArrayView y, std::span<double> phi) const {
    if (tags_.known(y[0])) phi[static_cast<std::size_t>(y[0])] = 1;
    return 0;
  }
  Decoded decode(const sdk::Query& query) const { return fewest_wrong(shares_of(query), 0, query.wanted()); }

  // ---- Scores ----

  std::optional<Widths> widths() const { return Widths{tags_.size(), tags_.barriers().size()}; }

  // A tag that training never saw has no terms.
  std::vector<Term> joint(ArrayView output) const {
    const std::size_t edge = tags_.size();
    std::vector<Term> terms;
    terms.reserve(2 * output.size() + 1);
    std::optional<std::size_t> before = edge;
    for (std::size_t t = 0; t < output.size(); ++t) {
      const auto tag = tags_.known(output[t]) ? std::optional<std::size_t>(output[t]) : std::nullopt;
      if (tag) terms.push_back({t, *tag, 1});
      if (tag && before) terms.push_back({kShared, *before * (edge + 1) + *tag, 1});
      before = tag;
    }
    if (before) terms.push_back({kShared, *before * (edge + 1) + edge, 1});
    return terms;
  }

  // Over the legal sequences and the truth, which may not be one.
  Decoded search(const sdk::Query& query, const Goal& goal) const {
    Chain chain = chain_of(query, goal.shared, tags_.barriers());
    if (goal.mode == Mode::plain)
      return best_paths(with_bonus(std::move(chain), tags_, bonus_), query.wanted());

    require_one_each(query.input(), {goal.truth.size(), 1});
    double truth_score = 0;
    for (const Term& term : joint(goal.truth)) {
      truth_score += term.part == kShared ? goal.shared[term.column]
                                          : chain.emissions[term.part * chain.tags + term.column];
    }
    if (goal.mode == Mode::slack) return most_violating_path(chain, goal.truth, truth_score);

    for (double& emission : chain.emissions) emission += 1;
    for (std::size_t t = 0; t < goal.truth.size(); ++t) {
      if (tags_.known(goal.truth[t]))
        chain.emissions[t * chain.tags + static_cast<std::size_t>(goal.truth[t])] -= 1;
    }
    Decoded best = best_path(chain);
    return best.objective >= truth_score ? std::move(best) : Decoded{Array(goal.truth), truth_score};
  }

  std::vector<std::size_t> cuts(CellsView /*input*/, ArrayView output) const {
    const bool is_long = longest_whole_ > 0 && static_cast<double>(output.size()) > longest_whole_;
    return is_long ? cuts_between(tags_, output) : std::vector<std::size_t>();
  }

  // ---- Marginals ----

  // A training sequence must have a probability, even if it breaks the scheme.
  double expect(const sdk::Query& query, std::span<const double> shared, Moments moments) const {
    return marginals(chain_of(query, shared, tags_.lenient_barriers()), moments.blocks, moments.shared);
  }

  // The legal sequence with the fewest wrong tags on average: Σₜ 1 − p(zₜ).
  Decoded least_risk(const sdk::Query& query, std::span<const double> shared) const {
    const Chain rights = marginals_of(query, shared);
    return fewest_wrong(rights, static_cast<double>(rights.length()), query.wanted());
  }

  static std::size_t listed_outputs() { return 0; }

  // ---- Labels ----

  static bool labels_are_exclusive() { return true; }
  Cells label_names(CellsView /*targets*/) const { return tags_.names(); }
  Array labels_of(ArrayView output) const {
    Array positions(output);
    std::ranges::replace_if(
        positions, [&](double code) { return !tags_.known(code); }, -1);
    return positions;
  }
  Array label_evidence(const sdk::Query& query, EvidenceSource source, std::span<const double> shared) const {
    Array evidence = Array::filled({query.input().shape().rows, tags_.size()});
    if (source == EvidenceSource::field) {
      marginals(chain_of(query, shared, tags_.lenient_barriers()), {evidence.data(), evidence.size()}, {});
    } else if (source == EvidenceSource::scores) {
      std::ranges::copy(max_marginals(chain_of(query, shared, tags_.barriers())), evidence.begin());
    } else {
      const std::vector<double> rows = pull_tokens(query);
      for (std::size_t t = 0; t < evidence.shape().rows; ++t)
        std::copy_n(&rows[t * query.width()], tags_.size(), &evidence[t * tags_.size()]);
    }
    return evidence;
  }

  // ---- Chunks ----

  bool marks_spans() const { return tags_.mark_chunks(); }
  std::vector<Span> spans_of(ArrayView output, ArrayView probabilities) const {
    std::vector<Span> spans;
    for (const Chunk& chunk : marks_spans() ? tags_.chunks(output) : std::vector<Chunk>()) {
      spans.push_back({chunk.begin, chunk.end, tags_.type_name(chunk),
                       probabilities.size() > 0 ? probability_of(chunk, output, probabilities) : kNaN});
    }
    return spans;
  }

  bool corrects() const { return !given_bonus_; }
  std::size_t correction_counters() const { return tags_.mark_chunks() ? kBonusCounters : 0; }
  void count_held_out(const sdk::HeldOutExample& example, std::span<double> totals) const {
    const auto& [query, source, shared, truth, weight] = example;
    const Chain chain = source == EvidenceSource::fold    ? shares_of(query)
                        : source == EvidenceSource::field ? marginals_of(query, shared)
                                                          : chain_of(query, shared, tags_.barriers());
    count_bonuses(chain, tags_, truth, weight, totals);
  }
  void save_corrected(std::span<const double> totals, ByteWriter& state) const {
    save_with(best_bonus(totals), state);
  }

  // ---- Judging ----

  static std::size_t counters() { return kChunks + sdk::kMatchCounters; }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    const double errors = loss(z, y);
    totals[kSequences] += 1;
    totals[kRightSequences] += errors == 0;
    totals[kTokens] += y.size();
    totals[kRightTokens] += y.size() - errors;
    totals[kKnownTokens] += std::count_if(y.begin(), y.end(), [&](double code) { return tags_.known(code); });
    if (tags_.mark_chunks()) sdk::count_matches(tags_.chunks(z), tags_.chunks(y), totals.subspan(kChunks));
  }
  Metrics finish(std::span<const double> totals) const {
    Metrics figures{{"accuracy", totals[kRightTokens] / totals[kTokens]},
                    {"exact_match", totals[kRightSequences] / totals[kSequences]}};
    if (tags_.mark_chunks()) sdk::report_matches("chunk", totals.subspan(kChunks), figures);
    if (totals[kKnownTokens] == 0) figures.push_back(sdk::none_was_seen("tag", tags_.name(0)));
    return figures;
  }

  Drawing draw(CellsView input, ArrayView output) const {
    Cells names;
    for (const double code : output) names.add(tags_.known(code) ? tags_.name(code) : "?");
    return tags_under_words(input, kind_.content == TokenKind::Content::text, names);
  }

  // One of three short sentences, with legal BIO tags.
  static Sample sample(Random& random) {
    constexpr std::array kWords{"Ada", "met", "Charles", "Babbage"};
    constexpr std::array kTags{"O", "B-X", "B-Y", "I-X", "I-Y"};
    const std::size_t length = std::array{1, 3, 4}.at(random.below(3));
    Sample sample;
    for (std::size_t t = 0, tag = 0; t < length; ++t) {
      const std::size_t inside = tag > 2 ? tag : tag + 2;
      tag = random.below(tag == 0 ? 3 : 4);
      if (tag == 3) tag = inside;
      sample.input.add(kWords.at(t));
      sample.target.add(kTags.at(tag));
    }
    sample.input.reshape({length, 1});
    sample.target.reshape({length, 1});
    return sample;
  }

  Traits traits() const {
    return {.scale = kind_.content == TokenKind::Content::numbers ? nullptr : "none",
            .ragged = true,
            .form = Form::sequences,
            .learner = "ssvm",
            .headline = tags_.mark_chunks() ? "finds the chunks with an F1 of {chunk_f1%}"
                                            : "is right on {accuracy%} of the tokens"};
  }

 private:
  enum Counter { kSequences, kRightSequences, kTokens, kRightTokens, kKnownTokens, kChunks };

  void save_with(double bonus, ByteWriter& state) const {
    state(static_cast<std::uint8_t>(kind_.content), kind_.columns, pairs_, version_one_);
    heads_.save(state);
    state(bonus);
  }

  // The best paths, each with `total` less its score as the objective. The bonus is no part of that.
  Decoded fewest_wrong(const Chain& rights, double total, std::size_t wanted) const {
    Decoded best = best_paths(with_bonus(rights, tags_, bonus_), wanted);
    const auto settle = [&](Decoded& path) {
      const double earned = bonus_ == 0 ? 0 : bonus_ * static_cast<double>(tags_.chunks(path.output).size());
      path.objective = total - (path.objective - earned);
    };
    settle(best);
    std::ranges::for_each(best.runners_up, settle);
    return best;
  }

  // The tags of a chunk stand or fall together, so it is about as likely as the least likely of its demands:
  // each of its tags, and that the next one does not continue it.
  double probability_of(const Chunk& chunk, ArrayView codes, ArrayView probabilities) const {
    const Shape shape{codes.size(), tags_.size()};
    if (probabilities.shape() != shape) throw InputError("the probabilities are not those of these tokens");
    double least = 1;
    for (std::size_t t = chunk.begin; t < chunk.end; ++t) {
      if (!tags_.known(codes[t])) return 0;
      least = std::min(least, probabilities[shape.index(t, static_cast<std::size_t>(codes[t]))]);
    }
    if (chunk.end == codes.size()) return least;
    double goes_on = 0;
    for (std::size_t tag = 0; tag < tags_.size(); ++tag) {
      if (tags_.continues_chunk(static_cast<std::size_t>(codes[chunk.end - 1]), tag))
        goes_on += probabilities[shape.index(chunk.end, tag)];
    }
    return std::clamp(1 - goes_on, 0.0, least);
  }

  std::string tag_in(CellsView target, std::size_t t) const {
    const std::string text = target.text(t);
    std::string tag = version_one_ ? sdk::canonical_label(text) : std::string(trim(text));
    if (tag.empty()) throw InputError(concat("token ", t + 1, " of this sequence has no tag"));
    return tag;
  }

  static void require_one_each(CellsView input, Shape tags) {
    if (tags == Shape{input.shape().rows, 1}) return;
    throw InputError(
        concat(input.shape().rows, " tokens need one column of as many tags, not ", tags.text()));
  }

  void require_kind(TokenKind kind) const {
    if (kind == kind_) return;
    throw InputError(
        concat("these tokens are ", kind.describe(), ", and those of training are ", kind_.describe()));
  }

  void adopt(TokenKind kind) {
    if (kind_.columns == 0) kind_ = kind;
    require_kind(kind);
  }

  std::vector<double> pull_tokens(const sdk::Query& query) const {
    require_kind(TokenKind::of(query.input()));
    return query.pull(indices(query.input().shape().rows));
  }

  Chain chain_of(const sdk::Query& query, std::span<const double> shared,
                 std::vector<double> barriers) const {
    for (std::size_t k = 0; k < barriers.size(); ++k) barriers[k] += shared[k];
    return {tags_.size(), pull_tokens(query), std::move(barriers)};
  }

  // Of a fold: each tag's weight less the whole.
  Chain shares_of(const sdk::Query& query) const {
    const std::vector<double> rows = pull_tokens(query);
    Chain chain{tags_.size(), {}, tags_.barriers()};
    for (std::size_t at = 0; at < rows.size(); at += query.width()) {
      const Folded token({&rows[at], query.width()});
      for (const double share : token.phi) chain.emissions.push_back(share - token.mass);
    }
    return chain;
  }

  // Of a field: each tag's probability.
  Chain marginals_of(const sdk::Query& query, std::span<const double> shared) const {
    Chain chain{tags_.size(), std::vector<double>(query.input().shape().rows * tags_.size()),
                tags_.barriers()};
    marginals(chain_of(query, shared, tags_.lenient_barriers()), chain.emissions, {});
    return chain;
  }

  sdk::Host host_;
  bool constrained_;
  std::optional<std::size_t> window_;
  double longest_whole_ = 200;
  std::optional<double> given_bonus_;
  double bonus_ = 0;
  TokenKind kind_;
  TagPairs pairs_;
  Heads heads_;
  bool version_one_ = false;  // of the state: it may hold strays, and a number is one tag in any spelling
  Tags tags_;
  Strays strays_;
};

}  // namespace
}  // namespace bary::sequence

BARY_EXPORT_SPACE(bary::sequence::Sequence)
