// Cuts raw text into sentences and tokens, much as the corpora of entities are cut, and says where each
// stands.
#pragma once

#include <string_view>
#include <vector>

namespace bary::io {

struct Token {
  std::string_view text;
  std::size_t start = 0;  // in code points
  std::size_t end = 0;
};

// Words end at blanks and dashes, and lose the punctuation and symbols at their ends, and a possessive 's.
// @names, #tags, addresses and abbreviations such as U.S. stay whole. A sentence ends with its line, or at
// . ! or ? before a capital. Throws InputError unless the text is UTF-8.
std::vector<std::vector<Token>> tokenise(std::string_view text);

std::size_t count_code_points(std::string_view text);

}  // namespace bary::io
