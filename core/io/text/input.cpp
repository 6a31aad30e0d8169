#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/text/input.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kGzip = "\x1f\x8b";
constexpr std::size_t kStep = std::size_t{1} << 18;

Error unreadable(const std::string& name) {
  return Error(concat("cannot read ", name, ": ", std::generic_category().message(errno)));
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  const bool packed = lower_case(path.extension().string()) == ".gz";
  return lower_case((packed ? path.stem() : path).extension().string());
}

// A gzip file may be several, one after the other. Only zeros, with which tapes were padded, may follow.
class Input::Gzip {
 public:
  Gzip() {
    if (inflateInit2(&stream_, 16 + MAX_WBITS) != Z_OK) throw std::bad_alloc();
  }
  Gzip(const Gzip&) = delete;
  ~Gzip() { inflateEnd(&stream_); }

  std::string packed;  // not yet used

  bool needs_more() const { return packed.empty() && !full_; }
  bool may_end() const { return between_; }

  // False if the data is damaged.
  bool unpack(std::string& bytes) {
    if (between_) packed.erase(0, packed.find_first_not_of('\0'));
    if (between_ && packed.empty()) return true;
    if (std::exchange(between_, false)) inflateReset(&stream_);
    const std::size_t before = bytes.size();
    bytes.resize(before + kStep);
    stream_.next_in = reinterpret_cast<Bytef*>(packed.data());
    stream_.avail_in = static_cast<uInt>(packed.size());
    stream_.next_out = reinterpret_cast<Bytef*>(&bytes[before]);
    stream_.avail_out = kStep;
    const int status = inflate(&stream_, Z_NO_FLUSH);
    bytes.resize(bytes.size() - stream_.avail_out);
    packed.erase(0, packed.size() - stream_.avail_in);
    between_ = status == Z_STREAM_END;
    full_ = !between_ && stream_.avail_out == 0;
    return status == Z_OK || status == Z_STREAM_END || status == Z_BUF_ERROR;
  }

 private:
  z_stream stream_{};
  bool between_ = false;
  bool full_ = false;  // more may come of what was already used
};

Input::Input(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      extension_(extension_of(path)),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      limit_(available_memory() / kMemoryPerUnpackedByte) {
  constexpr std::size_t kMagic = 8;
  if (file_.number < 0) throw unreadable(name_);
  struct stat status {};
  if (fstat(file_.number, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  while (ahead_.size() < kGzip.size() && !ended_) advance(ahead_, 1);
  if (ahead_ == kGzip) {
    gzip_ = std::make_unique<Gzip>();
    gzip_->packed = std::exchange(ahead_, "");
  }
  // A short line from a pipe is answered without waiting for the next.
  while (ahead_.size() < kMagic && !ended_ &&
         (gzip_ || ahead_.find('\n') == std::string::npos || is_ready(0)))
    advance(ahead_, kMagic);
  magic_ = ahead_.substr(0, kMagic);
}

Input::~Input() = default;

Input::Descriptor::~Descriptor() {
  if (number >= 0) close(number);
}

double Input::share_read() const {
  return size_ == 0 ? 0 : static_cast<double>(consumed_) / static_cast<double>(size_);
}

bool Input::is_ready(int milliseconds) const {
  pollfd request{file_.number, POLLIN, 0};
  return size_ > 0 || poll(&request, 1, milliseconds) != 0;
}

std::size_t Input::read_raw(std::string& bytes, std::size_t most) {
  const std::size_t before = bytes.size();
  bytes.resize(before + most);
  ssize_t got = 0;
  while ((got = ::read(file_.number, &bytes[before], most)) < 0 && errno == EINTR) continue;
  if (got < 0) throw unreadable(name_);
  bytes.resize(before + got);
  consumed_ += got;
  return got;
}

void Input::advance(std::string& bytes, std::size_t most) {
  if (!gzip_) {
    ended_ = read_raw(bytes, most) == 0;
    return;
  }
  ended_ = gzip_->needs_more() && read_raw(gzip_->packed, kStep / 4) == 0;
  const bool sound = ended_ ? gzip_->may_end() : gzip_->unpack(bytes);
  if (!sound) throw InputError(name_ + ": the gzip data is truncated or damaged");
}

void Input::require_room(std::size_t size) const {
  if (size <= limit_) return;
  throw InputError(concat(name_, ": it ", gzip_ ? "unpacks to" : "holds", " more than ", spell_bytes(limit_),
                          ", a quarter of the memory, which is the limit for what is read whole"));
}

std::size_t Input::expected_bytes(std::size_t wanted) const {
  const std::size_t left = gzip_ || size_ < consumed_ ? 0 : size_ - consumed_;
  if (wanted == kWholeFile) require_room(left);
  return ahead_.size() + (left <= wanted ? left : wanted + kStep);
}

void Input::read(std::size_t wanted, const std::function<void(std::string_view)>& take) {
  // The first piece decides the format, so it waits a moment for more.
  const int patience = wanted == kWholeFile ? -1 : ahead_.empty() ? 0 : 50;
  std::string bytes = std::exchange(ahead_, "");
  std::size_t given = 0;
  while (true) {
    take(bytes);
    given += bytes.size();
    if (wanted == kWholeFile) require_room(given);
    const bool waits = !gzip_ || gzip_->needs_more();
    if (ended_ || given >= wanted || (waits && given > 0 && !is_ready(patience))) return;
    bytes.clear();
    advance(bytes, std::min(kStep, wanted));
  }
}

void Input::append_to(std::string& bytes, std::size_t wanted) {
  bytes.reserve(bytes.size() + expected_bytes(wanted));
  read(wanted, [&bytes](std::string_view more) { bytes += more; });
}

std::shared_ptr<const std::string_view> Input::map() const {
  void* const start =
      gzip_ || size_ == 0 ? MAP_FAILED : mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file_.number, 0);
  if (start == MAP_FAILED) return nullptr;
  return {new std::string_view(static_cast<const char*>(start), size_),
          [start](const std::string_view* bytes) {
            munmap(start, bytes->size());
            delete bytes;
          }};
}

void release_pages(std::string_view mapped) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(mapped.data()) % sysconf(_SC_PAGESIZE);
  madvise(const_cast<char*>(mapped.data() - into_page), mapped.size() + into_page, MADV_DONTNEED);
}

}  // namespace bary::io
