#include <bary/confidence/reasons.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/model/predictors/ridge_weights.hpp>

namespace bary {
namespace {

constexpr std::size_t kBatch = 256;  // rows, and the parts of one example

double quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

// From the distances of some held rows to all, of which the least is to themselves. Rows in a series have
// near copies, so the fifth neighbour sets the scale. But among many dimensions, as of a text, even the most
// foreign query is less than 1.5 times as far; there it is enough to be lonelier than nearly every held row.
double horizon_of(Matrix<double> distances) {
  constexpr double kNearlyAll = 0.99;
  constexpr std::size_t kFewestForTail = 200;
  const std::size_t rank = std::min<std::size_t>(5, distances.columns() - 1);
  std::vector<double> fifths;
  std::vector<double> firsts;  // that are no copies
  std::vector<double> medians;
  for (std::size_t i = 0; i < distances.rows(); ++i) {
    const auto row = distances.row(i);
    medians.push_back(quantile({row.begin(), row.end()}, 0.5));
    std::ranges::partial_sort(row, row.begin() + static_cast<std::ptrdiff_t>(rank + 1));
    fifths.push_back(row[rank]);
    firsts.push_back(*std::ranges::lower_bound(row.first(rank + 1), row[rank] / 2));
  }
  const double among_few = 1.5 * quantile(fifths, kNearlyAll) + 1e-7;
  if (distances.rows() < kFewestForTail) return among_few;
  const double among_many = std::max(quantile(firsts, kNearlyAll), 0.75 * quantile(medians, 0.5));
  return std::min(among_few, among_many + 1e-7);
}

// With the model's kernel and nλ.
SharedPredictor stand_in(const ModelRecord& record, const Rows& rows) {
  constexpr std::size_t kCentres = 2048;
  const Settings& settings = record.settings;
  const double ridge = settings.lambda ? *settings.lambda * static_cast<double>(record.parts)
                                       : typical_square(settings.kernel, rows, false) / 8;
  const bool many = rows.size() > 2 * kCentres && !has_primal_form(rows, settings.kernel);
  const RidgeOptions options{.kernel = settings.kernel,
                             .lambda = ridge / static_cast<double>(rows.size()),
                             .intercept = settings.intercept,
                             .centers = many ? kCentres : kAutoCenters,
                             .seed = record.space.seed};
  return ridge_weights(rows, record.row_weights, {.options = options, .even_remainder = true});
}

}  // namespace

Explainer::Explainer(const Model& model, const Monitor& monitor) : model_(model) {
  const ModelRecord& record = model.record();
  const Rows rows = record.held_rows();
  if (rows.size() == 0)
    throw UsageError("this model holds no training rows to explain by; train it again with --keep-rows");
  if (record.sources.of_row.empty())
    throw UsageError("this model does not know its training rows; `train` makes one that does");
  if (rows.size() < record.parts) {
    monitor.note(concat("the reasons are among the ", rows.size(), " of its ", record.parts,
                        " rows that the model holds; train with --keep-rows for all"));
  }
  const bool has_own = model.why_no_weights().empty();
  weights_ = has_own ? record.predictor->weights(rows, record.row_weights) : stand_in(record, rows);
  if (!has_own && rows.size() == record.parts)
    monitor.note("this model has no weight for each example; those of ridge with its kernel stand in");
  if (record.settings.kernel.family == Family::precomputed) return;

  ruler_.emplace(Basis{{Family::gaussian, 1e-4 / typical_distance(Family::gaussian, rows)}, rows});
  horizon_ = horizon_of(distances(rows.select(Random(0).subset(rows.size(), 2 * kBatch))));
}

Matrix<double> Explainer::weights(const Rows& queries) const {
  Matrix<double> alpha(queries.size(), weights_->width());
  weights_->evaluate(queries, alpha.view());
  return alpha;
}

Matrix<double> Explainer::distances(const Rows& queries) const {
  Matrix<double> found(queries.size(), ruler_.value().size());
  ruler_->fill(queries, 0, found.view());
  for (double& value : found.span()) value = std::sqrt(std::max(-std::log(value), 0.0));
  return found;
}

std::vector<double> Explainer::nearest(const Rows& queries) const {
  std::vector<double> least(queries.size());
  if (!ruler_) return least;
  const Matrix<double> all = distances(queries);
  for (std::size_t i = 0; i < least.size(); ++i) least[i] = std::ranges::min(all.row(i));
  return least;
}

Explanation Explainer::summarise(In<double> weights, std::span<const double> distances,
                                 std::size_t count) const {
  const Sources& sources = model_.record().sources;
  std::vector<double> sums(sources.numbers.size());
  for (std::size_t i = 0; i < weights.rows; ++i) {
    for (std::size_t j = 0; j < weights.columns; ++j)
      sums[sources.of_row[j]] += weights(i, j) / static_cast<double>(weights.rows);
  }
  auto order = indices(sums.size());
  count = std::min(count, order.size());
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(count), {},
                            [&](std::size_t k) { return std::pair(-sums[k], k); });
  Explanation explanation{.far = quantile({distances.begin(), distances.end()}, 0.5) > horizon_};
  for (const std::size_t k : std::span(order).first(count))
    explanation.reasons.push_back({sources.numbers[k],
                                   sources.names.empty() ? concat(sources.numbers[k] + 1) : sources.names[k],
                                   sums[k]});
  return explanation;
}

std::vector<Explanation> Explainer::explain(const Dataset& data, std::span<const Decoded> predictions,
                                            std::size_t count) const {
  const Space& space = model_.space();
  std::vector<Explanation> found;
  while (found.size() < data.size()) {
    space.host().stop_if_cancelled();
    const std::size_t first = found.size();
    if (sdk::has_parts(space)) {
      const auto parts = sdk::list_parts(space, data.inputs[first], predictions[first].output).parts;
      const Features features =
          features_of_parts(space, data, first, pick(parts, Random(0).subset(parts.size(), kBatch)));
      found.emplace_back();
      if (parts.empty()) continue;
      const Rows rows = transformed(model_.record().transforms, stack_features(space, {&features, 1}));
      found.back() = summarise(weights(rows), nearest(rows), count);
      continue;
    }
    const Rows rows = transformed(model_.record().transforms, data.features.slice(first, kBatch));
    const Matrix<double> alpha = weights(rows);
    const auto gaps = nearest(rows);
    for (std::size_t i = 0; i < rows.size(); ++i)
      found.push_back(summarise(alpha.view().slice(i, 1), {&gaps[i], 1}, count));
  }
  return found;
}

Sources sources_of(const ModelRecord& record, const Dataset& data, const Parts& parts, bool named) {
  const auto rows = positions_in(parts.rows, record.held_rows());
  return Sources::of(parts.examples.empty() ? rows : pick(parts.examples, rows), [&](std::size_t example) {
    const std::string place = named ? data.where(example) : "";
    return std::pair(data.origin(example), place.substr(place.rfind('/') + 1));  // without the user's folders
  });
}

}  // namespace bary
