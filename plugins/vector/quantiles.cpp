#include "quantiles.hpp"

namespace bary::vector {
namespace {

// The shifts that are tried: from −2 to 2.
constexpr std::size_t kShifts = 81;
double shift_at(std::size_t step) { return (static_cast<double>(step) - (kShifts - 1) / 2.0) / 20; }

// The sums for one target, level and shift.
enum Sum { kMass, kSquaredWeights, kBelow, kPinball, kSums };

double pinball(double level, double z, double y) { return std::max(level * (y - z), (1 - level) * (z - y)); }

double shifted(double level, double shift) { return level / (level + (1 - level) * std::exp(-shift)); }

// A truth that equals a quantile lies within the band.
double share_below(double level, double z, double y) {
  if (y != z) return y < z ? 1 : 0;
  return level == 0.5 ? 0.5 : static_cast<double>(level > 0.5);
}

// The share of the truths below should be the level, up to its noise. A target with few values may allow that
// only at a greater loss, and then keeps its true quantile.
double best_shift(double level, std::span<const double> totals) {
  constexpr double kUsualShift = 0.5;
  constexpr double kMostLoss = 1.02;  // times that without a shift
  if (!(totals[kMass] > 0)) return 0;
  const double variance = level * (1 - level) * totals[kSquaredWeights] / (totals[kMass] * totals[kMass]);
  const double plain_loss = totals[kShifts / 2 * kSums + kPinball];
  double best = 0;
  double least = kInfinity;
  for (std::size_t step = 0; step < kShifts; ++step) {
    const auto sums = totals.subspan(step * kSums, kSums);
    const double miss = sums[kBelow] / sums[kMass] - level;
    const double misfit = miss * miss / variance + std::pow(shift_at(step) / kUsualShift, 2);
    if (misfit >= least || sums[kPinball] > kMostLoss * plain_loss) continue;
    least = misfit;
    best = shift_at(step);
  }
  return best;
}

}  // namespace

Distribution::Distribution(std::vector<Point> points, const sdk::Grid* grid)
    : points_(std::move(points)), grid_(grid) {
  struct Run {
    double below;  // the mean over its cells
    double length;
    std::size_t end;
  };
  std::vector<Run> runs;
  double below = 0;
  for (std::size_t k = 0; k + 1 < points_.size(); ++k) {
    below += points_[k].weight;
    Run run{below, points_[k + 1].at / 2 - points_[k].at / 2, k + 1};
    for (; !runs.empty() && runs.back().below > run.below; runs.pop_back()) {
      run.length += runs.back().length;
      run.below += (runs.back().below - run.below) * (runs.back().length / run.length);
    }
    runs.push_back(run);
  }
  const double mass = below + points_.back().weight;
  for (const Run& run : runs) shares_.resize(run.end, std::clamp(run.below / mass, 0.0, 1.0));
  shares_.push_back(1);
}

double Distribution::quantile(double level) const {
  constexpr double kRounding = 1e-13;  // of minima that tie, the lowest wins
  const std::size_t k =
      std::lower_bound(shares_.begin(), shares_.end() - 1, level - kRounding) - shares_.begin();
  const double before = k == 0 ? 0 : shares_[k - 1];
  if (grid_ == nullptr || !(shares_[k] > before)) return points_[k].at;
  return grid_->spread(k, std::min((level - before) / (shares_[k] - before), 1.0));
}

Quantiles::Quantiles(const sdk::Settings& settings) {
  constexpr std::size_t kMostLevels = 99;
  for (const auto word : split(settings.has("quantiles") ? settings.text("quantiles") : "0.1,0.5,0.9", ",")) {
    const double level = parse_number(trim(word));
    if (!(level > 0 && level < 1))
      throw InputError(
          concat("quantiles lie between 0 and 1, as in 0.1,0.5,0.9, and '", trim(word), "' does not"));
    levels_.push_back(level);
  }
  std::ranges::sort(levels_);
  if (const auto twice = std::ranges::adjacent_find(levels_); twice != levels_.end())
    throw InputError(concat("the quantile ", *twice, " is listed twice"));
  if (levels_.empty() || size() > kMostLevels)
    throw InputError(concat("list from 1 to ", kMostLevels, " quantiles, not ", size()));
}

void Quantiles::merge(ByteReader& state, std::size_t targets) {
  auto shifts = state.read<std::vector<double>>();
  if (shifts.empty()) return;
  ByteReader::require(shifts.size() == targets * size());
  for (const double shift : shifts) ByteReader::require(std::abs(shift) <= shift_at(kShifts));
  shifts_ = std::move(shifts);
}

std::size_t Quantiles::middle() const {
  const auto distance = [](double level) { return std::abs(level - 0.5); };
  return std::ranges::min_element(levels_, {}, distance) - levels_.begin();
}

Cells Quantiles::names(CellsView targets, std::size_t count) const {
  Cells names;
  for (std::size_t j = 0; j < count; ++j) {
    const std::string unnamed = count == 1 ? "prediction" : concat("prediction", j + 1);
    for (const double level : levels_)
      names.add(concat(targets.size() == count ? targets.text(j) : unnamed, "_q", spell(level)));
  }
  return names;
}

Array Quantiles::repeated(ArrayView truth) const {
  std::vector<double> output;
  for (const double value : truth) output.insert(output.end(), size(), value);
  return output;
}

double Quantiles::loss(ArrayView z, ArrayView y) const {
  double sum = 0;
  for (std::size_t k = 0; k < z.size(); ++k) {
    if (!std::isnan(z[k] - y[k])) sum += pinball(levels_[k % size()], z[k], y[k]);
  }
  return sum / static_cast<double>(size());
}

double Quantiles::loss_at(std::span<const double> z, double y) const {
  double sum = 0;
  for (std::size_t k = 0; k < size(); ++k) sum += pinball(levels_[k], z[k], y);
  return sum / static_cast<double>(size());
}

Decoded Quantiles::decode(std::span<const Distribution> targets) const {
  Decoded result{Array::filled({1, targets.size() * size()})};
  for (std::size_t j = 0; j < targets.size(); ++j) {
    const std::span own(&result.output[j * size()], size());
    for (std::size_t k = 0; k < size(); ++k) {
      const double shift = shifts_.empty() ? 0 : shifts_[j * size() + k];
      own[k] = targets[j].quantile(shifted(levels_[k], shift));
      if (shift != 0 || !targets[j].is_exact()) result.verdict = Verdict::approximate;
    }
    std::ranges::sort(own);  // close levels may be shifted past each other
    for (const Point& point : targets[j].points()) result.objective += point.weight * loss_at(own, point.at);
  }
  return result;
}

std::size_t Quantiles::counters(std::size_t targets) const { return targets * size() * kShifts * kSums; }

void Quantiles::count(std::span<const Distribution> targets, ArrayView truth, double weight,
                      std::span<double> totals) const {
  for (std::size_t k = 0; k < truth.size(); ++k) {
    const double level = levels_[k % size()];
    for (std::size_t step = 0; step < kShifts && !std::isnan(truth[k]); ++step) {
      const double z = targets[k / size()].quantile(shifted(level, shift_at(step)));
      const auto sums = totals.subspan((k * kShifts + step) * kSums, kSums);
      sums[kMass] += weight;
      sums[kSquaredWeights] += weight * weight;
      sums[kBelow] += weight * share_below(level, z, truth[k]);
      sums[kPinball] += weight * pinball(level, z, truth[k]);
    }
  }
}

Quantiles Quantiles::corrected(std::span<const double> totals) const {
  Quantiles result = *this;
  result.shifts_.resize(totals.size() / (kShifts * kSums));
  for (std::size_t k = 0; k < result.shifts_.size(); ++k)
    result.shifts_[k] = best_shift(levels_[k % size()], totals.subspan(k * kShifts * kSums));
  return result;
}

}  // namespace bary::vector
