#include <bary/confidence/correction.hpp>
#include <bary/confidence/evidence.hpp>

namespace bary {
namespace {

const Space& space_of(const HeldOut::Fold& fold) {
  return fold.model ? fold.model->space() : fold.examples.space;
}

sdk::Queries kept_folds(const HeldOut::Fold& fold) {
  return sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns());
}

void count_errors(const HeldOut::Fold& fold, std::vector<double>& totals) {
  const Problem& examples = fold.examples;
  const std::span<const double> weights = examples.data.weights;
  if (!fold.model) {
    return sdk::count_held_out(space_of(fold), kept_folds(fold), EvidenceSource::fold, {}, examples.outputs,
                               weights, totals);
  }
  const ModelRecord& record = fold.model->record();
  fold.model->for_each_batch(examples.data, 0, {}, [&](std::size_t first, const sdk::Queries& batch) {
    sdk::count_held_out(space_of(fold), batch, source_of(record.link), record.shared,
                        std::span(examples.outputs).subspan(first),
                        weights.empty() ? weights : weights.subspan(first), totals);
  });
}

}  // namespace

void correct(Model& model, HeldOut& held_out) {
  const auto can_count = [](const HeldOut::Fold& fold) {
    const bool has_values = fold.model ? fold.model->record().link != Link::weights : fold.folded.rows() > 0;
    return has_values && sdk::has_correction(space_of(fold));
  };
  if (model.record().link == Link::weights || !sdk::has_correction(model.space()) ||
      !std::ranges::all_of(held_out.folds, can_count))
    return;
  std::vector<double> totals;
  for (const HeldOut::Fold& fold : held_out.folds) count_errors(fold, totals);
  for (HeldOut::Fold& fold : held_out.folds) {
    const Space space = space_of(fold).muted().restored(sdk::corrected_state(space_of(fold), totals));
    if (fold.model) fold.model = fold.model->with(space);
    fold.predictions =
        fold.model ? fold.model->decode(fold.examples.data) : space.decode_folded(kept_folds(fold));
  }
  model = model.with(model.space().restored(sdk::corrected_state(model.space(), totals)));
}

}  // namespace bary
