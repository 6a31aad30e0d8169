// What the space keeps of its training trees: counts that add up, and the relations and the lexicon that
// follow from them.
#pragma once

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/labels.hpp>

namespace bary::dependency {

using sdk::Hash;

struct Treebank {
  std::size_t columns = 0;  // of the input
  std::size_t crossing_trees = 0;
  std::map<Hash, std::size_t> words;
  std::map<Hash, std::size_t> tags;
  std::map<std::string, std::size_t> root_relations;
  std::map<std::string, std::size_t> word_relations;  // of the arcs between words

  // Throws unless all sentences have that many.
  void adopt_columns(std::size_t count);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state);
};

// The r relations of training are numbered from 0. Then r + k stands for an unseen subtype of relation k, as
// nsubj:outer is of nsubj, and 2r for any other.
class Relations {
 public:
  Relations() = default;
  explicit Relations(const Treebank& treebank);

  // Of training; only these are predicted.
  std::size_t size() const { return names_.size(); }
  std::size_t numbers() const { return 2 * size() + 1; }
  std::size_t number(std::string_view name) const;
  std::string name(std::size_t number) const;
  bool agree_but_for_subtypes(std::size_t a, std::size_t b) const;

  // For each relation, 0 if training had it on such an arc, and otherwise −∞.
  const std::vector<double>& barriers(bool from_root) const { return from_root ? from_root_ : from_word_; }
  std::size_t commonest() const { return commonest_; }

 private:
  sdk::Labels names_;
  std::vector<double> from_root_;
  std::vector<double> from_word_;
  std::size_t commonest_ = 0;  // between words
};

class Lexicon {
 public:
  Lexicon() = default;
  explicit Lexicon(const Treebank& treebank);

  std::size_t tokens() const { return tokens_; }
  // Such words are mostly those of grammar, and each is as good as a tag of its own.
  bool is_frequent(Hash word) const { return frequent_.contains(word); }
  // The commonest tags have a class each, and the rest share the last.
  std::size_t tag_classes() const { return classes_.size() + 1; }
  std::size_t class_of(Hash tag) const { return std::ranges::find(classes_, tag) - classes_.begin(); }

 private:
  std::size_t tokens_ = 0;
  std::set<Hash> frequent_;
  std::vector<Hash> classes_;
};

}  // namespace bary::dependency
