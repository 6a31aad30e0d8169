#include <bary/confidence/curve_fit.hpp>
#include <bary/confidence/evidence.hpp>
#include <bary/confidence/probabilities.hpp>
#include <bary/tuning/copies.hpp>

namespace bary {
namespace {

void add_fold(const HeldOut::Fold& fold, const Model& whole,
              const std::map<std::string, std::size_t>& positions, const Monitor& monitor, CurveFit& fit) {
  const Space& space = fold.examples.space;
  const sdk::Names names = sdk::label_names(space, whole.record().target_names);
  std::vector<Array> tables;
  if (fold.folded.rows() > 0) {
    auto queries = sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns());
    queries.inputs = fold.examples.data.inputs;
    tables = sdk::label_evidence(space, queries, names.size(), EvidenceSource::fold);
  } else if (fold.model) {
    tables = LabelEvidence(*fold.model).of(fold.examples.data, monitor);
  }
  // A fold may lack a rare label, and so number the others differently.
  std::vector<std::size_t> in_whole;
  in_whole.reserve(names.size());
  for (const std::string& name : names) in_whole.push_back(positions.contains(name) ? positions.at(name) : 0);

  const auto truths = sdk::labels_of(space, fold.examples.outputs, names.size());
  const bool exclusive = sdk::has_exclusive_labels(space);
  const std::vector<double> weights = merged_weights(fold.examples.data);  // a copy is no further witness
  for (std::size_t i = 0; i < tables.size(); ++i) {
    if (weights[i] == 0) continue;
    const View<const double> places{tables[i].data(), tables[i].shape().rows, names.size()};
    if (exclusive && truths[i].size() != places.rows)
      throw sdk::plugin_fault(space.plugin(), "gave evidence for other places than the truth has");
    for (std::size_t p = 0; p < places.rows; ++p) {
      fit.add(places.row(p), in_whole, exclusive ? std::span(truths[i]).subspan(p, 1) : std::span(truths[i]),
              weights[i]);
    }
  }
}

void normalise(std::span<double> log_weights) {
  const double top = std::ranges::max(log_weights);
  double sum = 0;
  for (double& value : log_weights) {
    value = value == top ? 1 : std::exp(value - top);
    sum += value;
  }
  for (double& value : log_weights) value /= sum;
}

}  // namespace

std::optional<ProbabilityCurve> fit_probabilities(const HeldOut& held_out, const Model& model,
                                                  const Monitor& monitor) {
  const sdk::Names names = sdk::label_names(model.space(), model.record().target_names);
  std::map<std::string, std::size_t> positions;
  for (std::size_t k = 0; k < names.size(); ++k) positions[names[k]] = k;
  CurveFit fit(names.size(), sdk::has_exclusive_labels(model.space()));
  for (const HeldOut::Fold& fold : held_out.folds) add_fold(fold, model, positions, monitor, fit);
  return fit.solve();
}

Array probabilities_of(const Model& model, Array evidence) {
  constexpr double kLeastShare = 1e-6;
  const ModelRecord& record = model.record();
  const bool exclusive = sdk::has_exclusive_labels(model.space());
  const std::size_t labels = evidence.shape().columns;
  if (record.estimate && record.estimate->probabilities) {
    const ProbabilityCurve& curve = *record.estimate->probabilities;
    ByteReader::require(exclusive || curve.offsets.size() == labels);
    const BrokenLine line(curve.knots, curve.slopes);
    for (std::size_t k = 0; k < evidence.size(); ++k)
      evidence[k] = line(evidence[k]) + (exclusive ? 0 : curve.offsets[k % labels]);
  } else if (has_weights(record.link)) {
    for (double& share : evidence)
      share = std::log(std::max(share, kLeastShare) / (exclusive ? 1 : std::max(1 - share, kLeastShare)));
  }
  if (exclusive) {
    for (std::size_t first = 0; first < evidence.size(); first += labels)
      normalise({&evidence[first], labels});
  } else {
    for (double& odds : evidence) odds = logistic(odds);
  }
  return evidence;
}

}  // namespace bary
