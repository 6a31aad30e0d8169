// The files that a command reads, known by what they are and not by their names, so that no link hides one.
#pragma once

#include <sys/types.h>

#include "options.hpp"

namespace bary::cli {

class InputFiles {
 public:
  // `output` is the option that names what is written. That settles -m, which only `train` writes.
  InputFiles(const Context& context, const std::string& output);

  // The name under which the command reads that file; empty if it does not.
  std::string name_of(const std::filesystem::path& path) const;

 private:
  void add_file(const std::filesystem::path& path);
  void add_data(const std::filesystem::path& path);

  std::map<std::pair<dev_t, ino_t>, std::string> names_;
};

}  // namespace bary::cli
