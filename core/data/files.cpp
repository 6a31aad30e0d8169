#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bary/data/files.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

namespace fs = std::filesystem;

struct Close {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, Close>;

Error failure(std::string_view verb, const fs::path& path, int code = errno) {
  return Error(concat("cannot ", verb, " ", path.string(), ": ", std::generic_category().message(code)));
}

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return fs::is_other(path, unknown);
}

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
  return unknown ? path : real;
}

std::string link_to(int descriptor) { return concat("/proc/self/fd/", descriptor); }

// Negative if the file could not be given a name later.
int open_unnamed(const fs::path& folder) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0 || access(link_to(descriptor).c_str(), F_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

}  // namespace

std::string read_bytes(const fs::path& path, std::string_view magic) {
  const File opened(path == "-" ? nullptr : std::fopen(path.c_str(), "rbe"));
  std::FILE* const file = path == "-" ? stdin : opened.get();
  if (file == nullptr) throw failure("read", path);
  std::string bytes;
  std::error_code unknown;
  const auto size = fs::file_size(path, unknown);
  std::array<char, 1 << 16> chunk{};
  while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), file)) {
    bytes.append(chunk.data(), got);
    if (!bytes.starts_with(magic)) break;
    if (!unknown && size > bytes.capacity()) bytes.reserve(size);
  }
  if (std::ferror(file) != 0) throw failure("read", path);
  return bytes;
}

void require_writable(const fs::path& path) {
  if (is_stream(path)) return;
  const fs::path target = resolved(path);
  std::error_code unknown;
  if (path.empty() || fs::is_directory(target, unknown)) throw failure("write", path, EISDIR);
  if (!fs::is_directory(target.parent_path(), unknown)) {
    throw Error(concat("cannot write ", path.string(), ": the folder ", target.parent_path().string(),
                       " does not exist"));
  }
  if (access(target.parent_path().c_str(), W_OK) != 0) throw failure("write", path);
}

Replacement::Replacement(fs::path path) : path_(std::move(path)) {
  require_writable(path_);
  if (is_stream(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CLOEXEC);
  } else {
    const fs::path folder = resolved(path_).parent_path();
    temporary_ = folder / concat(".bary-", getpid(), "-", std::random_device()(), ".tmp");
    descriptor_ = open_unnamed(folder);
    named_ = descriptor_ < 0;
    if (named_) descriptor_ = open(temporary_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) throw failure("write", path_);
  if (struct stat old{}; !temporary_.empty() && stat(path_.c_str(), &old) == 0)
    fchmod(descriptor_, old.st_mode & 0777);
}

Replacement::~Replacement() {
  close(descriptor_);
  if (named_) unlink(temporary_.c_str());
}

void Replacement::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw failure("write", path_);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

void Replacement::finish() {
  if (temporary_.empty()) return;
  if (fsync(descriptor_) != 0) throw failure("write", path_);
  named_ = named_ || linkat(AT_FDCWD, link_to(descriptor_).c_str(), AT_FDCWD, temporary_.c_str(),
                            AT_SYMLINK_FOLLOW) == 0;
  if (!named_ || std::rename(temporary_.c_str(), resolved(path_).c_str()) != 0) throw failure("write", path_);
  named_ = false;
}

void replace_file(const fs::path& path, std::string_view bytes) {
  Replacement file(path);
  file.append(bytes);
  file.finish();
}

}  // namespace bary
