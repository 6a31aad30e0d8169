// The bytes of a file or a pipe as they arrive, unpacked if they are packed.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace bary::io {

inline constexpr std::size_t kWholeFile = SIZE_MAX;

// In lower case, before any ".gz" or the like.
std::string extension_of(const std::filesystem::path& path);

class Unpacker;

class Input {
 public:
  // "-" is standard input.
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;
  ~Input();

  const std::string& name() const { return name_; }
  // See extension_of.
  const std::string& extension() const { return extension_; }
  bool ended() const { return ended_ && ahead_.empty(); }
  // Of a file; 0 for a pipe.
  double share_read() const;

  // The first few bytes, which show the format. `read` gives them again.
  std::string_view magic() const { return magic_; }

  // Hands over about `wanted` bytes or, unless that is kWholeFile, what a pipe has at hand.
  void read(std::size_t wanted, const std::function<void(std::string_view bytes)>& take);
  void append_to(std::string& bytes, std::size_t wanted);
  // What `read` will hand over, as far as that is known. Throws if it is too much to read whole.
  std::size_t expected_bytes(std::size_t wanted) const;
  // Whether more bytes, or the end, come within that time.
  bool is_ready(int milliseconds) const;

  // The descriptor of a file that is not packed; nothing for a pipe.
  std::optional<int> plain_file() const;
  // All the bytes of such a file, mapped for as long as the pointer lives; otherwise none.
  std::shared_ptr<const std::string_view> map() const;
  void count_as_read(std::size_t mapped_bytes) { consumed_ = mapped_bytes; }

 private:
  struct Descriptor {
    explicit Descriptor(int number) : number(number) {}
    Descriptor(const Descriptor&) = delete;
    ~Descriptor();
    int number;
  };

  // Appends up to `most`, and returns how many; 0 at the end.
  std::size_t read_raw(std::string& bytes, std::size_t most);
  // Appends some more, unpacked, or perhaps none.
  void advance(std::string& bytes, std::size_t most);
  void require_room(std::size_t size) const;

  std::string name_;
  std::string extension_;
  Descriptor file_;
  std::size_t limit_;     // of what is read whole
  std::size_t size_ = 0;  // of a file
  std::size_t consumed_ = 0;
  bool ended_ = false;
  std::unique_ptr<Unpacker> unpacker_;
  std::string magic_;
  std::string ahead_;  // read, and not yet given
};

// Lets the system take back the pages of those mapped bytes, which it reads again if they are used.
void release_pages(std::string_view mapped);

}  // namespace bary::io
