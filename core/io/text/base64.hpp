// Bytes as text, for pictures in a page or in JSON.
#pragma once

#include <optional>
#include <string>

namespace bary::io {

std::string to_base64(std::string_view bytes);

inline bool is_data_url(std::string_view text) { return text.starts_with("data:"); }
// The text may be a data URL, and may have line ends. Nothing if it is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace bary::io
