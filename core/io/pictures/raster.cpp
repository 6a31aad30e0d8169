#include <memory>

#include <libexif/exif-data.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>

#include "codecs.hpp"

namespace bary::io {

Shape admitted(Shape shape, std::size_t most_samples) {
  static const auto memory = static_cast<double>(available_memory());
  const double samples = 1.0 * shape.rows * shape.columns * shape.channels;
  const std::string picture = concat("a picture of ", shape.text());
  if (samples == 0) throw InputError(picture + " is empty");
  if (samples > static_cast<double>(most_samples))
    throw InputError(concat(picture, " is above the limit of ", most_samples, " samples; cut it into tiles"));
  if (2 * sizeof(double) * samples > memory) {
    throw InputError(concat(picture, " needs ", spell_bytes(2 * sizeof(double) * samples),
                            ", and the memory is ", spell_bytes(memory), "; cut it into tiles"));
  }
  return shape;
}

unsigned bits_at(const char* line, std::size_t k, std::size_t bits) {
  if (bits == 8) return static_cast<unsigned char>(line[k]);
  unsigned number = 0;
  for (std::size_t at = k * bits; at < (k + 1) * bits; ++at)
    number = 2 * number + (line[at / 8] >> (7 - at % 8) & 1);
  return number;
}

Raster Raster::unpack(const Packed& packed, double white) {
  Raster raster = of_size(packed.shape, white);
  const auto* in = reinterpret_cast<const unsigned char*>(packed.bytes.data());
  for (std::size_t k = 0; k < raster.samples.size(); ++k)
    raster.samples[k] = packed.bytes_each == 2 ? 256 * in[2 * k] + in[2 * k + 1] : in[k];
  return raster;
}

// 1 to 4 mirror nothing, the columns, both and the rows. 5 to 8 transpose, and then do the same.
void Raster::turn_upright() {
  if (orientation < 2 || orientation > 8) return;
  const Shape stored = samples.shape();
  const bool transposed = orientation > 4;
  const bool mirror_x = orientation % 4 >= 2;
  const bool mirror_y = (orientation - 1) % 4 >= 2;
  const Shape shown = transposed ? Shape{stored.columns, stored.rows, stored.channels} : stored;
  Array upright = Array::filled(shown);
  for (std::size_t y = 0; y < shown.rows; ++y) {
    for (std::size_t x = 0; x < shown.columns; ++x) {
      const std::size_t down = mirror_y ? shown.rows - 1 - y : y;
      const std::size_t across = mirror_x ? shown.columns - 1 - x : x;
      std::copy_n(&samples[transposed ? stored.index(across, down) : stored.index(down, across)],
                  shown.channels, &upright[shown.index(y, x)]);
    }
  }
  samples = std::move(upright);
}

int exif_orientation(std::string_view bytes) {
  constexpr std::size_t kNearTheStart = 1 << 20;
  const std::unique_ptr<ExifData, void (*)(ExifData*)> data(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()),
                              std::min(bytes.size(), kNearTheStart)),
      exif_data_unref);
  const ExifEntry* entry =
      data ? exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->format != EXIF_FORMAT_SHORT || entry->size < 2) return 1;
  return exif_get_short(entry->data, exif_data_get_byte_order(data.get()));
}

}  // namespace bary::io
