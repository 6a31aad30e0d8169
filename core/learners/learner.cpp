#include <bary/learners/bundled.hpp>

namespace bary {

constexpr std::array kLearners{&kAuto,    &kRidge,    &kBoosting, &kKnn,        &kNadarayaWatson, &kLowRank,
                               &kFactors, &kLogistic, &kSsvm,     &kPerceptron, &kOneVsAll,       &kAllVsAll};

namespace {

template <class Keep>
std::string names_of(Keep keep) {
  std::vector<std::string_view> names;
  for (const Learner* learner : kLearners) {
    if (keep(*learner)) names.push_back(learner->name);
  }
  return join(names, ", ");
}

}  // namespace

Resources Resources::of(const RidgeOptions& options) {
  return {options.centers,  options.precision,    options.memory, options.seed,
          options.method,   options.tolerance,    options.device, options.most_centers,
          options.deadline, options.found_centers};
}

RidgeOptions Resources::with(const Settings& settings) const {
  return {settings.kernel,
          settings.scale,
          settings.lambda.value_or(0),
          settings.intercept,
          centers,
          precision,
          memory,
          seed,
          method,
          tolerance,
          device,
          most_centers,
          deadline,
          found_centers};
}

const Observed& FitTask::targets(bool zeros) const {
  if (cache->embedding.columns == 0) cache->embedding = embed_observed(space, parts.outputs, zeros);
  return cache->embedding;
}

std::vector<double> constants_of(const Observed& targets, RowWeights weights) {
  double offsets = 0;
  for (std::size_t i = 0; i < targets.rows(); ++i)
    offsets += weight_of(weights, i) * targets.values[targets.starts[i + 1] - 1];
  return {1, offsets / mass_of(weights, targets.rows())};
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

std::span<const Learner* const> learners() { return kLearners; }

const Learner& find_learner(std::string_view name) {
  for (const Learner* learner : kLearners) {
    if (learner->name == name) return *learner;
  }
  throw UsageError(
      concat("there is no learner '", name, "'; there are ", names_of([](const Learner&) { return true; })));
}

const Learner& learner_for(const Space& space, std::string_view name, bool has_ridge_setting) {
  const Learner& usual = has_ridge_setting || sdk::has_parts(space) ? kRidge : kAuto;
  const char* hint = space.traits().learner;
  if (hint != nullptr && name.empty() && has_ridge_setting && !find_learner(hint).can_take("kernel"))
    hint = nullptr;
  if (name.empty()) name = hint != nullptr ? hint : usual.name;
  const Learner& learner = find_learner(name);
  if (learner.suits(space)) return learner;
  throw UsageError(concat("the learner ", learner.name, " needs ", learner.needs, ", which the space '",
                          space.name(), "' lacks with these options; it works with ",
                          names_of([&](const Learner& other) { return other.suits(space); })));
}

}  // namespace bary
