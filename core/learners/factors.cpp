// Matrix factorisation, for a space whose input holds some entries of the embedding that is to be predicted.
// Its work is linear in the entries that are known, and it has nothing to tune.
#include <bary/learners/learner.hpp>
#include <bary/learners/solvers/factorisation.hpp>

namespace bary {
namespace {

constexpr std::array kFactorsOptions{
    sdk::integer("rank", "30", "the most factors; those that the data do not support fade"),
    sdk::integer("passes", "10", "over the known entries")};

struct KnownAndFurther {
  SparseMatrix known;
  SparseMatrix further;
};

// An entry is known if the row or the target has it. Where both do, the target counts.
KnownAndFurther divide_rows(const Rows& rows, const Observed& targets, std::size_t width) {
  KnownAndFurther divided{SparseMatrix(width), SparseMatrix(rows.width() - width)};
  SparseMatrix& known = divided.known;
  known.indices.reserve(targets.indices.size());
  known.values.reserve(targets.values.size());
  divided.further.indices.reserve(targets.indices.size());
  divided.further.values.reserve(targets.values.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    auto k = targets.starts[i];
    const auto add_targets_before = [&](std::size_t end) {
      for (; k < targets.starts[i + 1] && targets.indices[k] < end; ++k)
        known.add(targets.indices[k], targets.values[k]);
    };
    rows.for_each(i, [&](std::size_t j, double x) {
      if (j >= width) return divided.further.add(j - width, x);
      add_targets_before(j);
      if (k == targets.starts[i + 1] || targets.indices[k] != j) known.add(j, x);
    });
    add_targets_before(width);
    known.end_row();
    divided.further.end_row();
  }
  return divided;
}

Fit fit_factors(const FitTask& task) {
  constexpr std::size_t kRoughPasses = 5;
  const std::size_t width = layout_of(task.space).width;
  if (task.parts.rows.width() < width)
    throw sdk::plugin_fault(task.space.plugin(),
                            "returned fewer features than the entries that it completes");
  if (task.number("rank") > Completion::kMostFactors - 2)
    throw UsageError(concat("factors: rank may be ", Completion::kMostFactors - 2, " at most"));
  const auto passes = static_cast<std::size_t>(task.number("passes"));
  const FactorisationOptions options{.rank = static_cast<std::size_t>(task.number("rank")),
                                     .passes = task.rough ? std::min(passes, kRoughPasses) : passes,
                                     .seed = task.resources.seed,
                                     .deadline = task.resources.deadline};
  const auto [known, further] = divide_rows(task.parts.rows, task.targets(true), width);
  auto [completion, state] = factorise(known, further, task.parts.weights, options, task.monitor);
  if (!state.converged)
    task.monitor.warn(concat("stopped, within the time limit, after ", state.passes, " passes"));
  completion.constants = constants_of(task.targets(true), task.parts.weights);
  const Diagnostics diagnostics{concat(state.passes, " passes over ", known.values.size(),
                                       " entries; their noise is ", spell(state.objective, 3)),
                                {{"passes", concat(state.passes)},
                                 {"noise", spell(state.objective)},
                                 {"converged", state.converged ? "true" : "false"}}};
  Fit fit{Link::folded, predictor_of(std::move(completion)), task.settings, diagnostics};
  fit.settings.has_kernel = false;
  return fit;
}

Options completing_options(const Space& space) {
  const auto words = split(space.traits().completion, "=");
  return words.size() == 2 ? Options{{std::string(words[0]), std::string(words[1])}} : Options();
}

// The one trial is that which measures the loss to expect.
Tuning tune_factors(const TuningTask& /*task*/) {
  return {.stages = {{.effort = {budget::kFoldedParts}}}, .held_numbers = budget::kFoldedHeldNumbers / 4};
}

}  // namespace

extern const Learner kFactors{
    .name = "factors",
    .summary = "Bayesian matrix factorisation, which completes the entries that an input holds",
    .options = kFactorsOptions,
    .needs = "inputs that hold entries of the embedding",
    .suits =
        [](const Space& space) {
          return space.traits().completion != nullptr && has_outputs(space) && space.layout();
        },
    .space_options = completing_options,
    .fit = fit_factors,
    .tuning = tune_factors};

}  // namespace bary
