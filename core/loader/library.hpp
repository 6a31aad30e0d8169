// A shared library that holds a plugin.
#pragma once

#include <filesystem>
#include <memory>

#include <bary/sdk/error.hpp>

namespace bary {

// Copies share it, and it is unloaded after the last of them.
class Library {
 public:
  Library() = default;
  // Throws an Error that says why it cannot be loaded.
  explicit Library(const std::filesystem::path& path);

  // Empty unless it is loaded.
  const std::filesystem::path& path() const { return path_; }
  bool exports(const char* symbol) const;
  // What the entry point of that name returns. Throws if there is none.
  template <class Descriptor>
  const Descriptor* descriptor(const char* entry) const {
    const Descriptor* found = reinterpret_cast<const Descriptor* (*)()>(address_of(entry))();
    if (found == nullptr) throw Error("its entry point returned no descriptor");
    return found;
  }

 private:
  void* address_of(const char* symbol) const;

  std::filesystem::path path_;
  std::shared_ptr<void> handle_;
};

}  // namespace bary
