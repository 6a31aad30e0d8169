#include <bary/data/dataset.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

Dataset Dataset::select(std::span<const std::size_t> chosen) const {
  const std::vector positions(chosen.begin(), chosen.end());
  Dataset part{.features = features.size() == 0 ? features : features.select(chosen),
               .targets = pick(targets, chosen),
               .inputs = pick(inputs, chosen),
               .groups = pick(groups, chosen),
               .target_names = target_names,
               .locate = [whole = Dataset{.locate = locate},
                          positions](std::size_t i) { return whole.where(positions[i]); },
               .origins = origins.empty() ? positions : pick(origins, chosen),
               .weights = pick(weights, chosen),
               .encoded = pick(encoded, chosen),
               .blocks = blocks,
               .columns = columns,
               .times = pick(times, chosen),
               .moments = pick(moments, chosen),
               .baselines = pick(baselines, chosen)};
  if (spell_columns)
    part.spell_columns = [whole = spell_columns, positions](std::size_t i) { return whole(positions[i]); };
  if (locate_row) {
    part.locate_row = [whole = locate_row, positions](std::size_t i, std::size_t row) {
      return whole(positions[i], row);
    };
  }
  return part;
}

void Dataset::drop_weightless() {
  if (std::ranges::count(weights, 0) == 0) return;
  validate();
  auto counted = indices(size());
  std::erase_if(counted, [&](std::size_t i) { return weights[i] == 0; });
  *this = select(counted);
}

void Dataset::validate() const {
  const auto agree = [this](std::size_t count, std::string_view what) {
    if (count != 0 && count != size()) throw InputError(concat(size(), " examples have ", count, " ", what));
  };
  agree(features.size(), "rows of features");
  agree(targets.size(), "targets");
  agree(groups.size(), "groups");
  agree(weights.size(), "weights");
  agree(encoded.size(), "encoded inputs");
  agree(times.size(), "times");
  agree(moments.size(), "moments");
  agree(baselines.size(), "baselines");
  if (std::ranges::any_of(times, [](double time) { return std::isnan(time); }))
    throw InputError("a time is NaN");
  const std::size_t blocked = encoded.empty() ? features.width() : encoded.front().width();
  for (std::size_t b = 0; b < blocks.size(); ++b) {
    const bool follows = blocks[b].first == (b == 0 ? 0 : blocks[b - 1].end());
    if (follows && blocks.back().end() == blocked) continue;
    throw InputError("the blocks must follow each other, from the first feature to the last");
  }
  for (std::size_t i = 0; i < weights.size(); ++i) {
    if (weights[i] >= 0 && weights[i] < kInfinity) continue;
    throw InputError(concat(where(i), ": a weight must be a number of 0 or more, not ", weights[i]));
  }
  const std::size_t width = features.width();
  for (std::size_t i = 0; i < features.size(); ++i) {
    unsigned faults = 0;  // counted without a branch, so that the loop vectorises
    features.for_each(i,
                      [&](std::size_t j, double x) { faults |= (j >= width) | !(std::abs(x) < kInfinity); });
    if (faults == 0) continue;
    features.for_each(i, [&](std::size_t j, double x) {
      if (j < width && std::isfinite(x)) return;
      throw InputError(concat(where(i), ": feature ", j + 1, " is ",
                              j < width ? "not a finite number" : "beyond the rows' width"));
    });
  }
}

}  // namespace bary
