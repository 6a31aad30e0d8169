#include "robust.hpp"

namespace bary::vector {
namespace {

// Of all the columns, unless the user has said. A wider fold costs more than the weights that it spares.
constexpr std::size_t kMostNodes = 1024;
constexpr std::size_t kFewestNodes = 64;  // of a column that folds
constexpr std::size_t kSurrogateNodes = 8;

double huber_slope(double r, double corner) { return std::clamp(r / corner, -1.0, 1.0); }
double cauchy_slope(double r, double corner) { return 2 / (r / corner + corner / r); }

// The pinball loss over all levels is the squared error of the distribution function, which is the rough part
// of φ.
double roughness_of(Loss loss) {
  if (loss == Loss::quantile) return 1;
  return loss == Loss::absolute ? sdk::Grid::kRough : sdk::Grid::kSmooth;
}

std::vector<Point> points_of(const sdk::Grid& grid, std::span<const double> weights) {
  std::vector<Point> points(weights.size());
  for (std::size_t k = 0; k < points.size(); ++k) points[k] = {grid.nodes()[k], weights[k]};
  return points;
}

}  // namespace

double Penalty::operator()(double error) const {
  if (loss == Loss::squared) return error * error;
  if (loss == Loss::absolute) return std::abs(error);
  if (loss == Loss::quantile) return std::abs(error) / 2;
  return loss == Loss::huber ? huber(error, scale) : cauchy(error, scale);
}

double Penalty::error_at(double penalty) const {
  constexpr double kLargestPower = 100;
  if (loss == Loss::squared) return std::sqrt(penalty);
  if (loss == Loss::absolute) return penalty;
  if (loss == Loss::quantile) return 2 * penalty;
  const double squares = 2 * penalty / (scale * scale);
  if (loss == Loss::huber) return scale * (squares <= 1 ? std::sqrt(squares) : (squares + 1) / 2);
  return scale * std::sqrt(std::expm1(std::min(squares, kLargestPower)));
}

void Penalty::decode(std::span<const Point> points, std::size_t column, Decoded& result) const {
  double& z = result.output[column];
  if (loss == Loss::cauchy) {
    const LocalMinimum found = cauchy_minimum(points, scale);
    z = found.at;
    result.verdict = weaker(result.verdict, found.converged ? Verdict::converged : Verdict::iteration_limit);
  } else {
    z = huber_minimum(points, scale);
  }
  for (const Point& point : points) result.objective += point.weight * (*this)(z - point.at);
}

Grids::Grids(Loss loss, std::optional<std::size_t> given_nodes)
    : loss_(loss),
      given_nodes_(given_nodes),
      wanted_(loss != Loss::squared && given_nodes != 0),
      folds_(wanted_) {}

void Grids::make_columns(std::size_t count) {
  if (!wanted_ || !columns_.empty()) return;
  const std::size_t affordable = std::min(kMostNodes / count, sdk::kUsualNodes);
  const sdk::Grid grid(
      {.nodes = given_nodes_.value_or(affordable < kFewestNodes ? kSurrogateNodes : affordable),
       .roughness = roughness_of(loss_)});
  columns_.assign(count, {grid});
}

void Grids::observe(std::span<const double> y) {
  make_columns(y.size());
  for (std::size_t j = 0; j < columns_.size(); ++j) columns_[j].grid.observe(y[j]);
}

void Grids::save(ByteWriter& state) const {
  state(!columns_.empty());
  for (const Column& column : columns_) column.grid.save(state);
}

void Grids::merge(ByteReader& state, std::size_t columns) {
  if (!state.read<bool>()) return;
  ByteReader::require(wanted_ && columns > 0);
  make_columns(columns);
  for (Column& column : columns_) column.grid.merge(state);
}

void Grids::freeze(std::span<const Penalty> penalties) {
  constexpr double kLeast = 0x1p-32;
  bool exact = true;
  width_ = 0;
  loss_per_square_ = 0;
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    auto& [grid, penalty, factor] = columns_[j];
    grid.freeze();
    ByteReader::require(!grid.empty());
    penalty = penalties[j];
    factor = std::fmax(std::fmin(grid.loss_per_square(penalty), 1e300), 1e-300);
    loss_per_square_ = std::max(loss_per_square_, factor);
    width_ += grid.width();
    exact = exact && grid.is_exact();
  }
  for (Column& column : columns_)
    column.factor = std::sqrt(std::max(column.factor / loss_per_square_, kLeast));
  const bool is_fine = given_nodes_ || columns_.size() * kFewestNodes <= kMostNodes;
  folds_ = !columns_.empty() && (is_fine || (exact && width_ <= kMostNodes));
}

std::optional<Layout> Grids::layout() const {
  if (!wanted_) return std::nullopt;
  return Layout{.width = width_, .exact = false, .gridded = folds_, .loss_per_square = loss_per_square_};
}

void Grids::embed(std::span<const double> y, std::span<double> phi) const {
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const auto& [grid, penalty, factor] = columns_[j];
    const std::span<double> own = phi.first(grid.width());
    if (!std::isnan(y[j])) grid.embed(y[j], own);
    for (double& value : own) value *= factor;
    phi = phi.subspan(own.size());
  }
}

std::vector<std::vector<double>> Grids::weights(const Folded& folded) const {
  ByteReader::require(!columns_.empty());
  std::vector<std::vector<double>> all;
  all.reserve(columns_.size());
  auto rest = folded.phi;
  for (const auto& [grid, penalty, factor] : columns_) {
    for (double& weight : all.emplace_back(grid.weights(rest, factor * folded.mass))) weight /= factor;
    rest = rest.subspan(grid.width());
  }
  return all;
}

double Grids::weighted_sum(const Folded& folded,
                           const std::function<double(std::size_t, double)>& loss) const {
  const auto all = weights(folded);
  double sum = 0;
  for (std::size_t j = 0; j < all.size(); ++j) {
    for (const Point& node : points_of(columns_[j].grid, all[j])) sum += node.weight * loss(j, node.at);
  }
  return sum;
}

std::vector<Distribution> Grids::distributions(const Folded& folded) const {
  const auto all = weights(folded);
  std::vector<Distribution> found;
  found.reserve(all.size());
  for (std::size_t j = 0; j < all.size(); ++j)
    found.emplace_back(points_of(columns_[j].grid, all[j]), &columns_[j].grid);
  return found;
}

Decoded Grids::decode(const Folded& folded) const {
  const auto all = weights(folded);
  Decoded result{Array::filled({1, columns_.size()})};
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const auto& [grid, penalty, factor] = columns_[j];
    penalty.decode(points_of(grid, all[j]), j, result);
    if (grid.is_exact()) continue;
    result.verdict = weaker(result.verdict, Verdict::approximate);
    double& z = result.output[j];
    z = loss_ == Loss::cauchy ? grid.refine(z, all[j], penalty.scale, cauchy_slope)
                              : grid.refine(z, all[j], penalty.scale, huber_slope);
  }
  return result;
}

}  // namespace bary::vector
