#include "colours.hpp"

namespace bary::patches {

Cells label_of_colour(ArrayView pixel) {
  const bool grey = std::all_of(pixel.begin(), pixel.end(), [&](double level) { return level == pixel[0]; });
  if (grey) return Cells(ArrayView(pixel.data(), {1, 1}));
  std::string label = spell(pixel[0]);
  for (std::size_t c = 1; c < pixel.size(); ++c) label.append(":").append(spell(pixel[c]));
  return {label};
}

Array colour_of_label(std::string_view label, std::size_t channels) {
  const auto levels = split(label, ":");
  Array pixel = Array::filled({1, channels}, kNaN);
  if (levels.size() != 1 && levels.size() != channels) return pixel;
  for (std::size_t c = 0; c < channels; ++c) pixel[c] = parse_number(levels[c % levels.size()]);
  return pixel;
}

}  // namespace bary::patches
