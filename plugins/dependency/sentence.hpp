// What the features see of the words of a sentence. Its columns are the word, the tag, and any others.
#pragma once

#include <bary/sdk/words.hpp>

#include "treebank.hpp"

namespace bary::dependency {

// The default is the root, and what lies beyond either end of the sentence.
struct Token {
  sdk::Word spelling{};
  Hash word = 0;
  Hash tag = 0;
  Hash fine = 0;    // the tag, with the word if that is frequent
  Hash stem = 0;    // the tag, with the word's first letters
  Hash ending = 0;  // the tag, with its last
  std::size_t tag_class = 0;
  std::size_t last_alike = 0;  // the nearest earlier word with this tag
  std::vector<Hash> others{};  // the further columns
};

// Without a column of tags, the word's shape and ending stand in.
Hash tag_in(CellsView input, std::size_t row);

class Sentence {
 public:
  // The words of those rows.
  Sentence(CellsView input, std::size_t first, std::size_t count, const Lexicon& lexicon);

  std::size_t words() const { return tokens_.size() - 1 - 2 * kMargin; }
  // Two neighbours on either side can be reached from it.
  const Token* at(std::size_t position) const { return &tokens_[kMargin + position]; }

 private:
  static constexpr std::size_t kMargin = 2;

  std::vector<Token> tokens_;
};

// The rows of features of words, which count from 0 here.
Features word_features(CellsView input, std::span<const std::size_t> rows, const Lexicon& lexicon);

}  // namespace bary::dependency
