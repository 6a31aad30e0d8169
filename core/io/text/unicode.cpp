#include <cstdlib>
#include <functional>
#include <memory>
#include <numeric>

#include <utf8proc.h>

#include <bary/io/text/unicode.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {
namespace {

// Bytes that are no UTF-8, as an array of strings may hold, stay as they are.
std::string normal_form(std::string_view text, int options) {
  utf8proc_uint8_t* result = nullptr;
  const auto size = utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), std::ssize(text),
                                 &result, static_cast<utf8proc_option_t>(UTF8PROC_COMPOSE | options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  return size < 0 ? std::string(text) : std::string(reinterpret_cast<const char*>(result), size);
}

}  // namespace

bool is_ascii(std::string_view bytes) {
  return (std::reduce(bytes.begin(), bytes.end(), char{0}, std::bit_or<>()) & 0x80) == 0;
}

std::string with_accents_composed(std::string_view text) {
  return is_ascii(text) ? std::string(text) : normal_form(text, UTF8PROC_STABLE);
}

std::string composed(std::string_view text) {
  if (is_ascii(text)) return std::string(text);
  constexpr std::array<std::pair<std::string_view, std::string_view>, 3> kSpaces{
      {{"\u00a0", " "}, {"\u202f", " "}, {"\u200b", ""}}};
  std::string result = with_accents_composed(text);
  for (const auto& [odd, plain] : kSpaces) {
    for (auto at = result.find(odd); at != std::string::npos; at = result.find(odd, at))
      result.replace(at, odd.size(), plain);
  }
  return result;
}

std::string caseless(std::string_view text) {
  constexpr int kFolding = UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
  const std::string folded = is_ascii(text) ? lower_case(text) : normal_form(text, kFolding);
  return join(split(folded, " \t\n"), " ");
}

double count_words(std::string_view text) {
  const auto is_unspaced = [](utf8proc_int32_t c) {
    return (c >= 0x0e00 && c < 0x1100) || (c >= 0x1780 && c < 0x1800) || (c >= 0x3040 && c < 0xa000);
  };
  double words = 0;
  for (std::string_view piece : split(text, " \t\n")) {
    double unspaced = 0;
    bool has_letter = false;
    bool has_digit = false;
    while (!piece.empty()) {
      utf8proc_int32_t c = 0;
      const auto size =
          utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(piece.data()), std::ssize(piece), &c);
      piece.remove_prefix(size > 0 ? size : 1);
      const utf8proc_category_t category = utf8proc_category(c);
      const bool is_letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_LO;
      unspaced += is_letter && is_unspaced(c) ? 1 : 0;
      has_letter = has_letter || is_letter;
      has_digit = has_digit || category == UTF8PROC_CATEGORY_ND;
    }
    words += std::max(unspaced / 2, has_letter && !has_digit ? 1.0 : 0.0);
  }
  return words;
}

}  // namespace bary::io
