// OpenMP and OpenBLAS read their settings from the environment as they are loaded. This runs before they are,
// and changes the environment in place, or else starts the program again with another.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include <sys/auxv.h>
#include <sys/resource.h>
#include <unistd.h>

#include <bary/algebra/blas.hpp>
#include <bary/sdk/text.hpp>

namespace bary::cli {
namespace {

// Empty if it is not set. `getenv` does not work yet.
std::string_view setting(char** environment, std::string_view name) {
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (entry.starts_with(name) && entry.substr(name.size()).starts_with('='))
      return entry.substr(name.size() + 1);
  }
  return {};
}

// OpenBLAS maps two buffers for each thread, and under `ulimit -v` would try for ever. They get half of the
// limit.
std::size_t threads_that_fit() {
  constexpr std::size_t kLeast = 2 * kBlasBuffer + (std::size_t{128} << 20);
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  if (limit.rlim_cur < kLeast) {
    const std::string message = concat("bary: out of memory; it needs an address space of ", kLeast >> 20,
                                       " MiB to start, so raise ulimit -v\n");
    std::fputs(message.c_str(), stderr);
    _exit(1);
  }
  return std::max<std::size_t>(limit.rlim_cur / (4 * kBlasBuffer), 1);
}

// An idle OpenMP thread spins for milliseconds, which on a busy machine keeps the others from working: short
// loops then run a hundred times slower.
constexpr const char* kShortSpin = "GOMP_SPINCOUNT=1000";

char* lender = nullptr;

// A restart loads every library twice, which is a fifth of a short command's time. The list cannot grow yet,
// so a variable that no library reads as it is loaded lends its place until then.
bool borrow_place_for_spin(char** environment) {
  char** place = nullptr;
  for (; *environment != nullptr; ++environment) {
    const std::string_view entry = *environment;
    if (entry.starts_with("GOMP_SPINCOUNT=")) return false;
    if (entry.starts_with("SHLVL=") || (place == nullptr && entry.starts_with("PATH="))) place = environment;
  }
  if (place == nullptr) return false;
  lender = *place;
  *place = const_cast<char*>(kShortSpin);
  return true;
}

[[gnu::constructor]] void repay_lender() {
  if (lender != nullptr) putenv(lender);
}

void restart_if_needed(int /*count*/, char** words, char** environment) {
  std::vector<std::string> changes;
  if (setting(environment, "GOMP_SPINCOUNT").empty() && setting(environment, "OMP_WAIT_POLICY").empty())
    changes.emplace_back(kShortSpin);
  const double asked = parse_number(setting(environment, "OMP_NUM_THREADS"));
  const double threads =
      std::fmin(asked >= 1 ? asked : kNaN, static_cast<double>(sysconf(_SC_NPROCESSORS_CONF)));
  if (const std::size_t most = threads_that_fit(); threads > static_cast<double>(most))
    changes.push_back(concat("OMP_NUM_THREADS=", most));
  if (changes.empty() || (changes.back() == kShortSpin && borrow_place_for_spin(environment))) return;

  // No name may come twice: `getenv` takes the first, and a newer libgomp the last.
  const auto is_changed = [&](std::string_view entry) {
    const auto replaces = [&](std::string_view change) {
      return entry.starts_with(change.substr(0, change.find('=') + 1));
    };
    return std::ranges::any_of(changes, replaces);
  };
  std::vector<char*> entries(changes.size());
  std::ranges::transform(changes, entries.begin(), [](std::string& change) { return change.data(); });
  for (; *environment != nullptr; ++environment) {
    if (!is_changed(*environment)) entries.push_back(*environment);
  }
  entries.push_back(nullptr);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  execve(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), words, entries.data());
}

[[gnu::used, gnu::section(".preinit_array")]] const auto kBeforeLibraries = &restart_if_needed;

}  // namespace
}  // namespace bary::cli
