// The features of the pieces of a tree. Saved models depend on these very templates, and on their order.
//
// The parts that the host sees are the words, and a word's block scores it as the head or the dependent of an
// arc. There are n² arcs and n³ pairs of siblings, which are too many to have rows of their own. So their
// features are hashed into the shared scores, where a search looks them up as it needs them.
#pragma once

#include <bit>
#include <functional>

#include "heads.hpp"
#include "sentence.hpp"

namespace bary::dependency {

enum class Side { left, right };
enum class Role { head, dependent };
// What is scored, each with those before it.
enum class Scope { arcs, siblings, grandparents };

inline Side side_of(std::size_t h, std::size_t d) { return d < h ? Side::left : Side::right; }

// Of 1, 2, 3, 4, up to 6, up to 10, up to 18, and more.
inline constexpr std::size_t kLengths = 8;
inline std::size_t length_class(std::size_t a, std::size_t b) {
  const std::size_t length = a < b ? b - a : a - b;
  return length <= 4 ? length - 1 : std::min<std::size_t>(2 + std::bit_width(length - 3), kLengths - 1);
}

// Where the scores lie.
class Columns {
 public:
  Columns() = default;
  Columns(const Relations& relations, const Lexicon& lexicon)
      : relations_(relations.size()),
        tag_classes_(lexicon.tag_classes() + 1),
        slots_(kSlotsPerToken * std::clamp(lexicon.tokens(), kFewestTokens, kMostTokens)) {}

  Widths widths() const { return {4 * group_width(), slots_ + std::max(relations_, 1 + kLengths)}; }

  // A word's block has a group for each role and each side of the head. In it are a column for each relation,
  // for each class of the tag at the arc's other end, and for each class of its length.
  std::size_t by_relation(Role role, Side side) const {
    return (2 * static_cast<std::size_t>(role) + static_cast<std::size_t>(side)) * group_width();
  }
  std::size_t by_tag(Role role, Side side) const { return by_relation(role, side) + relations_; }
  std::size_t by_length(Role role, Side side) const { return by_tag(role, side) + tag_classes_; }

  // Of a feature among the shared scores. It may be the first of a run, by length or by relation.
  std::size_t slot(Hash feature) const { return (feature >> 32) * slots_ >> 32; }

 private:
  static constexpr std::size_t kSlotsPerToken = 32;
  static constexpr std::size_t kFewestTokens = 16;
  static constexpr std::size_t kMostTokens = 1 << 17;

  std::size_t group_width() const { return relations_ + tag_classes_ + kLengths; }

  std::size_t relations_ = 0;
  std::size_t tag_classes_ = 0;
  std::size_t slots_ = 0;
};

// Each function calls visit(slot) for each feature of one piece.
class Templates {
  enum Piece : Hash {
    kArc,
    kBetween,
    kRelation,
    kNeighbours,
    kSiblings,
    kEnd,
    kGrandparent,
    kRelationByDependent,
    kCrossed
  };

  // The n-th call is the n-th template of its piece. The values are hashes already, so a polynomial mixes
  // them.
  template <class Visit>
  struct Adder {
    static constexpr Hash kOdd = 0x9e3779b97f4a7c15;

    const Columns& columns;
    Hash next_template;
    Visit visit;

    template <class... Values>
    [[gnu::always_inline]] auto operator()(Values... values) {
      Hash feature = next_template++ * sdk::kEmptyHash;
      ((feature = (feature + values) * kOdd), ...);
      return visit(columns.slot(feature));
    }
  };
  template <class Visit>
  Adder<Visit> adder(Piece piece, Side side, Visit visit) const {
    return {columns_, sdk::extend(sdk::kEmptyHash, 2 * piece + static_cast<Hash>(side)), visit};
  }

 public:
  Templates(const Sentence& sentence, const Columns& columns) : sentence_(sentence), columns_(columns) {}

  // Each counts alone, and by the arc's length.
  template <class Visit>
  void arc(std::size_t head, std::size_t dependent, Visit visit) const {
    const Token* h = sentence_.at(head);
    const Token* d = sentence_.at(dependent);
    const std::size_t length = length_class(head, dependent);
    auto add = adder(kArc, side_of(head, dependent), [&](std::size_t slot) {
      visit(slot);
      visit(slot + 1 + length);
    });
    add(h->tag, d->tag);
    add(h->fine, d->fine);
    add(h->word, d->tag);
    add(h->tag, d->word);
    add(h->word, d->word);
    add(h->stem, d->fine);
    add(h->fine, d->stem);
    add(h->ending, d->ending);
    for (const int near_h : {-1, 1}) {
      for (const int near_d : {-1, 1}) add(h->tag, d->tag, h[near_h].tag, d[near_d].tag);
    }
    for (const int near : {-1, 1}) {
      add(h->tag, d->tag, h[near].fine);
      add(h->tag, d->tag, d[near].fine);
      add(h->tag, d->fine, h[near].tag);
      add(h->fine, d->tag, d[near].tag);
    }
    for (std::size_t k = 0; k < h->others.size(); ++k) {
      add(h->others[k], d->others[k], h->tag, d->tag);
      add(h->others[k], h->tag, d->fine);
      add(h->fine, d->others[k], d->tag);
    }
    words_between(head, dependent, visit);
  }

  // Each is the first of a run, with a slot for each relation.
  std::array<std::size_t, 7> relation(std::size_t head, std::size_t dependent) const {
    const Token* h = sentence_.at(head);
    const Token* d = sentence_.at(dependent);
    auto slot = adder(kRelation, side_of(head, dependent), std::identity());
    return {slot(h->tag, d->tag, length_class(head, dependent)),
            slot(h->fine, d->fine),
            slot(h->word, d->tag),
            slot(h->tag, d->tag, d[-1].fine),
            slot(h->tag, d->tag, d[1].fine),
            slot(h->tag, d->tag, h[1].fine),
            slot(h->tag, d->tag, h[-1].fine)};
  }

  // Two dependents that follow each other outwards from their head. These features do not see the head, so
  // that they are looked up n² times.
  template <class Visit>
  void neighbours(std::size_t inner, std::size_t outer, Visit visit) const {
    const Token* s = sentence_.at(inner);
    const Token* d = sentence_.at(outer);
    auto add = adder(kNeighbours, side_of(inner, outer), visit);
    add(s->tag, d->tag);
    add(s->tag, d->tag, length_class(inner, outer));
    add(s->fine, d->fine);
    add(s->word, d->tag);
    add(s->tag, d->word);
  }

  // Those with their head. The first dependent follows the head itself.
  template <class Visit>
  void siblings(std::size_t head, std::size_t inner, std::size_t outer, Visit visit) const {
    const Token* h = sentence_.at(head);
    const Token* s = sentence_.at(inner == head ? kRoot : inner);
    const Token* d = sentence_.at(outer);
    auto add = adder(kSiblings, side_of(head, outer), visit);
    add(h->tag, s->tag, d->tag);
    add(h->tag, s->fine, d->fine);
  }

  // The last dependent on one side, or the head itself if it has none there.
  template <class Visit>
  void end(std::size_t head, std::size_t last, Side side, Visit visit) const {
    const Token* h = sentence_.at(head);
    const Token* s = sentence_.at(last == head ? kRoot : last);
    auto add = adder(kEnd, side, visit);
    add(h->tag, s->tag);
    add(h->fine, s->fine);
    add(h->word, s->tag);
  }

  // A chain of two arcs, such as that from a verb through a noun to its preposition.
  template <class Visit>
  void grandparent(std::size_t grand, std::size_t head, std::size_t dependent, Visit visit) const {
    const Token* g = sentence_.at(grand);
    const Token* h = sentence_.at(head);
    const Token* d = sentence_.at(dependent);
    const Hash shape =
        2 * static_cast<Hash>(side_of(grand, head)) + static_cast<Hash>(side_of(grand, dependent));
    auto add = adder(kGrandparent, side_of(head, dependent), visit);
    add(shape, g->tag, h->tag, d->tag);
    add(shape, g->tag, h->tag, d->fine);
    add(shape, g->fine, h->tag, d->fine);
    add(shape, g->word, h->tag, d->fine);
    add(shape, g->tag, h->word, d->fine);
    add(shape, g->tag, h->tag, d->fine, length_class(grand, head));
  }

  // What a dependent says of its head's own relation. Each is the first of a run.
  template <class Visit>
  void relation_by_dependent(std::size_t head, std::size_t dependent, Visit visit) const {
    const Token* h = sentence_.at(head);
    const Token* d = sentence_.at(dependent);
    auto add = adder(kRelationByDependent, side_of(head, dependent), visit);
    add(h->tag, d->tag);
    add(h->tag, d->fine);
  }

  // An arc that some other crosses, once for each of those.
  template <class Visit>
  void crossed(std::size_t head, std::size_t dependent, Visit visit) const {
    auto add = adder(kCrossed, side_of(head, dependent), visit);
    add();
    add(sentence_.at(head)->tag, sentence_.at(dependent)->tag);
  }

 private:
  // Each tag that occurs between the ends, and how often their own tags do.
  template <class Visit>
  void words_between(std::size_t head, std::size_t dependent, Visit visit) const {
    constexpr std::size_t kMostCounted = 3;
    const Token* h = sentence_.at(head);
    const Token* d = sentence_.at(dependent);
    auto add = adder(kBetween, side_of(head, dependent), visit);
    const auto [left, right] = std::minmax(head, dependent);
    std::size_t like_head = 0;
    std::size_t like_dependent = 0;
    for (std::size_t position = left + 1; position < right; ++position) {
      const Token* b = sentence_.at(position);
      like_head += b->tag == h->tag;
      like_dependent += b->tag == d->tag;
      auto add_first = add;  // the same template for every word
      if (b->last_alike <= left) add_first(h->tag, d->tag, b->tag);
    }
    like_head = std::min(like_head, kMostCounted);
    like_dependent = std::min(like_dependent, kMostCounted);
    add(h->tag, d->tag, like_head, like_dependent);
    add(h->tag, d->fine, like_head);
    add(h->fine, d->tag, like_dependent);
  }

  const Sentence& sentence_;
  const Columns& columns_;
};

}  // namespace bary::dependency
