#include <bit>

#include <bary/io/formats/arrays.hpp>

#include "codecs.hpp"

namespace bary::io {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".png"sv, ".jpg"sv, ".jpeg"sv, ".tif"sv, ".tiff"sv, ".bmp"sv,
                                 ".pbm"sv, ".pgm"sv, ".ppm"sv,  ".pnm"sv, ".npy"sv};

Raster read_array(const Source& source, std::size_t most_samples) {
  const auto [shape, rows] = read_npy(source);
  if (shape.size() != 2 && shape.size() != 3) {
    throw source.error(concat(
        "a picture has the axes rows, columns and perhaps channels, and this array has ", shape.size()));
  }
  Raster raster =
      Raster::of_size(admitted({shape[0], shape[1], shape.size() == 3 ? shape[2] : 1}, most_samples), 0);
  double* out = raster.samples.data();
  for (std::size_t y = 0; y < rows.size(); ++y)
    rows.for_each(y, [&](std::size_t /*j*/, double value) { *out++ = value; });
  return raster;
}

// The content decides, since extensions lie.
std::pair<Raster, std::string_view> decode(const Source& source, std::size_t most_samples) {
  const std::string_view bytes = source.bytes;
  const std::string_view magic = bytes.substr(0, 2);
  if (looks_like_npy(bytes)) return {read_array(source, most_samples), ".npy"};
  try {
    if (bytes.starts_with("\x89PNG")) return {read_png(bytes, most_samples), ".png"};
    if (magic == "\xff\xd8") return {read_jpeg(bytes, most_samples), ".jpg"};
    if (magic == "II" || magic == "MM") return {read_tiff(bytes, most_samples), ".tif"};
    if (magic == "BM") return {read_bmp(bytes, most_samples), ".bmp"};
    if (magic == "P1" || magic == "P4") return {read_pnm(bytes, most_samples), ".pbm"};
    if (magic == "P2" || magic == "P5") return {read_pnm(bytes, most_samples), ".pgm"};
    if (magic == "P3" || magic == "P6") return {read_pnm(bytes, most_samples), ".ppm"};
  } catch (const InputError& fault) {
    throw source.error(fault.what());
  }
  throw source.error("this is not a PNG, JPEG, TIFF, BMP, Netpbm or .npy picture");
}

// A gap stays one.
Array colours_of(const Array& indices, std::string_view palette) {
  const auto entry = [&](std::size_t k) {
    return k < palette.size() ? static_cast<unsigned char>(palette[k]) : 0;
  };
  bool grey = true;
  for (std::size_t k = 0; k < palette.size(); ++k) grey = grey && entry(k) == entry(k - k % 3);
  const Shape shape = indices.shape();
  const std::size_t channels = grey ? 1 : 3;
  Array pixels = Array::filled(admitted({shape.rows, shape.columns, channels}));
  for (std::size_t k = 0; k < pixels.size(); ++k) {
    const double index = indices[k / channels * shape.channels];
    pixels[k] = index >= 0 ? entry(3 * static_cast<std::size_t>(index) + k % channels) : kNaN;
  }
  return pixels;
}

// Without alpha, and with NaN for the gaps. White may be void where red is a class, so all the channels of a
// missing pixel hold the number, or the float nearest to it.
Array pixels_of(Raster& raster, bool gaps, std::span<const Colour> missing) {
  const Shape shape = raster.samples.shape();
  const std::size_t channels = shape.channels - (raster.alpha > 0 ? 1 : 0);
  auto voids = gaps ? raster.clear : decltype(raster.clear)();
  for (Colour colour : missing) {
    if (colour.size() == 1) colour.assign(channels, double{colour[0]});
    voids.push_back(colour);
    for (double& level : colour) level = static_cast<float>(level);
    voids.push_back(colour);
  }
  if (raster.alpha == 0 && voids.empty()) return std::move(raster.samples);
  Array pixels = Array::filled({shape.rows, shape.columns, channels}, kNaN);
  std::vector<double> pixel;
  for (std::size_t k = 0; k < shape.rows * shape.columns; ++k) {
    pixel.assign(&raster.samples[k * shape.channels], &raster.samples[k * shape.channels] + shape.channels);
    if (raster.alpha > 0 && gaps && pixel[raster.alpha] == 0) continue;
    if (raster.alpha > 0) pixel.erase(pixel.begin() + raster.alpha);
    if (std::ranges::count(voids, pixel) == 0) std::ranges::copy(pixel, &pixels[k * channels]);
  }
  return pixels;
}

Packed pack(ArrayView pixels, std::size_t bytes_each, double factor, bool high_first) {
  Packed packed{pixels.shape(), bytes_each, std::string(pixels.size() * bytes_each, '\0')};
  const double most = bytes_each == 1 ? 255 : 65535;
  for (std::size_t k = 0; k < pixels.size(); ++k) {
    const auto whole = static_cast<std::uint32_t>(std::fmin(std::fmax(factor * pixels[k] + 0.5, 0), most));
    const auto word = bytes_each == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(pixels[k])) : whole;
    for (std::size_t b = 0; b < bytes_each; ++b)
      packed.bytes[k * bytes_each + (high_first ? bytes_each - 1 - b : b)] = static_cast<char>(word >> 8 * b);
  }
  return packed;
}

std::string write_npy(const Packed& picture) {
  const Shape shape = picture.shape;
  std::string header = concat("{'descr': '<f4', 'fortran_order': False, 'shape': (", shape.rows, ", ",
                              shape.columns, shape.channels == 1 ? "" : concat(", ", shape.channels), "), }");
  header.resize(117, ' ');  // so that the data begins at byte 128
  return concat("\x93NUMPY\x01\x00\x76\x00"sv, header, "\n", picture.bytes);
}

}  // namespace

bool is_picture_extension(const std::filesystem::path& path) {
  return std::count(kExtensions.begin(), kExtensions.end(), lower_case(path.extension().string())) > 0;
}

Picture read_picture(const std::filesystem::path& path, Meaning meaning, bool gaps,
                     std::span<const Colour> missing) {
  Picture picture = decode_picture(Source::read(path), meaning, gaps, missing, kMostSamples);
  if (is_picture_extension(path)) picture.format.extension = lower_case(path.extension().string());
  return picture;
}

Picture decode_picture(const Source& file, Meaning meaning, bool gaps, std::span<const Colour> missing,
                       std::size_t most_samples) {
  auto [raster, extension] = decode(file, most_samples);
  PictureFormat format{std::string(extension)};
  format.bytes_each = raster.white == 0 || raster.is_signed ? 4 : raster.white > 255 ? 2 : 1;
  if (meaning == Meaning::numbers) format.palette = raster.palette;
  raster.turn_upright();
  Array pixels = pixels_of(raster, gaps, missing);
  if (meaning == Meaning::numbers || raster.white == 0) return {std::move(pixels), format, raster.lossy};
  if (!raster.palette.empty()) return {colours_of(pixels, raster.palette), format};
  for (std::size_t k = 0; k < pixels.size(); ++k) {
    const bool inverted = raster.inverted && k % pixels.shape().channels == 0;
    pixels[k] = (inverted ? raster.white - pixels[k] : pixels[k]) * 255 / raster.white;
  }
  return {std::move(pixels), format, raster.lossy};
}

std::string encode_picture(ArrayView pixels, const PictureFormat& format, Meaning meaning) {
  const std::string& extension = format.extension;
  if (extension == ".npy") return write_npy(pack(pixels, 4, 1, false));
  const bool tiff = extension.starts_with(".tif");
  const bool jpeg = extension.starts_with(".jp");
  const std::size_t channels = pixels.shape().channels;
  if (!tiff && channels != 1 && channels != 3) {
    throw Error(concat("a ", extension, " file cannot hold ", channels, " channels; write .npy or .tif"));
  }
  const std::size_t most = tiff ? 4 : jpeg || extension == ".bmp" ? 1 : 2;
  const std::size_t each = format.bytes_each <= most ? format.bytes_each : 1;
  Packed packed = pack(pixels, each, meaning == Meaning::light && each == 2 ? 257 : 1, !tiff);
  if (tiff) return write_tiff(packed);
  if (jpeg) return write_jpeg(packed);
  if (extension == ".bmp") return write_bmp(packed);
  if (extension == ".pbm" && channels == 1 && each == 1)
    return write_pbm(packed, meaning == Meaning::light ? 128 : 1);
  return extension == ".png" ? write_png(packed, channels == 1 && each == 1 ? format.palette : "")
                             : write_pnm(packed);
}

}  // namespace bary::io
