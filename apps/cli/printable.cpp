#include "printable.hpp"

#include <array>
#include <bit>

#include <fmt/core.h>

namespace bary::cli {
namespace {

// The bytes of the first character, or 0 if it is a control or is not sound UTF-8.
std::size_t harmless_length(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead >= ' ' && lead != 0x7f ? 1 : 0;
  const std::size_t length = std::countl_one(lead);
  if (length < 2 || length > 4 || length > text.size()) return 0;
  char32_t code = lead & (0x7f >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xc0) != 0x80) return 0;
    code = code << 6 | (next & 0x3f);
  }
  // Lower ones are C1, or long spellings that could hide any control.
  constexpr std::array<char32_t, 3> kLowest{0xa0, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  return code >= kLowest.at(length - 2) && code <= 0x10ffff && !surrogate ? length : 0;
}

std::size_t harmless_length_in_lines(std::string_view text) {
  if (text.starts_with("\r\n")) return 2;
  return text[0] == '\n' || text[0] == '\t' ? 1 : harmless_length(text);
}

std::string with_controls_spelled(std::string_view text, std::size_t (*length_to_keep)(std::string_view)) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = length_to_keep(text);
    shown += length > 0 ? text.substr(0, length) : fmt::format("\\x{:02x}", text[0] & 0xff);
    text.remove_prefix(length > 0 ? length : 1);
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) { return with_controls_spelled(text, harmless_length_in_lines); }

std::string printable_cell(std::string_view text) { return with_controls_spelled(text, harmless_length); }

}  // namespace bary::cli
