#include <bary/confidence/correction.hpp>
#include <bary/sdk/answers.hpp>

namespace bary {

void correct(Model& model, HeldOut& held_out) {
  if (!sdk::has_correction(model.space()) || sdk::has_parts(model.space()) ||
      model.record().link != Link::folded)
    return;
  std::vector<double> totals;
  for (HeldOut::Fold& fold : held_out.folds) {
    const auto& [space, data, truths] = fold.examples;
    fold.folded = fold.values();
    sdk::count_held_out(space, sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns()),
                        EvidenceSource::fold, {}, truths, data.weights, totals);
  }
  const auto corrected = [&](const Space& space) {
    return space.restored(sdk::corrected_state(space, totals));
  };
  for (HeldOut::Fold& fold : held_out.folds) {
    const Space space = corrected(fold.examples.space);
    fold.predictions =
        space.decode_folded(sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns()));
  }
  model = model.with(corrected(model.space()));
}

}  // namespace bary
