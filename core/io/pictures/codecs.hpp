// One reader and one writer for each format of picture. Readers throw InputError without the file's name.
#pragma once

#include <bary/io/limits.hpp>
#include <bary/io/pictures/picture.hpp>

namespace bary::io {

// Whole numbers of one byte, or of two with the high byte first.
struct Packed {
  Shape shape;
  std::size_t bytes_each = 1;
  std::string bytes;

  std::size_t line() const { return shape.columns * shape.channels * bytes_each; }
  unsigned char* row(std::size_t y) { return reinterpret_cast<unsigned char*>(&bytes[y * line()]); }
};

// Throws if a picture of that shape is empty, above the limit, or too large for the memory.
Shape admitted(Shape shape, std::size_t most_samples = kMostSamples);

inline InputError a_stack(std::string_view format) {
  return InputError(concat("this ", format, " is a stack of pages; save each as a file, or all as channels"));
}

// The k-th number of a line whose numbers have that many bits each, the highest first.
unsigned bits_at(const char* line, std::size_t k, std::size_t bits);

// A picture as its file stores it. With a palette, its first channel holds indices.
struct Raster {
  Array samples;
  double white = 255;  // 0 for floats and 32 bits, which are never scaled
  std::string palette{};
  std::size_t alpha = 0;        // its channel; 0 if there is none
  int orientation = 1;          // as EXIF numbers them
  bool inverted = false;        // in the first channel, 0 shows as white
  bool is_signed = false;       // so only floats can hold its like
  bool lossy = false;           // the samples are only near those that were saved
  std::vector<Colour> clear{};  // pixels that are transparent without alpha

  static Raster of_size(Shape shape, double white) { return {Array::filled(admitted(shape)), white}; }
  static Raster unpack(const Packed& packed, double white);
  // The samples as a viewer shows them. Call it once.
  void turn_upright();
};

// Of a JPEG file, or of a block that begins "Exif\0\0"; 1 if it says none.
int exif_orientation(std::string_view bytes);

Raster read_png(std::string_view bytes, std::size_t most_samples);
Raster read_jpeg(std::string_view bytes, std::size_t most_samples);
Raster read_tiff(std::string_view bytes, std::size_t most_samples);
Raster read_bmp(std::string_view bytes, std::size_t most_samples);
Raster read_pnm(std::string_view bytes, std::size_t most_samples);

std::string write_png(Packed& picture, const std::string& palette);
std::string write_jpeg(Packed& picture);
std::string write_bmp(const Packed& picture);
std::string write_pnm(const Packed& picture);
// Samples below `threshold` are black.
std::string write_pbm(const Packed& picture, int threshold);
// With 4 bytes each, the samples are floats. They lie as in memory.
std::string write_tiff(Packed& picture);

}  // namespace bary::io
