// How the processes of a team share the GPUs of their machines. It needs no CUDA.
#pragma once

#include <algorithm>

#include <bary/data/team.hpp>

namespace bary::cuda {

// The processes of one machine take its GPUs in turn.
inline int ordinal_for(const Team& team, const std::string& machine, int visible) {
  const std::vector<std::string> machines = team.gather(machine);
  const auto before = machines.begin() + static_cast<std::ptrdiff_t>(team.rank);
  return static_cast<int>(std::count(machines.begin(), before, machine) % visible);
}

// Each process must come to the same plan, so it is the least that any has. Those that name one GPU divide
// it.
inline std::size_t memory_for(const Team& team, const std::string& gpu, std::size_t free) {
  const std::vector<std::string> gpus = team.gather(gpu);
  return team.least(free / static_cast<std::size_t>(std::count(gpus.begin(), gpus.end(), gpu)));
}

}  // namespace bary::cuda
