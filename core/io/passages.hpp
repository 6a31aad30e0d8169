// Raw text for a tagger: its sentences, and the way back from their tokens to its characters.
#pragma once

#include <bary/io/examples.hpp>

namespace bary::io {

struct Entity {
  std::string type;
  std::string text;
  std::size_t start = 0;  // in code points from 0, so that Python's text[start:end] is the entity
  std::size_t end = 0;
  double probability = kNaN;
};
using Entities = std::vector<Entity>;

struct Passages {
  // Where a token stands in its text.
  struct Place {
    std::size_t first_byte;
    std::size_t end_byte;
    std::size_t start;
    std::size_t end;
  };
  struct Sentence {
    std::size_t text;
    std::vector<Place> tokens{};
  };

  std::vector<std::string> texts{};
  Dataset sentences{};             // of all the texts, for the model
  std::vector<Sentence> places{};  // of each of those

  // From the spans of each sentence, the entities of each text.
  std::vector<Entities> locate(std::span<const std::vector<Span>> spans) const;
};

// A text for each sentence: its words, with a blank between them.
Passages passages_of_tokens(const Dataset& sentences);

// See text/tokeniser.hpp. Throws UsageError unless the model takes words alone.
Passages passages_of(std::vector<std::string> texts, const Schema& schema, const ReadOptions& options = {},
                     const Monitor& monitor = {});

// visit(piece), with a text for each line of the file, blank ones too. A file that is already in tokens, such
// as CoNLL columns, has a text for each sentence instead: its words, with a blank between them.
void read_passages(const InputPath& file, const Schema& schema, const ReadOptions& options,
                   const std::function<void(const Passages&)>& visit, const Monitor& monitor = {});

}  // namespace bary::io
