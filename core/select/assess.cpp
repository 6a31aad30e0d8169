#include <bary/confidence/conformal.hpp>
#include <bary/confidence/risk.hpp>
#include <bary/confidence/runners_up.hpp>
#include <bary/select/assess.hpp>

namespace bary {

Assessor::Assessor(const Model& model, const Questions& questions, Monitor monitor)
    : model_(model),
      questions_(questions),
      monitor_(std::move(monitor)),
      misfit_bound_(questions.coverage ? misfit_bound(model.record(), *questions.coverage) : kNaN) {
  if (questions.risk && curve() == nullptr) {
    if (is_margin(model.record().link))
      throw UsageError(
          "--risk turns a margin into a loss by held-out examples, and training could hold out none; train "
          "on more");
    monitor_.warn("training could hold out no examples, so the expected loss is not calibrated");
  }
  if (questions.explain > 0) explainer_.emplace(model, monitor_);
}

const RiskCurve* Assessor::curve() const {
  const auto& estimate = model_.record().estimate;
  return estimate && estimate->risk ? &*estimate->risk : nullptr;
}

std::vector<double> Assessor::expected_losses(const Dataset& data, std::span<const Decoded> decoded) const {
  auto values =
      doubts_of(model_, data, decoded, curve() != nullptr ? curve()->sharpness : 1, monitor_.muted());
  for (double& value : values) value = curve() != nullptr ? risk_at(*curve(), value) : value;
  return values;
}

std::vector<Assessment> Assessor::assess(const Dataset& data) const {
  const Space& space = model_.space();
  const std::size_t listed = questions_.coverage ? space.listed_outputs() : 0;
  const bool radii = questions_.coverage && listed == 0;
  const std::size_t wanted = std::max(questions_.top, listed);

  // The lists of all outputs, from which sets are cut, are held for a few examples at a time.
  if (const std::size_t most = (std::size_t{1} << 20) / (wanted + 1) + 1; data.size() > most) {
    std::vector<Assessment> assessed;
    for (std::size_t first = 0; first < data.size(); first += most) {
      std::ranges::move(assess(data.select(indices(std::min(most, data.size() - first), first))),
                        std::back_inserter(assessed));
    }
    return assessed;
  }

  auto decoded = model_.decode(data, monitor_);
  const auto risks = questions_.risk || radii ? expected_losses(data, decoded) : std::vector<double>();
  auto lists = wanted > 0 ? best_outputs(model_, data, decoded, wanted, monitor_)
                          : std::vector<std::vector<Decoded>>(data.size());
  auto explanations = explainer_ ? explainer_->explain(data, decoded, questions_.explain)
                                 : std::vector<Explanation>(data.size());

  std::vector<Assessment> assessed(data.size());
  for (std::size_t i = 0; i < assessed.size(); ++i) {
    Assessment& one = assessed[i] = {.prediction = std::move(decoded[i]),
                                     .top = std::move(lists[i]),
                                     .explanation = std::move(explanations[i])};
    if (questions_.risk) one.expected_loss = risks[i];
    if (radii) {
      one.radius = misfit_bound_ * loss_scale(model_.record(), risks[i]);
      one.bounds = space.ball(one.prediction.output, one.radius);
    }
    const auto misfits =
        listed_misfits(model_.record(), std::span(one.top).first(listed > 0 ? one.top.size() : 0));
    for (std::size_t k = 0; k < misfits.size(); ++k) {
      if (k == 0 || misfits[k] <= misfit_bound_) one.set.push_back(one.top[k].output);
    }
    one.top.resize(std::min(one.top.size(), questions_.top));
    one.top.shrink_to_fit();
  }
  return assessed;
}

}  // namespace bary
