// Recognises the heads of a dependency treebank, which look like tags and are none: a tagger would choose
// each by itself, and give cycles, several roots and positions beyond the sentence.
#pragma once

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/values.hpp>

namespace bary::sequence {

class Heads {
 public:
  void observe(CellsView target) {
    if (target.size() < 2) return;
    ++sentences_;
    const auto heads = heads_in(target);
    if (!is_tree(heads)) return;
    ++trees_;
    for (std::size_t t = 1; t < heads.size(); ++t) forward_ = forward_ || heads[t] > t;
  }
  void save(ByteWriter& state) const { state(sentences_, trees_, forward_); }
  void merge(ByteReader& state) {
    sentences_ += state.read<std::size_t>();
    trees_ += state.read<std::size_t>();
    forward_ |= state.read<bool>();
  }

  // A treebank may have some faulty trees. Tags such as 0 1 2 3 make a tree too, but never point forward.
  bool recognised() const { return forward_ && 4 * trees_ >= 3 * sentences_; }

 private:
  // The head of each token from 1 on, with 0 for the root. Empty unless each is a position, as 2 or 2:nsubj.
  static std::vector<std::size_t> heads_in(CellsView target) {
    std::vector<std::size_t> heads{0};
    for (std::size_t t = 0; t < target.size(); ++t) {
      const std::string text = target.text(t);
      const double head = parse_number(trim(std::string_view(text).substr(0, text.find(':'))));
      if (head != std::floor(head) || head < 0 || head > static_cast<double>(target.size())) return {};
      heads.push_back(static_cast<std::size_t>(head));
    }
    return heads;
  }

  static bool is_tree(const std::vector<std::size_t>& heads) {
    if (heads.empty() || std::count(heads.begin() + 1, heads.end(), 0) != 1) return false;
    // A walk upwards ends at the root or at a token of an earlier walk, unless it meets itself.
    std::vector<std::size_t> walk_of(heads.size());
    for (std::size_t start = 1; start < heads.size(); ++start) {
      std::size_t t = start;
      while (t != 0 && walk_of[t] == 0) {
        walk_of[t] = start;
        t = heads[t];
      }
      if (walk_of[t] == start) return false;
    }
    return true;
  }

  std::size_t sentences_ = 0;  // of two tokens or more
  std::size_t trees_ = 0;
  bool forward_ = false;  // some token comes before its head
};

}  // namespace bary::sequence
