// The settings of a ridge regression, and the choice of solver and precision that follows from them.
#pragma once

#include <cstdint>
#include <limits>

#include <bary/algebra/backend.hpp>
#include <bary/data/budgets.hpp>
#include <bary/data/deadline.hpp>
#include <bary/data/row_source.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/weights/cover.hpp>

namespace bary {

enum class Precision { automatic, single, twice };
inline constexpr std::array<std::string_view, 3> kPrecisionNames{"auto", "single", "double"};
inline std::string_view name_of(Precision precision) {
  return kPrecisionNames.at(static_cast<std::size_t>(precision));
}

// Under `ranks`, skewed numbers become their ranks before all are standardised.
enum class Scale { none, standard, ranks };
inline constexpr std::array<std::string_view, 3> kScaleNames{"none", "standard", "ranks"};
inline std::string_view name_of(Scale scale) { return kScaleNames.at(static_cast<std::size_t>(scale)); }

// Throws UsageError if rows cannot be scaled so for that kernel.
void require_scalable(Family family, Scale scale);

inline constexpr std::size_t kAutoCenters = 0;
inline constexpr std::size_t kAllCenters = std::numeric_limits<std::size_t>::max();

// Of solving the exact system or that of Nyström.
enum class Method { automatic, direct, iterative };
inline constexpr std::array<std::string_view, 3> kMethodNames{"auto", "direct", "cg"};

// See ridge.hpp.
struct RidgeOptions {
  Kernel kernel{};
  Scale scale = Scale::none;
  double lambda = 1e-3;
  bool intercept = true;
  std::size_t centers = kAutoCenters;  // n or more demands the exact solution
  Precision precision = Precision::automatic;
  std::size_t memory = 0;  // bytes that the process may take; 0 for three quarters of what the machine allows
  std::uint64_t seed = 0;  // picks the centres
  Method method = Method::automatic;
  // Of conjugate gradients: their error as a share of the fit's own. That is its leave-one-out error on the
  // whole system, and its sampling error, in the objective, on that of Nyström.
  double tolerance = 0.01;
  Device device{};
  // Centres that are left open are at most so many, and few enough to be done by then.
  std::size_t most_centers = kAllCenters;
  Deadline deadline{};
  std::size_t found_centers = 0;  // that held-out rows have shown to pay; 0 for the usual number
  Cover covered{};                // each of whose categories gets a centre, as far as there are any
  bool rough = false;             // single precision may lose one digit more, as a trial can afford
};

enum class Solver { exact, primal, nystrom };
inline std::string_view name_of(Solver solver) {
  return std::array{"exact", "primal", "Nystrom"}.at(static_cast<std::size_t>(solver));
}

struct Plan {
  Solver solver = Solver::exact;
  std::size_t size = 0;  // of the system: rows, features or centres
  Precision precision = Precision::twice;
  double jitter = 0;  // what the solver had to add to nλ
  // Of conjugate gradients: the most that are worth taking or, after a fit, those taken. 0 for a direct
  // solver.
  std::size_t iterations = 0;
  std::size_t sample = 0;  // rows behind their preconditioner, which on the whole system is its rank

  // As "Nystrom solver, 5000 centres, single precision".
  std::string text() const;
};

inline bool has_primal_form(const Rows& rows, const Kernel& kernel) {
  return kernel.family == Family::linear && rows.width() < rows.size();
}

// Throws, before any work, if what the options demand cannot fit in memory.
Plan plan_ridge(const RowSource& source, const RidgeOptions& options);
// The most centres, up to `wanted`, for which there is the memory and the time.
std::size_t affordable_centres(const RowSource& source, const RidgeOptions& options, std::size_t wanted);

// The warning that a bound has left `left` centres of `wanted`. Those need so many bytes; or, given 0, more
// time.
std::string fewer_centres(std::size_t left, std::size_t wanted, double bytes);
// That warning, if the plan is smaller than `wanted`; otherwise empty.
std::string cost_of_bounds(const Plan& plan, const Plan& wanted, const RowSource& source,
                           const RidgeOptions& options);
// The plan for centres that are left open, if neither the memory nor the time had a bound.
Plan unbounded_plan(const RowSource& source, const RidgeOptions& options);

// In bytes: what the options allow on their device, and what is free now for kernel blocks.
double solver_memory(const RidgeOptions& options);
double strip_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options);
bool fits_in_memory(const Plan& plan, const RowSource& source, const RidgeOptions& options);

// Whether entries of the whole kernel matrix are dearer to compute again than to keep.
bool keeps_kernel(const RowSource& source, const RidgeOptions& options);

// Whether single precision solves (K + nλI) a = y to about three digits.
bool single_suffices(const Basis& basis, double lambda, RowWeights weights = {});

// Added to the diagonal of the centres' kernel matrix before it is factorised, relative to that diagonal.
template <class T>
inline constexpr double kCentreJitter = std::is_same_v<T, float> ? 2e-6 : 1e-11;

}  // namespace bary
