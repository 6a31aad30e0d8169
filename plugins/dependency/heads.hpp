// The shape of a dependency tree. Words count from 1, and 0 is the root above the sentence. An arc goes from
// a head h to a dependent d.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace bary::dependency {

inline constexpr std::size_t kRoot = 0;

// The head of each word. The entry of the root is not used.
using Heads = std::vector<std::size_t>;

struct Tree {
  Heads heads;
  std::vector<std::size_t> relations;  // likewise by word, as Relations numbers them
};

// A number for each pair of positions, the root's included.
class PairTable {
 public:
  explicit PairTable(std::size_t words) : side_(words + 1), values_(side_ * side_) {}

  std::size_t words() const { return side_ - 1; }
  double& operator()(std::size_t a, std::size_t b) { return values_[a * side_ + b]; }
  double operator()(std::size_t a, std::size_t b) const { return values_[a * side_ + b]; }

 private:
  std::size_t side_;
  std::vector<double> values_;
};

// Whether the arcs between those ends cross, when both are drawn above the sentence.
inline bool arcs_cross(std::size_t a, std::size_t b, std::size_t c, std::size_t d) {
  const auto [left, right] = std::minmax(a, b);
  const auto [other_left, other_right] = std::minmax(c, d);
  return (left < other_left && other_left < right && right < other_right) ||
         (other_left < left && left < other_right && other_right < right);
}

// Empty if the heads, which are all within the sentence, make a tree with one word below the root.
std::string why_no_tree(const Heads& heads);

// Whether no arcs cross, counting that from the root.
bool is_projective(const Heads& heads);

// Whether `word` is `ancestor`, or below it.
bool descends_from(const Heads& heads, std::size_t word, std::size_t ancestor);

// The dependents of h on one side are a chain from h outwards, and back to h. These are the neighbours that d
// has in it, or would have.
std::size_t inner_sibling(const Heads& heads, std::size_t h, std::size_t d);
std::size_t outer_sibling(const Heads& heads, std::size_t h, std::size_t d);

}  // namespace bary::dependency
