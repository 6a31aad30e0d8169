// A learner turns rows and their outputs into a predictor. It is a value: its options, what it needs of a
// space, the axes along which it is tuned, and `fit`. It sees a space only through its capabilities, and
// knows nothing of transforms, files or other learners, unless it blends them as `auto` does.
//
// The whole of a learner that predicts the mean, with the predictor that predictor.hpp shows:
//
//     extern const Learner kMeanLearner{
//         .name = "mean",
//         .summary = "the barycentre of all the examples",
//         .needs = "an embedding",
//         .suits = [](const Space& space) { return space.folds(); },
//         .fit = [](const FitTask& task) { return Fit{Link::folded, mean_of(task), task.settings}; },
//         .tuning = [](const TuningTask& task) { return small_fits(task, budget::kFoldedTrialParts); }};
//
// With its name in the list of learner.cpp, every command, the Python package and tuning can use it.
//
// Laws, which tests/model/predictor_test.cpp checks for every learner:
//
//     Weights count.   Under given settings, a part of weight 2 gives the fit that two copies of it give.
//     Fits repeat.     The same task gives the same fit, unless its deadline passes.
#pragma once

#include <bary/learners/axes.hpp>
#include <bary/model/fit.hpp>
#include <bary/space.hpp>

namespace bary {

// What a fit may use, and how exactly it computes. None of it is tuned; see RidgeOptions.
struct Resources {
  std::size_t centers = kAutoCenters;
  Precision precision = Precision::automatic;
  std::size_t memory = 0;
  std::uint64_t seed = 0;
  Method method = Method::automatic;
  double tolerance = 0.01;
  Device device{};
  std::size_t most_centers = kAllCenters;
  Deadline deadline{};  // an iteration then stops where it is
  std::size_t found_centers = 0;

  static Resources of(const RidgeOptions& options);
  RidgeOptions with(const Settings& settings) const;
};

// What fits to the same parts may share.
struct FitCache {
  Observed embedding;
  std::shared_ptr<Ridge> solver;
};

struct FitTask {
  const Space& space;
  const Parts& parts;
  Settings settings;  // with the defaults of the learner's options
  Resources resources{};
  bool rough = false;  // a trial of the settings, which need not converge far
  Monitor monitor{};
  std::shared_ptr<FitCache> cache = std::make_shared<FitCache>();
  const RowSource* stream = nullptr;  // all the rows, if the parts are only a sample of them
  std::function<Parts()> watched{};   // of a trial: the parts that are held out, by which to stop early

  // The rows [φ(y), 1, c′(y)] of the parts. A learner always asks with zeros, or always without.
  const Observed& targets(bool zeros) const;
  bool has(const std::string& option) const { return settings.options.contains(option); }
  const std::string& text(const std::string& option) const { return settings.options.at(option); }
  double number(const std::string& option) const { return parse_number(text(option)); }
  // Of ½‖w‖² + C Σ loss. Unless it is given, it is 1 / nλ, as for ridge.
  double c() const { return has("C") ? number("C") : 1 / (settings.lambda.value() * parts.mass()); }
};

struct Learner {
  std::string_view name;
  std::string_view summary;
  std::span<const bary_option> options{};
  // Which of the common settings it reads, among "kernel lambda intercept centers solver". With the kernel go
  // the scaling and the metric. "rows" says that it can learn from a sample of a table, and "stream" from a
  // stream.
  std::string_view takes{};
  std::string_view needs;  // of a space
  bool (*suits)(const Space&);
  // The options under which a space that suits it gives the features that it reads.
  Options (*space_options)(const Space&) = [](const Space&) { return Options(); };
  Parts (*parts)(const Problem&, const Sampling&) = Parts::of;
  Fit (*fit)(const FitTask&);
  Tuning (*tuning)(const TuningTask&);

  bool can_take(std::string_view setting) const { return std::ranges::count(split(takes, " "), setting) > 0; }
  // Checks the names and the values, and adds the defaults. Throws UsageError.
  Options complete(const Options& given) const;
};

std::span<const Learner* const> learners();

// Throws UsageError if there is none of that name.
const Learner& find_learner(std::string_view name);

// That of the name. Without one, it is the learner that the frozen space hints, or else `auto` for a table;
// but ridge if neither is there, or some setting of ridge is given that is of no use to them. Throws
// UsageError, which names the learners that would work, unless it suits the space.
const Learner& learner_for(const Space& space, std::string_view name, bool has_ridge_setting);

// ---- What learners share ----

inline constexpr bary_option kCOption =
    sdk::number("C", "", "the weight of the losses against |w|^2 / 2, as in LIBLINEAR; tuned if unset");
inline constexpr bary_option kEtaOption = sdk::tuned(
    sdk::number("eta", "1", "the factor on the shared features, such as transitions"), "0.1|0.3|1|3|10");
inline constexpr bary_option kToleranceOption =
    sdk::number("tolerance", "0.001", "stop at this duality gap, relative to the objective");
inline constexpr bary_option kStepsOption = sdk::integer("passes", "1000", "the most steps of the descent");

// The last two values of a folded vector, for a learner that holds them constant: the mass, and the mean of
// c′(y). The targets are those with zeros.
std::vector<double> constants_of(const Observed& targets, RowWeights weights);

inline bool has_outputs(const Space& space) { return !sdk::has_parts(space) || sdk::has_part_outputs(space); }
inline bool has_scores(const Space& space) { return sdk::score_widths(space).has_value(); }
inline bool has_indicators(const Space& space) { return has_outputs(space) && layout_of(space).group > 0; }

}  // namespace bary
