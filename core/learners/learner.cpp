#include <bary/learners/logistic.hpp>
#include <bary/learners/low_rank.hpp>
#include <bary/learners/neighbours.hpp>
#include <bary/learners/solvers/binary.hpp>
#include <bary/learners/structured.hpp>
#include <bary/sdk/marginals.hpp>
#include <bary/space.hpp>

namespace bary {
namespace {

constexpr bary_option kC =
    sdk::number("C", "", "the weight of the losses against |w|^2 / 2, as in LIBLINEAR; tuned if unset");
constexpr bary_option kEta = sdk::tuned(
    sdk::number("eta", "1", "the factor on the shared features, such as transitions"), "0.1|0.3|1|3|10");
constexpr bary_option kLoss =
    sdk::choice("loss", "hinge|logistic|perceptron", "hinge", "of each binary classifier");
constexpr bary_option kTolerance =
    sdk::number("tolerance", "0.001", "stop at this duality gap, relative to the objective");

constexpr std::array kPerceptron{
    sdk::integer("passes", "15", "over the examples, unless one makes no mistake"), kEta};
constexpr std::array kSsvm{
    sdk::choice("form", "margin|slack|soft|hard", "margin",
                "margin or slack rescaling, or a soft or hard margin of 1"),
    sdk::choice("solver", "frank-wolfe|cutting-plane", "frank-wolfe", "both reach the same optimum"),
    kC,
    kEta,
    sdk::number("tolerance", "",
                "stop at this duality gap, relative to the objective; 0.2 if unset, or 0.001 for a linear "
                "model on a table"),
    sdk::integer("passes", "1000", "the most searches for each example")};
constexpr std::array kOneVsAll{kLoss, kC, kTolerance};
constexpr std::array kAllVsAll{kLoss, sdk::choice("decision", "vote|tournament", "vote", "among the pairs"),
                               kC, kTolerance};
constexpr bary_option kPasses = sdk::integer("passes", "1000", "the most steps of the descent");
constexpr std::array kLogistic{
    kC,
    sdk::number(
        "tolerance", "",
        "stop at this duality gap, relative to the objective; 0.001 if unset, or 0.01 for a random field"),
    kPasses};
constexpr std::array kLowRank{sdk::integer("max_rank", "100", "lambda sets the rank, up to this"), kTolerance,
                              kPasses};
constexpr std::array kKnn{sdk::tuned(sdk::integer("k", "8", "the number of neighbours"),
                                     "1|2|3|5|8|12|20|32|50|80|128|200|320|500")};
constexpr std::array kNadarayaWatson{
    sdk::number("tail", "0.001", "the lightest rows are left out, up to this share of the weight"),
    sdk::integer("k", "", "weigh only this many of the nearest rows")};

bool always(const Space& /*space*/) { return true; }
bool has_outputs(const Space& space) { return !sdk::has_parts(space) || sdk::has_part_outputs(space); }
bool has_scores(const Space& space) { return sdk::score_widths(space).has_value(); }
bool has_indicators(const Space& space) {
  return has_outputs(space) && space.layout().value_or(Layout()).group > 0;
}

bool has_embedding(const Space& space) { return has_outputs(space) && space.layout(); }
bool has_marginals(const Space& space) { return sdk::has_marginals(space); }
bool has_probabilities(const Space& space) { return has_marginals(space) || has_indicators(space); }
bool has_shared_scores(const Space& space) { return sdk::score_widths(space).value_or(Widths()).shared > 0; }

// Weighted decoders are dear, and the linear kernel cheap.
double ridge_trial(const Space& space, bool /*linear*/) { return space.folds() ? 6000 : 300; }
double mapped_trial(const Space& /*space*/, bool linear) { return linear ? 25000 : 2500; }
double lazy_trial(const Space& space, bool /*linear*/) {
  return space.folds() || !sdk::has_parts(space) ? 4000 : 300;
}

Model fit_ridge(const Lesson& lesson) {
  return Model::fit(lesson.space, lesson.data, lesson.parts, lesson.fit, lesson.monitor);
}

using Penalty = Tuning::Penalty;
using Kernels = Tuning::Kernels;
constexpr Tuning kClassifier{
    .trial_parts = mapped_trial, .tunes_options = has_shared_scores, .classifier = true};
constexpr Tuning kMistakeDriven{Penalty::none, Kernels::mapped, mapped_trial, has_shared_scores, false, true};

constexpr std::string_view kOutputs = "outputs for its parts";
constexpr std::string_view kScores = "the capability " BARY_SCORES;
constexpr std::string_view kIndicators = "an embedding made of indicators";
constexpr std::array kLearners{
    Learner{.name = "ridge",
            .summary = "kernel ridge weights, and their barycentre",
            .needs = kOutputs,
            .suits = has_outputs,
            .fit = fit_ridge,
            .tuning = {.kernels = Kernels::solved, .trial_parts = ridge_trial, .closed_form = true}},
    Learner{.name = "knn",
            .summary = "the barycentre of the k nearest examples",
            .options = kKnn,
            .needs = kOutputs,
            .suits = has_outputs,
            .fit = fit_knn,
            .tuning = {Penalty::none, Kernels::distance, lazy_trial, always}},
    Learner{.name = "nadaraya-watson",
            .summary = "the barycentre of the examples, weighted by the kernel",
            .options = kNadarayaWatson,
            .needs = kOutputs,
            .suits = has_outputs,
            .fit = fit_nadaraya_watson,
            .tuning = {Penalty::none, Kernels::window, lazy_trial}},
    Learner{.name = "low-rank",
            .summary = "regression of the embedding under a trace-norm penalty",
            .options = kLowRank,
            .needs = "an embedding",
            .suits = has_embedding,
            .fit = fit_low_rank,
            .tuning = {Penalty::trace, Kernels::mapped, mapped_trial}},
    Learner{.name = "logistic",
            .summary = "probabilities, or a conditional random field, decoded for the loss",
            .options = kLogistic,
            .needs = "an embedding made of indicators, or the capability " BARY_MARGINALS,
            .suits = has_probabilities,
            .whole_examples = has_marginals,
            .fit = fit_probabilities,
            .tuning = kClassifier},
    Learner{.name = "ssvm",
            .summary = "the structured support vector machine",
            .options = kSsvm,
            .needs = kScores,
            .suits = has_scores,
            .whole_examples = always,
            .fit = fit_ssvm,
            .tuning = kClassifier},
    Learner{.name = "perceptron",
            .summary = "the averaged structured perceptron",
            .options = kPerceptron,
            .needs = kScores,
            .suits = has_scores,
            .whole_examples = always,
            .fit = fit_perceptron,
            .tuning = kMistakeDriven},
    Learner{.name = "one-vs-all",
            .summary = "a binary classifier for each class",
            .options = kOneVsAll,
            .needs = kIndicators,
            .suits = has_indicators,
            .fit = fit_one_vs_all,
            .tuning = kClassifier},
    Learner{.name = "all-vs-all",
            .summary = "a binary classifier for each pair of classes",
            .options = kAllVsAll,
            .needs = kIndicators,
            .suits = has_indicators,
            .fit = fit_all_vs_all,
            .tuning = kClassifier}};

template <class Keep>
std::string names_of(Keep keep) {
  std::vector<std::string_view> names;
  for (const Learner& learner : kLearners) {
    if (keep(learner)) names.push_back(learner.name);
  }
  return join(names, ", ");
}

}  // namespace

ModelRecord Lesson::record(std::string_view learner, Link link) const {
  ModelRecord record = describe_fit(space, data, parts);
  record.learner = learner;
  record.learner_options = options;
  record.link = link;
  return record;
}

const Observed& Lesson::targets(bool zeros) const {
  if (embedding->columns == 0) *embedding = embed_observed(space, parts.outputs, zeros);
  return *embedding;
}

// A lazy learner looks at every part that it keeps, for every part that it predicts.
Parts Learner::parts_of(const Problem& problem, std::size_t most, std::uint64_t seed) const {
  constexpr std::size_t kMostKept = 30'000;
  const Space& space = problem.space;
  if (whole_examples != nullptr && whole_examples(space)) return Parts::whole(problem, most, seed);
  Parts parts = Parts::of(problem, most, seed);
  const bool too_many = most == 0 && tuning.lazy() && sdk::has_parts(space) && parts.size() > kMostKept;
  return too_many ? Parts::of(problem, kMostKept, seed) : parts;
}

Options Learner::complete(const Options& given) const {
  SpaceSettings settings;
  for (const auto& [key, value] : given) settings[key] = {value, ""};
  complete_settings({"learner", std::string(name), options}, "", settings);
  Options complete;
  for (const auto& [key, setting] : settings) {
    if (parse_number(setting.value) <= 0)
      throw UsageError(concat(name, ": ", key, " must be above 0, not ", setting.value));
    if (key.find('.') != std::string::npos)
      throw UsageError(concat("the learner '", name, "' has no option '", key, "'"));
    complete[key] = setting.value;
  }
  return complete;
}

std::span<const Learner> learners() { return kLearners; }

const Learner& find_learner(std::string_view name) {
  for (const Learner& learner : kLearners) {
    if (learner.name == name) return learner;
  }
  throw UsageError(
      concat("there is no learner '", name, "'; there are ", names_of([](const Learner&) { return true; })));
}

std::string_view learner_name(const Space& space, std::string_view name) {
  const char* hint = space.traits().learner;
  return !name.empty() ? name : hint != nullptr ? hint : "ridge";
}

const Learner& learner_for(const Space& space, std::string_view name) {
  const Learner& learner = find_learner(learner_name(space, name));
  if (learner.suits(space)) return learner;
  throw UsageError(concat("the learner ", learner.name, " needs ", learner.needs, ", which the space '",
                          space.name(), "' lacks with these options; it works with ",
                          names_of([&](const Learner& other) { return other.suits(space); })));
}

}  // namespace bary
