// Threads and memory. One OpenMP budget serves BLAS, kernels, tuning and decoding.
#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace bary {

// What the control groups of this process allow, as the files below `root` have it; infinite without a limit.
double cgroup_cores(const std::string& root = "/");
double cgroup_memory(const std::string& root = "/");

// What OMP_NUM_THREADS, the affinity mask and the cgroup's quota allow.
std::size_t available_threads();
// For the work that the calling thread starts.
void use_threads(std::size_t count);
// 1 inside a parallel loop.
std::size_t threads_in_use();

// body(i) for each i < count. Inside another such loop it is serial, and so is BLAS. Of several exceptions,
// that of the lowest i is thrown.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

// body(first, count) over pieces of at most `longest` items, enough of them to occupy every thread.
void parallel_pieces(std::size_t items, std::size_t longest,
                     const std::function<void(std::size_t first, std::size_t count)>& body);

// In bytes: the least of the physical memory, the cgroup's limit and the limit on the address space.
std::size_t available_memory();
// In bytes: what training may take. That is `given`, or if it is 0 three quarters of what is available.
inline std::size_t memory_bound(std::size_t given) { return given != 0 ? given : available_memory() / 4 * 3; }
// In bytes: what this process holds now.
std::size_t resident_memory();
// Returns to the system what many small allocations have left behind.
void release_freed_memory();
// As "1.5 GiB".
std::string spell_bytes(double bytes);

}  // namespace bary
