#include <bary/confidence/conformal.hpp>

namespace bary {

Sides set_aside(const Problem& problem, double share, Split split, std::uint64_t seed) {
  if (!(share > 0 && share < 1))
    throw UsageError(concat("--calibrate takes a share between 0 and 1, such as 0.2, not ", share));
  Folds folds = make_folds(problem, split, 100, seed);
  if (folds.count < 2) throw InputError("--calibrate needs at least 2 examples, in different groups");
  const auto aside =
      std::clamp<std::size_t>(std::lround(share * static_cast<double>(folds.count)), 1, folds.count - 1);
  for (std::size_t& fold : folds.of) fold = fold + aside >= folds.count ? 1 : 0;
  return folds.sides(problem, 1);
}

double misfit_bound(const ModelRecord& record, double coverage) {
  if (!(coverage > 0 && coverage < 1))
    throw UsageError(concat("--coverage takes a probability between 0 and 1, such as 0.9, not ", coverage));
  if (!record.calibration)
    throw UsageError(
        "--coverage needs examples that training has not used; train again with --calibrate 0.2");
  const auto& misfits = record.calibration->misfits;
  const auto rank = static_cast<std::size_t>(
      std::max(std::ceil(static_cast<double>(misfits.size() + 1) * coverage - 1e-9), 1.0));
  if (rank <= misfits.size()) return misfits[rank - 1];
  throw UsageError(concat("--coverage ", coverage, " needs ", std::ceil(coverage / (1 - coverage) - 1e-9),
                          " examples set aside, and this model had ", misfits.size(),
                          "; ask for less, or train with a larger --calibrate"));
}

double loss_scale(const ModelRecord& record, double expected_loss) {
  constexpr double kFloor = 0.1;  // of the mean loss
  const double mean = record.estimate && record.estimate->risk ? record.estimate->risk->mean : 0;
  return mean > 0 ? std::max(expected_loss, kFloor * mean) : 1;
}

std::vector<double> listed_misfits(const ModelRecord& record, std::span<const Decoded> list) {
  std::vector<double> misfits(list.size());
  for (std::size_t k = 0; k < list.size(); ++k)
    misfits[k] = record.link == Link::scores ? list[0].objective - list[k].objective : list[k].objective;
  return misfits;
}

}  // namespace bary
