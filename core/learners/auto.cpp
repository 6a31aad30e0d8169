// A blend of three members: a kernel, a linear function and trees. It only fits the shares that it is given.
// tuning/blending.hpp chooses them, from the members that are listed here.
#include <bary/algebra/machine.hpp>
#include <bary/data/variables.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/learners/bundled.hpp>
#include <bary/model/predictors/blend.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

constexpr std::array kAutoOptions{
    sdk::number("kernel_share", "", "of kernel ridge. If any share is given, only those members are fitted"),
    sdk::number("linear_share", "", "of linear ridge"),
    sdk::number("trees_share", "", "of boosted trees"),
    sdk::number("linear_penalty", "", "n lambda of the linear member, over the variance of the rows"),
    sdk::integer("depth", "", "of the trees; it grows with the rows unless it is given"),
    sdk::integer("rounds", "", "as for boosting"),
    sdk::integer("most_rounds", "", "likewise"),
    sdk::number("rate", "", "likewise"),
    sdk::number("penalty", "", "likewise")};

// About 64 rows to a leaf.
std::string depth_for(std::size_t rows) {
  return concat(std::clamp(std::lround(std::log2(rows)) - 6, 4L, 8L));
}

Fit fit_linear_member(FitTask task) {
  const Kernel linear{Family::linear};
  const double mass = task.parts.mass();
  const double penalty = task.has("linear_penalty") ? task.number("linear_penalty")
                                                    : 0.1 * mass / static_cast<double>(task.parts.size());
  const double variance = typical_square(linear, task.parts.rows, task.settings.intercept);
  task.settings.kernel = linear;
  task.settings.lambda = penalty * variance / mass;
  task.resources.centers = kAutoCenters;
  return kRidge.fit(task);
}

Fit fit_trees_member(FitTask task) {
  Options own{{"depth", depth_for(task.parts.size())}};
  for (const bary_option& option : kBoosting.options) {
    if (task.has(option.name)) own[option.name] = task.text(option.name);
  }
  if (!kBoosting.suits(task.space)) throw UsageError(concat("trees need ", kBoosting.needs));
  task.settings.options = kBoosting.complete(own);
  return kBoosting.fit(task);
}

// As many as a kernel would hold, so that reasons can be given whichever member wins.
Rows rows_for_reasons(const FitTask& task) {
  const Rows& rows = task.parts.rows;
  if (rows.size() <= budget::kFactoredRows) return rows.owned();
  return rows.select(Random(task.resources.seed).subset(rows.size(), budget::kMostCentres / 2));
}

Fit fit_auto(const FitTask& task) {
  const bool has_others = task.has("linear_share") || task.has("trees_share");
  if (!has_others) {
    Fit fit = kRidge.fit(task);
    fit.settings.options = task.settings.options;
    return fit;
  }
  if (task.stream != nullptr && task.stream->all.size() == 0)
    throw UsageError("a blend needs all the rows in memory; raise --memory");
  Fit whole{.link = Link::folded, .predictor = nullptr, .settings = task.settings};
  whole.settings.has_kernel = task.has("kernel_share");
  Blend blend;
  const auto add = [&](const std::string& share, const std::function<Fit(const FitTask&)>& fit_member) {
    if (!task.has(share)) return;
    Fit fit = fit_member(task);
    blend.members.push_back(fit.predictor);
    blend.shares.push_back(task.number(share));
    whole.link = fit.link;
    whole.found.merge(fit.found);
    if (!fit.diagnostics.summary.empty()) whole.diagnostics = fit.diagnostics;
  };
  // The kernel comes last, since it alone can make do with the time that is left.
  add("linear_share", fit_linear_member);
  add("trees_share", fit_trees_member);
  add("kernel_share", kRidge.fit);
  const double sum = std::reduce(blend.shares.begin(), blend.shares.end());
  for (double& share : blend.shares) share /= sum;
  const bool holds_rows = predictor_of(blend)->rows().size() > 0;
  if (!task.rough && task.has("trees_share") && !holds_rows) blend.rows = rows_for_reasons(task);
  whole.predictor = predictor_of(blend);
  return whole;
}

Member linear_member(const TuningTask& task) {
  constexpr std::size_t kWidest = 2000;
  Member member{.name = "linear", .share = "linear_share"};
  if (task.rows.width() > kWidest)
    member.obstacle = "not tried: the rows are too wide, and the kernel may be linear";
  if (task.given.contains("linear_penalty")) return member;
  member.variants.clear();
  const double mean_weight = task.problem.mass() / static_cast<double>(task.problem.size());
  for (const double penalty : {10.0, 1.0, 0.1, 0.001})
    member.variants.push_back({{"linear_penalty", spell(penalty * mean_weight, 3)}});
  return member;
}

// Their time is that of the rows times the variables, where a kernel's distances are one matrix product.
bool trees_are_dear(const TuningTask& task) {
  constexpr double kManyCells = 1e6;
  constexpr std::size_t kManyVariables = 200;
  constexpr std::size_t kSampleRows = 500;
  const std::size_t width = task.rows.width();
  if (static_cast<double>(task.problem.size()) * static_cast<double>(width) <= kManyCells) return false;
  if (width > budget::kMostNamedColumns) return true;
  const Rows sample = task.rows.select(Random(0).subset(task.rows.size(), kSampleRows));
  return variables_of(feature_values(sample, indices(width)), SIZE_MAX).size() > kManyVariables;
}

Member trees_member(const TuningTask& task) {
  constexpr std::size_t kWidestEmbedding = 1024;
  const Space& space = task.problem.space;
  Member member{.name = "trees", .share = "trees_share", .hasty = {{"rate", "0.2"}, {"most_rounds", "60"}}};
  const auto is_column = [](const FeatureBlock& block) {
    return block.kind != FeatureBlock::Kind::vector || !block.sparse;
  };
  if (!kBoosting.suits(space)) {
    member.obstacle = concat("not tried: they need ", kBoosting.needs);
  } else if (space.folds() && layout_of(space).width > kWidestEmbedding) {
    member.obstacle = "not tried: the outputs are too wide";
  } else if (!task.blocks.empty() && std::ranges::none_of(task.blocks, is_column)) {
    member.obstacle = "not tried: the inputs are all terms";
  }
  member.dear = trees_are_dear(task);
  return member;
}

Tuning tune_auto(const TuningTask& task) {
  Tuning tuning = kRidge.tuning(task);
  const std::vector members{Member{.name = "kernel", .share = "kernel_share"}, linear_member(task),
                            trees_member(task)};
  const auto is_given = [&](const Member& member) { return task.given.contains(member.share); };
  if (std::ranges::none_of(members, is_given)) {
    tuning.members = members;
  } else if (is_given(members[1]) || is_given(members[2])) {
    tuning.is_blend = true;
    tuning.stops_early = is_given(members[2]) && !task.given.contains("rounds");
  }
  return tuning;
}

}  // namespace

extern const Learner kAuto{.name = "auto",
                           .summary = "the best of a kernel, a linear function and trees, or their blend",
                           .options = kAutoOptions,
                           .takes = "kernel lambda intercept centers solver stream",
                           .needs = "outputs for its parts",
                           .suits = has_outputs,
                           .fit = fit_auto,
                           .tuning = tune_auto};

}  // namespace bary
