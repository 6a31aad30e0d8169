#include <omp.h>

#include <bary/loader/lent_threads.hpp>

namespace bary {

void lend_threads(void* /*context*/, std::size_t count, void (*body)(void*, std::size_t), void* argument) {
  if (count <= 1 || omp_in_parallel() != 0) {
    for (std::size_t i = 0; i < count; ++i) body(argument, i);
    return;
  }
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < count; ++i) body(argument, i);
}

}  // namespace bary
