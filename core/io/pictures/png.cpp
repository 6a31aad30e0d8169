#include <png.h>

#include "codecs.hpp"

namespace bary::io {
namespace {

[[noreturn]] void fail(png_structp /*png*/, png_const_charp message) {
  throw InputError(concat("the PNG data is damaged: ", message));
}
void ignore(png_structp /*png*/, png_const_charp /*message*/) {}

struct Reader {
  ~Reader() { png_destroy_read_struct(&png, &info, nullptr); }
  png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
};

struct Writer {
  ~Writer() { png_destroy_write_struct(&png, &info); }
  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, fail, ignore);
  png_infop info = png_create_info_struct(png);
};

// A tRNS chunk gives the alpha of each index, or the one colour that is transparent.
std::vector<Colour> clear_pixels(png_structp png, png_infop info, int type) {
  png_bytep alphas = nullptr;
  int count = 0;
  png_color_16p key = nullptr;
  if (png_get_tRNS(png, info, &alphas, &count, &key) == 0) return {};
  if (type == PNG_COLOR_TYPE_GRAY) return {{1.0 * key->gray}};
  if (type != PNG_COLOR_TYPE_PALETTE) return {{1.0 * key->red, 1.0 * key->green, 1.0 * key->blue}};
  std::vector<Colour> clear;
  for (int index = 0; index < count; ++index) {
    if (alphas[index] == 0) clear.push_back({1.0 * index});
  }
  return clear;
}

}  // namespace

Raster read_png(std::string_view bytes, std::size_t most_samples) {
  constexpr std::string_view kAnimation("\0\0\0\bacTL", 8);  // the length and the name of its chunk
  if (bytes.find(kAnimation) < bytes.find("IDAT")) throw a_stack("PNG");
  const Reader reader;
  png_structp png = reader.png;
  png_infop info = reader.info;
  png_set_read_fn(png, &bytes, [](png_structp self, png_bytep out, std::size_t size) {
    auto& rest = *static_cast<std::string_view*>(png_get_io_ptr(self));
    if (size > rest.size()) fail(self, "it is truncated");
    rest.remove_prefix(rest.copy(reinterpret_cast<char*>(out), size));
  });
  png_read_info(png, info);
  const int bits = png_get_bit_depth(png, info);
  const int type = png_get_color_type(png, info);
  png_set_packing(png);
  const int passes = png_set_interlace_handling(png);
  png_read_update_info(png, info);

  Packed packed{
      admitted({png_get_image_height(png, info), png_get_image_width(png, info), png_get_channels(png, info)},
               most_samples),
      bits == 16 ? 2U : 1U, ""};
  constexpr std::size_t kBestRatio = 1032;  // of deflate
  if (packed.shape.size() * bits / 8 > kBestRatio * bytes.size()) fail(png, "it is truncated");
  packed.bytes.resize(packed.line() * packed.shape.rows);
  for (std::size_t y = 0; y < passes * packed.shape.rows; ++y)
    png_read_row(png, packed.row(y % packed.shape.rows), nullptr);
  // Nothing else after the pixels matters, so a file may otherwise lack its end.
  if (bytes.find("eXIf") != std::string::npos) png_read_end(png, info);
  Raster raster = Raster::unpack(packed, (1 << bits) - 1);
  if ((type & PNG_COLOR_MASK_ALPHA) != 0) raster.alpha = packed.shape.channels - 1;
  raster.clear = clear_pixels(png, info, type);
  png_colorp colours = nullptr;
  int count = 0;
  if (type == PNG_COLOR_TYPE_PALETTE && png_get_PLTE(png, info, &colours, &count) != 0)
    raster.palette.assign(reinterpret_cast<const char*>(colours), 3 * count);
  png_uint_32 size = 0;
  png_bytep exif = nullptr;
  if (png_get_eXIf_1(png, info, &size, &exif) != 0)
    raster.orientation = exif_orientation(std::string("Exif\0\0", 6).append(exif, exif + size));
  return raster;
}

std::string write_png(Packed& picture, const std::string& palette) {
  const Writer writer;
  std::string bytes;
  png_set_write_fn(
      writer.png, &bytes,
      [](png_structp self, png_bytep data, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(self))->append(reinterpret_cast<const char*>(data), size);
      },
      [](png_structp /*self*/) {});
  const int type = !palette.empty()              ? PNG_COLOR_TYPE_PALETTE
                   : picture.shape.channels == 3 ? PNG_COLOR_TYPE_RGB
                                                 : PNG_COLOR_TYPE_GRAY;
  png_set_IHDR(writer.png, writer.info, picture.shape.columns, picture.shape.rows, 8 * picture.bytes_each,
               type, PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  std::array<png_color, 256> colours{};  // full, so that every index has one
  palette.copy(reinterpret_cast<char*>(colours.data()), sizeof colours);
  if (!palette.empty()) png_set_PLTE(writer.png, writer.info, colours.data(), colours.size());
  png_set_compression_level(writer.png, 3);
  png_write_info(writer.png, writer.info);
  for (std::size_t y = 0; y < picture.shape.rows; ++y) png_write_row(writer.png, picture.row(y));
  png_write_end(writer.png, nullptr);
  return bytes;
}

}  // namespace bary::io
