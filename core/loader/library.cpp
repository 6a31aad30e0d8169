#include <cstring>
#include <fstream>

#include <dlfcn.h>
#include <elf.h>

#include <bary/loader/library.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

// The dynamic linker maps a truncated library without complaint, and the process then dies of SIGBUS.
void require_whole_library(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw Error("it cannot be read");
  Elf64_Ehdr header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  if (!file || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) throw Error("it is not a shared library");
  const auto size = std::filesystem::file_size(path);
  file.seekg(static_cast<std::streamoff>(header.e_phoff));
  for (int i = 0; i < header.e_phnum; ++i) {
    Elf64_Phdr segment{};
    file.read(reinterpret_cast<char*>(&segment), sizeof segment);
    if (!file || segment.p_offset + segment.p_filesz > size) throw Error("it is truncated");
  }
}

}  // namespace

Library::Library(const std::filesystem::path& path) : path_(std::filesystem::absolute(path)) {
  require_whole_library(path_);
  void* const handle = dlopen(path_.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error(dlerror());
  handle_ = {handle, dlclose};
}

bool Library::exports(const char* symbol) const { return dlsym(handle_.get(), symbol) != nullptr; }

void* Library::address_of(const char* symbol) const {
  if (!exports(symbol)) throw Error(concat("it does not export ", symbol));
  return dlsym(handle_.get(), symbol);
}

}  // namespace bary
