#include "chart.hpp"

namespace bary::tree {
namespace {

using Kind = Item::Kind;

// What two orders of summing may differ by.
double rounding_of(double score) { return 1e-9 * (1 + std::abs(score)); }

std::vector<const Chain*> chains_by_cell(const std::vector<Phrase>& phrases, Spans spans) {
  std::vector<const Chain*> chains(spans.cells());
  for (const Phrase& phrase : phrases) chains.at(spans.cell(phrase.begin, phrase.end)) = &phrase.chain;
  return chains;
}

}  // namespace

void add_brackets(const Item& item, const Edge& edge, Brackets& tree) {
  if (edge.chain == nullptr) return;
  for (const Code label : *edge.chain) tree.push_back({item.begin, item.end, label});
}

// ℓ = (true brackets) + Σ over the predicted phrases of (their labels − twice those that are right).
Edge Chart::unary_edge(std::size_t unary, std::size_t begin, std::size_t end) const {
  const auto& [chain, labels] = grammar_.unaries()[unary];
  const bool one_word = end - begin == 1;
  const Chain* truth = true_chains_[spans_.cell(begin, end)];
  Edge edge{.score = scores_.shared[grammar_.unary_weight(unary, one_word)],
            .loss = chain.size() - (truth == nullptr ? 0 : 2.0 * shared_labels(chain, *truth)),
            .chain = &chain};
  for (const std::size_t part : {Spans::opening(begin), Spans::closing(end), spans_.span(begin, end)}) {
    for (const std::size_t label : labels) edge.score += scores_.block(part)[label];
  }
  if (one_word) edge.score += scores_.block(Spans::word(begin))[labels.back()];
  if (!one_word) edge.left = {Kind::children, labels.back(), begin, end};
  return edge;
}

Edge Chart::rule_edge(std::size_t rule, std::size_t begin, std::size_t split, std::size_t end) const {
  const Grammar::Rule& own = grammar_.rules()[rule];
  Edge edge{.score = scores_.shared[rule] + scores_.block(Spans::split(split))[own.parent]};
  const auto child = [&](std::size_t symbol, std::size_t first, std::size_t after) {
    if (symbol < grammar_.labels()) return Item{Kind::phrase, symbol, first, after};
    if (symbol == grammar_.open()) {
      edge.score += scores_.block(spans_.span(first, after))[grammar_.open_column(own.parent)];
      return Item{Kind::children, own.parent, first, after};
    }
    edge.score += after - first == 1 ? scores_.block(Spans::word(first))[own.parent] : -kInfinity;
    return Item();
  };
  edge.left = child(own.left, begin, split);
  edge.right = child(own.right, split, end);
  return edge;
}

// Few rules come near the best, and the sum of the inside pass tells which.
template <class Visit>
void Chart::for_each_rule_edge(const Item& item, double bar, Visit visit) const {
  const auto& [kind, parent, begin, end] = item;
  const auto word_at = [&](std::size_t position) {
    return scores_.block(Spans::word(position))[item.symbol];
  };
  std::vector<double> left(grammar_.open() + 1);
  std::vector<double> right(left.size());
  for (std::size_t split = begin + 1; split < end; ++split) {
    for (std::size_t label = 0; label < grammar_.labels(); ++label) {
      left[label] = inside_.phrases.row(label, split - begin)[begin];
      right[label] = inside_.phrases.row(label, end - split)[split];
    }
    left[grammar_.word()] = split - begin == 1 ? word_at(begin) : -kInfinity;
    right[grammar_.word()] = end - split == 1 ? word_at(split) : -kInfinity;
    left[grammar_.open()] = inside_.children.row(parent, split - begin)[begin] +
                            scores_.block(spans_.span(begin, split))[grammar_.open_column(parent)];
    const double gap = scores_.block(Spans::split(split))[parent];
    for (auto r = grammar_.first_rule(parent), after = grammar_.first_rule(parent + 1); r < after; ++r) {
      const Grammar::Rule& rule = grammar_.rules()[r];
      if (scores_.shared[r] + left[rule.left] + gap + right[rule.right] >= bar)
        visit(rule_edge(r, begin, split, end));
    }
  }
}

template <class Visit>
void Chart::for_each_edge(const Item& item, double bar, Visit visit) const {
  if (item.kind == Kind::children) {
    for_each_rule_edge(item, bar - rounding_of(bar), visit);
  } else if (item.kind == Kind::phrase) {
    for (std::size_t unary = 0; unary < grammar_.unaries().size(); ++unary) {
      if (grammar_.unaries()[unary].labels.front() == item.symbol)
        visit(unary_edge(unary, item.begin, item.end));
    }
  } else if (item.kind == Kind::sentence) {
    for (std::size_t top = 0; top <= grammar_.root(); ++top) {
      const Kind kind = top != grammar_.root() ? Kind::phrase : item.end > 1 ? Kind::children : Kind::nothing;
      visit(Edge{scores_.shared[grammar_.top_weight(top)],
                 static_cast<double>(true_brackets_),
                 {kind, top, 0, item.end}});
    }
  }
}

Chart::Chart(const Scores& scores, const Brackets& truth, double lambda)
    : scores_(scores),
      grammar_(scores.grammar),
      spans_(scores.spans),
      lambda_(lambda),
      true_brackets_(truth.size()),
      true_phrases_(phrases_of(truth)),
      true_chains_(chains_by_cell(true_phrases_, spans_)),
      inside_(inside_of(scores, true_chains_, lambda)) {
  for_each_edge(sentence(), -kInfinity, [this](const Edge& edge) { best_ = std::max(best_, best(edge)); });
  if (!std::isfinite(best_)) throw Error("the scores of a sentence are not finite");
}

double Chart::best(const Item& item) const {
  if (item.kind == Kind::nothing) return 0;
  if (item.kind == Kind::sentence) return best_;
  const Planes& planes = item.kind == Kind::phrase ? inside_.phrases : inside_.children;
  return planes.row(item.symbol, item.end - item.begin)[item.begin];
}

std::vector<Edge> Chart::edges(const Item& item, double slack) const {
  std::vector<Edge> near;
  const double bar = best(item) - slack;
  for_each_edge(item, bar, [&](const Edge& edge) {
    if (best(edge) >= bar) near.push_back(edge);
  });
  return near;
}

Brackets Chart::best_tree() const {
  Brackets tree;
  for (std::vector pending{sentence()}; !pending.empty();) {
    const Item item = pending.back();
    pending.pop_back();
    if (item.kind == Kind::nothing) continue;
    Edge chosen;
    double highest = -kInfinity;
    for_each_edge(item, best(item), [&](const Edge& edge) {
      if (best(edge) <= highest) return;
      highest = best(edge);
      chosen = edge;
    });
    add_brackets(item, chosen, tree);
    pending.insert(pending.end(), {chosen.right, chosen.left});
  }
  return tree;
}

}  // namespace bary::tree
