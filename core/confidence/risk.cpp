#include <bary/confidence/risk.hpp>
#include <bary/confidence/spread.hpp>

namespace bary {
namespace {

// A run of predictions with neighbouring doubts.
struct Pool {
  double count = 0;
  double doubt = 0;
  double loss = 0;

  void add(const Pool& other) {
    const double share = other.count / (count += other.count);
    doubt += share * (other.doubt - doubt);
    loss += share * (other.loss - loss);
  }
};

// Pools adjacent violators. Each first pool also holds a quarter of an average loss, so that none promises 0.
std::vector<Pool> rising_pools(std::span<const double> doubts, std::span<const double> losses, double mean) {
  const std::size_t least = std::clamp<std::size_t>(doubts.size() / 4, 1, 30);
  auto order = indices(doubts.size());
  std::erase_if(order, [&](std::size_t i) { return std::isinf(doubts[i]); });
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return doubts[i]; });
  std::vector<Pool> pools;
  Pool next;
  for (std::size_t k = 0; k < order.size(); ++k) {
    next.add({1, doubts[order[k]], losses[order[k]]});
    const std::size_t left = order.size() - k - 1;
    if (left > 0 && (next.count < least || left < least || doubts[order[k + 1]] == doubts[order[k]]))
      continue;
    next.add({0.25, next.doubt, mean});
    for (; !pools.empty() && pools.back().loss >= next.loss; pools.pop_back()) next.add(pools.back());
    pools.push_back(std::exchange(next, {}));
  }
  return pools.empty() ? std::vector{Pool{1, 0, mean}} : pools;
}

std::vector<double> hinges(const Model& model, const sdk::Queries& scores, std::span<const Decoded> decoded,
                           double sharpness) {
  sdk::Queries sharpened = scores;
  sharpened.pull = [&](std::size_t query, std::span<const std::size_t> parts, double* out) {
    scores.pull(query, parts, out);
    for (double& score : std::span(out, parts.size() * scores.width)) score *= sharpness;
  };
  std::vector<double> shared = model.record().shared;
  for (double& score : shared) score *= sharpness;
  const auto rivals = sdk::search(model.space(), sharpened, shared, Mode::margin,
                                  outputs_of({decoded.begin(), decoded.end()}));
  std::vector<double> values(decoded.size());
  for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = rivals[i].objective - sharpness * decoded[i].objective;
  return values;
}

std::vector<double> even_quantiles(std::vector<double> doubts) {
  constexpr std::size_t kSteps = 200;
  std::erase_if(doubts, [](double doubt) { return std::isinf(doubt); });
  std::ranges::sort(doubts);
  if (doubts.size() <= kSteps) return doubts;
  std::vector<double> quantiles(kSteps + 1);
  for (std::size_t k = 0; k <= kSteps; ++k)
    quantiles[k] = doubts[(k * (doubts.size() - 1) + kSteps / 2) / kSteps];
  return quantiles;
}

// The line through the pools need not have their mean, least of all where a few losses are vast.
void match_mean(RiskCurve& curve, std::span<const double> doubts) {
  const double least = curve.losses.front();
  double excess = 0;
  for (const double doubt : doubts)
    excess += (risk_at(curve, doubt) - least) / static_cast<double>(doubts.size());
  if (!(excess > 0 && curve.mean > least)) return;
  for (double& loss : curve.losses) loss = least + (loss - least) * (curve.mean - least) / excess;
}

// Its shape comes from the examples that the trees have not seen, and its level from all.
RiskCurve curve_of(const Spread& spread, std::span<const double> losses) {
  RiskCurve curve = fit_risk(pick(spread.doubts, spread.unseen), pick(losses, spread.unseen));
  curve.mean = weighted_mean(losses, {});
  double level = 0;
  for (const double doubt : spread.doubts)
    level += risk_at(curve, doubt) / static_cast<double>(losses.size());
  for (double& loss : curve.losses) loss = level > 0 ? loss * (curve.mean / level) : curve.mean;
  curve.spread = spread.trees;
  return curve;
}

}  // namespace

std::vector<double> doubts_of(const Model& model, const Dataset& data, std::span<const Decoded> decoded,
                              double sharpness, const Monitor& monitor) {
  const auto& estimate = model.record().estimate;
  if (estimate && estimate->risk && estimate->risk->spread)
    return spreads_of(**estimate->risk->spread, model.space(), data, decoded);
  std::vector<double> doubts;
  const auto keep_objectives = [&](std::span<const Decoded> results) {
    std::ranges::transform(results, std::back_inserter(doubts), &Decoded::objective);
  };
  const Link link = model.record().link;
  if (!is_margin(link)) {
    keep_objectives(decoded);
    return doubts;
  }
  model.for_each_batch(data, sharpness, monitor, [&](std::size_t first, const sdk::Queries& queries) {
    if (link != Link::scores) return keep_objectives(model.decode_queries(queries));
    // A hinge is 0 beyond its margin. A blunter one tells those predictions apart.
    const auto own = decoded.subspan(first, queries.count);
    const auto sharp = hinges(model, queries, own, sharpness);
    const auto blunt = hinges(model, queries, own, sharpness / 4);
    for (std::size_t i = 0; i < own.size(); ++i) {
      doubts.push_back(own[i].verdict == Verdict::fallback ? kInfinity : sharp[i] + 0.05 * blunt[i]);
    }
  });
  return doubts;
}

double risk_at(const RiskCurve& curve, double doubt) {
  const std::size_t k = std::ranges::upper_bound(curve.doubts, doubt) - curve.doubts.begin();
  if (k == 0 || k == curve.doubts.size()) return k == 0 ? curve.losses.front() : curve.losses.back();
  return std::lerp(curve.losses[k - 1], curve.losses[k],
                   (doubt - curve.doubts[k - 1]) / (curve.doubts[k] - curve.doubts[k - 1]));
}

double doubt_exceeded_by(const RiskCurve& curve, double share) {
  const std::vector<double>& quantiles = curve.doubt_quantiles;
  const double place = (1 - share) * static_cast<double>(quantiles.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(quantiles[below], quantiles[std::min(below + 1, quantiles.size() - 1)],
                   place - std::floor(place));
}

RiskCurve fit_risk(std::span<const double> doubts, std::span<const double> losses) {
  RiskCurve curve{.mean = std::reduce(losses.begin(), losses.end()) / static_cast<double>(losses.size())};
  auto pools = rising_pools(doubts, losses, curve.mean);
  if (pools.size() > 1) {
    // Beyond the corners it falls half way to the least loss, and rises at its mean slope to the greatest.
    const auto [least, most] = std::ranges::minmax(losses);
    const Pool first = pools.front();
    const Pool last = pools.back();
    const double span = last.doubt - first.doubt;
    pools.insert(pools.begin(), {0, std::ranges::min(doubts) - span, (least + first.loss) / 2});
    pools.push_back({0, last.doubt + span * (most - last.loss) / (last.loss - first.loss), most});
  }
  for (const Pool& pool : pools) {
    curve.doubts.push_back(pool.doubt);
    curve.losses.push_back(pool.loss);
  }
  match_mean(curve, doubts);
  const double greatest = std::ranges::max(losses);
  for (double& loss : curve.losses) loss = std::min(loss, greatest);
  curve.doubt_quantiles = even_quantiles({doubts.begin(), doubts.end()});
  return curve;
}

RiskCurve fit_risk(const HeldOut& held_out, const Monitor& monitor) {
  const auto& first = held_out.folds.front().model;
  const Link link = first ? first->record().link : Link::weights;
  const auto sharpnesses = link == Link::scores ? std::vector{0.4, 1.2}
                           : is_margin(link)    ? std::vector{1.0, 3.0}
                                                : std::vector{1.0};
  const std::vector<double> losses = held_out.losses();
  if (const auto spread = fit_spread(held_out, monitor)) return curve_of(*spread, losses);
  RiskCurve best;
  double least_error = kInfinity;
  for (const double sharpness : sharpnesses) {
    std::vector<double> doubts;
    for (const HeldOut::Fold& fold : held_out.folds) {
      if (fold.model) {
        std::ranges::copy(doubts_of(*fold.model, fold.examples.data, fold.predictions, sharpness, monitor),
                          std::back_inserter(doubts));
      } else {
        std::ranges::transform(fold.predictions, std::back_inserter(doubts), &Decoded::objective);
      }
    }
    RiskCurve curve = fit_risk(doubts, losses);
    curve.sharpness = sharpness;
    double error = 0;
    for (std::size_t i = 0; i < losses.size(); ++i)
      error += std::pow(risk_at(curve, doubts[i]) - losses[i], 2);
    if (error >= 0.98 * least_error) continue;
    least_error = error;
    best = std::move(curve);
  }
  return best;
}

}  // namespace bary
