// Machines unlike this one: many cores, control groups, and teams that share GPUs.
#include <atomic>
#include <barrier>
#include <thread>

#include <omp.h>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/blas_gate.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/cuda/sharing.hpp>

#include "support/spaces.hpp"

using namespace bary;

namespace {

// Whether the factor of I + 11ᵀ, by way of a product, starts with √2.
bool factorises_well() {
  constexpr std::size_t kSide = 150;
  Matrix<double> ones(8, kSide);
  std::ranges::fill(ones.span(), 1);
  Matrix<double> a(kSide, kSide);
  multiply<double>(ones, Op::transposed, ones, Op::plain, a.view(), 1.0 / 8);
  for (std::size_t i = 0; i < kSide; ++i) a(i, i) += 1;
  return cholesky(a.view()) && std::abs(a(0, 0) - std::sqrt(2)) < 1e-12;
}

// work(team) in a thread for each process.
void in_simulated_team(std::size_t size, const std::function<void(const Team&)>& work) {
  std::vector<std::string> board(size);
  std::barrier all(static_cast<std::ptrdiff_t>(size));
  std::vector<std::jthread> threads;
  for (std::size_t rank = 0; rank < size; ++rank) {
    const auto gather = [&, rank](std::string own) {
      board[rank] = std::move(own);
      all.arrive_and_wait();
      std::vector<std::string> seen = board;
      all.arrive_and_wait();
      return seen;
    };
    threads.emplace_back(work, Team{.rank = rank, .size = size, .gather = gather});
  }
}

}  // namespace

TEST_CASE("the gate bounds its callers, and keeps their numbers of threads apart") {
  constexpr int kMost = 3;
  BlasGate gate(kMost);
  std::atomic<int> inside = 0;
  std::atomic<int> library = 0;
  std::atomic<int> faults = 0;
  in_simulated_team(12, [&](const Team& team) {
    const int threads = static_cast<int>(team.rank % 3) * 2;
    for (int call = 0; call < 30; ++call) {
      gate.enter(threads, [&] { library = threads; });
      faults += ++inside > kMost;
      std::this_thread::sleep_for(std::chrono::microseconds(50));
      faults += threads != BlasGate::kAnyThreads && library != threads;
      --inside;
      gate.leave(threads, [&] { library = 0; });
    }
  });
  CHECK(faults == 0);
}

TEST_CASE("more threads than OpenBLAS was built for may call it") {
  std::atomic<int> good = 0;
  in_simulated_team(200, [&](const Team& team) {
    omp_set_num_threads(team.rank % 50 == 0 ? 2 + static_cast<int>(team.rank / 100) : 1);
    good += factorises_well();
  });
  CHECK(good == 200);

  std::size_t budget = 0;
  in_simulated_team(1, [&](const Team&) {
    omp_set_num_threads(160);
    good += factorises_well();
    budget = threads_in_use();
    parallel_for(160, [&](std::size_t) { good += factorises_well(); });
  });
  CHECK(good == 361);
  CHECK(budget == 160);
}

TEST_CASE("the limits of a control group are found, though its path has colons and commas") {
  const test::Scratch root;
  const auto write = [&](const std::string& name, std::string_view text) {
    std::filesystem::create_directories(std::filesystem::path(root.path(name)).parent_path());
    root.write(name, text);
  };
  const std::string group = "/system.slice/pod,1.slice:cri-containerd:cpu";
  CHECK(cgroup_memory(root.path("")) == kInfinity);

  write("proc/self/cgroup", "0::" + group + "\n");
  write("sys/fs/cgroup" + group + "/memory.max", "3000\n");
  write("sys/fs/cgroup" + group + "/cpu.max", "max 100000\n");
  write("sys/fs/cgroup/system.slice/memory.max", "max\n");
  write("sys/fs/cgroup/system.slice/cpu.max", "250000 100000\n");
  CHECK(cgroup_memory(root.path("")) == 3000);
  CHECK(cgroup_cores(root.path("")) == 2.5);

  write("proc/self/cgroup", "5:memory:" + group + "\n3:cpu,cpuacct:" + group + "\n1:name=systemd:/\n");
  write("sys/fs/cgroup/memory" + group + "/memory.limit_in_bytes", "5000\n");
  write("sys/fs/cgroup/cpu" + group + "/cpu.cfs_quota_us", "50000\n");
  write("sys/fs/cgroup/cpu" + group + "/cpu.cfs_period_us", "100000\n");
  CHECK(cgroup_memory(root.path("")) == 5000);
  CHECK(cgroup_cores(root.path("")) == 0.5);
}

TEST_CASE("the processes of a machine take its GPUs in turn, and all plan for the least memory") {
  const std::vector<std::string> machines{"a", "b", "a", "a", "b"};
  std::vector<int> ordinals(machines.size());
  std::vector<std::size_t> memories(machines.size());
  in_simulated_team(machines.size(), [&](const Team& team) {
    const std::string& machine = machines[team.rank];
    ordinals[team.rank] = cuda::ordinal_for(team, machine, 2);
    memories[team.rank] =
        cuda::memory_for(team, concat(machine, ordinals[team.rank]), machine == "a" ? 80 : 48);
  });
  CHECK(ordinals == std::vector{0, 0, 1, 0, 1});
  CHECK(memories == std::vector<std::size_t>(machines.size(), 40));
  CHECK(cuda::ordinal_for({}, "a", 4) == 0);
  CHECK(cuda::memory_for({}, "a0", 80) == 80);
}
