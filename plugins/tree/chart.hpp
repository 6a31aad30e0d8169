// CKY: the tree with the highest F(z) + λ ℓ(z, truth), read back from the inside pass.
#pragma once

#include "inside.hpp"

namespace bary::tree {

// A set of subtrees over the words from `begin` up to `end`.
struct Item {
  enum class Kind {
    nothing,
    children,  // two or more, of the parent `symbol`
    phrase,    // whose outermost label is `symbol`
    sentence
  };

  Kind kind = Kind::nothing;
  std::size_t symbol = 0;
  std::size_t begin = 0;
  std::size_t end = 0;

  auto operator<=>(const Item&) const = default;  // NOLINT(modernize-use-nullptr)
};

// One way to build an item from smaller ones, and what it adds to F and to ℓ.
struct Edge {
  double score = 0;
  double loss = 0;
  Item left{};
  Item right{};
  const Chain* chain = nullptr;  // the brackets that it puts around the item's words
};

void add_brackets(const Item& item, const Edge& edge, Brackets& tree);

class Chart {
 public:
  Chart(const Scores& scores, const Brackets& truth, double lambda);

  Item sentence() const { return {Item::Kind::sentence, 0, 0, spans_.words}; }
  // The highest F + λ ℓ of an item, and of those of its subtrees that end with this edge.
  double best(const Item& item) const;
  double best(const Edge& edge) const {
    return edge.score + lambda_ * edge.loss + best(edge.left) + best(edge.right);
  }
  // The edges of an item that come within `slack` of its best, in a fixed order.
  std::vector<Edge> edges(const Item& item, double slack) const;
  Brackets best_tree() const;

 private:
  // It may pass over those that fall short of `bar`.
  template <class Visit>
  void for_each_edge(const Item& item, double bar, Visit visit) const;
  template <class Visit>
  void for_each_rule_edge(const Item& item, double bar, Visit visit) const;
  Edge unary_edge(std::size_t unary, std::size_t begin, std::size_t end) const;
  Edge rule_edge(std::size_t rule, std::size_t begin, std::size_t split, std::size_t end) const;

  const Scores& scores_;
  const Grammar& grammar_;
  Spans spans_;
  double lambda_;
  std::size_t true_brackets_;
  std::vector<Phrase> true_phrases_;
  std::vector<const Chain*> true_chains_;  // by cell
  Inside inside_;
  double best_ = -kInfinity;
};

}  // namespace bary::tree
