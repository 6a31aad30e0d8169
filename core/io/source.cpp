#include <algorithm>

#include <fast_float/fast_float.h>

#include <bary/io/source.hpp>
#include <bary/io/text/input.hpp>

namespace bary::io {

Source Source::read(const std::filesystem::path& path) {
  Input input(path);
  Source source{input.name(), input.extension(), ""};
  input.append_to(source.bytes, kWholeFile);
  return source;
}

double to_number(std::string_view text) {
  if (text.starts_with('+')) text.remove_prefix(1);
  double value = 0;
  const auto [end, status] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
  return status == std::errc() && end == text.data() + text.size() && std::isfinite(value) ? value : kNaN;
}

std::string quote(std::string_view text) {
  std::size_t shown = std::min<std::size_t>(text.size(), 40);
  while (shown > 0 && shown < text.size() && (text[shown] & 0xc0) == 0x80) --shown;
  std::string start(text.substr(0, shown));
  std::ranges::replace_if(
      start, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return concat("'", start, shown < text.size() ? "...'" : "'");
}

}  // namespace bary::io
