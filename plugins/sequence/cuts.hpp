// Where a long training sequence is cut into pieces.
#pragma once

#include "tags.hpp"

namespace bary::sequence {

// A cut hides one transition, and frees the tags beside it. So a piece spans many runs of equal tags, however
// long these are, and ends in the middle of one. Both pieces must obey the scheme.
inline std::vector<std::size_t> cuts_between(const Tags& tags, ArrayView codes) {
  constexpr std::size_t kFewestTokens = 24;
  constexpr std::size_t kFewestRuns = 12;
  const std::size_t edge = tags.size();
  const auto is_legal = [&](std::size_t t) {
    if (!tags.known(codes[t - 1]) || !tags.known(codes[t])) return false;
    const auto last = static_cast<std::size_t>(codes[t - 1]);
    const auto first = static_cast<std::size_t>(codes[t]);
    return tags.barriers()[last * (edge + 1) + edge] == 0 && tags.barriers()[edge * (edge + 1) + first] == 0;
  };
  std::vector<std::size_t> cuts;
  std::size_t piece = 0;
  std::size_t runs = 0;
  for (std::size_t begin = 0, end = 0; begin < codes.size(); begin = end) {
    while (end < codes.size() && codes[end] == codes[begin]) ++end;
    const std::size_t middle = (begin + end) / 2;
    ++runs;
    if (runs <= kFewestRuns || middle < piece + kFewestTokens || !is_legal(middle)) continue;
    cuts.push_back(middle);
    piece = middle;
    runs = 0;
  }
  if (!cuts.empty() && 2 * runs < kFewestRuns) cuts.pop_back();
  return cuts;
}

}  // namespace bary::sequence
