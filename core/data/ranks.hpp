// A set of feature indices that numbers its members in order, in constant time: a bit for each index, and a
// count for each word of bits. Members that lie very far apart are found by bisection instead.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace bary {

class Ranks {
 public:
  // In any order, with repeats.
  explicit Ranks(std::span<const std::uint32_t> indices) {
    constexpr std::size_t kFewWords = 1 << 12;
    constexpr std::size_t kWordsEach = 16;
    const std::size_t words =
        indices.empty() ? 0 : *std::max_element(indices.begin(), indices.end()) / 64 + 1;
    if (words > kFewWords + kWordsEach * indices.size()) {
      members_.assign(indices.begin(), indices.end());
      std::sort(members_.begin(), members_.end());
      members_.erase(std::unique(members_.begin(), members_.end()), members_.end());
      return;
    }
    bits_.resize(words);
    for (const std::uint32_t index : indices) bits_[index / 64] |= std::uint64_t{1} << index % 64;
    before_.reserve(bits_.size());
    for (std::size_t word = 0; word < bits_.size(); ++word) {
      before_.push_back(members_.size());
      for (auto rest = bits_[word]; rest != 0; rest &= rest - 1)
        members_.push_back(64 * word + std::countr_zero(rest));
    }
  }

  const std::vector<std::uint32_t>& members() const { return members_; }
  // Starts to fetch what `contains` and `rank` will read.
  [[gnu::always_inline]] void prefetch(std::size_t index) const {
    if (index / 64 >= bits_.size()) return;
    __builtin_prefetch(&bits_[index / 64]);
    __builtin_prefetch(&before_[index / 64]);
  }
  bool contains(std::size_t index) const {
    if (bits_.empty()) return std::binary_search(members_.begin(), members_.end(), index);
    return index / 64 < bits_.size() && (bits_[index / 64] >> index % 64 & 1) != 0;
  }
  // Of a member.
  std::uint32_t rank(std::size_t index) const {
    if (bits_.empty()) return std::lower_bound(members_.begin(), members_.end(), index) - members_.begin();
    return before_[index / 64] + std::popcount(bits_[index / 64] & ((std::uint64_t{1} << index % 64) - 1));
  }

 private:
  std::vector<std::uint64_t> bits_;
  std::vector<std::uint32_t> before_;
  std::vector<std::uint32_t> members_;
};

}  // namespace bary
