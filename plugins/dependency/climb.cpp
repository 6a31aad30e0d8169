#include "climb.hpp"

#include <bary/sdk/random.hpp>

namespace bary::dependency {
namespace {

constexpr std::size_t kTriedHeads = 6;  // for each word, by the scores of their arcs
constexpr std::size_t kMostSweeps = 10;
constexpr double kLeastGain = 1e-9;

struct Attachment {
  std::size_t head;
  std::size_t relation;
  double score;  // of all the pieces that its arc is in
};

// A word with its subtree, to be tried under one head after another while the rest of the tree stands still.
class Subtree {
 public:
  Subtree(const Tree& tree, std::size_t word, const Scores& scores)
      : tree_(tree), word_(word), scores_(scores) {
    for (std::size_t d = 1; d < tree.heads.size(); ++d) {
      if (tree.heads[d] == word) dependents_.push_back(d);
    }
  }

  Attachment best_relation(std::size_t h) {
    scores_.labelled_arc(h, word_, by_relation_);
    for (const std::size_t d : dependents_) scores_.add_relations_by_dependent(word_, d, by_relation_);
    const auto best = std::ranges::max_element(by_relation_);
    return {h, static_cast<std::size_t>(best - by_relation_.begin()), *best};
  }

  // Its present head wins ties. The top word stays where it is.
  Attachment best_among(const std::vector<std::size_t>& heads, bool may_cross) {
    const std::size_t present = tree_.heads[word_];
    if (present == kRoot) return best_relation(kRoot);
    Attachment best = under(present, may_cross);
    for (const std::size_t h : heads) {
      if (h == present || descends_from(tree_.heads, h, word_)) continue;
      const Attachment other = under(h, may_cross);
      if (other.score > best.score + kLeastGain) best = other;
    }
    return best;
  }

 private:
  // The head is a word outside the subtree.
  Attachment under(std::size_t h, bool may_cross) {
    Attachment attachment = best_relation(h);
    attachment.score += among_siblings(h) + crossings(h, may_cross);
    attachment.score += scores_.grandparent(tree_.heads[h], h, word_);
    attachment.score += scores_.relation_by_dependent(h, word_, tree_.relations[h]);
    for (const std::size_t d : dependents_) attachment.score += scores_.grandparent(h, word_, d);
    return attachment;
  }

  // The word replaces one link of the chain by two.
  double among_siblings(std::size_t h) const {
    const std::size_t inner = inner_sibling(tree_.heads, h, word_);
    const std::size_t outer = outer_sibling(tree_.heads, h, word_);
    const auto to_outer = [&](std::size_t from) {
      return outer == h ? scores_.end(h, from, side_of(h, word_)) : scores_.sibling(h, from, outer);
    };
    return scores_.sibling(h, inner, word_) + to_outer(word_) - to_outer(inner);
  }

  double crossings(std::size_t h, bool may_cross) const {
    double sum = 0;
    for (std::size_t d = 1; d < tree_.heads.size(); ++d) {
      if (!arcs_cross(h, word_, tree_.heads[d], d)) continue;
      if (!may_cross) return -kInfinity;
      sum += scores_.crossed(h, word_) + scores_.crossed(tree_.heads[d], d);
    }
    return sum;
  }

  const Tree& tree_;
  std::size_t word_;
  const Scores& scores_;
  std::vector<std::size_t> dependents_;
  std::vector<double> by_relation_;
};

std::vector<std::size_t> likely_heads(const PairTable& arcs, std::size_t d) {
  std::vector<std::size_t> heads = indices(arcs.words(), 1);
  std::erase(heads, d);
  const auto kept = static_cast<std::ptrdiff_t>(std::min(heads.size(), kTriedHeads));
  std::ranges::partial_sort(heads, heads.begin() + kept, std::greater(),
                            [&](std::size_t h) { return std::pair(arcs(h, d), h); });
  heads.resize(kept);
  return heads;
}

}  // namespace

Tree with_best_relations(Heads heads, const Scores& scores) {
  Tree tree{std::move(heads), std::vector<std::size_t>(scores.words() + 1)};
  for (std::size_t d = 1; d <= scores.words(); ++d)
    tree.relations[d] = Subtree(tree, d, scores).best_relation(tree.heads[d]).relation;
  return tree;
}

Tree climb(Tree tree, const Scores& scores, bool may_cross) {
  std::vector<std::vector<std::size_t>> tried(scores.words() + 1);
  for (std::size_t d = 1; d <= scores.words(); ++d) tried[d] = likely_heads(scores.arcs(), d);
  for (std::size_t sweep = 0; sweep < kMostSweeps; ++sweep) {
    const Tree before = tree;
    for (std::size_t d = 1; d <= scores.words(); ++d) {
      const Attachment best = Subtree(tree, d, scores).best_among(tried[d], may_cross);
      tree.heads[d] = best.head;
      tree.relations[d] = best.relation;
    }
    if (tree.heads == before.heads && tree.relations == before.relations) break;
  }
  return tree;
}

}  // namespace bary::dependency
