#include "charts.hpp"

#include <bary/sdk/random.hpp>

namespace bary::page {
namespace {

constexpr std::uint32_t kRule = 0xe4e4e4;
constexpr double kSmall = 13;

struct Range {
  double low;
  double high;

  // Never empty.
  static Range of(std::span<const double> values, double margin = 0) {
    const auto [low, high] = std::ranges::minmax(values);
    const double width = high > low ? high - low : std::max(std::abs(high), 1.0);
    return {low - margin * width, low + (1 + margin) * width};
  }
  double share(double value) const { return (value - low) / (high - low); }
  // The multiples of 1, 2 or 5 times a power of ten.
  std::vector<double> ticks() const {
    const double rough = (high - low) / 5;
    const double power = std::pow(10, std::floor(std::log10(rough)));
    const double step = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : rough > power ? 2 : 1);
    std::vector<double> values;
    for (double k = std::ceil(low / step); k * step <= high + 1e-9 * step && values.size() < 8; ++k)
      values.push_back(k * step);
    return values;
  }
};

class Plot {
 public:
  // Without a title, an axis has no ticks.
  Plot(Range across, const std::string& across_title, Range up, const std::string& up_title)
      : across_(across), up_(up) {
    for (const double tick : across_title.empty() ? std::vector<double>() : across.ticks()) {
      line(tick, up.low, tick, up.high, kRule);
      add(Mark::label(spell(tick, 4), x(tick), kBottom + 11, kType, kSmall));
    }
    for (const double tick : up_title.empty() ? std::vector<double>() : up.ticks()) {
      line(across.low, tick, across.high, tick, kRule);
      add(Mark::label(spell(tick, 4), kLeft - 5 - width_of(spell(tick, 4), kSmall) / 2, y(tick), kType,
                      kSmall));
    }
    add(Mark::label(across_title, (kLeft + kRight) / 2, kBottom + 29, kType, kSmall + 1));
    add(Mark::label(up_title, 4 + width_of(up_title, kSmall + 1) / 2, 9, kType, kSmall + 1));
  }

  double x(double value) const { return std::lerp(kLeft, kRight, across_.share(value)); }
  double y(double value) const { return std::lerp(kBottom, kTop, up_.share(value)); }
  void add(Mark mark) { drawing.marks.push_back(std::move(mark)); }
  void line(double x0, double y0, double x1, double y1, std::uint32_t colour, double thickness = 1) {
    add({Mark::Kind::line, x(x0), y(y0), x(x1), y(y1), colour, thickness});
  }
  void box(double x0, double y0, double x1, double y1, std::uint32_t colour) {
    add({Mark::Kind::box, x(x0), y(y0), x(x1), y(y1), colour});
  }
  void dot(double at, double height, std::uint32_t colour, double size) {
    line(at, height, at, height, colour, size);
  }

  Drawing drawing{480, 250};

 private:
  static constexpr double kLeft = 64;
  static constexpr double kRight = 456;
  static constexpr double kTop = 28;
  static constexpr double kBottom = 210;
  Range across_;
  Range up_;
};

// From dark blue at 0 to pale yellow at 1.
std::uint32_t shade(double share) {
  const auto mix = [&](double from, double to) {
    return static_cast<std::uint32_t>(std::lerp(from, to, share));
  };
  return mix(12, 245) << 16 | mix(44, 220) << 8 | mix(132, 120);
}

}  // namespace

Interval Interval::of(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::reduce(values.begin(), values.end()) / n;
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  // Student's t, to the order of 1 / n².
  return {mean,
          n > 1 ? (1.96 + 2.4 / (n - 1) + 4 / (n - 1) / (n - 1)) * std::sqrt(squares / (n - 1) / n) : 0};
}

Drawing loss_beside_baseline(Interval model, Interval baseline) {
  const double top = std::fmax(model.mean + model.reach, baseline.mean + baseline.reach);
  Plot plot(Range::of(std::array{0.0, std::min(model.mean, 0.0), 1.05 * top}), "mean loss", {0, 2}, "");
  const auto bar = [&](Interval loss, double height, const std::string& name, std::uint32_t colour) {
    if (std::isnan(loss.mean)) return;
    const std::string text =
        concat(name, " ", spell(loss.mean, 4), loss.reach > 0 ? " ± " + spell(loss.reach, 2) : "");
    plot.box(0, height - 0.2, loss.mean, height + 0.2, colour);
    if (loss.reach > 0)
      plot.line(std::max(loss.mean - loss.reach, std::min(loss.mean, 0.0)), height, loss.mean + loss.reach,
                height, kType, 2);
    plot.add(Mark::label(text, plot.x(0) + 4 + width_of(text) / 2, plot.y(height + 0.35), kType));
  };
  bar(model, 1.35, "model", kBlue);
  bar(baseline, 0.45, "best constant", 0xbbbbbb);
  return plot.drawing;
}

Drawing spread_of(std::vector<double> losses) {
  constexpr std::size_t kBins = 30;
  std::ranges::sort(losses);
  const double edge = losses[losses.size() * 99 / 100];
  const Range range = Range::of(std::array{losses.front(), edge > losses.front() ? edge : losses.back()});
  std::vector<double> counts(kBins + 1);
  for (const double loss : losses)
    ++counts[static_cast<std::size_t>(std::min(range.share(loss) * kBins, kBins - 1.0))];
  Plot plot(range, losses.back() > range.high ? "loss; the last bar takes all above" : "loss",
            Range::of(counts), "examples");
  const auto at = [&](double bin) { return std::lerp(range.low, range.high, bin / kBins); };
  for (std::size_t bin = 0; bin < kBins; ++bin)
    plot.box(at(bin + 0.05), 0, at(bin + 0.95), counts[bin], kBlue);
  return plot.drawing;
}

Drawing risk_against_coverage(std::span<const double> losses, std::span<const double> risks) {
  auto order = indices(losses.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return risks[i]; });
  std::vector<double> shares;
  std::array<std::vector<double>, 2> means;
  std::array<double, 2> sums{};
  std::vector<double> heights{0};
  for (std::size_t k = 1; k <= order.size(); ++k) {
    sums = {sums[0] + risks[order[k - 1]], sums[1] + losses[order[k - 1]]};
    if (50 * k / order.size() == 50 * (k - 1) / order.size()) continue;
    shares.push_back(100.0 * k / order.size());
    for (const std::size_t c : {0, 1}) heights.push_back(means.at(c).emplace_back(sums.at(c) / k));
  }
  Plot plot({0, 100}, "% of the examples, most confident first", Range::of(heights), "mean loss");
  for (const std::size_t c : {0, 1}) {
    const std::uint32_t colour = c == 0 ? kGuide : kBlue;
    for (std::size_t k = 0; k < shares.size(); ++k) {
      const std::size_t before = std::max<std::size_t>(k, 1) - 1;
      plot.line(shares[before], means.at(c)[before], shares[k], means.at(c)[k], colour, 2);
    }
    plot.add(Mark::label(c == 0 ? "expected" : "observed", 420 - 80.0 * c, 9, colour, kSmall + 1));
  }
  return plot.drawing;
}

Drawing importance_bars(std::span<const Importance> importances) {
  constexpr std::size_t kMostBars = 10;
  const auto shown = importances.first(std::min(importances.size(), kMostBars));
  double top = 0;
  for (const Importance& one : shown) top = std::max(top, one.rise + one.error);
  const auto places = static_cast<double>(std::max<std::size_t>(shown.size(), 5));
  Plot plot(Range::of(std::array{0.0, 1.05 * top}), "rise in the loss", {0, places}, "");
  double height = places - 0.5;
  for (const auto& [column, rise, error] : shown) {
    plot.box(0, height - 0.42, std::max(rise, 0.0), height + 0.42, 0xa9cbe6);
    plot.line(std::max(rise - error, 0.0), height - 0.35, std::max(rise + error, 0.0), height - 0.35, kBlue,
              2);
    plot.add(
        Mark::label(column, plot.x(0) + 4 + width_of(column, kSmall) / 2, plot.y(height), kType, kSmall));
    height -= 1;
  }
  return plot.drawing;
}

std::optional<Drawing> tuning_surface(const ModelRecord& record) {
  auto trials = record.estimate ? record.estimate->trials : std::vector<Trial>();
  std::erase_if(trials, [&](const Trial& trial) {
    return trial.kernel.family != record.settings.kernel.family || trial.scale != record.settings.scale ||
           trial.metric != record.settings.metric || !record.settings.has_kernel ||
           !std::isfinite(trial.score);
  });
  if (trials.size() < 2) return std::nullopt;
  std::vector<double> lambdas;
  std::vector<double> gammas;
  std::vector<double> scores;
  for (const Trial& trial : trials) {
    lambdas.push_back(trial.lambda > 0 ? std::log10(trial.lambda) : 0);
    gammas.push_back(trial.kernel.has_gamma() ? std::log10(trial.kernel.gamma) : 0);
    scores.push_back(trial.score);
  }
  const auto varies = [](const std::vector<double>& values) {
    return std::ranges::max(values) - std::ranges::min(values) > 0.05;
  };
  const bool surface = varies(lambdas) && varies(gammas);
  std::vector<double> across = varies(lambdas) ? lambdas : gammas;
  const std::string title = varies(lambdas) ? "log10 lambda" : varies(gammas) ? "log10 gamma" : "trial";
  if (!varies(across)) std::iota(across.begin(), across.end(), 1);
  const auto& up = surface ? gammas : scores;
  Plot plot(Range::of(across, 0.08), title, Range::of(up, 0.08), surface ? "log10 gamma" : "held-out score");

  // Scores compare only among trials on as many rows. Those on the most rows come last, and are drawn larger.
  for (std::size_t k = 0; k < trials.size(); ++k) {
    double peers = 0;
    double better = 0;
    for (const Trial& other : trials) {
      peers += other.rows == trials[k].rows;
      better += other.rows == trials[k].rows && other.score < trials[k].score;
    }
    const bool last_stage = trials[k].rows == trials.back().rows;
    if (last_stage && better == 0) plot.dot(across[k], up[k], kInk, 19);
    plot.dot(across[k], up[k], shade(better / std::max(peers - 1, 1.0)), last_stage ? 13 : 8);
  }
  return plot.drawing;
}

}  // namespace bary::page
