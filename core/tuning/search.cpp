#include <bary/sdk/random.hpp>
#include <bary/sdk/text.hpp>
#include <bary/tuning/search.hpp>
#include <bary/weights/factor.hpp>

namespace bary {
namespace {

using Point = Contender::Point;

Matrix<double> gram_of(const Kernel& kernel, const Scaling& scaling, const Rows& rows) {
  Matrix<double> gram(rows.size(), rows.size());
  Blocks<double>({kernel, scaling, rows}).gram(gram.view());
  return gram;
}

// The median over pairs of different rows, of the distance that γ multiplies; 1 if all rows are equal.
double typical_distance(Family family, const Scaling& scaling, const Rows& rows) {
  std::vector<std::vector<std::pair<std::size_t, double>>> entries(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [&](std::size_t j, double x) { entries[i].emplace_back(j, scaling(j, x)); });
  }
  std::vector<double> distances;
  for (std::size_t pair = 0; pair < 4 * rows.size(); ++pair) {
    const std::size_t i = pair % rows.size();
    const auto& a = entries[i];
    const auto& b = entries[(i + 1 + pair * 7919 % rows.size()) % rows.size()];
    double sum = 0;
    for (auto p = a.begin(), q = b.begin(); p != a.end() || q != b.end();) {
      const bool left = q == b.end() || (p != a.end() && p->first <= q->first);
      const bool right = p == a.end() || (q != b.end() && q->first <= p->first);
      const double gap = (left ? (p++)->second : 0) - (right ? (q++)->second : 0);
      sum += family == Family::laplacian ? std::abs(gap) : gap * gap;
    }
    if (sum > 0 && std::isfinite(1 / sum))
      distances.push_back(family == Family::matern ? std::sqrt(sum) : sum);
  }
  if (distances.empty()) return 1;
  const auto middle = distances.begin() + static_cast<std::ptrdiff_t>(distances.size() / 2);
  std::nth_element(distances.begin(), middle, distances.end());
  return std::min(*middle, 1e300);
}

// A wider kernel wants a smaller ridge, so one diagonal is among the directions.
std::vector<Point> neighbours(const Contender& contender, int step) {
  std::vector<Point> points;
  for (const auto& [dx, dy] : std::array<Point, 6>{{{1, 0}, {-1, 0}, {0, 1}, {0, -1}, {1, 1}, {-1, -1}}}) {
    if ((dx != 0 && !contender.tunes_gamma) || (dy != 0 && !contender.tunes_ridge)) continue;
    const Point point{contender.best.first + step * dx, contender.best.second + step * dy};
    if (std::abs(point.first) <= 32 && point.second >= -24 && point.second <= 20) points.push_back(point);
  }
  return points;
}

// Scores those of each contender's points that have no score. False if the scorer has stopped.
bool visit(std::vector<Contender>& contenders, const std::vector<std::vector<Point>>& points,
           const Scorer& scorer) {
  std::vector<Candidate> batch;
  std::vector<double*> slots;
  for (std::size_t c = 0; c < contenders.size(); ++c) {
    for (const Point& point : points[c]) {
      const auto [entry, fresh] = contenders[c].scores.emplace(point, kInfinity);
      if (!fresh) continue;
      batch.push_back(contenders[c].at(point));
      slots.push_back(&entry->second);
    }
  }
  const auto scores = scorer(batch);
  for (std::size_t k = 0; k < scores.size(); ++k) *slots[k] = scores[k];
  return scores.size() == batch.size();
}

}  // namespace

std::vector<Family> families_for(const TrainOptions& options) {
  if (options.kernel || options.gamma) return {options.kernel.value_or(Family::gaussian)};
  return {Family::gaussian, Family::laplacian, Family::linear};
}

std::vector<Scale> scales_for(const Problem& problem, const TrainOptions& options) {
  const Rows& rows = problem.data.features;
  if (options.scale) return {*options.scale};
  if (options.kernel == Family::precomputed || (rows.sparse() && rows.width() > kWidestScaled))
    return {Scale::none};
  const char* hint = problem.space.traits().scale;
  if (hint != nullptr) return {hint == name_of(Scale::standard) ? Scale::standard : Scale::none};
  return {Scale::standard, Scale::none};
}

RidgeOptions settings_for(const Candidate& candidate, std::size_t count, const TrainOptions& options) {
  RidgeOptions settings = options.fixed;
  settings.kernel = candidate.kernel;
  settings.scale = candidate.scale;
  settings.lambda = options.lambda.value_or(candidate.ridge / static_cast<double>(count));
  return settings;
}

Contender contender_for(const Rows& rows, Family family, Scale scale, const TrainOptions& options) {
  const auto n = static_cast<double>(rows.size());
  const auto lambda = options.lambda_from_theory ? std::optional(1 / std::sqrt(n)) : options.lambda;
  Candidate given{options.fixed.kernel, scale, n * lambda.value_or(1)};
  Kernel& kernel = given.kernel;
  kernel.family = family;
  kernel.gamma = options.gamma.value_or(1);
  const bool tunes_gamma = !options.gamma && kernel.has_gamma();
  const bool tunes_ridge = !lambda;

  const Rows many = rows.select(Random(options.fixed.seed).subset(rows.size(), 2000));
  const Rows sample = many.select(Random(0).subset(many.size(), 200));
  const Scaling scaling = Basis::make(kernel, scale, many, {}).scaling;
  if (tunes_gamma && kernel.is_distance()) {
    kernel.gamma = 1 / typical_distance(kernel.family, scaling, sample);
  } else if (tunes_gamma) {
    kernel.gamma = 1 / mean_diagonal(gram_of({.family = Family::linear}, scaling, sample).view());
  }
  if (tunes_ridge) given.ridge = mean_diagonal(gram_of(kernel, scaling, sample).view()) / 8;
  return {given, tunes_gamma, tunes_ridge};
}

Candidate Contender::at(Point point) const {
  Candidate candidate = origin;
  candidate.kernel.gamma *= std::exp2(point.first / 2.0);
  candidate.ridge *= std::exp2(point.second);
  return candidate;
}

void descend(std::vector<Contender>& contenders, int step, int moves, const Scorer& scorer) {
  constexpr double kGain = 0.998;  // a smaller one is noise, and would drift along plateaus
  std::vector<std::vector<Point>> points;
  points.reserve(contenders.size());
  for (const Contender& contender : contenders) points.push_back({contender.best});
  bool going = visit(contenders, points, scorer);
  for (int move = 0; move < moves && going; ++move) {
    for (std::size_t c = 0; c < contenders.size(); ++c) points[c] = neighbours(contenders[c], step);
    going = visit(contenders, points, scorer);
    for (std::size_t c = 0; c < contenders.size(); ++c) {
      double bar = kGain * contenders[c].score();
      for (const Point& point : points[c]) {
        if (contenders[c].scores[point] >= bar) continue;
        bar = contenders[c].scores[point];
        contenders[c].best = point;
      }
    }
  }
  std::stable_sort(contenders.begin(), contenders.end(),
                   [](const Contender& a, const Contender& b) { return a.score() < b.score(); });
}

}  // namespace bary
