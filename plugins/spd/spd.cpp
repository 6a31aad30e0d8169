// Symmetric positive definite matrices. An output is all d² entries, whichever of them the files hold.
#include <algorithm>
#include <cmath>

#include <bary/sdk/support.hpp>
#include <bary/space.hpp>

#include "cone.hpp"

namespace bary::spd {
namespace {

double distance(Entries a, Entries b) { return std::sqrt(sdk::squared_distance(a, b)); }

void symmetrise(sdk::Point& matrix) {
  constexpr double kRounding = 1e-5;  // of single precision, or of six printed digits
  const std::size_t side = side_of(matrix.size());
  for (std::size_t i = 0; i < side; ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      double& above = matrix[j * side + i];
      double& below = matrix[i * side + j];
      const double scale =
          std::sqrt(std::abs(matrix[i * side + i])) * std::sqrt(std::abs(matrix[j * side + j]));
      if (std::abs(above - below) > kRounding * scale) {
        throw InputError(concat("the matrix is not symmetric: the entry (", j + 1, ", ", i + 1, ") is ",
                                above, " and (", i + 1, ", ", j + 1, ") is ", below,
                                "; if the columns hold one triangle, set entries=upper or entries=lower"));
      }
      above = below = above / 2 + below / 2;
    }
  }
}

void require_positive_definite(Entries matrix) {
  const auto spectrum = eigenvalues(matrix);
  if (!(spectrum.front() > std::abs(spectrum.back()) / kWorstCondition)) {
    throw InputError(concat("the matrix is not positive definite: its eigenvalues run from ",
                            spectrum.front(), " to ", spectrum.back(),
                            "; correct it, or add a small number to its diagonal"));
  }
  if (spectrum.back() > 1e140 || spectrum.front() < 1e-140) {
    throw InputError("the matrix has eigenvalues outside 1e-140 to 1e140; express it in other units");
  }
}

class Spd {
 public:
  static constexpr sdk::About about{.name = "spd",
                                    .summary = "covariances and other symmetric positive definite matrices"};
  static constexpr std::array options{
      sdk::choice("loss", "affine|log-euclidean", "affine",
                  "the squared affine-invariant distance, or that between the logarithms (fastest)"),
      sdk::choice("entries", "full|upper|lower", "full",
                  "the target columns hold the whole matrix or one triangle, row by row"),
      sdk::integer("starts", "1", "how many training outputs a descent also starts from")};

  explicit Spd(const sdk::Settings& settings)
      : host_(settings.host()),
        affine_(settings.text("loss") == "affine"),
        stored_(settings.choice<Stored>("entries")),
        starts_(sdk::count_of_starts(settings)) {}

  void observe(CellsView target) {
    if (side_ == 0) side_ = side_for(target.size());
    read(target);
  }
  void save(ByteWriter& state) const { state(side_); }
  void merge(ByteReader& state) {
    constexpr std::size_t kLargestSide = 1 << 15;
    const auto side = state.read<std::size_t>();
    ByteReader::require(side <= kLargestSide && (side == 0 || side_ == 0 || side == side_));
    side_ = std::max(side_, side);
  }
  void freeze() const {
    if (side_ == 0) throw InputError("there are no targets to learn from");
  }

  Array read(CellsView target) const {
    target.expect(columns_for(side_), concat("a ", side_, "x", side_, " matrix"));
    sdk::Point matrix(side_ * side_);
    std::size_t column = 0;
    for_each_stored(side_, [&](std::size_t i, std::size_t j) {
      matrix[i * side_ + j] = target.number(column++);
      if (stored_ != Stored::full) matrix[j * side_ + i] = matrix[i * side_ + j];
    });
    symmetrise(matrix);
    require_positive_definite(matrix);
    return matrix;
  }
  Cells write(ArrayView output) const {
    const std::size_t side = side_of(output.size());
    ByteReader::require(side * side == output.size());
    Cells cells;
    for_each_stored(side, [&](std::size_t i, std::size_t j) { cells.add(output[i * side + j]); });
    return cells;
  }

  double loss(ArrayView z, ArrayView y) const {
    if (affine_) return squared_affine_distance(z.span(), y.span());
    return sdk::squared_distance(logarithm(z.span()), logarithm(y.span()));
  }

  struct Cache {
    sdk::Support support;
    std::vector<sdk::Point> logarithms;  // of its points
  };
  bool decodes_weights() const { return affine_; }
  Cache bind(std::span<const ArrayView> outputs) const {
    constexpr std::size_t kLandmarks = 8;
    Cache cache{{sdk::points_of(outputs), squared_affine_distance, starts_ == 0 ? 0 : kLandmarks}, {}};
    for (const sdk::Point& matrix : cache.support.points()) cache.logarithms.push_back(logarithm(matrix));
    return cache;
  }
  Decoded decode(const Cache& cache, std::span<const double> weights) const {
    const auto& matrices = cache.support.points();
    const std::vector<double> pooled = cache.support.pool(weights);
    const double mass = std::reduce(pooled.begin(), pooled.end());
    sdk::require_positive_mass(mass);
    const AffineObjective objective(matrices, pooled);
    const sdk::DescentOptions descent{
        .resolution = 1e-13 * static_cast<double>(side_) * sdk::absolute_sum(pooled),
        .curvature = 2 * mass,
        .longest_step = 8};
    sdk::Descended best;
    const auto descend_from = [&](Entries matrix) {
      host_.stop_if_cancelled();
      best.keep_better(sdk::descend(objective, AffineObjective::factor_of(matrix), descent),
                       descent.resolution);
    };
    sdk::Point mean = sdk::weighted_sum(cache.logarithms, pooled);
    sdk::scale_by(mean, 1 / mass);
    descend_from(exponential(mean).matrix);
    for (const std::size_t k : cache.support.best(pooled, starts_)) descend_from(matrices[k]);

    sdk::Point z = AffineObjective::matrix_of(best.point);
    Exponential safe = exponential(logarithm(z));
    if (!safe.floored) return {std::move(z), best.value, best.verdict};
    sdk::Point unused(z.size());
    const double value = objective.evaluate(AffineObjective::factor_of(safe.matrix), unused);
    return {std::move(safe.matrix), value, Verdict::heuristic};
  }

  // φ(Y) is a triangle of log Y, with √2 on the entries that stand for two. For the affine loss it is a
  // surrogate, which is exact on matrices that commute.
  std::optional<Layout> layout() const { return Layout{.width = side_ * (side_ + 1) / 2, .exact = !affine_}; }
  double embed(ArrayView y, std::span<double> phi) const {
    const sdk::Point log = logarithm(y.span());
    for_each_embedded([&](std::size_t k, std::size_t i, std::size_t j, double factor) {
      phi[k] = factor * log[i * side_ + j];
    });
    return sdk::dot(phi, phi);
  }
  Decoded decode(const Folded& folded) const {
    sdk::require_positive_mass(folded.mass);
    sdk::Point mean(side_ * side_);
    for_each_embedded([&](std::size_t k, std::size_t i, std::size_t j, double factor) {
      mean[i * side_ + j] = mean[j * side_ + i] = folded.phi[k] / (factor * folded.mass);
    });
    Exponential z = exponential(mean);
    const double moved = z.floored ? distance(logarithm(z.matrix), mean) : 0;
    return {std::move(z.matrix), folded.offset + folded.mass * (moved * moved - sdk::dot(mean, mean)),
            affine_ || z.floored ? Verdict::heuristic : Verdict::exact};
  }

  static std::size_t counters() { return 4; }
  static void count(ArrayView z, ArrayView y, std::span<double> totals) {
    totals[0] += 1;
    totals[1] += std::sqrt(squared_affine_distance(z.span(), y.span()));
    totals[2] += distance(logarithm(z.span()), logarithm(y.span()));
    totals[3] += distance(z.span(), y.span());
  }
  static Metrics finish(std::span<const double> totals) {
    return {{"geodesic_error", totals[1] / totals[0]},
            {"log_euclidean_error", totals[2] / totals[0]},
            {"frobenius_error", totals[3] / totals[0]}};
  }

  Sample sample(Random& random) const {
    sdk::Point log(9);
    for (double& entry : log) entry = 0.6 * random.normal();
    AffineObjective::confine(log, log);
    return {.target = write(Array(exponential(log).matrix))};
  }

  Traits traits() const {
    const double decomposition = 1000 + 15 * std::pow(side_, 3);
    return {.decode_cost = decomposition * (affine_ ? 10 * static_cast<double>(1 + starts_) : 3),
            .headline = "misses by a geodesic distance of {geodesic_error} on average"};
  }

 private:
  enum class Stored { full, upper, lower };

  std::size_t columns_for(std::size_t side) const {
    return stored_ == Stored::full ? side * side : side * (side + 1) / 2;
  }

  std::size_t side_for(std::size_t columns) const {
    std::size_t side = 1;
    while (columns_for(side) < columns) ++side;
    if (columns_for(side) == columns) return side;
    throw InputError(
        concat("the target has ", columns, " columns, but ",
               stored_ == Stored::full
                   ? "a matrix has 4, 9, 16, ...; for one triangle, set entries=upper or entries=lower"
                   : "a triangle has 3, 6, 10, ...; for the whole matrix, set entries=full"));
  }

  // visit(row, column), in the order of the target columns.
  template <class Visit>
  void for_each_stored(std::size_t side, Visit&& visit) const {
    for (std::size_t i = 0; i < side; ++i) {
      const std::size_t end = stored_ == Stored::lower ? i + 1 : side;
      for (std::size_t j = stored_ == Stored::upper ? i : 0; j < end; ++j) visit(i, j);
    }
  }

  // visit(position in φ, row, column, factor)
  template <class Visit>
  void for_each_embedded(Visit&& visit) const {
    for (std::size_t i = 0, k = 0; i < side_; ++i) {
      for (std::size_t j = 0; j <= i; ++j) visit(k++, i, j, i == j ? 1 : std::numbers::sqrt2);
    }
  }

  sdk::Host host_;
  bool affine_;
  Stored stored_;
  std::size_t starts_;
  std::size_t side_ = 0;
};

}  // namespace
}  // namespace bary::spd

BARY_EXPORT_SPACE(bary::spd::Spd)
