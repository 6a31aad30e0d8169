// The entry points of libFuzzer. run.sh builds and drives it.
#include <cstdio>

#include <bary/algebra/machine.hpp>
#include <bary/data/files.hpp>
#include <bary/sdk/text.hpp>

#include "targets.hpp"

namespace {

bary::fuzz::Target target;

}  // namespace

// BARY_FUZZ names the target, whose seeds go to the folder that is the first argument. Without it, this lists
// them.
// NOLINTNEXTLINE(readability-identifier-naming,readability-non-const-parameter)
extern "C" int LLVMFuzzerInitialize(int* count, char*** words) {
  bary::use_threads(1);
  static const auto targets = bary::fuzz::all_targets();  // libFuzzer needs their plugins to stay loaded
  const char* name = std::getenv("BARY_FUZZ");
  if (name == nullptr || !targets.contains(name)) {
    for (const auto& known : targets) std::puts(known.first.c_str());
    std::fflush(stdout);
    std::_Exit(name == nullptr ? 0 : 2);
  }
  target = targets.at(name);
  const std::filesystem::path corpus = *count > 1 ? (*words)[1] : "";
  for (std::size_t k = 0; k < target.seeds.size() && std::filesystem::is_directory(corpus); ++k)
    bary::replace_file(corpus / bary::concat("seed-", k), target.seeds[k]);
  return 0;
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  bary::fuzz::attempt(target, {reinterpret_cast<const char*>(bytes), size});
  return 0;
}
