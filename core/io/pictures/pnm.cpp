// PBM, PGM and PPM, plain and raw. Netpbm's own library ends the process on a bad file.
#include "codecs.hpp"

namespace bary::io {
namespace {

InputError damaged_pnm() { return InputError("the Netpbm data is damaged or truncated"); }

// A comment, with its line end, counts as one blank.
bool skip_blank(std::string_view& rest) {
  if (rest.substr(0, 1).find_first_of(" \t\r\n\v\f#") != 0) return false;
  const std::size_t last = rest[0] == '#' ? std::min(rest.find_first_of("\r\n"), rest.size() - 1) : 0;
  rest.remove_prefix(last + 1);
  return true;
}

// With the one blank after it. Plain bits need none between them.
std::size_t take_number(std::string_view& rest, bool one_digit = false) {
  while (skip_blank(rest)) continue;
  const std::string_view digits = rest.substr(0, one_digit ? 1 : rest.size());
  std::uint32_t number = 0;
  const auto [end, status] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
  rest.remove_prefix(end - rest.data());
  if (status != std::errc() || !(one_digit || rest.empty() || skip_blank(rest))) throw damaged_pnm();
  return number;
}

}  // namespace

Raster read_pnm(std::string_view bytes, std::size_t most_samples) {
  const bool plain = bytes[1] <= '3';
  const bool bilevel = bytes[1] == '1' || bytes[1] == '4';
  const std::size_t channels = bytes[1] == '3' || bytes[1] == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  const std::size_t columns = take_number(bytes);
  const std::size_t rows = take_number(bytes);
  const std::size_t white = bilevel ? 1 : take_number(bytes);
  const std::size_t bits = bilevel ? 1 : white > 255 ? 16 : 8;
  const std::size_t across = columns * channels;
  const std::size_t line = plain ? across : (across * bits + 7) / 8;  // raw rows begin at a byte
  if (white == 0 || white > 65535 || 1.0 * rows * line > bytes.size()) throw damaged_pnm();
  Raster raster = Raster::of_size(admitted({rows, columns, channels}, most_samples), white);
  for (std::size_t k = 0; k < raster.samples.size(); ++k) {
    const std::size_t sample =
        plain ? take_number(bytes, bilevel) : bits_at(&bytes[k / across * line], k % across, bits);
    if (sample > white) throw damaged_pnm();
    raster.samples[k] = bilevel ? 1 - sample : sample;  // a bit that is set is black
  }
  if (trim(bytes.substr(plain ? 0 : rows * line)).starts_with('P')) throw a_stack("Netpbm file");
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
