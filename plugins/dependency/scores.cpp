#include "scores.hpp"

namespace bary::dependency {
namespace {

// visit(word, column) for the scores of an arc in the blocks of its ends, but for those by relation.
template <class Visit>
void for_each_end(std::size_t h, std::size_t d, const Sentence& sentence, const Columns& columns,
                  Visit visit) {
  const Side side = side_of(h, d);
  visit(d, columns.by_tag(Role::dependent, side) + sentence.at(h)->tag_class);
  visit(d, columns.by_length(Role::dependent, side) + length_class(h, d));
  if (h == kRoot) return;
  visit(h, columns.by_tag(Role::head, side) + sentence.at(d)->tag_class);
  visit(h, columns.by_length(Role::head, side) + length_class(h, d));
}

void add_run(const double* __restrict run, std::vector<double>& scores) {
  std::transform(scores.begin(), scores.end(), run, scores.begin(), std::plus());
}

class TermList {
 public:
  TermList(const Tree& tree, const Sentence& sentence, const Grammar& grammar)
      : tree_(tree), sentence_(sentence), grammar_(grammar), templates_(sentence, grammar.columns) {}

  void add_arc(std::size_t h, std::size_t d) {
    const Columns& columns = grammar_.columns;
    const auto add_own = [&](std::size_t word, std::size_t column) {
      terms.push_back({word - 1, column, 1});
    };
    templates_.arc(h, d, AddShared{terms});
    for_each_end(h, d, sentence_, columns, add_own);
    const std::size_t relation = tree_.relations[d];
    if (relation >= grammar_.relations.size()) return;
    std::ranges::for_each(templates_.relation(h, d), AddShared{terms, relation});
    add_own(d, columns.by_relation(Role::dependent, side_of(h, d)) + relation);
    if (h != kRoot) add_own(h, columns.by_relation(Role::head, side_of(h, d)) + relation);
  }

  void add_siblings(std::size_t h, Side side) {
    const std::size_t reach = side == Side::left ? h - 1 : sentence_.words() - h;
    std::size_t inner = h;
    for (std::size_t length = 1; length <= reach; ++length) {
      const std::size_t d = side == Side::left ? h - length : h + length;
      if (tree_.heads[d] != h) continue;
      templates_.siblings(h, inner, d, AddShared{terms});
      if (inner != h) templates_.neighbours(inner, d, AddShared{terms});
      inner = d;
    }
    templates_.end(h, inner, side, AddShared{terms});
  }

  void add_context(std::size_t h, std::size_t d) {
    for (std::size_t other = 1; other <= sentence_.words(); ++other) {
      if (arcs_cross(h, d, tree_.heads[other], other)) templates_.crossed(h, d, AddShared{terms});
    }
    if (h == kRoot) return;
    templates_.grandparent(tree_.heads[h], h, d, AddShared{terms});
    if (tree_.relations[h] < grammar_.relations.size())
      templates_.relation_by_dependent(h, d, AddShared{terms, tree_.relations[h]});
  }

  std::vector<Term> terms;

 private:
  struct AddShared {
    std::vector<Term>& terms;
    std::size_t offset = 0;

    void operator()(std::size_t slot) const { terms.push_back({kShared, slot + offset, 1}); }
  };

  const Tree& tree_;
  const Sentence& sentence_;
  const Grammar& grammar_;
  Templates templates_;
};

}  // namespace

std::vector<Term> terms_of(const Tree& tree, const Sentence& sentence, const Grammar& grammar) {
  TermList list(tree, sentence, grammar);
  for (std::size_t word = 1; word <= sentence.words(); ++word) {
    list.add_arc(tree.heads[word], word);
    if (grammar.scope == Scope::arcs) continue;
    list.add_siblings(word, Side::left);
    list.add_siblings(word, Side::right);
    if (grammar.scope == Scope::grandparents) list.add_context(tree.heads[word], word);
  }
  return std::move(list.terms);
}

Scores::Scores(const Sentence& sentence, const Grammar& grammar, std::span<const double> blocks,
               std::span<const double> shared, const Tree* truth)
    : sentence_(sentence),
      grammar_(grammar),
      templates_(sentence, grammar.columns),
      blocks_(blocks),
      shared_(shared),
      truth_(truth),
      unlabelled_(words()),
      arcs_(words()),
      neighbours_(words()),
      ends_(words()) {
  std::vector<double> by_relation;
  for (std::size_t h = 0; h <= words(); ++h) {
    for (std::size_t d = 1; d <= words(); ++d) {
      if (d == h) continue;
      unlabelled_(h, d) = unlabelled_arc(h, d);
      relations_of_arc(h, d, by_relation);
      arcs_(h, d) = unlabelled_(h, d) + std::ranges::max(by_relation);
    }
  }
  if (scope() == Scope::arcs) return;
  const auto add_to = [&](double& sum) { return [&](std::size_t slot) { sum += shared_[slot]; }; };
  for (std::size_t a = 1; a <= words(); ++a) {
    templates_.end(a, a, Side::left, add_to(ends_(a, kRoot)));
    templates_.end(a, a, Side::right, add_to(ends_(a, a)));
    for (std::size_t b = 1; b <= words(); ++b) {
      if (b == a) continue;
      templates_.neighbours(a, b, add_to(neighbours_(a, b)));
      templates_.end(a, b, side_of(a, b), add_to(ends_(a, b)));
    }
  }
}

[[gnu::flatten]] double Scores::unlabelled_arc(std::size_t h, std::size_t d) const {
  double sum = 0;
  templates_.arc(h, d, [&](std::size_t slot) { sum += shared_[slot]; });
  for_each_end(h, d, sentence_, grammar_.columns,
               [&](std::size_t word, std::size_t column) { sum += block(word)[column]; });
  if (truth_ == nullptr) return sum;
  return sum + (truth_->heads[d] == h ? kWrongRelation : 1);
}

[[gnu::flatten]] void Scores::relations_of_arc(std::size_t h, std::size_t d,
                                               std::vector<double>& scores) const {
  const Columns& columns = grammar_.columns;
  const auto slots = templates_.relation(h, d);
  const double* barriers = grammar_.relations.barriers(h == kRoot).data();
  const double* own = block(d) + columns.by_relation(Role::dependent, side_of(h, d));
  scores.resize(grammar_.relations.size());
  double* __restrict sums = scores.data();
  for (std::size_t r = 0; r < scores.size(); ++r) {
    double sum = barriers[r] + own[r];
    for (const std::size_t slot : slots) sum += shared_[slot + r];
    sums[r] = sum;
  }
  if (h != kRoot) add_run(block(h) + columns.by_relation(Role::head, side_of(h, d)), scores);
  if (truth_ != nullptr && truth_->heads[d] == h && truth_->relations[d] < scores.size())
    scores[truth_->relations[d]] -= kWrongRelation;
}

void Scores::labelled_arc(std::size_t h, std::size_t d, std::vector<double>& scores) const {
  relations_of_arc(h, d, scores);
  for (double& score : scores) score += unlabelled_(h, d);
}

double Scores::grandparent(std::size_t g, std::size_t h, std::size_t d) const {
  double sum = 0;
  if (scope() == Scope::grandparents)
    templates_.grandparent(g, h, d, [&](std::size_t slot) { sum += shared_[slot]; });
  return sum;
}

double Scores::crossed(std::size_t h, std::size_t d) const {
  double sum = 0;
  if (scope() == Scope::grandparents)
    templates_.crossed(h, d, [&](std::size_t slot) { sum += shared_[slot]; });
  return sum;
}

void Scores::add_relations_by_dependent(std::size_t h, std::size_t d, std::vector<double>& scores) const {
  if (scope() != Scope::grandparents) return;
  templates_.relation_by_dependent(h, d, [&](std::size_t slot) { add_run(&shared_[slot], scores); });
}

double Scores::relation_by_dependent(std::size_t h, std::size_t d, std::size_t relation) const {
  double sum = 0;
  if (scope() == Scope::grandparents)
    templates_.relation_by_dependent(h, d, [&](std::size_t slot) { sum += shared_[slot + relation]; });
  return sum;
}

double Scores::of(const Tree& tree) const {
  double sum = 0;
  for (const Term& term : terms_of(tree, sentence_, grammar_))
    sum += term.part == kShared ? shared_[term.column] : block(term.part + 1)[term.column];
  return sum;
}

}  // namespace bary::dependency
