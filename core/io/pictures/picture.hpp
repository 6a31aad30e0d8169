// One picture in a file: PNG, JPEG, TIFF, BMP, Netpbm or .npy.
#pragma once

#include <bary/io/source.hpp>
#include <bary/sdk/values.hpp>

namespace bary::io {

enum class Meaning {
  light,   // palettes become colours, and whole numbers are scaled so that white is 255
  numbers  // as they are stored: labels, palette indices, angles
};

// How to write a picture like one that was read.
struct PictureFormat {
  std::string extension = ".png";
  std::uint8_t bytes_each = 1;  // of a sample: 1 or 2 for whole numbers, 4 for floats
  std::string palette{};        // RGB triples
};

struct Picture {
  Array pixels;  // rows × columns × channels, without alpha
  PictureFormat format;
  bool lossy = false;  // the numbers are only near those that were saved
};

// What a pixel stores in each channel, or one number for all of them.
using Colour = std::vector<double>;

bool is_picture_extension(const std::filesystem::path& path);

// With `gaps`, a pixel that is wholly transparent becomes NaN. Otherwise alpha is dropped. A pixel that
// stores one of the `missing` colours always becomes NaN.
Picture read_picture(const std::filesystem::path& path, Meaning meaning = Meaning::light, bool gaps = false,
                     std::span<const Colour> missing = {});

// The same for the bytes of a file.
Picture decode_picture(const Source& file, Meaning meaning, bool gaps, std::span<const Colour> missing,
                       std::size_t most_samples);

// Whole numbers are rounded and clipped.
std::string encode_picture(ArrayView pixels, const PictureFormat& format, Meaning meaning = Meaning::light);

}  // namespace bary::io
