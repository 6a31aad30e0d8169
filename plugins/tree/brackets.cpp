#include "brackets.hpp"

#include <tuple>

namespace bary::tree {
namespace {

// The children of `parent` are the widest of the phrases from `inner` on, and the words between them.
void add_joins(Code parent, std::size_t begin, std::size_t end, std::span<const Phrase> inner,
               std::vector<Join>& joins) {
  Code left = kOpen;
  auto next = inner.begin();
  for (std::size_t at = begin; at < end;) {
    next = std::partition_point(next, inner.end(), [at](const Phrase& phrase) { return phrase.begin < at; });
    const bool bracketed = next != inner.end() && next->begin == at;
    const Code child = bracketed ? next->chain.front() : kWord;
    if (at > begin) joins.push_back({parent, left, child, begin, at});
    left = at == begin ? child : kOpen;
    at = bracketed ? next->end : at + 1;
  }
}

}  // namespace

Array to_output(const Brackets& brackets) {
  Array output = Array::filled({brackets.size(), 3});
  double* out = output.data();
  for (const Bracket& bracket : brackets) {
    for (const std::size_t number : {bracket.begin, bracket.end, bracket.label}) *out++ = number;
  }
  return output;
}

Brackets brackets_of(ArrayView output) {
  Brackets brackets;
  const auto at = [&](std::size_t k) { return static_cast<std::size_t>(output[k]); };
  for (std::size_t k = 0; k + 3 <= output.size(); k += 3) brackets.push_back({at(k), at(k + 1), at(k + 2)});
  return brackets;
}

std::vector<Phrase> phrases_of(const Brackets& brackets) {
  std::vector<Phrase> phrases;
  for (const auto& [begin, end, label] : brackets) {
    if (phrases.empty() || phrases.back().begin != begin || phrases.back().end != end)
      phrases.push_back({begin, end, {}});
    phrases.back().chain.push_back(label);
  }
  return phrases;
}

// The longest common subsequence.
std::size_t shared_labels(const Chain& a, const Chain& b) {
  if (a.size() == 1) return std::find(b.begin(), b.end(), a[0]) != b.end();
  if (b.size() == 1) return std::find(a.begin(), a.end(), b[0]) != a.end();
  if (a == b) return a.size();
  std::vector<std::size_t> longest(b.size() + 1);
  for (const Code label : a) {
    for (std::size_t j = 0, diagonal = 0; j < b.size(); ++j) {
      const std::size_t own = label == b[j] ? diagonal + 1 : std::max(longest[j], longest[j + 1]);
      diagonal = std::exchange(longest[j + 1], own);
    }
  }
  return longest.back();
}

std::size_t distance(const Brackets& a, const Brackets& b) {
  const auto earlier = [](const Phrase& p, const Phrase& q) {
    return std::tie(p.begin, q.end) < std::tie(q.begin, p.end);
  };
  const std::vector<Phrase> others = phrases_of(b);
  std::size_t shared = 0;
  for (const Phrase& phrase : phrases_of(a)) {
    const auto [same, after] = std::equal_range(others.begin(), others.end(), phrase, earlier);
    if (same != after) shared += shared_labels(phrase.chain, same->chain);
  }
  return a.size() + b.size() - 2 * shared;
}

std::vector<Join> joins_of(const std::vector<Phrase>& phrases, std::size_t words) {
  std::vector<Join> joins;
  if (top_of(phrases, words) == kRoot) add_joins(kRoot, 0, words, phrases, joins);
  for (std::size_t p = 0; p < phrases.size(); ++p)
    add_joins(phrases[p].chain.back(), phrases[p].begin, phrases[p].end, std::span(phrases).subspan(p + 1),
              joins);
  return joins;
}

Code top_of(const std::vector<Phrase>& phrases, std::size_t words) {
  const bool covered = !phrases.empty() && phrases[0].begin == 0 && phrases[0].end == words;
  return covered ? phrases[0].chain.front() : kRoot;
}

}  // namespace bary::tree
