// Files that are read at once, and replaced at once.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace bary {

// "-" is standard input. Of a file that does not begin with `magic`, only the start is read.
std::string read_bytes(const std::filesystem::path& path, std::string_view magic = "");

// Throws now what `replace_file` would throw after the work is done, as far as that can be known.
void require_writable(const std::filesystem::path& path);

// Writes to a new file, which `finish` moves into place, so that a failure leaves the old one as it was.
// Until then the new file has no name, where the file system allows that, and so even a kill leaves nothing
// behind. A link is followed; a device or a pipe is written directly.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path);
  Replacement(const Replacement&) = delete;
  ~Replacement();

  void append(std::string_view bytes);
  void finish();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_;  // empty if there is none
  bool named_ = false;               // whether the file has that name yet
  int descriptor_ = -1;
};

void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace bary
