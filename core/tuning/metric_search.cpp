#include <bary/tuning/embedding_errors.hpp>
#include <bary/tuning/metric_search.hpp>
#include <bary/tuning/refusals.hpp>

namespace bary {
namespace {

// A kernel and a metric, at the best γ and λ so far.
struct MetricContender {
  Candidate base;
  Point point;
  double score = kInfinity;
  std::vector<double> errors{};  // of each held-out example
};

class MetricSearcher {
 public:
  explicit MetricSearcher(const MetricSearch& search) : search_(search) {
    for (std::size_t a = 0; a < search.axes.size(); ++a) {
      if (search.axes[a].name != "gamma" && search.axes[a].name != "lambda") continue;
      axes_.push_back(search.axes[a]);
      start_.push_back(search.point[a]);
    }
  }

  MetricChoice run() {
    MetricContender best{search_.best, start_};
    if (search_.given) {
      best.base.settings.metric = *search_.given;
      if (axes_.empty() || !search_.holdout.prepare(search_.effort)) return {best.base};
      best = best_under(*search_.given);
    } else if (search_.holdout.prepare(search_.effort) && attempt(best, start_)) {
      for (const Metric metric : {Metric::relevance, Metric::full}) {
        MetricContender richer = best_under(metric);
        if (richer.score < best.score && falls_beyond_noise(best.errors, richer.errors, weights_))
          best = std::move(richer);
      }
    }
    if (best.base.settings.metric == Metric::none) return {search_.best};
    if (search_.finer && search_.holdout.prepare(*search_.finer)) {
      best.score = kInfinity;
      tried_.clear();
      attempt(best, Point(best.point));
      improve(best);
    }
    return {candidate_at(axes_, best.point, best.base), std::move(trials_)};
  }

 private:
  // The kernel that won without a metric, and those that are at their best with one.
  std::vector<MetricContender> contenders_under(Metric metric) const {
    Candidate base = search_.best;
    base.settings.metric = metric;
    const Family earlier = base.settings.kernel.family;
    std::vector<MetricContender> contenders;
    if (search_.keeps_kernel || base.settings.kernel.is_distance()) contenders.push_back({base, start_});
    for (const Family family : {Family::matern, Family::gaussian}) {
      if (search_.keeps_kernel || family == earlier) continue;
      choose_family(family, base.settings.kernel);
      contenders.push_back({base, Point(axes_.size())});
    }
    return contenders;
  }

  MetricContender best_under(Metric metric) {
    constexpr double kHopeless = 1.5;  // times the best score, before any step
    auto contenders = contenders_under(metric);
    for (MetricContender& contender : contenders) attempt(contender, Point(contender.point));
    const double least = std::ranges::min(contenders, {}, &MetricContender::score).score;
    for (MetricContender& contender : contenders) {
      // A Gaussian kernel is far from its best at a wrong γ or λ, and the others are not.
      const bool is_touchy = contender.base.settings.kernel.family == Family::gaussian;
      if (contender.score <= least * (is_touchy ? kHopeless : 1.05)) improve(contender);
    }
    return std::ranges::min(contenders, {}, &MetricContender::score);
  }

  void improve(MetricContender& contender) {
    descend(axes_, {.effort = {}, .stride = 2, .passes = 1}, false, contender.point,
            [&](const Point& point) { return attempt(contender, point); });
  }

  bool attempt(MetricContender& contender, const Point& point) {
    constexpr double kGain = 0.995;
    const Candidate candidate = candidate_at(axes_, point, contender.base);
    if (search_.deadline.has_passed() || std::ranges::count(tried_, candidate) > 0) return false;
    tried_.push_back(candidate);
    const auto errors = unless_refused([&] { return std::optional(errors_of(candidate)); });
    if (!errors) return false;
    const double score = trials_.back().score = weighted_mean(*errors, weights_);
    if (!(score < kGain * contender.score)) return false;
    contender = {contender.base, point, score, *errors};
    return true;
  }

  // Squares of the embedding, or losses if the learner gives scores.
  std::vector<double> errors_of(const Candidate& candidate) {
    auto outcome = search_.holdout.fit(candidate, search_.anchor);
    HeldOut& held_out = outcome.held_out.value();
    weights_ = held_out.weights();
    std::vector<double> errors;
    if (has_weights(held_out.folds.front().model.value().record().link)) {
      const EmbeddingErrors own = embedding_errors(held_out);
      errors = error_products(own, own);
    } else {
      held_out.decode({});
      errors = held_out.losses();
    }
    trials_.push_back(outcome.trial);
    return errors;
  }

  const MetricSearch& search_;
  std::vector<Axis> axes_;  // of γ and λ, if they are open
  Point start_;
  std::vector<Candidate> tried_;
  std::vector<Trial> trials_;
  std::vector<double> weights_;  // of the held-out examples
};

}  // namespace

MetricChoice search_metric(const MetricSearch& search) { return MetricSearcher(search).run(); }

}  // namespace bary
