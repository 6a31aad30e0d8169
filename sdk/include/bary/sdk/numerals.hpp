// Numbers as people and spreadsheets spell them: 1,5 and 1.234,50 and $1,200 and 12% and (3.10).
#pragma once

#include <algorithm>

#include <bary/sdk/text.hpp>

namespace bary::sdk {

// The mark before the decimals. The other one may stand between thousands.
enum class Decimal : char { unknown = 0, point = '.', comma = ',' };

// What a cell is worth under each mark; NaN under one that makes no number of it.
class Numeral {
 public:
  explicit Numeral(std::string_view cell) {
    if (read_simple(cell)) return;
    if (!may_be_numeral(cell)) return;
    const auto [digits, sign, divisor] = stripped(cell);
    by_point_ = sign * value_of(digits, Decimal::point) / divisor;
    by_comma_ = sign * value_of(digits, Decimal::comma) / divisor;
  }

  bool is_number() const { return !std::isnan(by_point_) || !std::isnan(by_comma_); }
  // As 1,234 and 1.234 are.
  bool is_ambiguous() const { return by_point_ < by_comma_ || by_comma_ < by_point_; }
  // 0,5 and 1.234.567 prove the comma.
  Decimal proven() const {
    if (std::isnan(by_point_) == std::isnan(by_comma_)) return Decimal::unknown;
    return std::isnan(by_comma_) ? Decimal::point : Decimal::comma;
  }
  // The mark matters only if the cell is ambiguous.
  double under(Decimal mark) const {
    if (std::isnan(by_point_)) return by_comma_;
    return mark == Decimal::comma && !std::isnan(by_comma_) ? by_comma_ : by_point_;
  }

 private:
  struct Bare {
    std::string digits;  // with their marks and any exponent
    double sign = 1;
    double divisor = 1;
  };

  // Most numbers have at most one mark, which cannot be between thousands.
  bool read_simple(std::string_view cell) {
    std::array<char, 32> plain{};
    if (cell.size() > plain.size()) return false;
    std::size_t mark = cell.size();
    for (std::size_t k = 0; k < cell.size(); ++k) {
      plain[k] = cell[k] == ',' ? '.' : cell[k];
      if (plain[k] == '.') mark = k;
    }
    const bool below_one = cell.starts_with('0') || cell.starts_with("-0");
    const double value = parse_number({plain.data(), cell.size()});
    if (std::isnan(value) || (mark + 4 == cell.size() && !below_one)) return false;
    if (mark == cell.size() || cell[mark] == '.') by_point_ = value;
    if (mark == cell.size() || cell[mark] == ',') by_comma_ = value;
    return true;
  }

  static bool may_be_numeral(std::string_view cell) {
    constexpr std::size_t kLongest = 400;
    const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z' && (c | 0x20) != 'e'; };
    return !cell.empty() && cell.size() <= kLongest && std::ranges::none_of(cell, is_letter);
  }

  // Full-width characters become narrow ones, and the signs that only group digits become blanks.
  static std::string narrowed(std::string_view cell) {
    constexpr std::array<std::pair<std::string_view, char>, 6> kOthers{
        {{"\u2212", '-'}, {"\u00a0", ' '}, {"\u202f", ' '}, {"\u2009", ' '}, {"\u2019", ' '}, {"'", ' '}}};
    std::string text;
    while (!cell.empty()) {
      const auto begins_cell = [&](const auto& other) { return cell.starts_with(other.first); };
      std::size_t length = 1;
      if (cell.size() >= 3 && cell.starts_with("\xef\xbc")) {  // U+FF00 + k is the ASCII 0x20 + k
        text += static_cast<char>(0x20 + (cell[2] & 0x3f));
        length = 3;
      } else if (const auto* other = std::ranges::find_if(kOthers, begins_cell); other != kOthers.end()) {
        text += other->second;
        length = other->first.size();
      } else {
        text += cell[0];
      }
      cell.remove_prefix(length);
    }
    return text;
  }

  static Bare stripped(std::string_view cell) {
    constexpr std::array<std::string_view, 6> kCurrencies{"$", "€", "£", "¥", "₹", "￥"};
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
    bool negative = minus();
    const bool money = std::ranges::any_of(kCurrencies, [&](auto sign) { return front(sign) || back(sign); });
    if (money && !negative) negative = minus();
    const bool percent = !money && back("%");
    if (!negative) front("+");
    if (text.find_first_of("+-") == 0) return {};
    return {std::string(text), negative ? -1.0 : 1.0, percent ? 100.0 : 1.0};
  }

  static double value_of(std::string_view digits, Decimal mark) {
    const std::string_view whole =
        digits.substr(0, digits.find_first_not_of(mark == Decimal::point ? "0123456789 ," : "0123456789 ."));
    const std::string_view rest = digits.substr(whole.size());
    const bool has_fraction = rest.starts_with(static_cast<char>(mark));
    std::string plain;
    for (std::size_t at = 0; at <= whole.size();) {
      const std::size_t size = std::min(whole.find_first_of(" ,.", at), whole.size()) - at;
      const bool last = at + size == whole.size();
      // In India the groups before the last have two digits.
      const bool sound = at == 0 ? last || (size >= 1 && size <= 3 && whole[0] != '0')
                                 : size == 3 || (size == 2 && !last && whole[at - 1] == ',');
      if (!sound) return kNaN;
      plain += whole.substr(at, size);
      at += size + 1;
    }
    if (plain.size() < whole.size() && !rest.empty() && !has_fraction) return kNaN;  // 1.234e5 has no groups
    return parse_number(has_fraction ? concat(plain, ".", rest.substr(1)) : concat(plain, rest));
  }

  double by_point_ = kNaN;
  double by_comma_ = kNaN;
};

inline bool is_numeral(std::string_view cell) { return Numeral(cell).is_number(); }

}  // namespace bary::sdk
