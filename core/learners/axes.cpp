#include <bary/kernels/distances.hpp>
#include <bary/learners/axes.hpp>

namespace bary {
namespace {

// Every pass of a trial searches all its parts, so dear searches leave room for fewer.
void afford_searches(const Space& space, Tuning& tuning) {
  tuning.held_numbers = budget::kSearchedHeldNumbers;
  const double cost = sdk::has_parts(space) ? space.traits().decode_cost : 0;
  const double share = budget::kDecodingWork / (cost * static_cast<double>(tuning.stages[0].effort.parts));
  if (!(cost > 0 && share < 1)) return;
  for (Stage& stage : tuning.stages)
    stage.effort.parts = std::max<std::size_t>(share * stage.effort.parts, budget::kWeightedTrialParts);
}

}  // namespace

std::vector<Axis> option_axes(std::span<const bary_option> options, Options& (*where)(Candidate&)) {
  std::vector<Axis> axes;
  for (const bary_option& option : options) {
    const auto values = split(option.candidates, "|");
    if (values.empty()) continue;
    const auto count = static_cast<int>(values.size());
    const int start = static_cast<int>(std::ranges::find(values, option.fallback) - values.begin()) % count;
    const auto set = [=](int step, Candidate& candidate) {
      where(candidate)[option.name] = values[start + step];
    };
    axes.push_back({.name = option.name,
                    .least = -start,
                    .most = count - 1 - start,
                    .set = set,
                    .kind = option.type == BARY_OPTION_CHOICE ? Axis::Kind::choice : Axis::Kind::list});
  }
  return axes;
}

void choose_family(Family family, Kernel& kernel) {
  kernel.family = family;
  if (family == Family::matern) kernel.nu = 0.5;
  if (family != Family::polynomial) return;
  kernel.degree = 2;
  kernel.coef0 = 0;
}

Axis kernel_axis(const std::vector<Family>& families) {
  const auto set = [families](int step, Candidate& candidate) {
    choose_family(families[step], candidate.settings.kernel);
  };
  return {.name = "kernel", .most = static_cast<int>(families.size()) - 1, .set = set};
}

Axis block_axis(const std::string& name) {
  const auto set = [name](int step, Candidate& candidate) {
    candidate.settings.block_weights[name] = std::exp2(step / 2.0);
  };
  return {.name = weight_name(name),
          .least = -16,
          .most = 16,
          .set = set,
          .kind = Axis::Kind::scale,
          .finest = 2,
          .gives_up = true,
          .cautious = true};
}

Axis gamma_axis(int first) {
  const auto set = [first](int step, Candidate& candidate) {
    Kernel& kernel = candidate.settings.kernel;
    if (kernel.has_gamma() && !kernel.is_homogeneous()) kernel.gamma = std::exp2((step + first) / 2.0);
  };
  const auto anchor = [](const Rows& rows, double /*count*/, Settings& settings) {
    Kernel& kernel = settings.kernel;
    if (!kernel.has_gamma()) return;
    kernel.gamma /= kernel.is_distance() ? typical_distance(kernel.family, rows)
                                         : typical_square({Family::linear}, rows, false);
  };
  return {.name = "gamma", .least = -32, .most = 32, .set = set, .anchor = anchor, .kind = Axis::Kind::scale};
}

Axis lambda_axis(int most, bool centred) {
  const auto set = [](int step, Candidate& candidate) { candidate.settings.lambda = std::exp2(-step) / 8; };
  const auto anchor = [centred](const Rows& rows, double count, Settings& settings) {
    settings.lambda = settings.lambda.value() * typical_square(settings.kernel, rows, centred) / count;
  };
  return {
      .name = "lambda", .least = -20, .most = most, .set = set, .anchor = anchor, .kind = Axis::Kind::scale};
}

Tuning small_fits(const TuningTask& task, std::size_t parts) {
  const Space& space = task.problem.space;
  const double cost = sdk::has_parts(space) ? 0 : space.traits().decode_cost;
  return {.stages = {{.effort = {parts, budget::kTrialCentres}, .passes = 3},
                     {.effort = {4 * parts, budget::kSecondTrialCentres}}},
          .held_numbers = space.folds() ? budget::kFoldedHeldNumbers : budget::kNeighbourHeldNumbers,
          .held_parts = std::max(budget::kDecodingWork / (cost + 1), 200.0)};
}

// Very sparse rows, such as those of text, are best left as they are.
Tuning mapped_fits(const TuningTask& task) {
  constexpr double kVerySparse = 0.01;
  const bool linear = task.given.contains("kernel") ? task.start.kernel.family == Family::linear
                                                    : task.rows.density() < kVerySparse;
  Tuning tuning = small_fits(task, linear ? budget::kLinearTrialParts : budget::kMappedTrialParts);
  tuning.axes = {linear ? kernel_axis({Family::linear}) : kernel_axis(), gamma_axis()};
  return tuning;
}

Tuning classifier_fits(const TuningTask& task, std::span<const bary_option> options, bool whole_examples) {
  Tuning tuning = mapped_fits(task);
  std::vector<Axis>& axes = tuning.axes;
  if (sdk::score_widths(task.problem.space).value_or(Widths()).shared > 0)
    std::ranges::copy(option_axes(options, learner_options), std::inserter(axes, axes.begin()));
  const bool has_c = std::ranges::count(options, std::string_view("C"), &bary_option::name) > 0;
  if (has_c && !task.given.contains("C")) {
    axes.push_back(lambda_axis(14, false));
    axes.back().toll = 1.02;
  }
  for (Axis& axis : axes) axis.cautious = axis.kind != Axis::Kind::choice;
  if (whole_examples) afford_searches(task.problem.space, tuning);
  // Parts that are rows of numbers, as the letters of a word are, have no other default to learn one.
  tuning.tries_metric = sdk::has_parts(task.problem.space) && !task.rows.sparse() && task.blocks.empty();
  return tuning;
}

}  // namespace bary
