#include <bary/report/charts.hpp>
#include <bary/report/plot.hpp>
#include <bary/sdk/random.hpp>

namespace bary::page {
namespace {

constexpr std::uint32_t kPale = 0xa9cbe6;

// The model is blue, and the last baseline grey.
std::uint32_t colour_of(std::size_t contestant, std::size_t count) {
  return contestant == 0 ? kBlue : contestant + 1 < count ? 0xe08a1e : 0xaaaaaa;
}

// From dark blue at 0 to pale yellow at 1.
std::uint32_t shade(double share) {
  const auto mix = [&](double from, double to) {
    return static_cast<std::uint32_t>(std::lerp(from, to, share));
  };
  return mix(12, 245) << 16 | mix(44, 220) << 8 | mix(132, 120);
}

}  // namespace

Drawing losses_side_by_side(std::span<const Contestant> contestants) {
  std::vector<double> ends{0};
  for (const Contestant& one : contestants) {
    if (!std::isnan(one.loss)) ends.push_back(1.05 * (one.loss + std::copysign(one.reach, one.loss)));
  }
  const Range range = Range::of(ends);
  const auto count = static_cast<double>(contestants.size());
  Plot plot(range, "mean loss; less is better", {0, count}, "", 55 * count);
  for (std::size_t k = 0; k < contestants.size(); ++k) {
    const double loss = contestants[k].loss;
    const double reach = contestants[k].reach;
    if (std::isnan(loss)) continue;
    const double height = count - 0.65 - static_cast<double>(k);
    plot.box(0, height - 0.22, loss, height + 0.22, colour_of(k, contestants.size()));
    if (reach > 0) plot.line(std::max(loss - reach, range.low), height, loss + reach, height, kType, 2);
    const std::string text = shortened(contestants[k].name, 48);
    plot.add(Mark::label(text, plot.x(range.low) + 4 + width_of(text, kSmall) / 2, plot.y(height + 0.4),
                         kType, kSmall));
  }
  return plot.drawing;
}

Drawing reliability_curve(std::span<const ReliabilityBin> bins) {
  Plot plot({0, 100}, "probability given, %", {0, 100}, "came true, %");
  plot.line(0, 0, 100, 100, kGuide);
  double most = 0;
  for (const ReliabilityBin& bin : bins) most = std::max(most, bin.mass);
  for (std::size_t k = 0; k < bins.size(); ++k) {
    const ReliabilityBin& before = bins[std::max<std::size_t>(k, 1) - 1];
    plot.line(100 * before.probability, 100 * before.share, 100 * bins[k].probability, 100 * bins[k].share,
              kBlue, 1.5);
    plot.dot(100 * bins[k].probability, 100 * bins[k].share, kBlue, 5 + 9 * std::sqrt(bins[k].mass / most));
  }
  return plot.drawing;
}

Drawing predicted_against_true(std::span<const Quantity> predicted, std::span<const double> truths) {
  std::vector<double> values(truths.begin(), truths.end());
  for (const Quantity& one : predicted) values.insert(values.end(), {one.low, one.high});
  const Range range = Range::of(values, 0.02);
  Plot plot(range, "true", range, "predicted");
  for (std::size_t i = 0; i < truths.size(); ++i) {
    if (predicted[i].low < predicted[i].high)
      plot.line(truths[i], predicted[i].low, truths[i], predicted[i].high, kPale);
  }
  plot.line(range.low, range.low, range.high, range.high, kGuide);
  for (std::size_t i = 0; i < truths.size(); ++i) plot.dot(truths[i], predicted[i].middle, kBlue, 3);
  return plot.drawing;
}

Drawing loss_over_time(std::span<const Case> cases, std::span<const Contestant> contestants,
                       RowWeights weights) {
  constexpr std::size_t kMostRuns = 24;
  constexpr std::size_t kShortestRun = 10;
  auto order = indices(cases.size());
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return cases[i].time; });
  const std::size_t runs = std::clamp<std::size_t>(cases.size() / kShortestRun, 1, kMostRuns);
  std::vector<std::vector<double>> means(contestants.size());
  std::vector<double> heights{0};
  for (std::size_t c = 0; c < contestants.size(); ++c) {
    if (contestants[c].losses.empty()) continue;
    std::vector<double> masses(runs);
    means[c].resize(runs);
    for (std::size_t k = 0; k < order.size(); ++k) {
      const double loss = contestants[c].losses[order[k]];
      if (std::isnan(loss)) continue;
      means[c][k * runs / order.size()] += weight_of(weights, order[k]) * loss;
      masses[k * runs / order.size()] += weight_of(weights, order[k]);
    }
    for (std::size_t run = 0; run < runs; ++run) {
      means[c][run] /= masses[run];
      if (masses[run] > 0) heights.push_back(1.05 * means[c][run]);
    }
  }
  Plot plot({0, static_cast<double>(runs)}, "", Range::of(heights), "mean loss");
  plot.name_place(0, shortened(cases[order.front()].moment, 26));
  plot.name_place(1, shortened(cases[order.back()].moment, 26));
  plot.drawing.height -= 18;
  for (std::size_t c = 0; c < contestants.size(); ++c) {
    const std::uint32_t colour = colour_of(c, contestants.size());
    for (std::size_t run = 0; run < means[c].size(); ++run) {
      const std::size_t before = run > 0 && !std::isnan(means[c][run - 1]) ? run - 1 : run;
      if (!std::isnan(means[c][run]))
        plot.line(before + 0.5, means[c][before], run + 0.5, means[c][run], colour, 2);
    }
    if (!means[c].empty()) plot.explain(shortened(contestants[c].name, 48), colour);
  }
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
    const std::string name = shortened(column, 48);
    plot.box(0, height - 0.42, std::max(rise, 0.0), height + 0.42, kPale);
    plot.line(std::max(rise - error, 0.0), height - 0.35, std::max(rise + error, 0.0), height - 0.35, kBlue,
              2);
    plot.add(Mark::label(name, plot.x(0) + 4 + width_of(name, kSmall) / 2, plot.y(height), kType, kSmall));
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
