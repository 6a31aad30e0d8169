#include <bary/confidence/conformal.hpp>
#include <bary/sdk/answers.hpp>

namespace bary {
namespace {

// A class that lies wholly in fold 0 would be lost to the model, so the block of its first example leaves
// that fold.
void keep_every_class(const Problem& problem, Folds& folds) {
  const auto class_of = [&](std::size_t i) {
    return std::vector(problem.outputs[i].begin(), problem.outputs[i].end());
  };
  std::set<std::vector<double>> learned;
  for (const std::size_t i : folds.outside(0)) learned.insert(class_of(i));
  std::vector<std::size_t> aside = folds.inside(0);
  std::set<std::size_t> blocks;
  for (const std::size_t i : aside) {
    if (learned.insert(class_of(i)).second) blocks.insert(folds.block[i]);
  }
  if (std::ranges::all_of(aside, [&](std::size_t i) { return blocks.contains(folds.block[i]); }))
    throw InputError(
        "--calibrate needs examples to spare, and those that it would set aside are all of their classes");
  for (const std::size_t i : aside) folds.of[i] = blocks.contains(folds.block[i]) ? 1 : 0;
}

}  // namespace

Aside set_aside(const Problem& problem, double share, Split split, std::uint64_t seed) {
  constexpr std::size_t kPercent = 100;
  if (!(share > 0 && share < 1))
    throw UsageError(concat("--calibrate takes a share between 0 and 1, such as 0.2, not ", share));
  // Whoever gives times has a series.
  const bool has_times = !problem.data.times.empty() && problem.data.groups.empty() && split != Split::random;
  const bool forward = has_times || split == Split::forward;
  Folds folds =
      make_folds(problem, forward ? Split::forward : split, forward ? kPercent - 1 : kPercent, seed);
  const std::size_t runs = forward ? folds.count + 1 : folds.count;
  if (runs < 2)
    throw InputError("--calibrate needs at least 2 examples, in different groups and of different times");
  const auto aside = std::clamp<std::size_t>(std::lround(share * static_cast<double>(runs)), 1, runs - 1);
  for (std::size_t& fold : folds.of) fold = (forward ? fold < aside : fold + aside >= runs) ? 0 : 1;
  const bool is_newest = forward || folds.is_contiguous;
  if (!is_newest && has_classes(problem.space)) keep_every_class(problem, folds);
  return {folds.sides(problem, 0), is_newest};
}

std::optional<double> conformal_bound(std::span<const double> misfits, double coverage) {
  const auto rank = static_cast<std::size_t>(
      std::max(std::ceil(static_cast<double>(misfits.size() + 1) * coverage - 1e-9), 1.0));
  return rank <= misfits.size() ? std::optional(misfits[rank - 1]) : std::nullopt;
}

double misfit_bound(const ModelRecord& record, double coverage) {
  if (!(coverage > 0 && coverage < 1))
    throw UsageError(concat("--coverage takes a probability between 0 and 1, such as 0.9, not ", coverage));
  if (!record.calibration)
    throw UsageError(
        "--coverage needs examples that training has not used; train again with --calibrate 0.2");
  const auto& misfits = record.calibration->misfits;
  if (const auto bound = conformal_bound(misfits, coverage)) return *bound;
  throw UsageError(concat("--coverage ", coverage, " needs ", std::ceil(coverage / (1 - coverage) - 1e-9),
                          " examples set aside, and this model had ", misfits.size(),
                          "; ask for less, or train with a larger --calibrate"));
}

double loss_scale(const ModelRecord& record, double expected_loss) {
  constexpr double kFloor = 0.1;  // of the mean loss
  const double mean = record.estimate && record.estimate->risk ? record.estimate->risk->mean : 0;
  return mean > 0 ? std::max(expected_loss, kFloor * mean) : 1;
}

bool has_classes(const Space& space) {
  return space.listed_outputs() > 0 && sdk::has_exclusive_labels(space);
}

std::vector<double> class_misfits(std::span<const double> probabilities) {
  auto order = indices(probabilities.size());
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t k) { return probabilities[k]; });
  std::vector<double> misfits(order.size());
  double likelier = 0;
  for (const std::size_t k : order) {
    misfits[k] = likelier + probabilities[k] / 2;
    likelier += probabilities[k];
  }
  return misfits;
}

std::vector<double> listed_misfits(const ModelRecord& record, std::span<const Decoded> list) {
  std::vector<double> misfits(list.size());
  for (std::size_t k = 0; k < list.size(); ++k)
    misfits[k] = record.link == Link::scores ? list[0].objective - list[k].objective : list[k].objective;
  return misfits;
}

double quantity_misfit(const Quantity& predicted, double truth) {
  return std::max(predicted.low - truth, truth - predicted.high) / predicted.reach;
}

Interval interval_within(const Quantity& predicted, double misfit) {
  return {std::min(predicted.low - misfit * predicted.reach, predicted.middle),
          std::max(predicted.high + misfit * predicted.reach, predicted.middle)};
}

}  // namespace bary
