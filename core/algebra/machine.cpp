#include <filesystem>
#include <fstream>

#include <malloc.h>
#include <omp.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/sdk/host.hpp>

extern "C" {
__attribute__((weak)) void* blas_memory_alloc(int position);
__attribute__((weak)) void blas_memory_free(void* buffer);
}

namespace bary {
namespace {

namespace fs = std::filesystem;

// NaN if there is none, as in a file that says "max".
double number_in(const fs::path& path, std::size_t position = 0) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  const auto words = split(line, " ");
  return position < words.size() ? parse_number(words[position]) : kNaN;
}

// The tightest positive limit(folder) over this process's control groups and their ancestors, v1 and v2.
template <class Limit>
double cgroup_limit(const fs::path& system, std::string_view controller, Limit limit) {
  double tightest = kInfinity;
  std::ifstream groups(system / "proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    // An id, the controllers (none in v2), and a path that may hold colons itself.
    const std::size_t first = line.find(':') + 1;
    const std::size_t last = line.find(':', first);
    if (last == std::string::npos) continue;
    const auto controllers = split(std::string_view(line).substr(first, last - first), ",");
    if (!controllers.empty() && std::ranges::count(controllers, controller) == 0) continue;
    const fs::path root = system / "sys/fs/cgroup" / (controllers.empty() ? "" : controller);
    for (fs::path group = fs::path(line.substr(last + 1)).relative_path();; group = group.parent_path()) {
      if (const double value = limit(root / group); value > 0) tightest = std::min(tightest, value);
      if (group.empty()) break;
    }
  }
  return tightest;
}

rlim_t address_space() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

// OpenBLAS keeps a freed buffer for the next caller.
void map_blas_buffers(std::size_t count) {
  const double mapped = number_in("/proc/self/statm") * static_cast<double>(sysconf(_SC_PAGESIZE));
  if (count == 0 || blas_memory_alloc == nullptr ||
      mapped + kBlasBuffer > static_cast<double>(address_space()))
    return;
  void* const buffer = blas_memory_alloc(0);
  map_blas_buffers(count - 1);
  blas_memory_free(buffer);
}

}  // namespace

double cgroup_cores(const std::string& root) {
  return cgroup_limit(root, "cpu", [](const fs::path& group) {
    return std::fmax(number_in(group / "cpu.max") / number_in(group / "cpu.max", 1),
                     number_in(group / "cpu.cfs_quota_us") / number_in(group / "cpu.cfs_period_us"));
  });
}

double cgroup_memory(const std::string& root) {
  return cgroup_limit(root, "memory", [](const fs::path& group) {
    return std::fmax(number_in(group / "memory.max"), number_in(group / "memory.limit_in_bytes"));
  });
}

std::size_t available_threads() {
  const double cores = std::min(omp_get_max_threads(), omp_get_num_procs());
  return static_cast<std::size_t>(std::min(cores, std::ceil(cgroup_cores())));
}

void use_threads(std::size_t count) {
  omp_set_num_threads(static_cast<int>(std::clamp<std::size_t>(count, 1, omp_get_num_procs())));
  if (address_space() != RLIM_INFINITY) map_blas_buffers(threads_in_use());
}

std::size_t threads_in_use() { return omp_in_parallel() != 0 ? 1 : omp_get_max_threads(); }

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count <= 1 || threads_in_use() == 1) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  sdk::FirstFailure failure;
#pragma omp parallel for schedule(dynamic)
  for (std::size_t i = 0; i < count; ++i) failure.attempt(i, [&] { body(i); });
  failure.rethrow();
}

void parallel_pieces(std::size_t items, std::size_t longest,
                     const std::function<void(std::size_t, std::size_t)>& body) {
  if (items == 0) return;
  const auto divide_up = [](std::size_t a, std::size_t b) { return (a + b - 1) / b; };
  const std::size_t threads = threads_in_use();
  const std::size_t length = divide_up(items, divide_up(items, longest * threads) * threads);
  parallel_for(divide_up(items, length),
               [&](std::size_t piece) { body(piece * length, std::min(length, items - piece * length)); });
}

std::size_t available_memory() {
  const auto physical = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  // The buffers of BLAS take address space, though hardly any memory.
  const auto addresses = static_cast<double>(address_space());
  const double free = std::max(addresses - 2.0 * kBlasBuffer * omp_get_max_threads(), addresses / 4);
  return static_cast<std::size_t>(std::min({cgroup_memory(), physical, free}));
}

std::size_t resident_memory() {
  return static_cast<std::size_t>(std::fmax(number_in("/proc/self/statm", 1), 0)) * sysconf(_SC_PAGESIZE);
}

void release_freed_memory() { malloc_trim(0); }

std::string spell_bytes(double bytes) {
  constexpr std::array kUnits{" bytes", " KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) bytes /= 1024;
  return spell(bytes, 3) + kUnits[unit];
}

}  // namespace bary
