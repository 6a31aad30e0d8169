#include "treebank.hpp"

namespace bary::dependency {
namespace {

constexpr std::size_t kMostRelations = 1000;
constexpr std::size_t kMostTagClasses = 20;
// A frequent word is at least one token in so many, and has occurred so often.
constexpr std::size_t kFrequentShare = 1000;
constexpr std::size_t kFrequentCount = 10;

template <class Key>
void merge_counts(ByteReader& state, std::map<Key, std::size_t>& counts) {
  for (const auto& [key, count] : state.read<std::map<Key, std::size_t>>()) counts[key] += count;
}

std::string_view universal_part(std::string_view relation) { return relation.substr(0, relation.find(':')); }

}  // namespace

void Treebank::adopt_columns(std::size_t count) {
  if (columns == 0) columns = count;
  if (count != columns)
    throw InputError(concat("these words have ", count, " columns, and others ", columns));
}

void Treebank::save(ByteWriter& state) const {
  state(columns, crossing_trees, words, tags, root_relations, word_relations);
}

void Treebank::merge(ByteReader& state) {
  if (const auto count = state.read<std::size_t>(); count > 0) adopt_columns(count);
  crossing_trees += state.read<std::size_t>();
  merge_counts(state, words);
  merge_counts(state, tags);
  merge_counts(state, root_relations);
  merge_counts(state, word_relations);
}

Relations::Relations(const Treebank& treebank) {
  std::set<std::string> distinct;
  for (const auto* counts : {&treebank.root_relations, &treebank.word_relations}) {
    for (const auto& [name, count] : *counts) distinct.insert(name);
  }
  if (distinct.empty()) throw InputError("there are no trees to learn from");
  if (distinct.size() > kMostRelations) {
    throw InputError(concat("there are ", distinct.size(), " relations, and the limit is ", kMostRelations,
                            "; are the targets the head and then the relation?"));
  }
  names_ = sdk::Labels({distinct.begin(), distinct.end()});

  // Sentences of one word say nothing of the arcs between words.
  const auto barriers_of = [&](const std::map<std::string, std::size_t>& counts) {
    std::vector<double> barriers;
    for (const std::string& name : names_.names())
      barriers.push_back(counts.empty() || counts.contains(name) ? 0 : -kInfinity);
    return barriers;
  };
  from_root_ = barriers_of(treebank.root_relations);
  from_word_ = barriers_of(treebank.word_relations);
  const auto count_of = [](const auto& entry) { return entry.second; };
  if (!treebank.word_relations.empty())
    commonest_ = number(std::ranges::max_element(treebank.word_relations, {}, count_of)->first);
}

std::size_t Relations::number(std::string_view name) const {
  if (const auto known = names_.find(std::string(name))) return *known;
  const auto& names = names_.names();
  return size() + (std::ranges::find(names, universal_part(name), universal_part) - names.begin());
}

std::string Relations::name(std::size_t number) const {
  if (number < size()) return names_.name(number);
  return number < 2 * size() ? concat(universal_part(names_.name(number - size())), ":?") : "?";
}

bool Relations::agree_but_for_subtypes(std::size_t a, std::size_t b) const {
  return universal_part(name(a)) == universal_part(name(b));
}

Lexicon::Lexicon(const Treebank& treebank) {
  for (const auto& [tag, count] : treebank.tags) {
    tokens_ += count;
    classes_.push_back(tag);
  }
  std::ranges::stable_sort(classes_, std::greater(), [&](Hash tag) { return treebank.tags.at(tag); });
  classes_.resize(std::min(classes_.size(), kMostTagClasses));
  for (const auto& [word, count] : treebank.words) {
    if (count >= std::max(kFrequentCount, tokens_ / kFrequentShare)) frequent_.insert(word);
  }
}

}  // namespace bary::dependency
