#include <bary/algebra/eigen.hpp>
#include <bary/confidence/curve_fit.hpp>
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

// The deviations of the priors.
constexpr double kBendPrior = 0.5;    // of the logarithm of one slope, from that of the last
constexpr double kSlopePrior = 3;     // from that of the first guess
constexpr double kOffsetPrior = 0.5;  // of a label's offset, from the common one
constexpr double kSteepest = 20;      // as a logarithm; it only keeps a line search finite

// Adds x² / 2σ², and returns its derivative.
double add_prior(double x, double deviation, double& sum) {
  sum += x * x / (2 * deviation * deviation);
  return x / (deviation * deviation);
}

}  // namespace

BrokenLine::BrokenLine(std::span<const double> knots, std::span<const double> slopes)
    : knots_(knots), slopes_(slopes), heights_(knots.size()) {
  for (std::size_t k = 1; k < knots.size(); ++k)
    heights_[k] = heights_[k - 1] + slopes[k] * (knots[k] - knots[k - 1]);
}

std::size_t BrokenLine::piece_of(double x) const {
  return std::ranges::upper_bound(knots_, x) - knots_.begin();
}

// Of many false labels the best are kept, and a few stand for the rest.
void CurveFit::add(std::span<const double> evidence, std::span<const std::size_t> labels,
                   std::span<const std::size_t> truths, double weight) {
  constexpr std::size_t kRivals = 12;
  const std::size_t first = entries_.size();
  for (const std::size_t k : truths) {
    if (k >= evidence.size() || std::isinf(evidence[k])) continue;
    entries_.push_back({evidence[k], 1, labels[k], true});
    telling_.push_back(evidence[k]);
  }
  if (exclusive_ && entries_.size() == first) return;

  auto rivals = indices(evidence.size());
  std::erase_if(rivals,
                [&](std::size_t k) { return std::isinf(evidence[k]) || std::ranges::count(truths, k) > 0; });
  std::ranges::sort(rivals, {}, [&](std::size_t k) { return std::pair(-evidence[k], k); });
  if (!rivals.empty()) telling_.push_back(evidence[rivals.front()]);
  for (std::size_t rank = 0; rank < rivals.size();) {
    const std::size_t run = std::min(rank < kRivals ? 1 : rank / 2, rivals.size() - rank);
    const std::size_t k = rivals[rank + places_.size() % run];
    entries_.push_back({evidence[k], static_cast<double>(run), labels[k], false});
    rank += run;
  }
  if (entries_.size() > first) places_.push_back({first, entries_.size() - first, weight});
}

void CurveFit::place_knots() {
  constexpr std::size_t kMostKnots = 9;
  constexpr std::size_t kValuesPerKnot = 60;
  const double deviation = std::sqrt((as_row(telling_).array() - as_row(telling_).mean()).square().mean());
  first_slope_ = deviation > 1e-100 ? 1 / deviation : 1;
  std::ranges::sort(telling_);
  const std::size_t count = std::min(kMostKnots, telling_.size() / kValuesPerKnot + 1);
  for (std::size_t k = 0; k < count; ++k) {
    const double knot = telling_[(2 * k + 1) * telling_.size() / (2 * count)];
    if (knots_.empty() || knot - knots_.back() > 1e-3 * deviation) knots_.push_back(knot);
  }
  for (Entry& entry : entries_)
    entry.piece = std::ranges::upper_bound(knots_, entry.evidence) - knots_.begin();
}

// The point has the logarithms of the slopes, over the first guess; then any common offset, and the labels'.
ProbabilityCurve CurveFit::curve_at(std::span<const float> point) const {
  ProbabilityCurve curve{.knots = knots_, .slopes = {}, .offsets = {}};
  const std::size_t pieces = knots_.size() + 1;
  for (const float value : point.first(pieces))
    curve.slopes.push_back(first_slope_ * std::exp(std::clamp<double>(value, -kSteepest, kSteepest)));
  for (std::size_t k = pieces + 1; k < point.size(); ++k) curve.offsets.push_back(point[pieces] + point[k]);
  return curve;
}

// As Platt does, it takes each truth for a little less than certain, or examples without a mistake would make
// the line endlessly steep.
double CurveFit::loss_of(std::span<const Entry> entries, std::span<double> values) const {
  double loss = 0;
  if (!exclusive_) {
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const double wanted = entries[k].is_true ? 1 - smoothing_ : smoothing_;
      const double odds = values[k];
      loss +=
          entries[k].count * (std::max(odds, 0.0) + std::log1p(std::exp(-std::abs(odds))) - wanted * odds);
      values[k] = entries[k].count * (logistic(odds) - wanted);
    }
    return loss;
  }
  double labels = 0;
  for (const Entry& entry : entries) labels += entry.count;
  const auto wanted = [&](const Entry& entry) {
    return (entry.is_true ? 1 - smoothing_ : 0) + smoothing_ * entry.count / labels;
  };
  const double top = std::ranges::max(values);
  double sum = 0;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    loss -= wanted(entries[k]) * (values[k] - top);
    values[k] = entries[k].count * std::exp(values[k] - top);
    sum += values[k];
  }
  for (std::size_t k = 0; k < entries.size(); ++k) values[k] = values[k] / sum - wanted(entries[k]);
  return loss + std::log(sum);
}

double CurveFit::objective(std::span<const float> point, std::span<float> gradient) const {
  const ProbabilityCurve curve = curve_at(point);
  const BrokenLine line(curve.knots, curve.slopes);
  const std::size_t pieces = curve.slopes.size();
  std::vector<double> by_height(pieces);  // the derivatives by what each piece starts at
  std::vector<double> by_point(point.size());
  std::vector<double> values;
  double sum = 0;
  for (const Place& place : places_) {
    const auto entries = std::span(entries_).subspan(place.first, place.size);
    values.clear();
    for (const Entry& entry : entries)
      values.push_back(line.at(entry.piece, entry.evidence) + (exclusive_ ? 0 : curve.offsets[entry.label]));
    sum += place.weight * loss_of(entries, values);
    for (std::size_t k = 0; k < entries.size(); ++k) {
      const Entry& entry = entries[k];
      const double derivative = place.weight * values[k];
      by_height[entry.piece] += derivative;
      by_point[entry.piece] += derivative * (entry.evidence - knots_[BrokenLine::knot_of(entry.piece)]);
      if (!exclusive_) by_point[pieces + 1 + entry.label] += derivative;
    }
  }
  // A piece between two knots lifts all those after it.
  double later = 0;
  for (std::size_t piece = pieces - 2; piece > 0; --piece) {
    later += by_height[piece + 1];
    by_point[piece] += later * (knots_[piece] - knots_[piece - 1]);
  }
  for (std::size_t piece = 0; piece < pieces; ++piece) {
    by_point[piece] = by_point[piece] * curve.slopes[piece] + add_prior(point[piece], kSlopePrior, sum);
    if (piece == 0) continue;
    const double bend = add_prior(point[piece] - point[piece - 1], kBendPrior, sum);
    by_point[piece] += bend;
    by_point[piece - 1] -= bend;
  }
  if (!exclusive_) by_point[pieces] = as_row(by_height).sum();
  for (std::size_t k = pieces + 1; k < point.size(); ++k)
    by_point[k] += add_prior(point[k], kOffsetPrior, sum);
  as_row(gradient) = as_row(by_point).cast<float>();
  return sum;
}

std::optional<ProbabilityCurve> CurveFit::solve() {
  constexpr int kMostSteps = 100;
  constexpr double kLeastGain = 1e-6;
  if (places_.empty()) return std::nullopt;
  const auto places = static_cast<double>(places_.size());
  double mass = 0;
  for (const Place& place : places_) mass += place.weight;
  for (Place& place : places_) place.weight *= places / mass;
  smoothing_ = 1 / (places * static_cast<double>(exclusive_ ? 1 : labels_) + 2);
  place_knots();

  const std::size_t pieces = knots_.size() + 1;
  Lbfgs::Vector curvatures(pieces,
                           static_cast<float>(places / (10.0 * pieces) + 2 / (kBendPrior * kBendPrior)));
  if (!exclusive_) {
    curvatures.push_back(static_cast<float>(places / 2));
    curvatures.resize(pieces + 1 + labels_, static_cast<float>(1 / (kOffsetPrior * kOffsetPrior)));
    for (const Entry& entry : entries_) curvatures[pieces + 1 + entry.label] += entry.is_true ? 0.5F : 0;
  }
  Lbfgs descent(std::bind_front(&CurveFit::objective, this), Lbfgs::Vector(curvatures.size()));
  for (int step = 0; step < kMostSteps; ++step) {
    const double before = descent.value();
    if (!descent.step(curvatures) || before - descent.value() < kLeastGain * before) break;
  }
  return curve_at(descent.point());
}

}  // namespace bary
