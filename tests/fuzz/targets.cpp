#include "targets.hpp"

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::fuzz {

namespace {

constexpr std::array kLibraryMessages{
    "std::", "vector::",      "array::",       "map::",       "basic_string",
    "bad ",  "cannot create", "out of memory", "an exception"};

}  // namespace

bool attempt(const Target& target, std::string_view bytes) {
  try {
    target.run(bytes);
    return true;
  } catch (const Error& refusal) {
    // The barrier of a plugin turns the standard library's exceptions into these. A refusal may quote the
    // input.
    const auto leaks = [&](std::string_view sign) {
      return std::string_view(refusal.what()).find(concat("' failed: ", sign)) != std::string_view::npos &&
             bytes.find("failed") == std::string_view::npos;
    };
    if (std::ranges::none_of(kLibraryMessages, leaks)) return false;
    throw std::logic_error(refusal.what());
  }
}

MemoryFile::MemoryFile(std::string_view bytes) : descriptor_(memfd_create("input", MFD_CLOEXEC)) {
  if (write(descriptor_, bytes.data(), bytes.size()) != std::ssize(bytes))
    throw std::runtime_error("cannot make a file in memory");
}

MemoryFile::~MemoryFile() { close(descriptor_); }

std::filesystem::path MemoryFile::path() const { return concat("/proc/self/fd/", descriptor_); }

std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder, std::string_view ending) {
  std::vector<std::filesystem::path> files;
  std::error_code absent;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder, absent)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(ending)) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

}  // namespace bary::fuzz
