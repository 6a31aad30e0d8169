// The most that one record may ask for. A host that answers strangers sets these; docs/serving.md has its
// own.
#pragma once

#include <cstdint>

#include <bary/io/limits.hpp>

namespace bary::io {

struct RecordLimits {
  std::size_t text_bytes = SIZE_MAX;   // of a string that is no picture
  std::size_t tokens = SIZE_MAX;       // of a sentence
  std::size_t rows = kLargestIndex;    // of a group, and the items of a user
  std::size_t samples = kMostSamples;  // of a picture: pixels × channels
};

}  // namespace bary::io
