#include "spans.hpp"

#include <bit>

#include <bary/sdk/words.hpp>

#include "notation.hpp"

namespace bary::tree {
namespace {

using sdk::Hash;
using sdk::HashedRows;

enum RowKind : Hash { kOpening, kClosing, kSplit, kSingleWord, kSpan };

// Verbs, conjunctions, commas and other signs say most about what a long span is.
enum Landmark { kVerb, kConjunction, kComma, kSign, kLandmarks };

struct Token {
  sdk::Word word;
  Hash tag = 0;
  std::array<std::size_t, kLandmarks> landmarks_before{};
};

// By the Penn and the universal tags.
Landmark landmark_of(std::string_view tag) {
  if (tag.starts_with('V') || tag == "MD" || tag == "AUX") return kVerb;
  if (tag.starts_with("CC")) return kConjunction;
  if (tag == ",") return kComma;
  return tag == ":" || tag == "." || tag == "PUNCT" || tag.starts_with('-') ? kSign : kLandmarks;
}

class Sentence {
 public:
  explicit Sentence(CellsView cells) : tokens_(cells.shape().rows + 2 * kMargin) {
    for (std::size_t t = 0; t < cells.shape().rows; ++t) {
      const std::string tag = escaped(sdk::spelling(cells, 2 * t + 1));
      Token* token = &tokens_[kMargin + t];
      token->word = sdk::Word(escaped(sdk::spelling(cells, 2 * t)));
      token->tag = sdk::hash_of(tag);
      token[1].landmarks_before = token->landmarks_before;
      if (const Landmark landmark = landmark_of(tag); landmark != kLandmarks)
        ++token[1].landmarks_before[landmark];
    }
  }

  // The gap before the token at `position`.
  void describe_gap(std::size_t position, HashedRows& rows) const {
    const Token* t = &tokens_[kMargin + position];
    for (const int d : {-2, -1, 0, 1}) rows.add(t[d].tag);
    for (const int d : {-2, -1, 0}) rows.add(t[d].tag, t[d + 1].tag);
    for (const int d : {-2, -1}) rows.add(t[d].tag, t[d + 1].tag, t[d + 2].tag);
    for (const int d : {-2, -1, 0, 1}) rows.add(t[d].word.folded);
    for (const int d : {-1, 0}) rows.add(t[d].word.suffixes[2], t[d].tag);
    rows.add(t[-1].word.folded, t[0].tag);
    rows.add(t[-1].tag, t[0].word.folded);
    rows.add(t[-1].word.folded, t[0].word.folded);
    rows.add(t[-1].word.shape, t[0].word.shape);
  }

  void describe_word(std::size_t position, HashedRows& rows) const {
    const Token* t = &tokens_[kMargin + position];
    rows.add(t->tag);
    rows.add(t->tag, t->word.folded);
    for (const int d : {-1, 1}) rows.add(t->tag, t[d].tag);
    rows.add(t[-1].tag, t->tag, t[1].tag);
  }

  void describe_span(std::size_t begin, std::size_t end, HashedRows& rows) const {
    const Token* first = &tokens_[kMargin + begin];
    const Token* last = &tokens_[kMargin + end - 1];
    const std::size_t length = end - begin;
    const Hash size = length <= 4 ? length : 2 + std::bit_width(length - 1);
    Hash inside = 0;
    for (std::size_t k = 0; k < kLandmarks; ++k)
      inside =
          3 * inside + std::min<std::size_t>(last[1].landmarks_before[k] - first->landmarks_before[k], 2);
    Hash tags = sdk::kEmptyHash;
    for (const Token* t = first; t <= last && length <= 5; ++t) tags = sdk::extend(tags, t->tag);
    rows.add(tags, size);
    rows.add(first->tag, last->tag);
    rows.add(first[-1].tag, last[1].tag);
    rows.add(first[-1].tag, first->tag, last[1].tag);
    rows.add(first->tag, last->tag, last[1].tag);
    rows.add(first[-1].tag, first->tag, size);
    rows.add(last->tag, last[1].tag, size);
    rows.add(first->tag, inside);
    rows.add(last[1].tag, inside);
  }

 private:
  static constexpr std::size_t kMargin = 2;

  std::vector<Token> tokens_;
};

}  // namespace

Features span_features(CellsView sentence, std::span<const std::size_t> parts) {
  const Spans spans{sentence.shape().rows};
  const Sentence described(sentence);
  HashedRows rows;
  std::size_t begin = 0;
  for (const std::size_t part : parts) {
    if (part >= spans.parts()) throw Error(concat("there is no part ", part));
    const Hash kind = part < spans.span(0, 1) ? part % 4 : kSpan;
    rows.begin_row(kind);
    if (kind == kSpan) {
      if (part < spans.span(begin, begin + 1)) begin = 0;
      while (part > spans.span(begin, spans.words)) ++begin;
      described.describe_span(begin, begin + 1 + part - spans.span(begin, begin + 1), rows);
    } else if (kind == kSingleWord) {
      described.describe_word(part / 4, rows);
    } else {
      described.describe_gap(part / 4 + (kind == kClosing), rows);
    }
    rows.end_row();
  }
  return rows.take();
}

}  // namespace bary::tree
