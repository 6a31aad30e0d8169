#include <bary/model/transforms/quantiles.hpp>
#include <bary/tuning/common_axes.hpp>
#include <bary/tuning/refusals.hpp>

namespace bary {
namespace {

// An option may not apply with the other settings; the space then refuses all but its default.
bool offers_choice(const Space& space, const Axis& axis) {
  for (int step = axis.least; step <= axis.most; ++step) {
    Candidate candidate;
    axis.set(step, candidate);
    if (step != 0 && unless_refused([&] { return std::optional(space.with(candidate.space_options)); }))
      return true;
  }
  return false;
}

// Standardising wide, sparse rows blows up their rare features. It is worth a trial only beside measurements:
// columns that most rows store, and that are not indicators.
bool may_scale(const Rows& rows) {
  constexpr std::size_t kNarrow = 4096;
  if (!rows.sparse() || rows.width() <= kNarrow) return true;
  if (rows.width() > budget::kWidestMoments) return false;
  std::vector<std::size_t> counts(rows.width());
  for (std::size_t i = 0; i < rows.size(); ++i)
    rows.for_each(i, [&](std::size_t j, double x) { counts[j] += x != 1; });
  return 2 * std::ranges::max(counts) > rows.size();
}

Axis scale_axis(const Space& space, const Rows& plain, Family family) {
  std::vector scales{Scale::standard, Scale::none};
  if (family == Family::precomputed || plain.width() == 0 || !may_scale(plain)) {
    scales = {Scale::none};
  } else if (const char* hint = space.traits().scale) {
    scales = {hint == name_of(Scale::standard) ? Scale::standard : Scale::none};
  }
  return {.name = "scale",
          .most = static_cast<int>(scales.size()) - 1,
          .set = [scales](int step, Candidate& candidate) { candidate.settings.scale = scales[step]; }};
}

// It is a step from standard columns, and not a contender of its own.
Axis ranks_axis() {
  const auto set = [](int step, Candidate& candidate) {
    if (step == 1 && candidate.settings.scale == Scale::standard) candidate.settings.scale = Scale::ranks;
  };
  return {
      .name = "scale", .most = 1, .set = set, .kind = Axis::Kind::list, .gives_up = true, .cautious = true};
}

// Only the ratios of the weights count, so of two blocks one has no axis. A small trial that is fitted meets
// few of thousands of categories twice, and must not conclude that they say nothing.
std::vector<Axis> block_axes(const FeatureBlocks& blocks, bool closed_form) {
  std::vector<Axis> axes;
  for (const FeatureBlock& block : blocks) {
    if (std::ranges::count(axes, weight_name(block.name), &Axis::name) > 0) continue;
    Axis& axis = axes.emplace_back(block_axis(block.name));
    if (block.kind == FeatureBlock::Kind::categories && !closed_form) axis.least = 0;
  }
  if (!axes.empty() && axes.size() <= 2) axes.front().least = axes.front().most = 0;
  return axes;
}

}  // namespace

std::vector<Axis> space_axes(const Space& space) {
  auto axes = option_axes({space.plugin().options, space.plugin().option_count},
                          [](Candidate& candidate) -> Options& { return candidate.space_options; });
  std::erase_if(axes, [&](const Axis& axis) {
    const auto setting = space.settings().find(axis.name);
    return (setting != space.settings().end() && setting->second.given) || !offers_choice(space, axis);
  });
  return axes;
}

std::vector<Axis> row_axes(const Space& space, const Parts& parts, Family family, bool closed_form) {
  const Rows plain = plain_columns(parts.rows, parts.blocks);
  std::vector axes{scale_axis(space, plain, family)};
  if (axes.front().most > 0 && has_skewed_column(plain)) axes.push_back(ranks_axis());
  std::ranges::move(block_axes(parts.blocks, closed_form), std::back_inserter(axes));
  return axes;
}

}  // namespace bary
