// A uniform sample of a stream: the rows with the least draw_key. It does not depend on the batches, nor on
// which process reads which file.
#pragma once

#include <map>

#include <bary/data/stream.hpp>

namespace bary {

class Reservoir {
 public:
  struct Sample {
    Dataset data;                    // in the order of the files
    std::vector<std::size_t> drawn;  // its rows by their keys
  };

  // It keeps `most` rows or, where they are large, as many as take `bytes`.
  Reservoir(std::uint64_t seed, std::size_t most, double bytes) : seed_(seed), most_(most), bytes_(bytes) {}

  void add(const Batch& batch);
  // The same in every process. `rows` is the number that the whole team has added.
  Sample finish(const Team& team, std::size_t rows);

 private:
  void trim();

  std::uint64_t seed_;
  std::size_t most_;
  double bytes_;
  std::map<std::uint64_t, std::string> rows_;  // each as bytes, by its key
  double held_ = 0;
  std::uint64_t bar_ = UINT64_MAX;  // every row with a lower key is kept
};

}  // namespace bary
