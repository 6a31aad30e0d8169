// The conformance check of a plugin: each of the sdk's laws, in a child process of its own.
#pragma once

#include "options.hpp"

namespace bary::cli {

// By the entry point that it exports. A library that cannot be loaded in that time passes for a space.
PluginKind kind_of(const std::filesystem::path& library, double seconds);

// Prints its capabilities and a line for each law, and throws if one is broken.
void check_plugin(const Context& context, const std::filesystem::path& library);

}  // namespace bary::cli
