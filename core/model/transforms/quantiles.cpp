// Puts ranks in place of skewed numbers, whose long tail would otherwise set their scale and crowd the rest
// together. A rank is given as its logit, so that the tails stay apart. The map is linear between some
// quantiles and logarithmic beyond them, so it keeps every two values in order. Of sparse rows it keeps 0
// too.
#include <bary/algebra/eigen.hpp>
#include <bary/data/variables.hpp>
#include <bary/model/archive.hpp>
#include <bary/model/transforms/entrywise.hpp>
#include <bary/model/transforms/quantiles.hpp>
#include <bary/sdk/random.hpp>

namespace bary {

// Through those corners, which ascend. Without any it is the identity.
struct RankCurve {
  std::vector<double> values{};
  std::vector<double> scores{};

  double operator()(double x) const {
    if (values.empty()) return x;
    const std::size_t above = std::ranges::upper_bound(values, x) - values.begin();
    const std::size_t right = std::clamp<std::size_t>(above, 1, values.size() - 1);
    double along = (x - values[right - 1]) / (values[right] - values[right - 1]);
    if (along < 0) along = -std::log1p(-along);
    if (along > 1) along = 1 + std::log(along);
    return std::lerp(scores[right - 1], scores[right], along);
  }
};

template <class A>
void serialize(A& archive, RankCurve& curve, unsigned /*version*/) {
  archive(curve.values, curve.scores);
  ByteReader::require(curve.values.size() == curve.scores.size() && curve.values.size() != 1);
}

namespace {

struct Quantiles final : Transform {
  std::string_view kind() const override { return "quantiles"; }
  void save(Writer& archive) const override { archive.write(curves); }
  Rows apply(const Rows& rows) const override {
    if (rows.width() < curves.size()) require_width(rows, curves.size());
    const auto keeps_zero = [](const RankCurve& curve) { return std::abs(curve(0)) < 1e-12; };
    return entrywise(
        rows, std::ranges::all_of(curves, keeps_zero),
        [own = std::span(curves)](std::size_t j, double x) { return j < own.size() ? own[j](x) : x; });
  }

  std::vector<RankCurve> curves;  // of each plain column
};

// Of the plain columns in a sample, each sorted; none if they are very many.
Matrix<double> sorted_sample(const Rows& plain) {
  constexpr std::size_t kSampleRows = 2000;
  constexpr std::size_t kMostColumns = 4096;
  if (plain.width() > kMostColumns) return {};
  Matrix<double> values =
      feature_values(plain.select(Random(0).subset(plain.size(), kSampleRows)), indices(plain.width()));
  parallel_for(values.rows(), [&](std::size_t j) { std::ranges::sort(values.row(j)); });
  return values;
}

// A column of few values, such as a flag, has no tail.
bool is_skewed(std::span<const double> sorted) {
  constexpr std::size_t kFewestValues = 10;
  std::size_t distinct = 1;
  for (std::size_t i = 1; i < sorted.size(); ++i) distinct += sorted[i] != sorted[i - 1] ? 1 : 0;
  if (distinct < kFewestValues) return false;
  const Eigen::ArrayXd deviations = as_row(sorted).transpose().array() - as_row(sorted).mean();
  return std::abs(deviations.cube().mean()) > std::pow(deviations.square().mean(), 1.5);
}

RankCurve curve_through(std::span<const double> sorted) {
  constexpr std::size_t kPieces = 32;
  RankCurve curve;
  for (std::size_t k = 0; k <= kPieces; ++k) {
    const double value = sorted[k * (sorted.size() - 1) / kPieces];
    if (k > 0 && value == curve.values.back()) continue;
    const auto [first, last] = std::equal_range(sorted.begin(), sorted.end(), value);
    const double ties = static_cast<double>(last - first);
    const double below = static_cast<double>(first - sorted.begin()) + ties / 2;
    const double above = static_cast<double>(sorted.end() - last) + ties / 2;
    const double margin = static_cast<double>(sorted.size()) / kPieces;  // which bounds the logit
    curve.values.push_back(value);
    curve.scores.push_back(std::log((below + margin) / (above + margin)));
  }
  return curve;
}

SharedTransform fit_quantiles(const TransformTask& task) {
  if (task.scale != Scale::ranks) return nullptr;
  const Matrix<double> sample = sorted_sample(plain_columns(task.rows, task.blocks));
  const auto quantiles = std::make_shared<Quantiles>();
  for (std::size_t j = 0; j < sample.rows(); ++j) {
    if (!is_skewed(sample.row(j))) continue;
    quantiles->curves.resize(j + 1);
    RankCurve& curve = quantiles->curves[j] = curve_through(sample.row(j));
    if (task.rows.sparse()) as_row(curve.scores).array() -= curve(0);
  }
  return quantiles->curves.empty() ? nullptr : quantiles;
}

SharedTransform load_quantiles(Reader& archive) {
  const auto quantiles = std::make_shared<Quantiles>();
  archive(quantiles->curves);
  return quantiles;
}

}  // namespace

bool has_skewed_column(const Rows& plain) {
  const Matrix<double> sample = sorted_sample(plain);
  return std::ranges::any_of(indices(sample.rows()), [&](std::size_t j) { return is_skewed(sample.row(j)); });
}

extern const TransformKind kQuantilesKind{"quantiles", Phase::tuned, fit_quantiles, load_quantiles};

}  // namespace bary
