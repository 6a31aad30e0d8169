// The fuzz targets without a fuzzer: their seeds, seeded damage to those, and every input that once found a
// fault.
#include <bary/algebra/machine.hpp>
#include <bary/data/files.hpp>
#include <bary/sdk/random.hpp>

#include "fuzz/targets.hpp"
#include "support/spaces.hpp"

using namespace bary;

namespace {

const fuzz::Targets& targets() {
  use_threads(1);
  static const fuzz::Targets all = fuzz::all_targets();
  return all;
}

std::string damaged(std::string bytes, Random& random) {
  const std::size_t at = random.below(bytes.size());
  const std::size_t length = 1 + random.below(8);
  switch (random.below(4)) {
    case 0:
      return bytes.substr(0, at);
    case 1:
      return bytes.erase(at, length);
    case 2:
      return bytes.insert(at, bytes.substr(random.below(bytes.size()), length));
    default:
      bytes[at] = static_cast<char>(bytes[at] ^ 1 << random.below(8));
      return bytes;
  }
}

}  // namespace

TEST_CASE("each space has a target") {
  for (const std::string& name : Registry().names()) CHECK_MESSAGE(targets().contains(name), name);
}

TEST_CASE("a target accepts sound input, and accepts or refuses what is damaged") {
  for (const auto& entry : targets()) {
    INFO(entry.first);
    const fuzz::Target& target = entry.second;
    const bool is_space = !Registry().files(entry.first).empty();
    for (std::size_t k = 0; k < (is_space ? 3 : target.seeds.size()); ++k) {
      INFO("seed ", k);
      CHECK_NOTHROW(target.run(target.seeds[k]));
    }
    Random random(1);
    for (int trial = 0; trial < 200; ++trial) {
      INFO("trial ", trial);
      CHECK_NOTHROW(fuzz::attempt(target, damaged(target.seeds[random.below(target.seeds.size())], random)));
    }
  }
}

TEST_CASE("what the fuzzers found stays mended") {
  const auto inputs = fuzz::files_below(fuzz::tests_folder() / "fuzz/found");
  REQUIRE(!inputs.empty());
  for (const auto& path : inputs) {
    INFO(path.string());
    CHECK_NOTHROW(fuzz::attempt(targets().at(path.parent_path().filename()), read_bytes(path)));
  }
}
