// The WordPiece tokenizers of BERT and its kin, as a tokenizer.json describes them. The ids are those that
// the `tokenizers` package gives, without its truncation and padding.
#pragma once

#include <functional>
#include <unordered_map>

#include "folder.hpp"

namespace bary::encoders {

using Ids = std::vector<std::int64_t>;

class Tokenizer {
 public:
  // Throws InputError, which names any part that is of another kind.
  explicit Tokenizer(const Json& file);

  Ids encode(std::string_view text) const;
  // Between the special tokens, such as [CLS] and [SEP].
  Ids framed(std::span<const std::int64_t> ids) const;
  std::size_t leading_tokens() const { return leading_.size(); }
  std::size_t special_tokens() const { return leading_.size() + trailing_.size(); }
  std::int64_t unknown() const { return unknown_; }

 private:
  using Step = std::function<std::u32string(std::u32string)>;
  // A token that is found in the text before the rest is cut into words.
  struct Added {
    std::u32string content;
    std::int64_t id;
    bool single_word;
  };

  void read_model(const Json& model);
  void read_normalizer(const Json& normalizer);
  void read_frame(const Json& processor);
  std::u32string normalised(std::u32string text) const;
  // visit(text) for what lies between the added tokens.
  static void split_at(std::span<const Added> added, std::u32string_view text, Ids& ids,
                       const std::function<void(std::u32string_view)>& visit);
  void add_words(std::u32string_view text, Ids& ids) const;
  void add_pieces(std::u32string_view word, Ids& ids) const;

  std::vector<Step> steps_;
  std::vector<Added> added_;             // as the text has them
  std::vector<Added> added_normalised_;  // as the normaliser leaves them
  bool splits_punctuation_ = true;
  std::unordered_map<std::u32string, std::int64_t> vocabulary_;
  std::u32string continuation_;
  std::size_t longest_word_ = 0;
  std::int64_t unknown_ = 0;
  Ids leading_;
  Ids trailing_;
};

}  // namespace bary::encoders
