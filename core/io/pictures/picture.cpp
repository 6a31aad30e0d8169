#include <cstring>

#include <bary/io/formats/arrays.hpp>

#include "codecs.hpp"

namespace bary::io {
namespace {

using namespace std::string_view_literals;

constexpr std::array kExtensions{".png"sv, ".jpg"sv, ".jpeg"sv, ".tif"sv, ".tiff"sv, ".bmp"sv,
                                 ".pbm"sv, ".pgm"sv, ".ppm"sv,  ".pnm"sv, ".npy"sv};

Raster read_array(const Source& source) {
  const auto [shape, rows] = read_npy(source);
  if (shape.size() != 2 && shape.size() != 3) {
    throw source.error(concat(
        "a picture has the axes rows, columns and perhaps channels, and this array has ", shape.size()));
  }
  Raster raster = Raster::of_size(shape[0], shape[1], shape.size() == 3 ? shape[2] : 1, 0);
  double* out = raster.samples.data();
  for (std::size_t y = 0; y < rows.size(); ++y)
    rows.for_each(y, [&](std::size_t /*j*/, double value) { *out++ = value; });
  return raster;
}

// The content decides, since extensions lie.
std::pair<Raster, std::string_view> decode(const Source& source) {
  using Read = Raster (*)(std::string_view);
  constexpr std::array<std::tuple<std::string_view, std::string_view, Read>, 11> kFormats{
      {{"\x89PNG", ".png", read_png},
       {"\xff\xd8", ".jpg", read_jpeg},
       {"II", ".tif", read_tiff},
       {"MM", ".tif", read_tiff},
       {"BM", ".bmp", read_bmp},
       {"P1", ".pbm", read_pnm},
       {"P4", ".pbm", read_pnm},
       {"P2", ".pgm", read_pnm},
       {"P5", ".pgm", read_pnm},
       {"P3", ".ppm", read_pnm},
       {"P6", ".ppm", read_pnm}}};
  if (looks_like_npy(source.bytes)) return {read_array(source), ".npy"};
  for (const auto& [magic, extension, read] : kFormats) {
    try {
      if (source.bytes.starts_with(magic)) return {read(source.bytes), extension};
    } catch (const InputError& fault) {
      throw source.error(fault.what());
    }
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

Array without_alpha(const Array& samples, bool gaps) {
  const Shape shape = samples.shape();
  const std::size_t channels = shape.channels - 1;
  Array pixels = Array::filled({shape.rows, shape.columns, channels});
  for (std::size_t k = 0; k < pixels.size(); ++k) {
    const double* pixel = &samples.data()[k / channels * shape.channels];
    pixels[k] = gaps && pixel[channels] == 0 ? kNaN : pixel[k % channels];
  }
  return pixels;
}

Packed pack(ArrayView pixels, std::size_t bytes_each, double factor, bool high_first) {
  Packed packed{pixels.shape(), bytes_each, std::string(pixels.size() * bytes_each, '\0')};
  char* out = packed.bytes.data();
  for (const double value : pixels) {
    if (bytes_each == 4) {
      const auto single = static_cast<float>(value);
      std::memcpy(out, &single, sizeof single);
    } else {
      const auto whole =
          static_cast<unsigned>(std::fmin(std::fmax(factor * value + 0.5, 0), bytes_each == 1 ? 255 : 65535));
      for (std::size_t b = 0; b < bytes_each; ++b)
        out[high_first ? bytes_each - 1 - b : b] = static_cast<char>(whole >> 8 * b);
    }
    out += bytes_each;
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

Picture read_picture(const std::filesystem::path& path, Meaning meaning, bool gaps) {
  auto [raster, extension] = decode(Source::read(path));
  PictureFormat format{
      is_picture_extension(path) ? lower_case(path.extension().string()) : std::string(extension),
      static_cast<std::uint8_t>(raster.white == 0    ? 4
                                : raster.white > 255 ? 2
                                                     : 1)};
  raster.turn_upright();
  Array pixels = raster.alpha ? without_alpha(raster.samples, gaps) : std::move(raster.samples);
  if (meaning == Meaning::light && !raster.palette.empty())
    return {colours_of(pixels, raster.palette), format};
  format.palette = raster.palette;
  if (meaning == Meaning::light && raster.white != 0) {
    for (double& value : pixels) value = value * 255 / raster.white;
  }
  return {std::move(pixels), format};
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
