#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/source.hpp>
#include <bary/io/text/input.hpp>
#include <bary/io/text/unpacker.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::io {
namespace {

constexpr std::size_t kStep = std::size_t{1} << 18;

Error unreadable(const std::string& name) {
  return Error(concat("cannot read ", name, ": ", std::generic_category().message(errno)));
}

}  // namespace

std::string extension_of(const std::filesystem::path& path) {
  return lower_case((has_packed_extension(path) ? path.stem() : path).extension().string());
}

std::shared_ptr<Input> InputPath::open() const { return opened ? opened : std::make_shared<Input>(path); }

Input::Input(const std::filesystem::path& path)
    : name_(path == "-" ? "standard input" : path.string()),
      extension_(extension_of(path)),
      file_(path == "-" ? dup(STDIN_FILENO) : open(path.c_str(), O_RDONLY | O_CLOEXEC)),
      limit_(available_memory() / kMemoryPerUnpackedByte) {
  constexpr std::size_t kMagic = 8;
  if (file_.number < 0) throw unreadable(name_);
  struct stat status {};
  if (fstat(file_.number, &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  while (may_become_packed(ahead_) && !ended_) advance(ahead_, 1);
  unpacker_ = Unpacker::of(ahead_);
  if (unpacker_) ahead_.clear();
  // A short line from a pipe is answered without waiting for the next.
  while (
      ahead_.size() < kMagic && !ended_ &&
      (unpacker_ || ahead_.find('\n', ahead_.find_first_not_of("\r\n")) == std::string::npos || is_ready(0)))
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
  if (!unpacker_) {
    ended_ = read_raw(bytes, most) == 0;
    return;
  }
  ended_ = unpacker_->needs_more() && read_raw(unpacker_->packed, kStep / 4) == 0;
  const bool sound = ended_ ? unpacker_->may_end() : unpacker_->unpack(bytes, kStep);
  if (!sound) throw InputError(concat(name_, ": the ", unpacker_->name(), " data is truncated or damaged"));
}

void Input::require_room(std::size_t size) const {
  if (size <= limit_) return;
  throw InputError(concat(name_, ": it ", unpacker_ ? "unpacks to" : "holds", " more than ",
                          spell_bytes(limit_),
                          ", a quarter of the memory, which is the limit for what is read whole"));
}

std::size_t Input::expected_bytes(std::size_t wanted) const {
  const std::size_t left = unpacker_ || size_ < consumed_ ? 0 : size_ - consumed_;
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
    const bool waits = !unpacker_ || unpacker_->needs_more();
    if (ended_ || given >= wanted || (waits && given > 0 && !is_ready(patience))) return;
    bytes.clear();
    advance(bytes, std::min(kStep, wanted));
  }
}

void Input::append_to(std::string& bytes, std::size_t wanted) {
  bytes.reserve(bytes.size() + expected_bytes(wanted));
  read(wanted, [&bytes](std::string_view more) { bytes += more; });
}

std::optional<int> Input::plain_file() const {
  return unpacker_ || size_ == 0 ? std::nullopt : std::optional(file_.number);
}

std::shared_ptr<const std::string_view> Input::map() const {
  void* const start =
      plain_file() ? mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file_.number, 0) : MAP_FAILED;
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
