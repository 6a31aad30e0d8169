// Holds the whole process to --memory.
#pragma once

#include <thread>

namespace bary::cli {

// Beside the program itself, and the buffers of its threads. Past that, large matrices are refused; and if
// anything else takes more, the process ends with a message, before a container would end it without one.
// The thread watches for that as long as it lives.
[[nodiscard]] std::jthread keep_within(std::size_t bytes);

}  // namespace bary::cli
