#include <bary/data/batches.hpp>
#include <bary/select/scorecard.hpp>

namespace bary {
namespace {

Questions questions_for(const Model& model, const Scoring& scoring, bool with_risk) {
  const auto& estimate = model.record().estimate;
  return {.risk = with_risk && estimate && estimate->risk,
          .coverage = scoring.coverage,
          .probabilities = sdk::has_labels(model.space()),
          .abstain = scoring.abstain};
}

// The figures show how well probabilities are calibrated, so they need no warning.
Monitor without_messages(Monitor monitor) {
  monitor.on_message = {};
  return monitor;
}

}  // namespace

Scorecard::Scorecard(const Model& model, const Scoring& scoring, const Monitor& monitor, Witness witness)
    : model_(model),
      scoring_(scoring),
      witness_(std::move(witness)),
      assessor_(model, questions_for(model, scoring, static_cast<bool>(witness_)), without_messages(monitor)),
      examination_(model.space(), scoring.balance),
      baseline_(model.space(), scoring.balance) {
  const auto names = assessor_.labels();
  if (!names.empty())
    labels_.emplace(sdk::Names(names.begin(), names.end()), sdk::has_exclusive_labels(model.space()));
}

std::vector<Array> Scorecard::add(const Dataset& data) {
  return in_batches(data, assessor_.batch_size(), [&](const Dataset& batch) { return add_batch(batch); });
}

std::vector<Array> Scorecard::add_batch(const Dataset& data) {
  const Space& space = model_.space();
  const std::vector<Array> truths = read_outputs(space, data);
  const std::vector<Assessment> assessed = assessor_.assess(data);
  std::vector<Array> predictions;
  predictions.reserve(assessed.size());
  for (const Assessment& one : assessed) predictions.push_back(one.prediction.output);
  examination_.add(data, predictions, truths);
  baseline_.add(data, space, predictions);
  spans_.add(space, data, predictions, truths);
  has_baselines_ = has_baselines_ || !data.baselines.empty();
  if (witness_) data.blame([&] { witness_(data, assessed, truths); });

  const bool has_means = scoring_.coverage || scoring_.abstain;
  const auto losses = has_means ? space.losses(predictions, truths) : std::vector<double>();
  const std::size_t labels = assessor_.labels().size();
  const auto predicted_labels =
      labels_ ? sdk::labels_of(space, predictions, labels) : std::vector<sdk::LabelPositions>();
  const auto true_labels =
      labels_ ? sdk::labels_of(space, truths, labels) : std::vector<sdk::LabelPositions>();
  for (std::size_t i = 0; i < truths.size(); ++i) {
    const double weight = weight_of(data.weights, i);
    if (weight == 0) continue;
    const std::size_t group = group_of(truths[i]);
    groups_[group].mass += weight;
    if (labels_) labels_->add(assessed[i].probabilities, predicted_labels[i], true_labels[i], weight, group);
    if (!has_means) continue;
    for (const auto& [name, value] : figures_of(assessed[i], truths[i], losses[i])) {
      if (std::ranges::count(figure_names_, name) == 0) figure_names_.push_back(name);
      if (std::isnan(value)) continue;
      Mean& mean = groups_[group].means[name];
      mean = {mean.sum + weight * value, mean.mass + weight};
    }
  }
  return predictions;
}

std::size_t Scorecard::group_of(const Array& truth) {
  const auto key = scoring_.balance ? std::vector(truth.begin(), truth.end()) : std::vector<double>();
  const auto [entry, is_new] = group_numbers_.emplace(key, groups_.size());
  if (is_new) groups_.emplace_back();
  return entry->second;
}

// A figure of NaN leaves the example out of that mean.
Metrics Scorecard::figures_of(const Assessment& one, const Array& truth, double loss) const {
  Metrics figures;
  if (scoring_.coverage) add_coverage(one, truth, loss, figures);
  if (scoring_.abstain) {
    figures.emplace_back("abstained", one.abstains ? 1 : 0);
    figures.emplace_back("answered_loss", one.abstains ? kNaN : loss);
  }
  return figures;
}

void Scorecard::add_coverage(const Assessment& one, const Array& truth, double loss, Metrics& figures) const {
  if (!one.set.empty()) {
    figures.emplace_back("coverage", std::ranges::count(one.set, truth) > 0 ? 1 : 0);
    figures.emplace_back("set_size", one.set.size());
    return;
  }
  if (one.intervals.empty()) {
    constexpr double kRounding = 1e-12;  // of a loss that was divided and multiplied by its scale
    figures.emplace_back("coverage", loss <= one.radius + kRounding * std::abs(one.radius) ? 1 : 0);
    figures.emplace_back("width", one.width);
    figures.emplace_back("radius", one.radius);
    return;
  }
  const auto observed = sdk::quantities_of(model_.space(), truth);
  const auto& names = model_.record().target_names;
  for (std::size_t j = 0; j < observed.size(); ++j) {
    const auto [lower, upper] = one.intervals[j];
    const double y = observed[j].middle;
    const double covered = std::isnan(y) ? kNaN : static_cast<double>(lower <= y && y <= upper);
    figures.emplace_back("coverage", covered);
    figures.emplace_back("width", upper - lower);
    if (observed.size() == 1) continue;
    const std::string name = name_of_target(names, j);
    figures.emplace_back(name + "_coverage", covered);
    figures.emplace_back(name + "_width", upper - lower);
  }
}

Scores Scorecard::finish() const {
  Scores scores{
      .evaluation = examination_.finish(), .baseline = baseline_.result(), .spans = spans_.finish()};
  if (has_baselines_ && !scores.baseline) throw InputError("the baseline is empty in every row");
  Metrics& metrics = scores.evaluation.metrics;
  const auto add = [&](const std::string& name, double value) {
    if (!std::isnan(value)) metrics.emplace_back(name, value);
  };
  double mass = 0;
  for (const Group& group : groups_) mass += group.mass;
  std::vector<double> factors;
  factors.reserve(groups_.size());
  for (const Group& group : groups_)
    factors.push_back(mass / (group.mass * static_cast<double>(groups_.size())));

  if (labels_) {
    const LabelScores& labels = scores.labels.emplace(labels_->finish(factors));
    if (labels.unseen > 0) add("unseen_labels", labels.unseen);
    add("log_loss", labels.log_loss);
    add("roc_auc", labels.roc_auc);
    add("average_precision", labels.average_precision);
  }
  for (const std::string& name : figure_names_) {
    Mean all;
    for (std::size_t g = 0; g < groups_.size(); ++g) {
      const auto own = groups_[g].means.find(name);
      if (own != groups_[g].means.end())
        all = {all.sum + factors[g] * own->second.sum, all.mass + factors[g] * own->second.mass};
    }
    if (all.mass > 0) add(name, all.sum / all.mass);
  }
  if (scores.baseline) std::ranges::copy(baseline_.figures(), std::back_inserter(metrics));
  return scores;
}

}  // namespace bary
