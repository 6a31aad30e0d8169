#include <cerrno>
#include <cstdio>
#include <map>
#include <optional>
#include <random>
#include <system_error>

#include <fcntl.h>
#include <linux/limits.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <zlib.h>

#include <bary/data/files.hpp>
#include <bary/data/gzip.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

namespace fs = std::filesystem;

using FileChunk = std::array<char, 1 << 16>;

struct OpenFile {
  explicit OpenFile(int descriptor) : descriptor(descriptor) {}
  OpenFile(const OpenFile&) = delete;
  ~OpenFile() { close(descriptor); }
  int descriptor;
};

Error file_fault(std::string_view verb, const fs::path& path, int code = errno) {
  return Error(concat("cannot ", verb, " ", path.string(), ": ", std::generic_category().message(code)));
}

// The kernel's word for "may I", by the rights that the process acts with.
bool may_write(const fs::path& path) { return faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0; }

bool is_stream(const fs::path& path) {
  std::error_code unknown;
  return fs::is_other(path, unknown);
}

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  const fs::path real = fs::weakly_canonical(fs::absolute(path, unknown), unknown);
  return unknown ? path : real;
}

// 1 for /dev/stdout, and N for whatever else leads to /proc/self/fd/N. To open that anew would lose its place
// in the file, and whether it appends.
std::optional<int> descriptor_named(fs::path path) {
  constexpr int kMostLinks = 40;
  std::error_code no_link;
  for (int links = 0; links < kMostLinks && !no_link; ++links) {
    const fs::path folder = resolved(path.has_parent_path() ? path.parent_path() : ".");
    const double number = parse_number(path.filename().string());
    const bool ours = folder == resolved("/proc/self/fd") || folder == resolved("/proc/thread-self/fd");
    if (ours && number >= 0 && number < 1e9) return static_cast<int>(number);
    path = folder / fs::read_symlink(path, no_link);
  }
  return std::nullopt;
}

std::string link_to(int descriptor) { return concat("/proc/self/fd/", descriptor); }

// Negative if the file could not be given a name later.
int open_unnamed(const fs::path& folder, mode_t mode) {
  const int descriptor = open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
  if (descriptor < 0 || access(link_to(descriptor).c_str(), F_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

// Access control lists are among them.
std::map<std::string, std::string> extended_attributes(const fs::path& path) {
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(path.c_str(), names.data(), names.size()), 0));
  std::map<std::string, std::string> attributes;
  for (const std::string_view piece : split(names, std::string_view("\0", 1))) {
    const std::string name(piece);
    std::string value(XATTR_SIZE_MAX, '\0');
    value.resize(std::max<ssize_t>(getxattr(path.c_str(), name.c_str(), value.data(), value.size()), 0));
    attributes.emplace(name, std::move(value));
  }
  return attributes;
}

// Gives the draft all that the old file has besides its bytes. False if that cannot be done.
bool make_alike(int draft, const fs::path& path, const struct stat& old) {
  if (old.st_nlink != 1 || fchown(draft, old.st_uid, old.st_gid) != 0) return false;
  const auto attributes = extended_attributes(path);
  for (const auto& [name, value] : attributes) fsetxattr(draft, name.c_str(), value.data(), value.size(), 0);
  return fchmod(draft, old.st_mode & 0777) == 0 && extended_attributes(link_to(draft)) == attributes;
}

void write_whole(int descriptor, std::string_view bytes, const fs::path& path) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) throw file_fault("write", path);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

}  // namespace

std::string read_bytes(const fs::path& path, std::string_view magic) {
  const OpenFile file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                  : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (file.descriptor < 0) throw file_fault("read", path);
  // zlib passes on unchanged what is not gzip.
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> packed(
      magic.empty() ? nullptr : gzdopen(fcntl(file.descriptor, F_DUPFD_CLOEXEC, 0), "rb"), gzclose);
  std::string bytes;
  std::error_code unknown;
  const auto size = fs::file_size(path, unknown);
  FileChunk chunk{};
  while (true) {
    errno = EBADMSG;  // if it is zlib that fails
    const ssize_t got = packed ? gzread(packed.get(), chunk.data(), chunk.size())
                               : read(file.descriptor, chunk.data(), chunk.size());
    if (got < 0) throw file_fault("read", path);
    bytes.append(chunk.data(), got);
    if (got == 0 || !bytes.starts_with(magic)) return bytes;
    if (!unknown && size > bytes.capacity()) bytes.reserve(size);
  }
}

void require_writable(const fs::path& path) {
  if (const auto descriptor = descriptor_named(path)) {
    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags < 0 || (flags & O_ACCMODE) == O_RDONLY) throw file_fault("write", path, EBADF);
    return;
  }
  std::error_code unknown;
  if (path.empty() || fs::is_directory(path, unknown)) throw file_fault("write", path, EISDIR);
  if (may_write(path)) return;
  if (errno != ENOENT) throw file_fault("write", path);
  if (fs::is_symlink(path, unknown)) {
    throw Error(concat("cannot write ", path.string(), ": it is a link to ",
                       fs::read_symlink(path, unknown).string(), ", which does not exist"));
  }
  const fs::path folder = resolved(path).parent_path();
  if (!fs::is_directory(folder, unknown))
    throw Error(concat("cannot write ", path.string(), ": the folder ", folder.string(), " does not exist"));
  if (!may_write(folder)) throw file_fault("write", path);
}

Replacement::Replacement(fs::path path) : path_(std::move(path)) {
  require_writable(path_);
  if (lower_case(path_.extension().string()) == ".gz") gzip_ = std::make_unique<GzipPacker>();
  if (const auto given = descriptor_named(path_)) {
    descriptor_ = fcntl(*given, F_DUPFD_CLOEXEC, 0);
  } else if (is_stream(path_)) {
    descriptor_ = open(path_.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC);
  } else {
    open_draft();
  }
  if (descriptor_ < 0) throw file_fault("write", path_);
}

Replacement::~Replacement() {
  close(descriptor_);
  if (named_) unlink(draft_.c_str());
}

void Replacement::open_draft() {
  struct stat old {};
  const bool exists = stat(path_.c_str(), &old) == 0;
  const fs::path home = resolved(path_).parent_path();
  const bool at_home = !exists || may_write(home);
  const fs::path folder = at_home ? home : fs::temp_directory_path();
  const mode_t mode = exists ? 0600 : 0666;  // the old file may be private
  draft_ = folder / concat(".bary-", getpid(), "-", std::random_device()(), ".tmp");
  descriptor_ = open_unnamed(folder, mode);
  named_ = descriptor_ < 0;
  if (named_) descriptor_ = open(draft_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
  if (descriptor_ < 0) return;
  const bool can_stand_in = !exists || (at_home && make_alike(descriptor_, path_, old));
  ending_ = can_stand_in ? Ending::move : Ending::copy;
}

bool Replacement::is_terminal() const { return isatty(descriptor_) != 0; }

void Replacement::append(std::string_view bytes) {
  if (gzip_) return write_whole(descriptor_, gzip_->pack(bytes), path_);
  write_whole(descriptor_, bytes, path_);
}

void Replacement::finish() {
  if (gzip_) write_whole(descriptor_, gzip_->finish(), path_);
  if (ending_ == Ending::move && !move_draft()) ending_ = Ending::copy;
  if (ending_ == Ending::copy) copy_draft();
}

// False if the old file is a mount point, as one that is handed to a container is.
bool Replacement::move_draft() {
  if (fsync(descriptor_) != 0) throw file_fault("write", path_);
  if (!named_ &&
      linkat(AT_FDCWD, link_to(descriptor_).c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    throw file_fault("write", path_);
  const fs::path target = resolved(path_);
  named_ = std::rename(draft_.c_str(), target.c_str()) != 0;
  if (named_ && errno != EBUSY) throw file_fault("write", path_);
  return !named_;
}

void Replacement::copy_draft() {
  const OpenFile old(open(path_.c_str(), O_WRONLY | O_CLOEXEC));
  if (old.descriptor < 0) throw file_fault("write", path_);
  // The room is taken first, so that a full disk shows before a byte has changed.
  const off_t size = lseek(descriptor_, 0, SEEK_END);
  if (size > 0 && fallocate(old.descriptor, FALLOC_FL_KEEP_SIZE, 0, size) != 0 && errno != EOPNOTSUPP)
    throw file_fault("write", path_);
  FileChunk chunk{};
  for (off_t done = 0; done < size;) {
    const ssize_t got = pread(descriptor_, chunk.data(), chunk.size(), done);
    if (got <= 0) throw file_fault("write", path_);
    write_whole(old.descriptor, {chunk.data(), static_cast<std::size_t>(got)}, path_);
    done += got;
  }
  if (ftruncate(old.descriptor, size) != 0 || fsync(old.descriptor) != 0) throw file_fault("write", path_);
}

void replace_file(const fs::path& path, std::string_view bytes) {
  Replacement file(path);
  file.append(bytes);
  file.finish();
}

}  // namespace bary
