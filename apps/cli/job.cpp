#include "job.hpp"

#include <cstdlib>
#include <utility>

#include <bary/algebra/modules.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary::cli {
namespace {

Job current;

// NaN if it is not set.
double number_of(const char* variable) {
  const char* const text = std::getenv(variable);
  return text == nullptr ? kNaN : parse_number(text);
}

// How many processes a launcher of MPI says that it has started; NaN if it leaves that to MPI.
double launched_processes() {
  for (const char* variable : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE"}) {
    if (const double count = number_of(variable); count >= 1) return count;
  }
  const double rank = number_of("PMIX_RANK");
  if (std::isnan(rank)) return 1;
  if (const double count = number_of("SLURM_STEP_NUM_TASKS"); count >= 1) return count;
  return rank == 0 && std::getenv("PMIX_NAMESPACE") == nullptr ? 1 : kNaN;
}

}  // namespace

// Slurm sets these variables for a lone task too, which needs no MPI. Under the launcher of another MPI, each
// process would take itself for the whole job, learn from all the files and write the one model.
void join_job() {
  const double launched = launched_processes();
  if (launched == 1) return;
  module_entry<void(Job&)>("mpi", "Open MPI")(current);
  const bool has_company = launched > 1 || number_of("PMIX_RANK") > 0;
  if (current.team.size > 1 || !has_company) return;
  std::exchange(current, {}).finish();
  throw Error(
      "several processes were started, but MPI sees only this one; start bary with the mpirun of the MPI "
      "that it was built with, or with srun --mpi=pmix");
}

const Job& job() { return current; }

}  // namespace bary::cli
