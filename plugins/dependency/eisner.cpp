// With siblings. For spans that reach either way from h:
//
//     complete(h, e)   = max over d of  incomplete(h, d) + complete(d, e) + end(h, d)
//     incomplete(h, d) = max over s of  incomplete(h, s) + between(s, d) + sibling(h, s, d) + arc(h, d)
//     between(a, b)    = max over r of  complete(a, r) + complete(b, r + 1)
//
// If d is the first dependent, then s is h, and complete(d, the word beside h) fills the gap.
#include "eisner.hpp"

namespace bary::dependency {
namespace {

class Chart {
 public:
  explicit Chart(const Scores& scores)
      : scores_(scores), words_(scores.words()), complete_(words_), incomplete_(words_), between_(words_) {
    for (std::size_t length = 1; length < words_; ++length) {
      for (std::size_t left = 1, right = 1 + length; right <= words_; ++left, ++right) {
        between_(left, right) = between_(right, left) = best_between(left, right).score;
        incomplete_(left, right) = best_incomplete(left, right).score;
        incomplete_(right, left) = best_incomplete(right, left).score;
        complete_(left, right) = best_complete(left, right, Side::right).score;
        complete_(right, left) = best_complete(right, left, Side::left).score;
      }
    }
  }

  // The choices on the way down are made again, which is cheaper than keeping them all.
  Heads best_heads() const {
    const auto as_top = [&](std::size_t d) {
      return scores_.arcs()(kRoot, d) + complete(d, 1, Side::left) + complete(d, words_, Side::right);
    };
    const std::size_t top = best_of(1, words_, as_top).position;
    Heads heads(words_ + 1, kRoot);
    trace_complete(top, 1, heads);
    trace_complete(top, words_, heads);
    return heads;
  }

 private:
  struct Choice {
    std::size_t position;
    double score;
  };

  // Over the positions from one to the other, in either order.
  template <class Score>
  static Choice best_of(std::size_t one, std::size_t other, Score score_at) {
    const auto [first, last] = std::minmax(one, other);
    Choice best{first, score_at(first)};
    for (std::size_t position = first + 1; position <= last; ++position) {
      const double score = score_at(position);
      if (score > best.score) best = {position, score};
    }
    return best;
  }

  static std::size_t beside(std::size_t word, std::size_t towards) {
    return word < towards ? word + 1 : word - 1;
  }

  double complete(std::size_t h, std::size_t e, Side side) const {
    return h == e ? scores_.end(h, h, side) : complete_(h, e);
  }

  Choice best_complete(std::size_t h, std::size_t e, Side side) const {
    return best_of(beside(h, e), e, [&](std::size_t d) {
      return incomplete_(h, d) + complete(d, e, side) + scores_.end(h, d, side);
    });
  }

  Choice best_incomplete(std::size_t h, std::size_t d) const {
    Choice best = best_of(h, beside(d, h), [&](std::size_t s) {
      const double inner =
          s == h ? complete(d, beside(h, d), side_of(d, h)) : incomplete_(h, s) + between_(s, d);
      return inner + scores_.sibling(h, s, d);
    });
    best.score += scores_.arcs()(h, d);
    return best;
  }

  Choice best_between(std::size_t left, std::size_t right) const {
    return best_of(left, right - 1, [&](std::size_t r) {
      return complete(left, r, Side::right) + complete(right, r + 1, Side::left);
    });
  }

  void trace_complete(std::size_t h, std::size_t e, Heads& heads) const {
    if (h == e) return;
    const std::size_t d = best_complete(h, e, side_of(h, e)).position;
    trace_incomplete(h, d, heads);
    trace_complete(d, e, heads);
  }

  void trace_incomplete(std::size_t h, std::size_t d, Heads& heads) const {
    heads[d] = h;
    const std::size_t s = best_incomplete(h, d).position;
    if (s == h) return trace_complete(d, beside(h, d), heads);
    trace_incomplete(h, s, heads);
    const auto [left, right] = std::minmax(s, d);
    const std::size_t r = best_between(left, right).position;
    trace_complete(left, r, heads);
    trace_complete(right, r + 1, heads);
  }

  const Scores& scores_;
  std::size_t words_;
  PairTable complete_;
  PairTable incomplete_;
  PairTable between_;
};

}  // namespace

Heads best_projective_tree(const Scores& scores) { return Chart(scores).best_heads(); }

}  // namespace bary::dependency
