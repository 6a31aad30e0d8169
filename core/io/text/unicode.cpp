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

}  // namespace bary::io
