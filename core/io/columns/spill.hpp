// Keeps the blocks of costly encoders on disk, so that a stream's later passes need not make them again.
#pragma once

#include <fstream>

#include <bary/io/columns/encoding.hpp>

namespace bary::io {

class Spill {
 public:
  // For one pass. Every pass asks for the same blocks in the same order.
  Memo rewind();

 private:
  struct Kept {
    FeatureBlock block;
    std::size_t offset;
    std::size_t size;
  };

  std::vector<Kept> write(const EncodedBlocks& blocks);
  EncodedBlocks read(const std::vector<Kept>& kept);

  std::fstream file_;  // it has no name, so nothing is left behind
  std::size_t end_ = 0;
  std::vector<std::vector<Kept>> calls_;
  std::size_t next_ = 0;
};

}  // namespace bary::io
