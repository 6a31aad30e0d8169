// A table that space.hpp adds to those of plugin.h, for `bary plugin check`. It names the members that the
// sdk has taken for the class's own although they are named as methods are, so that a slip among them shows.
#pragma once

#include <bary/plugin.h>

#define BARY_UNUSED "sdk.unused/1"

namespace bary::sdk {

struct UnusedTable {
  // The declaration that the k-th such member would need; null after the last.
  const char* (*declaration)(size_t k);
};

}  // namespace bary::sdk
