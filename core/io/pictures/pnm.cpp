// PBM, PGM and PPM, plain and raw. Netpbm's own library ends the process on a bad file.
#include "codecs.hpp"

namespace bary::io {
namespace {

InputError damaged() { return InputError("the Netpbm data is damaged or truncated"); }

void skip_blanks(std::string_view& rest) {
  constexpr std::string_view kBlanks = " \t\r\n\v\f";
  while (!rest.empty() && (rest[0] == '#' || kBlanks.find(rest[0]) != std::string::npos))
    rest.remove_prefix(rest[0] == '#' ? std::min(rest.find_first_of("\r\n"), rest.size()) : 1);
}

// With the one blank after it.
std::size_t take_number(std::string_view& rest) {
  skip_blanks(rest);
  std::uint32_t number = 0;
  const auto [end, status] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
  if (status != std::errc()) throw damaged();
  rest.remove_prefix(std::min<std::size_t>(end - rest.data() + 1, rest.size()));
  return number;
}

// A bit that is set is black. Raw rows begin at a byte.
Raster read_bits(std::string_view bytes, std::size_t rows, std::size_t columns, bool plain) {
  const std::size_t line = plain ? columns : (columns + 7) / 8;
  if (1.0 * rows * line > bytes.size()) throw damaged();
  Raster raster = Raster::of_size(rows, columns, 1, 1);
  for (std::size_t k = 0; k < raster.samples.size(); ++k) {
    if (!plain) {
      raster.samples[k] = 1 - (bytes[k / columns * line + k % columns / 8] >> (7 - k % columns % 8) & 1);
      continue;
    }
    skip_blanks(bytes);
    if (!bytes.starts_with('0') && !bytes.starts_with('1')) throw damaged();
    raster.samples[k] = '1' - bytes[0];
    bytes.remove_prefix(1);
  }
  return raster;
}

}  // namespace

Raster read_pnm(std::string_view bytes) {
  const bool plain = bytes[1] <= '3';
  const bool bits = bytes[1] == '1' || bytes[1] == '4';
  const std::size_t channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  const std::size_t columns = take_number(bytes);
  const std::size_t rows = take_number(bytes);
  if (bits) return read_bits(bytes, rows, columns, plain);
  const std::size_t white = take_number(bytes);
  const std::size_t each = white > 255 && !plain ? 2 : 1;
  if (white == 0 || white > 65535 || 1.0 * rows * columns * channels * each > bytes.size()) throw damaged();
  if (!plain) return Raster::unpack({{rows, columns, channels}, each, std::string(bytes)}, white);
  Raster raster = Raster::of_size(rows, columns, channels, white);
  for (double& sample : raster.samples) sample = take_number(bytes);
  return raster;
}

std::string write_pbm(const Packed& picture, int threshold) {
  std::string text = concat("P1\n", picture.shape.columns, " ", picture.shape.rows);
  for (std::size_t k = 0; k < picture.bytes.size(); ++k) {
    if (k % 64 == 0) text += '\n';
    text += static_cast<unsigned char>(picture.bytes[k]) < threshold ? '1' : '0';
  }
  return text + "\n";
}

std::string write_pnm(const Packed& picture) {
  return concat(picture.shape.channels == 1 ? "P5\n" : "P6\n", picture.shape.columns, " ", picture.shape.rows,
                "\n", picture.bytes_each == 1 ? 255 : 65535, "\n", picture.bytes);
}

}  // namespace bary::io
