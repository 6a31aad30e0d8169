#include <climits>
#include <memory>

#include <stb_image.h>
#include <stb_image_write.h>

#include "codecs.hpp"

namespace bary::io {
namespace {

InputError damaged() { return InputError("the BMP data is damaged, truncated or compressed"); }

std::size_t number_at(std::string_view bytes, std::size_t offset, std::size_t size) {
  std::uint32_t number = 0;
  bytes.copy(reinterpret_cast<char*>(&number), size, offset);
  return number;
}

// The library gives colours and not indices, so each entry is replaced by the grey of its own index.
std::string take_palette(std::string& bytes, std::size_t first, std::size_t end, std::size_t step) {
  std::string palette;
  for (std::size_t at = first; at + step <= end && palette.size() < std::size_t{3} * 256; at += step) {
    palette += {bytes[at + 2], bytes[at + 1], bytes[at]};
    bytes.replace(at, 3, 3, static_cast<char>((at - first) / step));
  }
  return palette;
}

}  // namespace

// Without a palette, a picture whose pixels are all grey counts as grey.
Raster read_bmp(std::string_view original) {
  std::string bytes(original.substr(0, INT_MAX));
  const auto* data = reinterpret_cast<const stbi_uc*>(bytes.data());
  const auto size = static_cast<int>(bytes.size());
  int columns = 0;
  int rows = 0;
  int channels = 0;
  if (size < 30 || stbi_info_from_memory(data, size, &columns, &rows, &channels) == 0) throw damaged();
  const std::size_t start = number_at(bytes, 10, 4);
  const std::size_t header = number_at(bytes, 14, 4);
  const std::size_t bits = number_at(bytes, header == 12 ? 24 : 28, 2);
  // The library would also read a truncated file, as black.
  if (bits == 0 || start + std::abs(1.0 * rows * columns) * bits / 8 > size) throw damaged();
  const std::string palette = bits <= 8 ? take_palette(bytes, 14 + header, start, header == 12 ? 3 : 4) : "";
  const std::unique_ptr<stbi_uc, void (*)(void*)> pixels(
      stbi_load_from_memory(data, size, &columns, &rows, &channels, 3), stbi_image_free);
  if (!pixels) throw damaged();

  const stbi_uc* rgb = pixels.get();
  bool grey = true;
  for (std::size_t k = 0; k < std::size_t(rows) * columns * 3 && grey; k += 3)
    grey = rgb[k] == rgb[k + 1] && rgb[k] == rgb[k + 2];
  Raster raster = Raster::of_size(rows, columns, grey ? 1 : 3, 255);
  for (std::size_t k = 0; k < raster.samples.size(); ++k) raster.samples[k] = rgb[grey ? 3 * k : k];
  raster.palette = palette;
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
