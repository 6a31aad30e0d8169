#include <set>

#include <bary/confidence/curve_fit.hpp>
#include <bary/confidence/label_scores.hpp>

namespace bary {
namespace {

constexpr double kLeastProbability = 1e-15;  // so that a log loss is finite

double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

double mean_over(std::span<const LabelScore> labels, double LabelScore::*figure) {
  double sum = 0;
  double count = 0;
  for (const LabelScore& label : labels) {
    if (std::isnan(label.*figure)) continue;
    sum += label.*figure;
    count += 1;
  }
  return count > 0 ? sum / count : kNaN;
}

}  // namespace

double LabelScores::confused(std::size_t truth, std::size_t predicted) const {
  const auto found = confusion.find({truth, predicted});
  return found == confusion.end() ? 0 : found->second;
}

std::vector<std::size_t> LabelScores::confused_labels() const {
  std::set<std::size_t> used;
  for (const auto& [pair, weight] : confusion) used.insert({pair.first, pair.second});
  return {used.begin(), used.end()};
}

std::vector<LabelScores::Pair> LabelScores::commonest_confusions(std::size_t most) const {
  std::vector<Pair> pairs;
  for (const auto& [pair, weight] : confusion) {
    if (pair.first != pair.second) pairs.push_back(pair);
  }
  std::ranges::stable_sort(pairs, std::greater(), [this](const Pair& pair) { return confusion.at(pair); });
  pairs.resize(std::min(pairs.size(), most));
  return pairs;
}

LabelTally::LabelTally(sdk::Names labels, bool exclusive)
    : labels_(std::move(labels)), exclusive_(exclusive), curves_(labels_.size()) {}

void LabelTally::Curve::merge_equal() {
  const auto key = [](const Step& step) { return std::pair(-step.log_odds, step.group); };
  std::ranges::stable_sort(steps, {}, key);
  std::vector<Step> distinct;
  for (const Step& step : steps) {
    if (distinct.empty() || key(distinct.back()) != key(step))
      distinct.push_back({step.log_odds, step.group, 0, 0});
    distinct.back().with += step.with;
    distinct.back().without += step.without;
  }
  steps = std::move(distinct);
}

void LabelTally::Curve::add(Step step, std::size_t most) {
  constexpr float kFinest = 0x1p-12F;
  constexpr float kCoarsest = 0.25F;
  steps.push_back(step);
  if (steps.size() <= std::max(most, 2 * merged)) return;
  rounding = std::max(rounding, kFinest);
  while (true) {
    for (Step& own : steps) own.log_odds = rounding * std::round(own.log_odds / rounding);
    merge_equal();
    if (2 * steps.size() <= most || rounding >= kCoarsest) break;
    rounding *= 2;
  }
  merged = steps.size();
}

void LabelTally::add(const Array& probabilities, const sdk::LabelPositions& predicted,
                     const sdk::LabelPositions& truth, double weight, std::size_t group) {
  sums_.resize(std::max(sums_.size(), group + 1));
  const std::span<const double> all = ArrayView(probabilities).span();
  if (!exclusive_) return add_place(all, predicted, truth, weight, group);
  const std::size_t places = std::min({probabilities.shape().rows, predicted.size(), truth.size()});
  for (std::size_t p = 0; p < places; ++p) {
    add_place(all.subspan(p * labels_.size(), labels_.size()), {&predicted[p], 1}, {&truth[p], 1}, weight,
              group);
    sums_[group].confusion[{truth[p], predicted[p]}] += weight;
  }
}

void LabelTally::add_place(std::span<const double> probabilities, std::span<const std::size_t> predicted,
                           std::span<const std::size_t> truth, double weight, std::size_t group) {
  constexpr std::size_t kMostSteps = 1 << 21;
  Sums& sums = sums_[group];
  for (const std::size_t label : predicted) {
    sums.predicted[label] += weight;
    if (std::ranges::count(truth, label) > 0) sums.hits[label] += weight;
  }
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    const double p = std::clamp(probabilities[label], kLeastProbability, 1 - kLeastProbability);
    const bool is_true = std::ranges::count(truth, label) > 0;
    const Step step{static_cast<float>(std::log(p / (1 - p))), static_cast<std::uint32_t>(group),
                    is_true ? weight : 0, is_true ? 0 : weight};
    curves_[label].add(step, kMostSteps / labels_.size());
    if (exclusive_ && !is_true) continue;
    sums.log_loss -= weight * std::log(is_true ? p : 1 - p);
    sums.mass += weight;
  }
}

std::vector<LabelTally::Step> LabelTally::weighed_steps(std::size_t label,
                                                        std::span<const double> factors) const {
  Curve curve = curves_[label];
  for (Step& step : curve.steps) {
    const double factor = factors[step.group];
    if (curve.rounding > 0) step.log_odds = curve.rounding * std::round(step.log_odds / curve.rounding);
    step = {step.log_odds, 0, factor * step.with, factor * step.without};
  }
  curve.merge_equal();
  return curve.steps;
}

// A tie counts half in the area under the ROC curve, and as one threshold in the average precision.
void LabelTally::score_order(std::span<const Step> steps, LabelScore& score) {
  double with = 0;
  double without = 0;
  double ordered_pairs = 0;
  double precisions = 0;
  for (const Step& step : steps) {
    ordered_pairs += step.without * (with + step.with / 2);
    with += step.with;
    without += step.without;
    precisions += step.with * share_of(with, with + without);
  }
  score.support = with;
  if (with == 0 || without == 0) return;
  score.roc_auc = ordered_pairs / (with * without);
  score.average_precision = precisions / with;
}

LabelScores LabelTally::finish(std::span<const double> factors) const {
  constexpr std::size_t kBins = 10;
  Sums all;
  for (std::size_t group = 0; group < sums_.size(); ++group) {
    const double factor = factors[group];
    all.log_loss += factor * sums_[group].log_loss;
    all.mass += factor * sums_[group].mass;
    for (const auto& [label, weight] : sums_[group].predicted) all.predicted[label] += factor * weight;
    for (const auto& [label, weight] : sums_[group].hits) all.hits[label] += factor * weight;
    for (const auto& [pair, weight] : sums_[group].confusion) all.confusion[pair] += factor * weight;
  }

  const std::size_t first_judged = exclusive_ && labels_.size() == 2 ? 1 : 0;
  LabelScores scores{
      .labels = {}, .confusion = all.confusion, .reliability = std::vector<ReliabilityBin>(kBins)};
  for (std::size_t label = 0; label < labels_.size(); ++label) {
    LabelScore& score =
        scores.labels.emplace_back(LabelScore{.label = labels_[label], .predicted = all.predicted[label]});
    const std::vector<Step> steps = weighed_steps(label, factors);
    score_order(steps, score);
    score.precision = share_of(all.hits[label], score.predicted);
    score.recall = share_of(all.hits[label], score.support);
    if (label < first_judged) continue;
    for (const Step& step : steps) {
      const double p = logistic(step.log_odds);
      ReliabilityBin& bin = scores.reliability[std::min(static_cast<std::size_t>(p * kBins), kBins - 1)];
      bin.mass += step.with + step.without;
      bin.probability += p * (step.with + step.without);
      bin.share += step.with;
    }
  }
  std::erase_if(scores.reliability, [](const ReliabilityBin& bin) { return bin.mass == 0; });
  for (ReliabilityBin& bin : scores.reliability)
    bin = {bin.mass, bin.probability / bin.mass, bin.share / bin.mass};
  const auto judged = std::span(scores.labels).subspan(first_judged);
  scores.roc_auc = mean_over(judged, &LabelScore::roc_auc);
  scores.average_precision = mean_over(judged, &LabelScore::average_precision);
  if (all.mass > 0) scores.log_loss = all.log_loss / all.mass;
  double unseen = 0;
  for (const auto& [pair, weight] : all.confusion) unseen += pair.first == sdk::kUnknownLabel ? weight : 0;
  scores.unseen = share_of(unseen, unseen + all.mass);
  return scores;
}

}  // namespace bary
