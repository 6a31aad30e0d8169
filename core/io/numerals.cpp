#include "numerals.hpp"

#include <algorithm>

#include <bary/io/source.hpp>

namespace bary::io {
namespace {

constexpr std::size_t kLongest = 400;
constexpr std::array<std::string_view, 6> kCurrencies{"$", "€", "£", "¥", "₹", "￥"};

// A numeral without its signs.
struct Bare {
  std::string digits;  // with their marks and any exponent
  bool negative = false;
  bool percent = false;
};

// Full-width characters become narrow ones, and the signs that only group digits become blanks.
std::string narrowed(std::string_view cell) {
  constexpr std::array<std::pair<std::string_view, char>, 6> kOthers{
      {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"\u2019", ' '}, {"'", ' '}}};
  std::string text;
  while (!cell.empty()) {
    const auto* other =
        std::ranges::find_if(kOthers, [&](const auto& sign) { return cell.starts_with(sign.first); });
    const bool wide = cell.size() >= 3 && cell.starts_with("\xef\xbc");  // U+FF00 + k is the ASCII 0x20 + k
    text += wide                     ? static_cast<char>(0x20 + (cell[2] & 0x3f))
            : other != kOthers.end() ? other->second
                                     : cell[0];
    cell.remove_prefix(wide ? 3 : other != kOthers.end() ? other->first.size() : 1);
  }
  return text;
}

Bare stripped(std::string_view cell) {
  const std::string whole = narrowed(cell);
  std::string_view text = trim(whole);
  const auto front = [&](std::string_view sign) {
    if (!text.starts_with(sign)) return false;
    text = trim(text.substr(sign.size()));
    return true;
  };
  const auto back = [&](std::string_view sign) {
    if (!text.ends_with(sign)) return false;
    text = trim(text.substr(0, text.size() - sign.size()));
    return true;
  };
  const auto minus = [&] {
    return (text.ends_with(')') && front("(") && back(")")) || front("-") || back("-");
  };
  Bare bare;
  bare.negative = minus();
  if (std::ranges::any_of(kCurrencies, [&](auto sign) { return front(sign) || back(sign); })) {
    bare.negative = bare.negative || minus();
  } else {
    bare.percent = back("%");
  }
  if (!bare.negative) front("+");
  if (text.find_first_of("+-") != 0) bare.digits = text;
  return bare;
}

// With that decimal mark, and the other one or blanks between thousands.
double value_of(std::string_view digits, Mark mark) {
  const std::size_t end = std::min(
      digits.find_first_not_of(mark == Mark::point ? "0123456789 ," : "0123456789 ."), digits.size());
  std::string plain;
  std::size_t groups = 0;
  for (std::size_t at = 0; at <= end; ++groups) {
    const std::size_t size = std::min(digits.find_first_of(" ,.", at), end) - at;
    const bool last = at + size == end;
    // In India the groups before the last have two digits.
    const bool sound = groups == 0 ? last || (size >= 1 && size <= 3 && digits[0] != '0')
                                   : size == 3 || (size == 2 && !last && digits[at - 1] == ',');
    if (!sound) return kNaN;
    plain += digits.substr(at, size);
    at += size + 1;
  }
  const bool fraction = end < digits.size() && digits[end] == static_cast<char>(mark);
  return to_number(concat(plain, fraction ? "." : "", digits.substr(end + fraction)));
}

bool may_be_numeral(std::string_view cell) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' && (c | 0x20) != 'e'; };
  return !cell.empty() && cell.size() <= kLongest && std::ranges::none_of(cell, is_letter);
}

}  // namespace

double read_numeral(std::string_view cell, Mark mark) {
  if (const double plain = to_number(cell); !std::isnan(plain) && mark != Mark::comma) return plain;
  if (!may_be_numeral(cell)) return kNaN;
  const Bare bare = stripped(cell);
  const double by_point = value_of(bare.digits, Mark::point);
  const double by_comma = value_of(bare.digits, Mark::comma);
  double value = std::isnan(by_point) || (mark == Mark::comma && !std::isnan(by_comma)) ? by_comma : by_point;
  if (mark == Mark::unknown && !std::isnan(by_comma) && by_point > by_comma) value = kNaN;
  return (bare.negative ? -value : value) / (bare.percent ? 100 : 1);
}

Mark mark_shown_by(std::string_view cell) {
  if (!may_be_numeral(cell)) return Mark::unknown;
  const std::string digits = stripped(cell).digits;
  const bool point = !std::isnan(value_of(digits, Mark::point));
  const bool comma = !std::isnan(value_of(digits, Mark::comma));
  return point == comma ? Mark::unknown : point ? Mark::point : Mark::comma;
}

}  // namespace bary::io
