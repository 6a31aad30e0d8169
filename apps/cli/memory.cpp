#include "memory.hpp"

#include <cstdlib>

#include <bary/algebra/machine.hpp>
#include <bary/data/matrix.hpp>

#include "console.hpp"

namespace bary::cli {

std::jthread keep_within(std::size_t bytes) {
  constexpr std::size_t kMebibyte = 1 << 20;
  constexpr std::size_t kLeast =
      48 * kMebibyte;  // what tuning on a sample takes, however small the pieces of a stream
  constexpr std::size_t kBuffers = 8 * kMebibyte;
  const std::size_t limit = std::max(bytes, kLeast) + resident_memory() + kBuffers * threads_in_use();
  limit_memory(limit);
  return std::jthread([limit](const std::stop_token& done) {
    for (; !done.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(1))) {
      if (resident_memory() <= limit + kBuffers) continue;
      release_freed_memory();
      if (resident_memory() <= limit + kBuffers) continue;
      print_error("this work needs more memory than it may use; raise --memory");
      std::_Exit(1);
    }
  });
}

}  // namespace bary::cli
