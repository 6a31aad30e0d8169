// The most that a file may hold; docs/limits.md says why. Each is checked before the memory is taken.
#pragma once

#include <cstddef>

namespace bary::io {

// In bytes. It also bounds what spans lines: a quoted cell, the header of ARFF, a sentence that is streamed.
inline constexpr std::size_t kLongestLine = std::size_t{128} << 20;
inline constexpr std::size_t kMostColumns = std::size_t{1} << 22;
inline constexpr std::size_t kLargestIndex = (std::size_t{1} << 31) - 1;  // of LIBSVM
inline constexpr std::size_t kDeepestTree = 10'000;
inline constexpr std::size_t kMostSamples = std::size_t{1} << 30;  // of a picture: pixels × channels
// A file that is read whole unpacks to at most this share of the memory.
inline constexpr std::size_t kMemoryPerUnpackedByte = 4;

}  // namespace bary::io
