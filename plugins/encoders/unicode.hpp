// Code points, for the encoders that read text.
#pragma once

#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include <utf8proc.h>

namespace bary::encoders {

inline const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

// A byte that is no UTF-8 becomes U+FFFD.
inline std::u32string code_points(std::string_view text) {
  std::u32string points;
  while (!text.empty()) {
    utf8proc_int32_t point = 0;
    const auto size = utf8proc_iterate(bytes_of(text), std::ssize(text), &point);
    points += size > 0 ? static_cast<char32_t>(point) : U'\ufffd';
    text.remove_prefix(size > 0 ? size : 1);
  }
  return points;
}

inline std::string utf8_of(std::u32string_view points) {
  std::string text(4 * points.size(), '\0');
  std::size_t size = 0;
  for (const char32_t point : points)
    size += utf8proc_encode_char(static_cast<utf8proc_int32_t>(point),
                                 reinterpret_cast<utf8proc_uint8_t*>(&text[size]));
  text.resize(size);
  return text;
}

// In the normal form that those options of utf8proc make.
inline std::u32string normal_form(std::u32string_view points, int options) {
  const std::string text = utf8_of(points);
  utf8proc_uint8_t* result = nullptr;
  const auto size =
      utf8proc_map(bytes_of(text), std::ssize(text), &result, static_cast<utf8proc_option_t>(options));
  const std::unique_ptr<void, void (*)(void*)> owner(result, std::free);
  if (size < 0) throw std::bad_alloc();
  return code_points({reinterpret_cast<const char*>(result), static_cast<std::size_t>(size)});
}

inline utf8proc_category_t category_of(char32_t point) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(point));
}

// Unicode's White_Space.
inline bool is_blank(char32_t point) {
  const utf8proc_category_t category = category_of(point);
  return (point >= '\t' && point <= '\r') || point == 0x85 ||
         (category >= UTF8PROC_CATEGORY_ZS && category <= UTF8PROC_CATEGORY_ZP);
}

}  // namespace bary::encoders
