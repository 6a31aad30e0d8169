// What the fuzzers try. A target may refuse its bytes with an Error; anything else that goes wrong is a
// fault.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace bary::fuzz {

struct Target {
  std::function<void(std::string_view bytes)> run;
  std::vector<std::string> seeds;  // sound inputs, which it accepts
};

using Targets = std::map<std::string, Target>;

// One for each format of file.
Targets format_targets();
// The model loader, behind its checksum, and each space's reader, state and options.
Targets model_targets();

inline Targets all_targets() {
  Targets targets = format_targets();
  targets.merge(model_targets());
  return targets;
}

// False if the bytes were refused.
bool attempt(const Target& target, std::string_view bytes);

// Bytes that have a path, and never reach a disk.
class MemoryFile {
 public:
  explicit MemoryFile(std::string_view bytes);
  MemoryFile(const MemoryFile&) = delete;
  ~MemoryFile();

  std::filesystem::path path() const;

 private:
  int descriptor_;
};

inline std::filesystem::path tests_folder() { return BARY_TESTS_FOLDER; }

// Those below a folder whose names end so, sorted.
std::vector<std::filesystem::path> files_below(const std::filesystem::path& folder,
                                               std::string_view ending = "");

}  // namespace bary::fuzz
