// The values of a space's options: checked against the plugin's list, and completed with its defaults.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include <bary/loader/plugin.hpp>

namespace bary {

// Option names with their values, as the user spells them.
using Options = std::map<std::string, std::string>;

struct Setting {
  std::string value;                       // of a file option, the file's name without its folder
  std::string contents;                    // of a file option
  bool given = false;                      // by the user, and not by a default or a model file
  std::optional<std::uint32_t> version{};  // see bary_host::option_version; unset until a space takes it
};
// The options of a child space have its role in front, as in "pixel.loss".
using SpaceSettings = std::map<std::string, Setting>;

// A space or a learner, with the options that it has.
struct Owner {
  std::string_view kind;
  std::string name;
  std::span<const bary_option> options;
};

// Checks the settings that are named `prefix` and an option of the owner, reads the files that the user has
// named in them, and adds the defaults. Throws UsageError for an unknown option or a value of a wrong type.
// The result is in the order of the owner's options, and points into `settings`.
std::vector<bary_setting> complete_settings(const Owner& owner, const std::string& prefix,
                                            SpaceSettings& settings);

}  // namespace bary
