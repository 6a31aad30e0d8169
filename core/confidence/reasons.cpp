#include <unordered_map>

#include <bary/confidence/reasons.hpp>
#include <bary/tuning/search.hpp>

namespace bary {
namespace {

constexpr std::size_t kBatch = 256;  // rows, and the parts of one example

double quantile(std::vector<double> values, double share) {
  const auto at =
      values.begin() + static_cast<std::ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace

Explainer::Explainer(const Model& model, const Monitor& monitor) : model_(model) {
  const ModelRecord& record = model.record();
  const Rows& rows = record.held_rows();
  if (record.sources.of_row.empty())
    throw UsageError("this model does not know its training rows; `train` makes one that does");
  if (rows.size() < record.parts) {
    monitor.note(concat("the reasons are among the ", rows.size(), " of its ", record.parts,
                        " rows that the model holds; train with --keep-rows for all"));
  }
  if (!model.why_no_weights().empty()) {
    RidgeOptions options = record.options;
    options.lambda *= static_cast<double>(record.parts) / static_cast<double>(rows.size());
    options.centers =
        rows.size() > kBlockRows && !has_primal_form(rows, options.kernel) ? kBlockRows / 2 : kAutoCenters;
    options.precision = Precision::automatic;
    stand_in_.emplace(rows, In<double>(), options, monitor.muted());
    if (rows.size() == record.parts)
      monitor.note("this model has no weight for each example; those of ridge with its kernel stand in");
  }
  if (record.options.kernel.family == Family::precomputed) return;

  // Rows in a series have near copies, so the horizon is set by the fifth neighbour.
  Kernel wide = contender_for(rows, Family::gaussian, record.options.scale, {}).origin.kernel;
  wide.gamma *= 1e-4;
  ruler_.emplace(Basis::make(wide, record.options.scale, rows, rows));
  const Rows sample = rows.select(Random(0).subset(rows.size(), 2 * kBatch));
  horizon_ = 1.5 * quantile(distances(sample, std::min<std::size_t>(5, rows.size() - 1)), 0.99) + 1e-7;
}

Matrix<double> Explainer::weights(const Rows& queries) const {
  if (!stand_in_) return model_.weights(queries);
  Matrix<double> alpha(queries.size(), model_.record().held_rows().size());
  stand_in_->weights(queries, 0, alpha.view());
  return alpha;
}

std::vector<double> Explainer::distances(const Rows& queries, std::size_t rank) const {
  std::vector<double> found(queries.size());
  if (!ruler_) return found;
  Matrix<double> kernel(queries.size(), ruler_->size());
  ruler_->fill(queries, 0, kernel.view());
  for (std::size_t i = 0; i < found.size(); ++i) {
    const auto row = kernel.row(i);
    std::ranges::nth_element(row, row.begin() + static_cast<std::ptrdiff_t>(rank), std::greater());
    found[i] = std::sqrt(std::max(-std::log(row[rank]), 0.0));
  }
  return found;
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
          sdk::part_features(space, data.inputs[first], pick(parts, Random(0).subset(parts.size(), kBatch)));
      const Rows rows = stack_features(space, {&features, 1});
      found.push_back(parts.empty() ? Explanation() : summarise(weights(rows), distances(rows, 0), count));
      continue;
    }
    const Rows rows = data.features.select(indices(std::min(kBatch, data.size() - first), first));
    const Matrix<double> alpha = weights(rows);
    const auto nearest = distances(rows, 0);
    for (std::size_t i = 0; i < rows.size(); ++i)
      found.push_back(summarise(alpha.view().slice(i, 1), {&nearest[i], 1}, count));
  }
  return found;
}

void keep_sources(ModelRecord& record, const Dataset& data, const Parts& parts, bool all, bool named) {
  constexpr double kFewEntries = 1 << 17;
  constexpr std::size_t kFewestRows = 100;
  const Rows& rows = parts.rows;
  const auto few = std::max(
      kFewestRows,
      static_cast<std::size_t>(kFewEntries / (rows.density() * static_cast<double>(rows.width()) + 1)));
  const std::size_t held = record.held_rows().size();
  if (held < rows.size() && (all || rows.size() <= few)) {
    record.rows = rows.owned();
  } else if (held == 0) {
    record.rows = rows.select(Random(0).subset(rows.size(), few));
  }

  const Rows& kept = record.held_rows();
  std::unordered_map<std::size_t, std::size_t> positions;  // in `rows`, by origin
  for (std::size_t i = 0; i < rows.origins().size(); ++i) positions[rows.origin(i)] = i;
  std::unordered_map<std::size_t, std::uint32_t> seen;
  Sources& sources = record.sources;
  for (std::size_t k = 0; k < kept.size(); ++k) {
    const std::size_t row = positions.empty() ? kept.origin(k) : positions.at(kept.origin(k));
    const std::size_t example = parts.examples.empty() ? row : parts.examples[row];
    const auto [entry, fresh] = seen.emplace(example, seen.size());
    sources.of_row.push_back(entry->second);
    if (fresh) sources.numbers.push_back(data.origin(example));
    if (!fresh || !named) continue;
    const std::string place = data.where(example);
    sources.names.push_back(
        place.substr(place.rfind('/') + 1));  // a model tells nothing of the user's folders
  }
}

}  // namespace bary
