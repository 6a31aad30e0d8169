#include <bary/confidence/evidence.hpp>

namespace bary {
namespace {

void for_each_place(Array& table, const std::function<void(std::span<double>)>& change) {
  const std::size_t labels = table.shape().columns;
  for (std::size_t first = 0; first < table.size(); first += labels) change({&table[first], labels});
}

void subtract_best(std::span<double> scores) {
  const double best = std::ranges::max(scores);
  for (double& score : scores) score = std::isinf(best) ? 0 : score - best;
}

void take_logarithms(std::span<double> probabilities) {
  for (double& p : probabilities) p = std::log(std::max(p, 1e-300));
}

void take_log_odds(std::span<double> probabilities) {
  constexpr double kLeast = 1e-15;
  for (double& p : probabilities) p = std::log(std::max(p, kLeast) / std::max(1 - p, kLeast));
}

// Where no class wins all its duels, the verdict need not have the best worst score. It is put first.
void lead_with(const Array& verdict, Array& evidence) {
  constexpr double kLead = 1e-3;
  const std::size_t labels = evidence.shape().columns;
  for (std::size_t first = 0; first < evidence.size(); first += labels) {
    const std::span own(&evidence[first], labels);
    const std::size_t winner =
        std::max_element(verdict.begin() + first, verdict.begin() + first + labels) - verdict.begin();
    if (&*std::ranges::max_element(own) != &evidence[winner])
      evidence[winner] = std::ranges::max(own) + kLead;
  }
}

}  // namespace

LabelEvidence::LabelEvidence(const Model& model)
    : model_(model), labels_(sdk::label_names(model.space(), model.record().target_names)) {
  if (model.record().link == Link::weights)
    embedding_ = embed_observed(model.space(), model.record().outputs, false);
}

sdk::Queries LabelEvidence::folds_of(const sdk::Queries& weights) const {
  sdk::Queries folds = weights;
  folds.width = embedding_.columns;
  folds.pull = [this, &weights](std::size_t query, std::span<const std::size_t> parts, double* out) {
    Matrix<double> alpha(parts.size(), weights.width);
    weights.pull(query, parts, alpha.span().data());
    const View<double> rows{out, parts.size(), embedding_.columns};
    std::fill_n(out, rows.rows * rows.columns, 0);
    for (std::size_t p = 0; p < rows.rows; ++p) {
      for (std::size_t i = 0; i < alpha.columns(); ++i) {
        for (std::size_t k = embedding_.starts[i]; k < embedding_.starts[i + 1]; ++k)
          rows(p, embedding_.indices[k]) += alpha(p, i) * embedding_.values[k];
      }
    }
  };
  return folds;
}

LabelEvidence::Tables LabelEvidence::of_batch(const sdk::Queries& queries) const {
  const Link link = model_.record().link;
  Tables tables = sdk::label_evidence(model_.space(), link == Link::weights ? folds_of(queries) : queries,
                                      labels_.size(), source_of(link), model_.record().shared);
  const bool exclusive = sdk::has_exclusive_labels(model_.space());
  if (has_weights(link) || (link == Link::scores && !exclusive)) return tables;
  for (Array& table : tables)
    for_each_place(table, link == Link::scores ? subtract_best : exclusive ? take_logarithms : take_log_odds);
  return tables;
}

LabelEvidence::Tables LabelEvidence::softened(const Dataset& data, double sharpness,
                                              const Monitor& monitor) const {
  Tables tables;
  model_.for_each_batch(data, sharpness, monitor, [&](std::size_t /*first*/, const sdk::Queries& queries) {
    std::ranges::move(of_batch(queries), std::back_inserter(tables));
  });
  return tables;
}

LabelEvidence::Tables LabelEvidence::of(const Dataset& data, const Monitor& monitor) const {
  Tables tables = softened(data, 1, monitor);
  if (!has_duels(model_.record().link) || !sdk::has_exclusive_labels(model_.space())) return tables;
  const Tables verdicts = softened(data, 0, monitor.muted());
  for (std::size_t i = 0; i < tables.size(); ++i) lead_with(verdicts[i], tables[i]);
  return tables;
}

std::pair<std::vector<Decoded>, LabelEvidence::Tables> LabelEvidence::with_predictions(
    const Dataset& data, const Monitor& monitor) const {
  const Link link = model_.record().link;
  if (has_contests(link) && is_margin(link)) return {model_.decode(data, monitor), of(data, monitor.muted())};
  Tables tables;
  auto decoded = model_.decode(data, monitor, [&](std::size_t /*first*/, const sdk::Queries& queries) {
    std::ranges::move(of_batch(queries), std::back_inserter(tables));
  });
  return {std::move(decoded), std::move(tables)};
}

}  // namespace bary
