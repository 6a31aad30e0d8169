// One reader and one writer for each format of picture. Readers throw InputError without the file's name.
#pragma once

#include <functional>

#include <bary/io/pictures/picture.hpp>

namespace bary::io {

// Whole numbers of one byte, or of two with the high byte first.
struct Packed {
  Shape shape;
  std::size_t bytes_each = 1;
  std::string bytes;

  std::size_t line() const { return shape.columns * shape.channels * bytes_each; }
};

// Throws if a picture of that shape is empty, above the limit, or too large for the memory.
Shape admitted(Shape shape);

// A picture as its file stores it. With a palette, its first channel holds indices.
struct Raster {
  Array samples;
  double white = 255;  // 0 for floating point, which is never scaled
  std::string palette{};
  bool alpha = false;   // the last channel
  int orientation = 1;  // as EXIF numbers them

  static Raster of_size(std::size_t rows, std::size_t columns, std::size_t channels, double white);
  static Raster unpack(const Packed& packed, double white);

  // Adds alpha, which is 0 where is_clear(pixel).
  void add_alpha(const std::function<bool(const double* pixel)>& is_clear);
  // The samples as a viewer shows them.
  void turn_upright();
};

// Of a JPEG file, or of a block that begins "Exif\0\0"; 1 if it says none.
int exif_orientation(std::string_view bytes);

Raster read_png(std::string_view bytes);
Raster read_jpeg(std::string_view bytes);
Raster read_tiff(std::string_view bytes);
Raster read_bmp(std::string_view bytes);
Raster read_pnm(std::string_view bytes);

std::string write_png(Packed& picture, const std::string& palette);
std::string write_jpeg(Packed& picture);
std::string write_bmp(const Packed& picture);
std::string write_pnm(const Packed& picture);
// Samples below `threshold` are black.
std::string write_pbm(const Packed& picture, int threshold);
// With 4 bytes each, the samples are floats. They lie as in memory.
std::string write_tiff(Packed& picture);

}  // namespace bary::io
