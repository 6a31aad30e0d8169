#include <bary/algebra/machine.hpp>
#include <bary/tuning/embedding_errors.hpp>
#include <bary/tuning/merits.hpp>
#include <bary/tuning/metric_search.hpp>
#include <bary/tuning/refusals.hpp>

namespace bary {
namespace {

// A kernel and a metric, at the best γ and λ so far.
struct MetricContender {
  Candidate base;
  Point point;
  double score = kInfinity;
  std::optional<HeldOut> held_out{};
  Merits merits{};
  std::vector<Candidate> tried{};
  std::vector<Trial> trials{};
};

// Steps are steered by the squared error of the embedding. Only the best under each metric is decoded.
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
      best = best_under(*search_.given, best, kInfinity);
    } else if (search_.holdout.prepare(search_.effort) && attempt(best, start_)) {
      take_trials(best);
      best = choose(std::move(best));
    }
    if (best.base.settings.metric == Metric::none) return {search_.best};
    if (search_.finer && search_.holdout.prepare(*search_.finer)) {
      best = {best.base, best.point};
      attempt(best, Point(best.point));
      improve(best);
      take_trials(best);
    }
    return {candidate_at(axes_, best.point, best.base), std::move(trials_)};
  }

 private:
  MetricContender choose(MetricContender best) {
    MetricContender last = best;
    for (const Metric metric : {Metric::relevance, Metric::full}) {
      last = best_under(metric, last, best.score);
      if (!(last.score < best.score)) continue;
      add_losses(best);
      add_losses(last);
      if (gains_beyond_noise(best.merits, last.merits, best.held_out.value().weights()) &&
          gain_lasts(best, last))
        best = last;
    }
    return best;
  }

  // A metric lends few rows what many would find for themselves, and may then only blur, as on pixels. So the
  // gain must also show on a quarter of the rows, and its trend in log n must hold up to the final fit.
  bool gain_lasts(const MetricContender& before, const MetricContender& after) const {
    constexpr std::size_t kFewer = 4;
    const double growth = search_.final_parts / static_cast<double>(search_.effort.parts);
    if (growth < 2 || !(after.score > 0)) return true;
    Effort fewer = search_.effort;
    fewer.parts /= kFewer;
    search_.holdout.prepare(fewer);
    const auto early =
        unless_refused([&] { return std::optional(std::log(measure(before).score / measure(after).score)); });
    search_.holdout.prepare(search_.effort);
    const double gain = std::log(before.score / after.score);
    if (!early) return true;
    return *early > 0 && gain + (gain - *early) * std::log(growth) / std::log(kFewer) > 0;
  }

  // The kernel of `last`, and those that are at their best with a metric. The two Laplacians are at theirs at
  // much the same steps.
  std::vector<MetricContender> contenders_under(Metric metric, const MetricContender& last) const {
    Candidate base = last.base;
    base.settings.metric = metric;
    const Family earlier = base.settings.kernel.family;
    std::vector<MetricContender> contenders;
    if (search_.keeps_kernel || base.settings.kernel.is_distance()) contenders.push_back({base, last.point});
    for (const Family family : {Family::matern, Family::gaussian}) {
      if (search_.keeps_kernel || family == earlier) continue;
      choose_family(family, base.settings.kernel);
      const bool is_alike = family == Family::matern && earlier == Family::laplacian;
      contenders.push_back({base, is_alike ? last.point : Point(axes_.size())});
    }
    return contenders;
  }

  // Small fits leave threads idle, so the contenders under L1 and those under L2 go side by side.
  static void in_two_lanes(std::span<MetricContender> contenders,
                           const std::function<void(MetricContender&)>& work) {
    std::vector<std::vector<MetricContender*>> lanes(2);
    for (MetricContender& contender : contenders)
      lanes[contender.base.settings.kernel.family == Family::laplacian ? 0 : 1].push_back(&contender);
    std::erase_if(lanes, [](const auto& lane) { return lane.empty(); });
    parallel_for(lanes.size(), [&](std::size_t lane) {
      for (MetricContender* const contender : lanes[lane]) work(*contender);
    });
  }

  MetricContender best_under(Metric metric, const MetricContender& last, double to_beat) {
    auto contenders = contenders_under(metric, last);
    in_two_lanes(contenders, [&](MetricContender& contender) { attempt(contender, Point(contender.point)); });
    std::ranges::stable_sort(contenders, {}, &MetricContender::score);
    to_beat = std::min(to_beat, contenders.front().score);
    const auto hopeless =
        std::stable_partition(contenders.begin(), contenders.end(), [&](const MetricContender& contender) {
          // A Gaussian kernel can be far from its best after a few steps of γ or λ, and the others cannot.
          const double hope = contender.base.settings.kernel.family == Family::gaussian ? 0.2 : 0.03;
          return !search_.is_dear && contender.score <= to_beat + hope * std::abs(to_beat);
        });
    in_two_lanes({contenders.begin(), hopeless}, [&](MetricContender& contender) { improve(contender); });
    for (MetricContender& contender : contenders) take_trials(contender);
    return std::ranges::min(contenders, {}, &MetricContender::score);
  }

  void take_trials(MetricContender& contender) {
    std::ranges::move(std::exchange(contender.trials, {}), std::back_inserter(trials_));
  }

  void improve(MetricContender& contender) const {
    descend(axes_, {.effort = {}, .stride = 2, .passes = 1}, false, contender.point,
            [&](const Point& point) { return attempt(contender, point); });
  }

  bool attempt(MetricContender& contender, const Point& point) const {
    constexpr double kLeastGain = 0.005;
    const Candidate candidate = candidate_at(axes_, point, contender.base);
    if (search_.deadline.has_passed() || std::ranges::count(contender.tried, candidate) > 0) return false;
    contender.tried.push_back(candidate);
    auto moved = unless_refused([&] { return std::optional(measure({contender.base, point})); });
    if (!moved) return false;
    contender.trials.push_back(moved->trials.front());
    if (!(moved->score + kLeastGain * std::abs(moved->score) < contender.score)) return false;
    moved->tried = std::move(contender.tried);
    moved->trials = std::move(contender.trials);
    contender = std::move(*moved);
    return true;
  }

  MetricContender measure(MetricContender contender) const {
    auto outcome = search_.holdout.fit(candidate_at(axes_, contender.point, contender.base), search_.anchor);
    HeldOut& held_out = contender.held_out.emplace(std::move(outcome.held_out.value()));
    Merits& merits = contender.merits;
    merits.repeats = held_out.repeats;
    if (has_weights(held_out.folds.front().model.value().record().link)) {
      const EmbeddingErrors errors = embedding_errors(held_out);
      merits.squares = error_products(errors, errors);
    } else {
      held_out.decode(search_.monitor);
      merits.losses = held_out.losses();
    }
    contender.score =
        weighted_mean(merits.squares.empty() ? merits.losses : merits.squares, held_out.weights());
    outcome.trial.score = contender.score;
    contender.trials = {outcome.trial};
    return contender;
  }

  // Unless decoding is too dear.
  void add_losses(MetricContender& contender) const {
    HeldOut& held_out = contender.held_out.value();
    const Model& model = held_out.folds.front().model.value();
    const bool is_dear = !sdk::has_parts(model.space()) &&
                         audited_decodes(model.space(), model.record().parts) < held_out.size();
    if (is_dear || !contender.merits.losses.empty()) return;
    held_out.decode(search_.monitor);
    contender.merits.losses = held_out.losses();
  }

  const MetricSearch& search_;
  std::vector<Axis> axes_;  // of γ and λ, if they are open
  Point start_;
  std::vector<Trial> trials_;
};

}  // namespace

MetricChoice search_metric(const MetricSearch& search) { return MetricSearcher(search).run(); }

}  // namespace bary
