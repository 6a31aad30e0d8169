#include <bary/model/diagnostics.hpp>
#include <bary/sdk/text.hpp>

namespace bary {

Diagnostics diagnose(const Plan& plan) {
  return {concat(plan.text(), plan.iterations > 0 ? concat(", ", plan.iterations, " iterations") : "",
                 plan.jitter > 0 ? concat(", jitter ", plan.jitter) : ""),
          {{"solver", lower_case(name_of(plan.solver))},
           {"solver_size", concat(plan.size)},
           {"precision", std::string(name_of(plan.precision))},
           {"jitter", spell(plan.jitter)},
           {"iterations", concat(plan.iterations)}}};
}

Diagnostics diagnose(const Plan& plan, const Convergence& state) {
  auto [summary, facts] = diagnose(plan);
  summary = concat(state.passes, " passes over ", plan.size,
                   plan.solver == Solver::primal ? " features" : " centres");
  summary += concat("; ", state.measure, " ", state.objective);
  if (state.gap) summary += concat(", duality gap ", spell(*state.gap, 3));
  facts.insert({{"objective", spell(state.objective)},
                {"duality_gap", state.gap ? spell(*state.gap) : ""},
                {"passes", concat(state.passes)},
                {"converged", state.converged ? "true" : "false"}});
  if (state.rank) {
    summary += concat("; rank ", *state.rank);
    facts["rank"] = concat(*state.rank);
  }
  return {summary, facts};
}

}  // namespace bary
