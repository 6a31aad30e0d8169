// A plugin's descriptor, with the library that it lives in.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <bary/encoder.h>
#include <bary/loader/library.hpp>

namespace bary {

template <class Descriptor>
class BasicPlugin {
 public:
  // Both throw an Error that says why the plugin is refused.
  explicit BasicPlugin(const Descriptor& compiled_in);
  explicit BasicPlugin(const std::filesystem::path& library);

  const Descriptor& descriptor() const { return *descriptor_; }
  std::string name() const { return descriptor_->name; }
  std::span<const bary_option> options() const { return {descriptor_->options, descriptor_->option_count}; }
  // Empty if compiled in.
  const std::filesystem::path& path() const { return library_.path(); }

 private:
  Library library_;
  const Descriptor* descriptor_ = nullptr;
};

using Plugin = BasicPlugin<bary_plugin>;  // of a space
using EncoderPlugin = BasicPlugin<bary_encoder_plugin>;

// Those that it has under some settings.
std::vector<std::string> capabilities_of(const Plugin& plugin);

}  // namespace bary
