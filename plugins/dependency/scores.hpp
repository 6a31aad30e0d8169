// The score F of a tree is a sum over its pieces. It is given in two ways, which must agree: as the terms of
// a whole tree, and piece by piece for a search.
#pragma once

#include "features.hpp"

namespace bary::dependency {

// What a frozen space knows.
struct Grammar {
  Scope scope = Scope::arcs;
  Relations relations{};
  Lexicon lexicon{};
  Columns columns{};
};

// The loss of a word with the right head and a wrong relation. With a wrong head it is 1.
inline constexpr double kWrongRelation = 0.5;

// A relation that training never saw has no terms.
std::vector<Term> terms_of(const Tree& tree, const Sentence& sentence, const Grammar& grammar);

class Scores {
 public:
  // `blocks` has one for each word. If there is a truth, each arc's score includes its loss.
  Scores(const Sentence& sentence, const Grammar& grammar, std::span<const double> blocks,
         std::span<const double> shared, const Tree* truth);

  std::size_t words() const { return sentence_.words(); }
  Scope scope() const { return grammar_.scope; }

  // Each with its best relation.
  const PairTable& arcs() const { return arcs_; }
  // What the arc scores under each relation.
  void labelled_arc(std::size_t h, std::size_t d, std::vector<double>& scores) const;

  // These are 0 beyond the scope. See Templates.
  double sibling(std::size_t h, std::size_t inner, std::size_t d) const {
    if (scope() == Scope::arcs) return 0;
    double sum = inner == h ? 0 : neighbours_(inner, d);
    templates_.siblings(h, inner, d, [&](std::size_t slot) { sum += shared_[slot]; });
    return sum;
  }
  double end(std::size_t h, std::size_t last, Side side) const {
    if (last != h) return ends_(h, last);
    return side == Side::left ? ends_(h, kRoot) : ends_(h, h);
  }
  double grandparent(std::size_t g, std::size_t h, std::size_t d) const;
  double crossed(std::size_t h, std::size_t d) const;
  // Adds what d says of each relation of its head h.
  void add_relations_by_dependent(std::size_t h, std::size_t d, std::vector<double>& scores) const;
  double relation_by_dependent(std::size_t h, std::size_t d, std::size_t relation) const;

  // F, without any loss.
  double of(const Tree& tree) const;

 private:
  const double* block(std::size_t word) const {
    return &blocks_[(word - 1) * grammar_.columns.widths().block];
  }
  double unlabelled_arc(std::size_t h, std::size_t d) const;
  void relations_of_arc(std::size_t h, std::size_t d, std::vector<double>& scores) const;

  const Sentence& sentence_;
  const Grammar& grammar_;
  Templates templates_;
  std::span<const double> blocks_;
  std::span<const double> shared_;
  const Tree* truth_;
  PairTable unlabelled_;
  PairTable arcs_;
  PairTable neighbours_;
  PairTable ends_;  // without any dependent: on the left at (h, 0), and on the right at (h, h)
};

}  // namespace bary::dependency
