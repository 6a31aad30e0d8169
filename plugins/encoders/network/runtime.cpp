#include "runtime.hpp"

#include <filesystem>

#include <dlfcn.h>

#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::encoders {
namespace {

constexpr std::string_view kRuntimeName = "libonnxruntime.so.1";

// Beside the plugin; in the Python package onnxruntime, beside that of bary; or else where the system looks.
// That package names the file by its whole version, which the dynamic linker could not follow.
std::filesystem::path find_runtime() {
  Dl_info plugin{};
  dladdr(kRuntimeName.data(), &plugin);
  const std::filesystem::path own = std::filesystem::path(plugin.dli_fname).parent_path();
  for (const std::filesystem::path& folder : {own, own / "../../../onnxruntime/capi"}) {
    std::error_code absent;
    for (const auto& file : std::filesystem::directory_iterator(folder, absent)) {
      if (file.path().filename().string().starts_with(kRuntimeName)) return file;
    }
  }
  return kRuntimeName;
}

const OrtApi* open_runtime() {
  void* const library = dlopen(find_runtime().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* const entry = library == nullptr ? nullptr : dlsym(library, "OrtGetApiBase");
  if (entry == nullptr) {
    throw Error(concat("networks need ONNX Runtime (by apps/networks.sh, or in a wheel by pip install ",
                       "'bary[networks]'): ", dlerror()));
  }
  const OrtApiBase* base = reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
  const OrtApi* api = base->GetApi(ORT_API_VERSION);
  if (api == nullptr)
    throw Error(concat("networks need ONNX Runtime 1.", ORT_API_VERSION, " or later, not ",
                       base->GetVersionString()));
  Ort::InitApi(api);
  return api;
}

}  // namespace

void load_runtime() { [[maybe_unused]] static const OrtApi* const once = open_runtime(); }

}  // namespace bary::encoders
