#include <cstring>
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
  Silence() { damaged = false; }
  Silence(const Silence&) = delete;
  ~Silence() {
    TIFFSetErrorHandler(errors_);
    TIFFSetWarningHandler(warnings_);
  }

  static inline thread_local bool damaged = false;

 private:
  // These decoders complain, and then make up the rest.
  static void listen(const char* module, const char* /*format*/, va_list /*values*/) {
    const std::string_view name = module == nullptr ? "" : module;
    if (name == "JPEGLib" || name.starts_with("Fax")) damaged = true;
  }

  static inline std::mutex mutex;
  std::scoped_lock<std::mutex> lock_{mutex};
  TIFFErrorHandler errors_ = TIFFSetErrorHandler(listen);
  TIFFErrorHandler warnings_ = TIFFSetWarningHandler(listen);
};

void require_sound(bool sound) {
  if (!sound) throw InputError("the TIFF data is damaged or of an unknown kind");
}

template <class T = std::uint16_t>
T field(TIFF* tiff, ttag_t tag) {
  T value = 0;
  TIFFGetFieldDefaulted(tiff, tag, &value);
  return value;
}

using SampleAt = double (*)(const char* line, std::size_t k, std::size_t bits);

template <class T>
double sample_as(const char* line, std::size_t k, std::size_t bits) {
  if (bits != 8 * sizeof(T)) return bits_at(line, k, bits);
  T value = 0;
  std::memcpy(&value, line + k * sizeof(T), sizeof(T));
  return value;
}

SampleAt reader_of_samples(int kind, int bits) {
  if (kind == SAMPLEFORMAT_UINT && bits <= 8) return sample_as<std::uint8_t>;
  if (kind == SAMPLEFORMAT_UINT && bits <= 16) return sample_as<std::uint16_t>;
  if (kind == SAMPLEFORMAT_UINT && bits == 32) return sample_as<std::uint32_t>;
  if (kind == SAMPLEFORMAT_INT && bits == 8) return sample_as<std::int8_t>;
  if (kind == SAMPLEFORMAT_INT && bits == 16) return sample_as<std::int16_t>;
  if (kind == SAMPLEFORMAT_INT && bits == 32) return sample_as<std::int32_t>;
  if (kind == SAMPLEFORMAT_IEEEFP && bits == 32) return sample_as<float>;
  if (kind == SAMPLEFORMAT_IEEEFP && bits == 64) return sample_as<double>;
  throw InputError(
      concat("TIFF samples of this type and ", bits, " bits are not read; save 8 or 16 bits, or floats"));
}

void read_block(TIFF* tiff, std::uint32_t index, char* bytes, tmsize_t size) {
  const auto read = TIFFIsTiled(tiff) != 0 ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
  require_sound(read(tiff, index, bytes, size) > 0);
}

// Strips or tiles, with the channels together or in planes.
void read_blocks(TIFF* tiff, int kind, std::size_t bits, Array& samples) {
  const SampleAt sample_at = reader_of_samples(kind, bits);
  const Shape shape = samples.shape();
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const std::size_t planes = field(tiff, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? shape.channels : 1;
  const Shape block{
      std::min<std::size_t>(field<std::uint32_t>(tiff, tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP),
                            shape.rows),
      tiled ? field<std::uint32_t>(tiff, TIFFTAG_TILEWIDTH) : shape.columns, shape.channels / planes};
  require_sound(block.size() > 0 && block.columns <= shape.columns + (1 << 12));
  const std::size_t across = block.columns * block.channels;
  const std::size_t line = (across * bits + 7) / 8;
  std::vector<char> bytes(block.rows * line);
  const Shape grid{(shape.rows - 1) / block.rows + 1, (shape.columns - 1) / block.columns + 1, planes};
  for (std::size_t index = 0; index < grid.size(); ++index) {
    read_block(tiff, index, bytes.data(), std::ssize(bytes));
    for (std::size_t k = 0; k < block.size(); ++k) {
      const std::size_t y = index / grid.columns % grid.rows * block.rows + k / across;
      const std::size_t x = index % grid.columns * block.columns + k % across / block.channels;
      const std::size_t channel = index / grid.columns / grid.rows + k % block.channels;
      if (y < shape.rows && x < shape.columns)
        samples[shape.index(y, x, channel)] = sample_at(&bytes[k / across * line], k % across, bits);
    }
  }
}

// YCbCr, CMYK and the like, as libtiff renders them.
Raster read_rendered(TIFF* tiff, Shape shape) {
  Raster raster = Raster::of_size({shape.rows, shape.columns, 3}, 255);
  std::vector<std::uint32_t> pixels(shape.rows * shape.columns);
  const int as_stored = field(tiff, TIFFTAG_ORIENTATION);
  require_sound(TIFFReadRGBAImageOriented(tiff, shape.columns, shape.rows, pixels.data(), as_stored, 1) != 0);
  for (std::size_t k = 0; k < raster.samples.size(); ++k)
    raster.samples[k] = pixels[k / 3] >> 8 * (k % 3) & 255;
  return raster;
}

// Some programs write levels of 8 bits where 16 are due, which would all be black.
std::string palette_of(TIFF* tiff, int bits) {
  std::array<std::uint16_t*, 3> ramps{};
  require_sound(TIFFGetField(tiff, TIFFTAG_COLORMAP, ramps.data(), &ramps[1], &ramps[2]) != 0);
  std::vector<std::uint16_t> levels(3 << bits);
  for (std::size_t k = 0; k < levels.size(); ++k) levels[k] = ramps[k % 3][k / 3];
  const int shift = std::ranges::max(levels) > 255 ? 8 : 0;
  for (std::uint16_t& level : levels) level >>= shift;
  return {levels.begin(), levels.end()};
}

// A channel beyond the colours is a band like any other, unless ExtraSamples calls it alpha.
void find_alpha(std::span<const std::uint16_t> extras, Raster& raster) {
  const auto alpha = std::ranges::find_if(extras, [](int kind) { return kind != EXTRASAMPLE_UNSPECIFIED; });
  const std::size_t channels = raster.samples.shape().channels;
  if (alpha == extras.end() || extras.size() >= channels) return;
  raster.alpha = channels - (extras.end() - alpha);
  if (*alpha != EXTRASAMPLE_ASSOCALPHA || !raster.palette.empty()) return;
  // The colours were saved multiplied by it.
  const double white = raster.white;
  for (double* pixel = raster.samples.begin(); pixel != raster.samples.end(); pixel += channels) {
    const double opacity = pixel[raster.alpha];
    if (opacity == 0) continue;
    for (double& level : std::span(pixel, channels - extras.size()))
      level = white == 0 ? level / opacity : std::floor(std::min(level, opacity) * white / opacity);
  }
}

Shape shape_of_page(TIFF* tiff) {
  return {field<std::uint32_t>(tiff, TIFFTAG_IMAGELENGTH), field<std::uint32_t>(tiff, TIFFTAG_IMAGEWIDTH),
          field(tiff, TIFFTAG_SAMPLESPERPIXEL)};
}

// Later pages may be smaller copies of the first, or its mask. ImageJ and tifffile may list only the first
// page of a stack, and say so in its description.
bool is_stack(TIFF* tiff) {
  const char* text = field<const char*>(tiff, TIFFTAG_IMAGEDESCRIPTION);
  for (const std::string_view line : split(text == nullptr ? "" : text, "\n")) {
    if (line.starts_with("images=") && parse_number(line.substr(7)) > 1) return true;
    if (line.find(R"("truncated": true)") != std::string::npos) return true;
  }
  if (field<std::uint32_t>(tiff, TIFFTAG_IMAGEDEPTH) > 1) return true;
  const Shape first = shape_of_page(tiff);
  while (TIFFReadDirectory(tiff) != 0) {
    const Shape later = shape_of_page(tiff);
    const bool mask = (field<std::uint32_t>(tiff, TIFFTAG_SUBFILETYPE) & FILETYPE_MASK) != 0;
    if (!mask && later.rows * later.columns >= first.rows * first.columns) return true;
  }
  return false;
}

// The last block shows whether the file holds what it promises, before the picture gets its memory.
void require_last_block(TIFF* tiff) {
  const bool tiled = TIFFIsTiled(tiff) != 0;
  const tmsize_t size = tiled ? TIFFTileSize(tiff) : TIFFStripSize(tiff);
  require_sound(size > 0 && static_cast<std::size_t>(size) <= 2 * kMostSamples);
  const auto block = std::make_unique_for_overwrite<char[]>(size);  // NOLINT(modernize-avoid-c-arrays)
  read_block(tiff, (tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff)) - 1, block.get(), size);
}

Raster read_page(TIFF* tiff, std::size_t most_samples) {
  constexpr std::size_t kSmall = 1 << 20;
  const Shape shape = admitted(shape_of_page(tiff), most_samples);
  if (shape.size() > kSmall) require_last_block(tiff);
  const int bits = field(tiff, TIFFTAG_BITSPERSAMPLE);
  const int kind = field(tiff, TIFFTAG_SAMPLEFORMAT);
  const int meaning = field(tiff, TIFFTAG_PHOTOMETRIC);
  std::uint16_t count = 0;
  const std::uint16_t* kinds = nullptr;
  TIFFGetField(tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
  const std::span extras(kinds, count);
  if (meaning > PHOTOMETRIC_RGB && std::ranges::count(extras, EXTRASAMPLE_UNSPECIFIED) > 0)
    throw InputError("further bands are read only beside grey or RGB; save this TIFF as one of those");
  const bool indexed = meaning == PHOTOMETRIC_PALETTE && bits <= 8 && kind == SAMPLEFORMAT_UINT;
  if (meaning > PHOTOMETRIC_RGB && !indexed) return read_rendered(tiff, shape);

  Raster raster = Raster::of_size(shape, 0);
  read_blocks(tiff, kind, bits, raster.samples);
  raster.is_signed = kind == SAMPLEFORMAT_INT;
  if (bits <= 16) raster.white = (1 << (raster.is_signed ? bits - 1 : bits)) - 1;
  raster.inverted = meaning == PHOTOMETRIC_MINISWHITE;
  if (indexed) raster.palette = palette_of(tiff, bits);
  find_alpha(extras, raster);
  return raster;
}

}  // namespace

Raster read_tiff(std::string_view bytes, std::size_t most_samples) {
  const Silence silence;
  std::istringstream stream{std::string(bytes)};
  const Tiff tiff(TIFFStreamOpen("", &stream), TIFFClose);
  require_sound(tiff != nullptr);
  Raster raster = read_page(tiff.get(), most_samples);
  require_sound(!Silence::damaged);
  raster.orientation = field(tiff.get(), TIFFTAG_ORIENTATION);
  const int compression = field(tiff.get(), TIFFTAG_COMPRESSION);
  raster.lossy = compression == COMPRESSION_JPEG || compression == COMPRESSION_OJPEG;
  if (is_stack(tiff.get())) throw a_stack("TIFF");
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
    if (TIFFWriteScanline(tiff.get(), picture.row(y), y) < 0) throw Error("cannot encode the TIFF");
  }
  tiff.reset();
  return stream.str();
}

}  // namespace bary::io
