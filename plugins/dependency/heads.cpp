#include "heads.hpp"

#include <bary/sdk/text.hpp>

namespace bary::dependency {
namespace {

// A word on a cycle, or the root if there is none. A walk upwards ends at the root or at a word of an earlier
// walk, unless it meets itself.
std::size_t word_on_cycle(const Heads& heads) {
  std::vector<std::size_t> walk_of(heads.size());
  for (std::size_t start = 1; start < heads.size(); ++start) {
    std::size_t word = start;
    while (word != kRoot && walk_of[word] == 0) {
      walk_of[word] = start;
      word = heads[word];
    }
    if (walk_of[word] == start) return word;
  }
  return kRoot;
}

}  // namespace

std::string why_no_tree(const Heads& heads) {
  if (const std::size_t word = word_on_cycle(heads); word != kRoot) {
    if (heads[word] == word) return concat("its word ", word, " is its own head");
    return concat("its word ", word, " has the head ", heads[word], ", from which the heads lead back to ",
                  word);
  }
  std::vector<std::size_t> tops;
  for (std::size_t d = 1; d < heads.size(); ++d) {
    if (heads[d] == kRoot) tops.push_back(d);
  }
  if (tops.size() < 2) return "";
  return concat("its words ", tops[0], " and ", tops[1], " both have the head 0, and a tree has one root");
}

// Arcs that do not cross nest as brackets do.
bool is_projective(const Heads& heads) {
  struct Span {
    std::size_t left;
    std::size_t right;
  };
  std::vector<Span> spans;
  for (std::size_t d = 1; d < heads.size(); ++d)
    spans.push_back({std::min(d, heads[d]), std::max(d, heads[d])});
  std::ranges::sort(spans,
                    [](Span a, Span b) { return a.left != b.left ? a.left < b.left : a.right > b.right; });
  std::vector<std::size_t> open;  // their right ends
  for (const Span span : spans) {
    while (!open.empty() && open.back() <= span.left) open.pop_back();
    if (!open.empty() && open.back() < span.right) return false;
    open.push_back(span.right);
  }
  return true;
}

bool descends_from(const Heads& heads, std::size_t word, std::size_t ancestor) {
  while (word != ancestor && word != kRoot) word = heads[word];
  return word == ancestor;
}

std::size_t inner_sibling(const Heads& heads, std::size_t h, std::size_t d) {
  std::size_t word = d;
  do {
    word = h < d ? word - 1 : word + 1;
  } while (word != h && heads[word] != h);
  return word;
}

std::size_t outer_sibling(const Heads& heads, std::size_t h, std::size_t d) {
  const std::size_t end = h < d ? heads.size() : kRoot;
  std::size_t word = d;
  do {
    word = h < d ? word + 1 : word - 1;
  } while (word != end && heads[word] != h);
  return word == end ? h : word;
}

}  // namespace bary::dependency
