#include <bary/confidence/probabilities.hpp>
#include <bary/confidence/risk.hpp>
#include <bary/confidence/runners_up.hpp>
#include <bary/data/batches.hpp>
#include <bary/select/assess.hpp>

namespace bary {

Assessor::Assessor(const Model& model, const Questions& questions, Monitor monitor)
    : model_(model), questions_(questions), monitor_(std::move(monitor)) {
  const ModelRecord& record = model.record();
  if (questions.coverage) prepare_coverage(*questions.coverage);
  if (questions.abstain) prepare_abstention(*questions.abstain);
  if (questions.risk && curve() == nullptr) {
    if (is_margin(record.link))
      throw UsageError(
          "--risk turns a margin into a loss by held-out examples, and training could hold out none; train "
          "on more");
    monitor_.warn("training could hold out no examples, so the expected loss is not calibrated");
  }
  if (questions.probabilities) {
    if (!sdk::has_labels(model.space())) {
      throw UsageError(concat("--probabilities needs outputs that are labels, and those of the space '",
                              model.space().name(), "' are not; use --risk or --coverage"));
    }
    if (!evidence_) evidence_.emplace(model);
    if (!record.estimate || !record.estimate->probabilities)
      monitor_.warn(
          "this model's probabilities are not calibrated; train it again, with enough examples to hold out");
  }
  if (questions.explain > 0) explainer_.emplace(model, monitor_);
}

void Assessor::prepare_coverage(double coverage) {
  misfit_bound_ = misfit_bound(model_.record(), coverage);
  const Calibration& calibration = model_.record().calibration.value();
  for (const std::vector<double>& misfits : calibration.target_misfits)
    target_bounds_.push_back(conformal_bound(misfits, coverage));
  if (!calibration.by_probability) return;
  ByteReader::require(has_classes(model_.space()));
  std::vector<Cells> names;
  for (const std::string& name : evidence_.emplace(model_).labels()) names.push_back({name});
  classes_ = model_.space().read({}, names);
}

void Assessor::prepare_abstention(double share) {
  if (!(share >= 0 && share < 1))
    throw UsageError(concat("--abstain takes a share of 0 or more and below 1, such as 0.1, not ", share));
  if (curve() == nullptr || curve()->doubt_quantiles.empty())
    throw UsageError(
        "--abstain needs a threshold that this model lacks; train it again, with enough examples to hold "
        "out");
  if (share == 0) return;
  most_doubt_ = doubt_exceeded_by(*curve(), share);
  const std::vector<double>& doubts = curve()->doubt_quantiles;
  if (doubts.front() == doubts.back())
    throw UsageError(
        "--abstain has no effect, since this model is as sure of one prediction as of any other");
  const auto beyond = static_cast<double>(doubts.end() - std::ranges::upper_bound(doubts, most_doubt_));
  if (beyond + 1 < share / 2 * static_cast<double>(doubts.size()))
    monitor_.warn("many predictions are equally sure, so far fewer than that share are left empty");
}

const RiskCurve* Assessor::curve() const {
  const auto& estimate = model_.record().estimate;
  return estimate && estimate->risk ? &*estimate->risk : nullptr;
}

std::span<const std::string> Assessor::labels() const {
  return questions_.probabilities ? evidence_.value().labels() : std::span<const std::string>();
}

std::vector<double> Assessor::confidences(const Assessment& assessment) const {
  const std::size_t count = labels().size();
  const auto predicted = sdk::labels_of(model_.space(), {&assessment.prediction.output, 1}, count)[0];
  std::vector<double> found(std::min(predicted.size(), assessment.probabilities.shape().rows));
  for (std::size_t p = 0; p < found.size(); ++p)
    found[p] = predicted[p] < count ? assessment.probabilities[p * count + predicted[p]] : 0;
  return found;
}

std::size_t Assessor::listed() const {
  const bool lists_all = questions_.coverage && classes_.empty();
  return std::max(questions_.top, lists_all ? model_.space().listed_outputs() : 0);
}

std::size_t Assessor::batch_size() const {
  constexpr std::size_t kMostValues = 1 << 20;
  return kMostValues / (listed() + (evidence_ ? evidence_->labels().size() : 0) + 1) + 1;
}

std::vector<Assessment> Assessor::assess(const Dataset& data) const {
  return in_batches(data, batch_size(), [&](const Dataset& batch) { return assess_batch(batch); });
}

std::vector<Assessment> Assessor::assess_batch(const Dataset& data) const {
  auto [decoded, evidence] = evidence_ ? evidence_->with_predictions(data, monitor_)
                                       : std::pair(model_.decode(data, monitor_), LabelEvidence::Tables());
  std::vector<double> doubts;
  if (questions_.risk || questions_.abstain || wants_radii())
    doubts = doubts_of(model_, data, decoded, curve() != nullptr ? curve()->sharpness : 1, monitor_.muted());
  auto lists = listed() > 0 ? best_outputs(model_, data, decoded, listed(), monitor_)
                            : std::vector<std::vector<Decoded>>(data.size());
  auto explanations = explainer_ ? explainer_->explain(data, decoded, questions_.explain)
                                 : std::vector<Explanation>(data.size());

  std::vector<Assessment> assessed(data.size());
  for (std::size_t i = 0; i < assessed.size(); ++i) {
    Assessment& one = assessed[i];
    one = {.prediction = std::move(decoded[i]),
           .top = std::move(lists[i]),
           .explanation = std::move(explanations[i])};
    const double doubt = doubts.empty() ? 0 : doubts[i];
    const double expected_loss = curve() != nullptr ? risk_at(*curve(), doubt) : doubt;
    if (questions_.risk) one.expected_loss = expected_loss;
    one.abstains = doubt > most_doubt_;
    if (evidence_) one.probabilities = probabilities_of(model_, std::move(evidence[i]));
    if (questions_.coverage) wants_radii() ? add_radius(expected_loss, one) : add_set(one);
    if (!questions_.probabilities) one.probabilities = Array();
    one.top.resize(std::min(one.top.size(), questions_.top));
    one.top.shrink_to_fit();
  }
  return assessed;
}

void Assessor::add_radius(double expected_loss, Assessment& one) const {
  const Space& space = model_.space();
  const double scale = loss_scale(model_.record(), expected_loss);
  one.radius = misfit_bound_ * scale;
  for (auto& [name, value] : space.ball(one.prediction.output, one.radius)) {
    if (name == BARY_BALL_WIDTH) {
      one.width = value;
    } else {
      one.bounds.emplace_back(std::move(name), value);
    }
  }
  // A target with too few misfits of its own gets all that lies within the radius.
  const auto quantities = sdk::quantities_of(space, one.prediction.output, scale);
  for (std::size_t j = 0; j < quantities.size(); ++j) {
    const auto bound = j < target_bounds_.size() ? target_bounds_[j] : std::nullopt;
    one.intervals.push_back(
        bound ? interval_within(quantities[j], *bound)
              : interval_within(sdk::quantities_of(space, one.prediction.output, one.radius)[j], 1));
  }
}

void Assessor::add_set(Assessment& one) const {
  const std::vector<Array> outputs = classes_.empty() ? outputs_of(one.top) : std::vector<Array>();
  const std::vector<Array>& candidates = classes_.empty() ? outputs : classes_;
  const auto misfits = classes_.empty() ? listed_misfits(model_.record(), one.top)
                                        : class_misfits(ArrayView(one.probabilities).span());
  auto members = indices(std::min(misfits.size(), candidates.size()));
  std::erase_if(members, [&](std::size_t k) {
    return !(misfits[k] <= misfit_bound_) || candidates[k] == one.prediction.output;
  });
  std::ranges::stable_sort(members, {}, [&](std::size_t k) { return misfits[k]; });
  one.set = pick(candidates, members);
  one.set.insert(one.set.begin(), one.prediction.output);
}

}  // namespace bary
