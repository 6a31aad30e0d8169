// Some training rows, in blocks that are each held out as a whole.
#pragma once

#include <span>
#include <vector>

namespace bary {

struct Partition {
  std::vector<std::size_t> rows{};     // block after block
  std::vector<std::size_t> starts{0};  // of each block among them, and the end of the last

  std::size_t blocks() const { return starts.size() - 1; }
  void add(std::span<const std::size_t> block) {
    rows.insert(rows.end(), block.begin(), block.end());
    starts.push_back(rows.size());
  }

  // visit(the block's start, its rows)
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::size_t b = 0; b < blocks(); ++b)
      visit(starts[b], std::span(rows).subspan(starts[b], starts[b + 1] - starts[b]));
  }

  // visit(the band's start, its blocks), for runs of blocks that are long enough for BLAS.
  template <class Visit>
  void for_each_band(Visit visit) const {
    constexpr std::size_t kBandRows = 384;
    Partition band;
    for_each([&](std::size_t first, std::span<const std::size_t> block) {
      band.add(block);
      const std::size_t end = first + block.size();
      if (band.rows.size() < kBandRows && end < rows.size()) return;
      visit(end - band.rows.size(), band);
      band = {};
    });
  }
};

}  // namespace bary
