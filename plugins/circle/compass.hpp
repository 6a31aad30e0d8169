// The sixteen points of the compass.
#pragma once

#include <algorithm>
#include <optional>

#include <bary/sdk/text.hpp>

namespace bary::circle {

// The share of a turn, clockwise from north, of a point such as "NW", "n.w." or "East-northeast".
inline std::optional<double> compass_point(std::string_view text) {
  constexpr std::array<std::string_view, 4> kWords{"north", "east", "south", "west"};
  constexpr std::array<std::string_view, 16> kPoints{"n", "nne", "ne", "ene", "e", "ese", "se", "sse",
                                                     "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"};
  std::string letters = join(split(lower_case(text), " -_."), "");
  for (const std::string_view word : kWords) {
    for (auto at = letters.find(word); at != std::string::npos; at = letters.find(word)) {
      letters.replace(at, word.size(), 1, word.front());
    }
  }
  const auto* point = std::ranges::find(kPoints, letters);
  if (point == kPoints.end()) return std::nullopt;
  return static_cast<double>(point - kPoints.begin()) / kPoints.size();
}

}  // namespace bary::circle
