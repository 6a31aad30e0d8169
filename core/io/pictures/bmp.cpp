#include <climits>
#include <memory>

#include <stb_image.h>
#include <stb_image_write.h>

#include "codecs.hpp"

namespace bary::io {
namespace {

InputError damaged_bmp() { return InputError("the BMP data is damaged, truncated or compressed"); }

std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint32_t number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), size, offset);
  return number;
}

// The library gives colours and not indices, and overlooks the last four colours of an OS/2 palette.
// Lines run upwards, unless `rows` is negative.
Raster read_indexed_bmp(std::string_view bytes, std::int64_t rows, std::size_t columns, std::size_t bits) {
  const std::size_t start = number_at(bytes, 10, 4);
  const std::size_t header = number_at(bytes, 14, 4);
  const std::size_t entry = header == 12 ? 3 : 4;
  const std::size_t height = std::abs(rows);
  const std::size_t line = (columns * bits + 31) / 32 * 4;
  if (start < 14 + header + entry) throw damaged_bmp();
  Raster raster = Raster::of_size({height, columns, 1}, 255);
  for (std::size_t at = 14 + header; at + entry <= start && raster.palette.size() < 3U << bits; at += entry)
    raster.palette += {bytes[at + 2], bytes[at + 1], bytes[at]};
  for (std::size_t k = 0; k < raster.samples.size(); ++k) {
    const std::size_t y = rows < 0 ? k / columns : height - 1 - k / columns;
    raster.samples[k] = bits_at(&bytes[start + y * line], k % columns, bits);
  }
  return raster;
}

}  // namespace

// Without a palette, a picture whose pixels are all grey counts as grey.
Raster read_bmp(std::string_view bytes, std::size_t most_samples) {
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(std::min<std::size_t>(bytes.size(), INT_MAX));
  int columns = 0;
  int rows = 0;
  int channels = 0;
  if (size < 30 || stbi_info_from_memory(data, size, &columns, &rows, &channels) == 0) throw damaged_bmp();
  const std::size_t bits = number_at(bytes, number_at(bytes, 14, 4) == 12 ? 24 : 28, 2);
  // The library would read a truncated file, as black. Each line but the last is padded to four bytes.
  const double line = std::ceil(1.0 * columns * bits / 8);
  const double end = number_at(bytes, 10, 4) + (std::abs(1.0 * rows) - 1) * 4 * std::ceil(line / 4) + line;
  if (line <= 0 || end > size) throw damaged_bmp();
  admitted({std::size_t(std::abs(std::int64_t{rows})), std::size_t(columns), bits <= 8 ? 1U : 3U},
           most_samples);
  if (bits <= 8) return read_indexed_bmp(bytes, rows, columns, bits);
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &columns, &rows, &channels, 3), stbi_image_free);
  if (!pixels) throw damaged_bmp();

  const stbi_uc* rgb = pixels.get();
  bool grey = true;
  for (std::size_t k = 0; k < std::size_t(rows) * columns * 3 && grey; k += 3)
    grey = rgb[k] == rgb[k + 1] && rgb[k] == rgb[k + 2];
  Raster raster = Raster::of_size({std::size_t(rows), std::size_t(columns), grey ? 1U : 3U}, 255);
  for (std::size_t k = 0; k < raster.samples.size(); ++k) raster.samples[k] = rgb[grey ? 3 * k : k];
  return raster;
}

std::string write_bmp(const Packed& picture) {
  std::string bytes;
  const auto append = [](void* out, void* data, int size) {
    static_cast<std::string*>(out)->append(static_cast<char*>(data), size);
  };
  stbi_write_bmp_to_func(append, &bytes, picture.shape.columns, picture.shape.rows, picture.shape.channels,
                         picture.bytes.data());
  return bytes;
}

}  // namespace bary::io
