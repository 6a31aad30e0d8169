// Files that are read at once, and replaced at once.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

namespace bary {

class GzipPacker;

// "-" is standard input. With a `magic`, gzip is unpacked, and of a file that then does not begin with the
// magic, only the start is read.
std::string read_bytes(const std::filesystem::path& path, std::string_view magic = "");

// Throws now what `replace_file` would throw after the work is done, as far as that can be known.
void require_writable(const std::filesystem::path& path);

// Leaves what `cp` would: a link is followed, and the file keeps its owner, permissions and other names.
// A file that is read-only, or a link that leads nowhere, is refused. A name that ends in .gz gets gzip.
//
// The bytes go to a draft, so that a failure leaves the old file as it was. The draft has no name, where the
// file system allows that, and so even a kill leaves nothing behind. `finish` moves it into place or, if it
// cannot stand for the old file, copies it into that.
//
// A device or a pipe is written directly. So is a descriptor such as /dev/stdout, from where it stands.
class Replacement {
 public:
  explicit Replacement(std::filesystem::path path);
  Replacement(const Replacement&) = delete;
  ~Replacement();

  bool is_terminal() const;
  void append(std::string_view bytes);
  void finish();

 private:
  enum class Ending { none, move, copy };

  void open_draft();
  bool move_draft();
  void copy_draft();

  std::filesystem::path path_;
  std::unique_ptr<GzipPacker> gzip_;
  Ending ending_ = Ending::none;
  std::filesystem::path draft_;
  bool named_ = false;  // whether the draft has that name yet
  int descriptor_ = -1;
};

void replace_file(const std::filesystem::path& path, std::string_view bytes);

}  // namespace bary
