// From the bytes of a text file to UTF-8.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace bary::io {

class Charset {
 public:
  // UTF-16 and UTF-32 show by a byte-order mark, or by the zero bytes of their first characters.
  explicit Charset(std::string_view magic);

  // Bytes in a code unit.
  std::size_t unit() const { return unit_; }

  // The length of the whole lines at the start. A last "\r" may yet be followed by "\n".
  std::size_t whole_lines(std::string_view bytes) const;

  // With "\n" line ends, and without byte-order marks. Single bytes are UTF-8 if they can be, and otherwise
  // Windows-1252. Nothing if they are not text.
  std::optional<std::string> decode(std::string bytes) const;

 private:
  std::size_t unit_ = 1;
  bool big_endian_ = false;
};

// What a file that is not text is, and what to do about it.
std::string_view why_not_text(std::string_view magic);
// Whether the magic alone shows that.
bool is_foreign(std::string_view magic);

// In lower case, by the rules of Unicode.
std::string fold_case(std::string_view text);

}  // namespace bary::io
