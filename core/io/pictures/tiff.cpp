#include <memory>
#include <mutex>
#include <sstream>

#include <tiffio.h>
#include <tiffio.hxx>

#include <bary/io/limits.hpp>

#include "codecs.hpp"

namespace bary::io {
namespace {

using Tiff = std::unique_ptr<TIFF, void (*)(TIFF*)>;

// libtiff prints unless its handlers, which are global, are taken away.
class Silence {
 public:
  Silence() = default;
  Silence(const Silence&) = delete;
  ~Silence() {
    TIFFSetErrorHandler(errors_);
    TIFFSetWarningHandler(warnings_);
  }

 private:
  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  TIFFErrorHandler errors_ = TIFFSetErrorHandler(nullptr);
  TIFFErrorHandler warnings_ = TIFFSetWarningHandler(nullptr);
};

void require(bool sound) {
  if (!sound) throw InputError("the TIFF data is damaged or of an unknown kind");
}

template <class T = std::uint16_t>
T field(TIFF* tiff, ttag_t tag) {
  T value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

// Strips or tiles, with the channels together or in planes.
template <class T>
void read_blocks(TIFF* tiff, Array& samples) {
  const Shape shape = samples.shape();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t planes = field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? shape.channels : 1;
  const Shape block{
      std::min<std::size_t>(field<std::uint32_t>(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP),
                            shape.rows),
      tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : shape.columns, shape.channels / planes};
  require(block.size() > 0 && block.columns <= shape.columns + (1 << 12));
  std::vector<T> values(block.size());
  const auto size = static_cast<tmsize_t>(values.size() * sizeof(T));
  for (std::size_t plane = 0; plane < planes; ++plane) {
    for (std::size_t top = 0; top < shape.rows; top += block.rows) {
      for (std::size_t left = 0; left < shape.columns; left += block.columns) {
        require(0 < (tiled ? TIFFReadEncodedTile(tiff, TIFFComputeTile(tiff, left, top, 0, plane),
                                                 values.data(), size)
                           : TIFFReadEncodedStrip(tiff, TIFFComputeStrip(tiff, top, plane), values.data(),
                                                  size)));
        for (std::size_t k = 0; k < values.size(); ++k) {
          const std::size_t y = top + k / block.channels / block.columns;
          const std::size_t x = left + k / block.channels % block.columns;
          if (y < shape.rows && x < shape.columns)
            samples[shape.index(y, x, plane + k % block.channels)] = values[k];
        }
      }
    }
  }
}

// Bilevel, YCbCr, CMYK and the like, as libtiff renders them.
Raster read_rendered(TIFF* tiff, std::uint32_t rows, std::uint32_t columns, std::size_t channels) {
  Raster raster = Raster::of_size(rows, columns, channels, 255);
  std::vector<std::uint32_t> pixels(std::size_t{rows} * columns);
  require(TIFFReadRGBAImageOriented(tiff, columns, rows, pixels.data(), field(tiff, TIFFTAG_ORIENTATION),
                                    1) != 0);
  for (std::size_t k = 0; k < raster.samples.size(); ++k)
    raster.samples[k] = pixels[k / channels] >> 8 * (k % channels) & 255;
  return raster;
}

std::string palette_of(TIFF* tiff) {
  std::uint16_t* red = nullptr;
  std::uint16_t* green = nullptr;
  std::uint16_t* blue = nullptr;
  require(TIFFGetField(tiff, TIFFTAG_COLORMAP, &red, &green, &blue) != 0);
  std::string palette;
  for (int i = 0; i < 256; ++i) {
    for (const std::uint16_t* ramp : {red, green, blue}) palette += static_cast<char>(ramp[i] >> 8);
  }
  return palette;
}

// Later pages may be smaller copies of the first.
void require_one_page(TIFF* tiff) {
  const auto size = [&] {
    return std::pair(field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH),
                     field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH));
  };
  const auto first = size();
  if (TIFFReadDirectory(tiff) == 0 || size() != first ||
      field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) == FILETYPE_MASK)
    return;
  throw InputError("this TIFF is a stack of pages; save each as a file, or all as the channels of one");
}

// The last block shows whether the file holds what it promises, before the picture gets its memory.
void require_last_block(TIFF* tiff) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  require(size > 0 && static_cast<std::size_t>(size) <= 2 * kMostSamples);
  const auto block = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(modernize-avoid-c-arrays)
  require(0 < (tiled ? TIFFReadEncodedTile(tiff, TIFFNumberOfTiles(tiff) - 1, block.get(), size)
                     : TIFFReadEncodedStrip(tiff, TIFFNumberOfStrips(tiff) - 1, block.get(), size)));
}

Raster read_page(TIFF* tiff) {
  const auto rows = field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH);
  const auto columns = field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH);
  constexpr std::size_t kSmall = 1 << 20;
  if (admitted({rows, columns, field(tiff, TIFFTAG_SAMPLESPERPIXEL)}).size() > kSmall)
    require_last_block(tiff);
  const int bits = field(tiff, TIFFTAG_BITSPERSAMPLE);
  const int meaning = field(tiff, TIFFTAG_PHOTOMETRIC);
  const bool indexed =
      meaning == PHOTOMETRIC_PALETTE && bits == 8 && field(tiff, TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_UINT;
  if (bits < 8 || !(indexed || meaning <= PHOTOMETRIC_RGB)) {
    return read_rendered(tiff, rows, columns, meaning <= PHOTOMETRIC_MINISBLACK ? 1 : 3);
  }

  const int kind = field(tiff, TIFFTAG_SAMPLEFORMAT);
  const std::size_t channels = field(tiff, TIFFTAG_SAMPLESPERPIXEL);
  Raster raster =
      Raster::of_size(rows, columns, channels, kind == SAMPLEFORMAT_UINT && bits <= 16 ? (1 << bits) - 1 : 0);
  raster.alpha = raster.white > 0 && channels == (meaning == PHOTOMETRIC_RGB ? 4 : 2);
  if (indexed) raster.palette = palette_of(tiff);
  using Read = void (*)(TIFF*, Array&);
  constexpr std::array<std::tuple<int, int, Read>, 8> kTypes{
      {{SAMPLEFORMAT_UINT, 8, read_blocks<std::uint8_t>},
       {SAMPLEFORMAT_UINT, 16, read_blocks<std::uint16_t>},
       {SAMPLEFORMAT_UINT, 32, read_blocks<std::uint32_t>},
       {SAMPLEFORMAT_INT, 8, read_blocks<std::int8_t>},
       {SAMPLEFORMAT_INT, 16, read_blocks<std::int16_t>},
       {SAMPLEFORMAT_INT, 32, read_blocks<std::int32_t>},
       {SAMPLEFORMAT_IEEEFP, 32, read_blocks<float>},
       {SAMPLEFORMAT_IEEEFP, 64, read_blocks<double>}}};
  for (const auto& [its_kind, its_bits, read] : kTypes) {
    if (its_kind != kind || its_bits != bits) continue;
    read(tiff, raster.samples);
    for (std::size_t k = 0;
         k < raster.samples.size() && meaning == PHOTOMETRIC_MINISWHITE && raster.white > 0; k += channels)
      raster.samples[k] = raster.white - raster.samples[k];
    return raster;
  }
  throw InputError(
      concat("TIFF samples of this type and ", bits, " bits are not read; save 8 or 16 bits, or floats"));
}

}  // namespace

Raster read_tiff(std::string_view bytes) {
  const Silence silence;
  std::istringstream stream{std::string(bytes)};
  const Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
  require(tiff != nullptr);
  Raster raster = read_page(tiff.get());
  raster.orientation = field(tiff.get(), TIFFTAG_ORIENTATION);
  require_one_page(tiff.get());
  return raster;
}

std::string write_tiff(Packed& picture) {
  const Silence silence;
  std::ostringstream stream;
  Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
  const Shape shape = picture.shape;
  for (const auto& [tag, value] : std::initializer_list<std::pair<ttag_t, std::uint32_t>>{
           {TIFFTAG_IMAGELENGTH, shape.rows},
           {TIFFTAG_IMAGEWIDTH, shape.columns},
           {TIFFTAG_SAMPLESPERPIXEL, shape.channels},
           {TIFFTAG_BITSPERSAMPLE, 8 * picture.bytes_each},
           {TIFFTAG_SAMPLEFORMAT, picture.bytes_each == 4 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
           {TIFFTAG_PHOTOMETRIC, shape.channels == 3 ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK},
           {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
           {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
           {TIFFTAG_ROWSPERSTRIP, 64}}) {
    TIFFSetField(tiff.get(), tag, value);
  }
  for (std::size_t y = 0; y < shape.rows; ++y) {
    if (TIFFWriteScanline(tiff.get(), &picture.bytes[y * picture.line()], y) < 0)
      throw Error("cannot encode the TIFF");
  }
  tiff.reset();
  return stream.str();
}

}  // namespace bary::io
