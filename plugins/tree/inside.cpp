#include "inside.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "inside.cpp"
// clang-format off
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace bary::tree::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, Planes::kLanes>;
using Vector = hn::Vec<Tag>;

constexpr std::size_t kWidth = hn::MaxLanes(Tag());
struct alignas(kWidth * sizeof(double)) Lanes : std::array<double, kWidth> {};

HWY_INLINE Vector all(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Vector load(const double* first) { return hn::LoadU(Tag(), first); }
HWY_INLINE void store(Vector value, double* first) { hn::StoreU(value, Tag(), first); }

// Spans of one length do not depend on each other, so each lane has a span, and neighbouring lanes begin at
// neighbouring words. A hook is the best left child for one parent and right child, with its rule and its
// gap. The cubic loop is then over the hooks, which are far fewer than the rules.
class Pass {
 public:
  Pass(const Scores& scores, std::span<const Chain* const> truths, double lambda, Inside& inside)
      : scores_(scores),
        grammar_(scores.grammar),
        spans_(scores.spans),
        truths_(truths),
        lambda_(lambda),
        children_(inside.children),
        phrases_(inside.phrases),
        brackets_(grammar_.labels()),
        below_(grammar_.root() + 1),
        lefts_(grammar_.open() + 1),
        gaps_(below_.size()),
        next_words_(below_.size()),
        unfinished_(below_.size()),
        right_children_(below_.size()) {
    const auto& rules = grammar_.rules();
    for (std::size_t parent = 0; parent <= grammar_.root(); ++parent) {
      for (auto r = grammar_.first_rule(parent), after = grammar_.first_rule(parent + 1); r < after; ++r) {
        if (r + 1 < after && rules[r + 1].right == rules[r].right) continue;
        rights_.push_back(rules[r].right);
        first_rules_.push_back(r + 1);
      }
      first_hooks_.push_back(rights_.size());
    }
    hooks_.resize(rights_.size() * kWidth);
    // The score of a word on the right goes into the hook, since it depends on the parent.
    std::fill_n(phrases_.row(grammar_.word(), 1), spans_.words, 0);
  }

  // The right neighbour of a short span may lie in the same group, and then has to be waited for. That of a
  // longer span is finished, so its hooks are used up while they are in the cache.
  void run() {
    for (std::size_t group = (spans_.words + kWidth - 1) / kWidth; group-- > 0;) {
      first_ = group * kWidth;
      const std::size_t longest = spans_.words - first_;
      for (length_ = 1; length_ <= longest; ++length_) {
        for (std::size_t left = 1; left < std::min(length_, kWidth); ++left) join(left, length_ - left);
        gather();
        close();
        if (length_ < longest) hook();
        for (std::size_t right = 1; length_ >= kWidth && length_ + right <= longest; ++right)
          join(length_, right);
      }
    }
  }

 private:
  // Only the whole sentence can be the children of the root.
  std::size_t parents() const { return grammar_.root() + (first_ == 0); }
  std::size_t used_lanes() const { return std::min(kWidth, spans_.words + 1 - length_ - first_); }
  Lanes* hooks_of(std::size_t length) { return &hooks_[(std::min(length, kWidth) - 1) * rights_.size()]; }

  // Turns the blocks of the spans into lanes.
  HWY_NOINLINE void gather() {
    for (std::size_t parent = 0; parent < below_.size(); ++parent)
      store(load(children_.row(parent, length_) + first_), below_[parent].data());
    for (std::size_t lane = 0; lane < used_lanes(); ++lane) {
      const std::size_t begin = first_ + lane;
      const std::size_t end = begin + length_;
      const std::size_t next = std::min(end, spans_.words - 1);
      const double* opening = scores_.block(Spans::opening(begin));
      const double* closing = scores_.block(Spans::closing(end));
      const double* span = scores_.block(spans_.span(begin, end));
      const double* word = scores_.block(Spans::word(begin));
      const double* gap = scores_.block(Spans::split(next));
      const double* next_word = scores_.block(Spans::word(next));
      for (std::size_t label = 0; label < brackets_.size(); ++label)
        brackets_[label][lane] = opening[label] + closing[label] + span[label] + lambda_;
      for (std::size_t parent = 0; parent < below_.size(); ++parent) {
        if (length_ == 1) below_[parent][lane] = word[parent];
        gaps_[parent][lane] = gap[parent];
        next_words_[parent][lane] = next_word[parent];
        unfinished_[parent][lane] = span[grammar_.open_column(parent)];
      }
    }
  }

  // Raises the children of each parent to the best with a left and a right child of those lengths.
  HWY_NOINLINE void join(std::size_t left, std::size_t right) {
    const std::size_t plane = phrases_.plane();
    const double* row = phrases_.row(0, right) + first_ + left;
    Lanes* const children = right_children_.data();
    for (std::size_t symbol = 0, last = grammar_.word(); symbol <= last; ++symbol)
      store(load(row + symbol * plane), children[symbol].data());
    const Lanes* const hooks = hooks_of(left);
    const std::size_t* const rights = rights_.data();
    const auto joined = [&](std::size_t h) HWY_ATTR {
      return hn::Add(load(hooks[h].data()), load(children[rights[h]].data()));
    };
    double* best = children_.row(0, left + right) + first_;
    std::size_t h = 0;
    for (const std::size_t after : std::span(first_hooks_).subspan(1, parents())) {
      Vector even = joined(after - 1);
      Vector odd = even;
      for (; h + 1 < after; h += 2) {
        even = hn::Max(even, joined(h));
        odd = hn::Max(odd, joined(h + 1));
      }
      h = after;
      store(hn::Max(load(best), hn::Max(even, odd)), best);
      best += plane;
    }
  }

  // The best unary chain under each outermost label.
  HWY_NOINLINE void close() {
    std::array<std::pair<std::size_t, const Chain*>, kWidth> truths{};
    std::size_t true_lanes = 0;
    for (std::size_t lane = 0; lane < used_lanes(); ++lane) {
      const Chain* truth = truths_[spans_.cell(first_ + lane, first_ + lane + length_)];
      if (truth != nullptr) truths[true_lanes++] = {lane, truth};
    }
    for (std::size_t label = 0; label < grammar_.labels(); ++label)
      store(all(-kInfinity), lefts_[label].data());
    const Vector lanes = hn::Iota(Tag(), 0);
    const double* weights = scores_.shared.data() + grammar_.unary_weight(0, length_ == 1);
    for (std::size_t unary = 0; unary < grammar_.unaries().size(); ++unary) {
      const auto& [chain, labels] = grammar_.unaries()[unary];
      Vector score = hn::Add(all(weights[2 * unary]), load(below_[labels.back()].data()));
      for (const std::size_t label : labels) score = hn::Add(score, load(brackets_[label].data()));
      for (const auto& [lane, truth] : std::span(truths.data(), true_lanes)) {
        const Vector spared = all(2 * lambda_ * shared_labels(chain, *truth));
        score = hn::Sub(score, hn::IfThenElseZero(hn::Eq(lanes, all(lane)), spared));
      }
      double* best = lefts_[labels.front()].data();
      store(hn::Max(load(best), score), best);
    }
    for (std::size_t label = 0; label < grammar_.labels(); ++label)
      store(load(lefts_[label].data()), phrases_.row(label, length_) + first_);
  }

  HWY_NOINLINE void hook() {
    const Grammar::Rule* rules = grammar_.rules().data();
    const double* weights = scores_.shared.data();
    Lanes* const lefts = lefts_.data();
    Lanes* const hooks = hooks_of(length_);
    for (std::size_t parent = 0; parent < parents(); ++parent) {
      const Vector below = load(below_[parent].data());
      const Vector open = hn::Add(below, load(unfinished_[parent].data()));
      store(length_ == 1 ? below : all(-kInfinity), lefts[grammar_.word()].data());
      store(length_ == 1 ? all(-kInfinity) : open, lefts[grammar_.open()].data());
      for (std::size_t h = first_hooks_[parent], last = first_hooks_[parent + 1] - 1; h <= last; ++h) {
        Vector best = all(-kInfinity);
        for (std::size_t r = first_rules_[h], after = first_rules_[h + 1]; r < after; ++r)
          best = hn::Max(best, hn::Add(all(weights[r]), load(lefts[rules[r].left].data())));
        best = hn::Add(best, load(gaps_[parent].data()));
        // Every parent may take a word, which sorts last.
        store(h == last ? hn::Add(best, load(next_words_[parent].data())) : best, hooks[h].data());
      }
    }
  }

  const Scores& scores_;
  const Grammar& grammar_;
  Spans spans_;
  std::span<const Chain* const> truths_;
  double lambda_;
  Planes& children_;
  Planes& phrases_;

  std::vector<std::size_t> first_hooks_{0};  // by parent
  std::vector<std::size_t> first_rules_{0};  // by hook
  std::vector<std::size_t> rights_;          // by hook
  std::vector<Lanes> hooks_;                 // by length and hook; lengths from kWidth on share a place

  // The present spans, and their scores by symbol.
  std::size_t first_ = 0;
  std::size_t length_ = 0;
  std::vector<Lanes> brackets_;
  std::vector<Lanes> below_;  // of the children, or of the only word
  std::vector<Lanes> lefts_;
  std::vector<Lanes> gaps_;
  std::vector<Lanes> next_words_;
  std::vector<Lanes> unfinished_;
  std::vector<Lanes> right_children_;
};

void fill(const Scores& scores, std::span<const Chain* const> truths, double lambda, Inside& inside) {
  Pass(scores, truths, lambda, inside).run();
}

}  // namespace bary::tree::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bary::tree {

HWY_EXPORT(fill);

double Scores::of(const Brackets& tree) const {
  double sum = 0;
  for (const Term& term : grammar.terms(tree, spans))
    sum += term.part == kShared ? shared[term.column] : block(term.part)[term.column];
  return sum;
}

Inside inside_of(const Scores& scores, std::span<const Chain* const> truths, double lambda) {
  const std::size_t symbols = scores.grammar.labels() + 1;
  Inside inside{{symbols, scores.spans.words}, {symbols, scores.spans.words}};
  HWY_DYNAMIC_DISPATCH(fill)(scores, truths, lambda, inside);
  return inside;
}

}  // namespace bary::tree
#endif
