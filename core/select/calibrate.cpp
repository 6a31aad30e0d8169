#include <bary/select/assess.hpp>
#include <bary/select/calibrate.hpp>

namespace bary {
namespace {

double misfit_of(const Model& model, const Assessment& one, const Array& truth) {
  const Space& space = model.space();
  if (has_classes(space)) {
    const std::size_t label = sdk::labels_of(space, {&truth, 1}, one.probabilities.size())[0].at(0);
    return label == sdk::kUnknownLabel ? kInfinity
                                       : class_misfits(ArrayView(one.probabilities).span())[label];
  }
  if (space.listed_outputs() > 0) {
    const auto found = std::ranges::find(one.top, truth, &Decoded::output);
    return found == one.top.end() ? kInfinity
                                  : listed_misfits(model.record(), one.top)[found - one.top.begin()];
  }
  return space.losses({&one.prediction.output, 1}, {&truth, 1})[0] /
         loss_scale(model.record(), one.expected_loss);
}

void add_target_misfits(const Model& model, const Assessment& one, const Array& truth,
                        Calibration& calibration) {
  const double scale = loss_scale(model.record(), one.expected_loss);
  const auto predicted = sdk::quantities_of(model.space(), one.prediction.output, scale);
  const auto observed = sdk::quantities_of(model.space(), truth);
  calibration.target_misfits.resize(predicted.size());
  for (std::size_t j = 0; j < predicted.size(); ++j) {
    const double misfit = quantity_misfit(predicted[j], observed[j].middle);
    if (!std::isnan(misfit)) calibration.target_misfits[j].push_back(misfit);
  }
}

}  // namespace

Calibration calibrate(const Model& model, const Problem& unseen, const Monitor& monitor) {
  const ModelRecord& record = model.record();
  const std::size_t listed = model.space().listed_outputs();
  Calibration calibration{.misfits = {}, .by_probability = has_classes(model.space())};
  const Assessor assessor(model,
                          {.risk = listed == 0 && record.estimate && record.estimate->risk,
                           .top = calibration.by_probability ? 0 : listed,
                           .probabilities = calibration.by_probability},
                          monitor.muted());
  const std::size_t step = assessor.batch_size();
  for (std::size_t first = 0; first < unseen.size(); first += step) {
    monitor.progress("calibrating", first, unseen.size());
    const Problem some = unseen.select(indices(std::min(step, unseen.size() - first), first));
    const auto assessed = assessor.assess(some.data);
    for (std::size_t i = 0; i < assessed.size(); ++i) {
      calibration.misfits.push_back(misfit_of(model, assessed[i], some.outputs[i]));
      add_target_misfits(model, assessed[i], some.outputs[i], calibration);
    }
  }
  monitor.progress("calibrating", 1, 1);
  std::ranges::sort(calibration.misfits);
  for (std::vector<double>& misfits : calibration.target_misfits) std::ranges::sort(misfits);
  return calibration;
}

}  // namespace bary
