// The threads that plugins borrow.
#pragma once

#include <cstddef>

namespace bary {

// See bary_host::parallel_for.
void lend_threads(void* context, std::size_t count, void (*body)(void*, std::size_t), void* argument);

}  // namespace bary
