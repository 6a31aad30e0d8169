#include <boost/beast/core/detail/base64.hpp>

#include <bary/io/text/base64.hpp>

namespace bary::io {

namespace base64 = boost::beast::detail::base64;

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  if (is_data_url(text)) text.remove_prefix(text.find(',') + 1);
  std::string digits(text);
  std::erase_if(digits, [](char c) { return c == '\n' || c == '\r'; });
  while (digits.ends_with('=')) digits.pop_back();
  std::string bytes(digits.size(), '\0');
  const auto [written, read] = base64::decode(bytes.data(), digits.data(), digits.size());
  if (read < digits.size()) return std::nullopt;
  bytes.resize(written);
  return bytes;
}

}  // namespace bary::io
