#include <algorithm>
#include <cstring>
#include <fstream>

#include <boost/dll/shared_library.hpp>
#include <dlfcn.h>
#include <elf.h>

#include <bary/loader/plugin.hpp>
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

void require_sound(const bary_plugin* plugin) {
  if (plugin == nullptr) throw Error("its entry point returned no descriptor");
  if (plugin->major != BARY_INTERFACE_MAJOR || plugin->minor > BARY_INTERFACE_MINOR) {
    throw Error(concat("it was built for the plugin interface ", plugin->major, ".", plugin->minor,
                       ", and this bary has ", BARY_INTERFACE_MAJOR, ".", BARY_INTERFACE_MINOR));
  }
  constexpr std::size_t kFirstSize = offsetof(bary_plugin, capability) + sizeof plugin->capability;  // of 1.0
  if (plugin->size < kFirstSize) throw Error("its descriptor is too short");
  if (!plugin->name || !plugin->version || !plugin->summary) {
    throw Error("its descriptor lacks a name, a version or a summary");
  }
  if (!plugin->create || !plugin->destroy || !plugin->read || !plugin->write || !plugin->loss) {
    throw Error("its descriptor lacks one of create, destroy, read, write and loss");
  }
  for (const bary_option& option : std::span(plugin->options, plugin->option_count)) {
    if (!option.name || !option.fallback || !option.values || !option.help || !option.candidates) {
      throw Error("one of its options has a null field");
    }
  }
}

}  // namespace

Plugin::Plugin(const bary_plugin& compiled_in) : descriptor_(&compiled_in) {
  try {
    require_sound(descriptor_);
  } catch (const Error& reason) {
    throw Error(concat("cannot use a compiled-in space: ", reason.what()));
  }
}

Plugin::Plugin(const std::filesystem::path& library) : path_(std::filesystem::absolute(library)) {
  namespace dll = boost::dll;
  try {
    require_whole_library(path_);
    const auto handle = std::make_shared<dll::shared_library>();
    std::error_code failure;
    handle->load(path_, failure, dll::load_mode::rtld_now | dll::load_mode::rtld_local);
    if (failure) {
      const char* reason = dlerror();
      throw Error(reason != nullptr ? reason : failure.message());
    }
    if (!handle->has(BARY_ENTRY_NAME)) throw Error("it does not export " BARY_ENTRY_NAME);
    library_ = handle;
    descriptor_ = handle->get<const bary_plugin*()>(BARY_ENTRY_NAME)();
    require_sound(descriptor_);
  } catch (const Error& reason) {
    throw Error(concat(path_.string(), " is refused as a plugin: ", reason.what()));
  }
}

std::vector<std::string> Plugin::capabilities() const {
  std::vector<std::string> names;
  for (const char* name : {BARY_CAPABILITIES}) {
    if (descriptor_->capability && descriptor_->capability(descriptor_, nullptr, name))
      names.emplace_back(name);
  }
  return names;
}

}  // namespace bary
