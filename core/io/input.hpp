// The bytes of a file or a pipe as they arrive, unpacked if they are gzip.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

namespace bary::io {

inline constexpr std::size_t kWholeFile = SIZE_MAX;

class Input {
 public:
  // "-" is standard input.
  explicit Input(const std::filesystem::path& path);
  Input(const Input&) = delete;
  ~Input();

  const std::string& name() const { return name_; }
  // In lower case, before any ".gz".
  const std::string& extension() const { return extension_; }
  bool ended() const { return ended_ && ahead_.empty(); }
  // Of a file; 0 for a pipe.
  double share_read() const;

  // The first few bytes, which show the format. `read` gives them again.
  std::string_view magic() const { return magic_; }

  // Appends about `wanted` bytes or, unless that is kWholeFile, what a pipe has at hand. `watch` sees each
  // run of them as it comes, and may throw.
  using Watch = std::function<void(std::string_view arrived)>;
  void read(std::string& bytes, std::size_t wanted, const Watch& watch = {});

  // All the bytes of a file that is not packed, mapped for as long as the pointer lives; otherwise none.
  std::shared_ptr<const std::string_view> map() const;

 private:
  class Gzip;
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
  bool is_ready(int milliseconds) const;

  std::string name_;
  std::string extension_;
  Descriptor file_;
  std::size_t size_ = 0;  // of a file
  std::size_t consumed_ = 0;
  bool ended_ = false;
  std::unique_ptr<Gzip> gzip_;
  std::string magic_;
  std::string ahead_;  // read, and not yet given
};

// Lets the system take back the pages of those mapped bytes, which it reads again if they are used.
void release_pages(std::string_view mapped);

}  // namespace bary::io
