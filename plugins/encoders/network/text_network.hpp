// A transformer that reads token ids: a vector for a text, or for each word of a sentence.
#pragma once

#include <bary/sdk/host.hpp>

#include "session.hpp"
#include "tokenizer.hpp"

namespace bary::encoders {

using Vectors = std::vector<std::vector<float>>;

class TextNetwork {
 public:
  // What the folder's optional files say. A model keeps it, so that it does not depend on them later.
  struct Habits {
    std::size_t window = 0;    // the most tokens in one run, with the special ones
    bool pools_first = false;  // a text's vector is that of [CLS], and not the mean of all
  };

  TextNetwork(const std::filesystem::path& folder, bool of_words, sdk::Host host);

  const Habits& habits() const { return habits_; }
  void adopt(Habits habits);

  // Of length 1. A text that exceeds the window is cut into equal pieces, whose vectors are averaged.
  Vectors of_texts(std::span<const CellsView> texts) const;
  // For each sentence, the vectors of its words in a row: the mean over each word's pieces. The windows of a
  // long one overlap by half, and a piece is taken from the one in whose middle it lies.
  Vectors of_words(std::span<const CellsView> sentences) const;

 private:
  // visit(position in the list, the model's output for it), from many threads.
  using Visit = std::function<void(std::size_t, const Tensor&)>;

  std::size_t capacity() const { return habits_.window - tokenizer_.special_tokens(); }
  // Those of one length go together, so that none is padded.
  void run(const std::vector<Ids>& windows, const Visit& visit) const;
  Tensor run_batch(const std::vector<Ids>& windows, std::span<const std::size_t> chosen) const;

  sdk::Host host_;
  Tokenizer tokenizer_;
  Session session_;
  std::string output_;
  std::size_t fixed_length_ = 0;  // that the model demands, if any
  Habits habits_;
};

}  // namespace bary::encoders
