#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <new>

#include <sys/mman.h>

#include <bary/algebra/machine.hpp>
#include <bary/data/matrix.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

std::atomic<std::size_t> memory_limit = 0;

void require_memory(double bytes) {
  const auto limit = static_cast<double>(memory_limit);
  const auto needed = [&] { return static_cast<double>(resident_memory()) + bytes; };
  if (needed() <= limit) return;
  release_freed_memory();
  if (needed() <= limit) return;
  throw MemoryError(concat("this work needs at least ", spell_bytes(needed()), " of memory; raise --memory"));
}

}  // namespace

void limit_memory(std::size_t bytes) { memory_limit = bytes; }

void* allocate_zeroed(std::size_t rows, std::size_t columns, std::size_t item_size) {
  constexpr std::size_t kHugePage = std::size_t{2} << 20;
  std::size_t count = 0;
  if (__builtin_mul_overflow(rows, columns, &count)) throw std::bad_alloc();
  const bool is_counted = memory_limit != 0 && count > kHugePage / item_size;
  if (is_counted) require_memory(static_cast<double>(count) * static_cast<double>(item_size));
  void* const block = std::calloc(std::max<std::size_t>(count, 1), item_size);
  if (block == nullptr) throw std::bad_alloc();
  void* aligned = block;
  std::size_t bytes = count * item_size;
  if (std::align(kHugePage, kHugePage, aligned, bytes) != nullptr) {
    madvise(aligned, bytes - bytes % kHugePage, MADV_HUGEPAGE);
  }
  if (is_counted) std::memset(block, 0, count * item_size);  // so that the next request finds it resident
  return block;
}

}  // namespace bary
