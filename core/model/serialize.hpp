// The fields of a model file, in order, with what must hold among them. To add a field: append it, raise the
// class's BOOST_CLASS_VERSION, and transfer it only from that version on.
#pragma once

#include <bary/model/archive.hpp>
#include <bary/model/record.hpp>

BOOST_CLASS_VERSION(bary::Calibration, 1)
BOOST_CLASS_VERSION(bary::Estimate, 2)
BOOST_CLASS_VERSION(bary::Kernel, 1)
BOOST_CLASS_VERSION(bary::ModelRecord, 1)
BOOST_CLASS_VERSION(bary::RidgeOptions, 1)
BOOST_CLASS_VERSION(bary::RiskCurve, 1)
BOOST_CLASS_VERSION(bary::Setting, 1)
BOOST_CLASS_VERSION(bary::Settings, 2)
BOOST_CLASS_VERSION(bary::Trial, 1)

namespace bary {

inline void require_weights(RowWeights weights, std::size_t rows) {
  ByteReader::require(weights.empty() || weights.size() == rows);
  for (const double weight : weights) ByteReader::require(weight > 0 && weight < kInfinity);
}

namespace sdk {
template <class A>
void serialize(A& archive, State& state, unsigned /*version*/) {
  archive(state.version, state.bytes);
}
}  // namespace sdk

template <class A>
void serialize(A& archive, Setting& setting, unsigned version) {
  archive(setting.value, setting.contents);
  if (version >= 1) {
    archive(setting.version);
  } else {
    setting.version = 0;
  }
}

template <class A>
void serialize(A& archive, SpaceRecord& space, unsigned /*version*/) {
  archive(space.name, space.version, space.settings, space.state, space.seed);
}

template <class A>
void serialize(A& archive, Shape& shape, unsigned /*version*/) {
  archive(shape.rows, shape.columns, shape.channels);
  ByteReader::require(1.0 * shape.rows * shape.columns * shape.channels < 0x1p53);
}

template <class A>
void serialize(A& archive, Array& array, unsigned /*version*/) {
  Shape shape = array.shape();
  archive(shape);
  ByteReader::require(archive.count(array.size(), sizeof(double)) == shape.size());
  if constexpr (A::kLoading) array = Array::filled(shape);
  archive.numbers(std::span(array.data(), array.size()));
}

template <class A>
void serialize(A& archive, SparseMatrix& matrix, unsigned /*version*/) {
  archive(matrix.columns, matrix.starts, matrix.indices, matrix.values);
  const auto& starts = matrix.starts;
  ByteReader::require(!starts.empty() && starts.front() == 0 && starts.back() == matrix.indices.size() &&
                      starts.back() == matrix.values.size() && std::is_sorted(starts.begin(), starts.end()));
  for (const auto index : matrix.indices) ByteReader::require(index < matrix.columns);
}

// The storage of rows passes through its owning type.
template <class Owner, class Stored, class A>
void serialize_rows_as(A& archive, Rows& rows) {
  Owner owner;
  if constexpr (A::kLoading) {
    archive(owner);
    rows = Rows(std::move(owner));
  } else {
    owner = Owner(std::get<Stored>(rows.storage()));
    archive(owner);
  }
}

template <class A>
void serialize(A& archive, Rows& rows, unsigned /*version*/) {
  std::size_t kind = rows.storage().index();
  std::vector<std::size_t> origins = rows.origins();
  archive.choice(kind, std::size_t{2});
  archive(origins);
  if (kind == 0) serialize_rows_as<Matrix<double>, View<const double>>(archive, rows);
  if (kind == 1) serialize_rows_as<Matrix<float>, View<const float>>(archive, rows);
  if (kind == 2) serialize_rows_as<SparseMatrix, SparseView>(archive, rows);
  ByteReader::require(origins.empty() || origins.size() == rows.size());
  if constexpr (A::kLoading) rows.set_origins(std::move(origins));
}

template <class A>
void serialize(A& archive, Kernel& kernel, unsigned version) {
  archive.choice(kernel.family, Family::precomputed);
  archive(kernel.gamma, kernel.nu, kernel.degree, kernel.coef0);
  if (version >= 1) archive(kernel.trend.column, kernel.trend.centre, kernel.trend.factor);
  kernel.validate();
}

template <class A>
void serialize(A& archive, Basis& basis, unsigned /*version*/) {
  archive(basis.kernel, basis.centres);
}

template <class A>
void serialize(A& archive, Settings& settings, unsigned version) {
  archive(settings.kernel, settings.lambda, settings.intercept, settings.options, settings.distance_only);
  archive.choice(settings.scale, Scale::ranks);
  if (version >= 1) archive(settings.block_weights);
  if (version < 2) return;
  archive.choice(settings.metric, Metric::full);
  archive(settings.has_kernel);
}

template <class A>
void serialize(A& archive, CategoryRange& column, unsigned /*version*/) {
  archive(column.first, column.width);
}

template <class A>
void serialize(A& archive, RidgeOptions& options, unsigned version) {
  archive(options.kernel, options.lambda, options.intercept, options.centers, options.seed);
  archive.choice(options.scale, Scale::ranks);
  archive.choice(options.precision, Precision::twice);
  if (version >= 1) archive(options.covered);
}

template <class A>
void serialize(A& archive, Trial& trial, unsigned version) {
  archive.choice(trial.scale, Scale::ranks);
  archive(trial.kernel, trial.lambda, trial.rows, trial.score);
  if (version >= 1) archive.choice(trial.metric, Metric::full);
}

template <class A>
void serialize(A& archive, RiskCurve& curve, unsigned version) {
  archive(curve.sharpness, curve.mean, curve.doubts, curve.losses);
  ByteReader::require(!curve.doubts.empty() && curve.doubts.size() == curve.losses.size());
  if (version >= 1) archive(curve.doubt_quantiles, curve.spread);
  ByteReader::require(!curve.spread || (*curve.spread)->width() == 1);
}

template <class A>
void serialize(A& archive, ProbabilityCurve& curve, unsigned /*version*/) {
  archive(curve.knots, curve.slopes, curve.offsets);
  ByteReader::require(!curve.knots.empty() && curve.slopes.size() == curve.knots.size() + 1);
  for (const auto* numbers : {&curve.knots, &curve.slopes, &curve.offsets})
    ByteReader::require(std::ranges::all_of(*numbers, [](double x) { return std::isfinite(x); }));
  ByteReader::require(std::ranges::is_sorted(curve.knots) && std::ranges::min(curve.slopes) > 0);
}

template <class A>
void serialize(A& archive, Calibration& calibration, unsigned version) {
  archive(calibration.misfits);
  if (version >= 1) archive(calibration.by_probability, calibration.target_misfits, calibration.learned_from);
}

template <class A>
void serialize(A& archive, BaselineResult& baseline, unsigned /*version*/) {
  archive(baseline.examples, baseline.loss, baseline.model_loss);
}

template <class A>
void serialize(A& archive, Sources& sources, unsigned /*version*/) {
  archive(sources.numbers, sources.names, sources.of_row);
  ByteReader::require(sources.names.empty() || sources.names.size() == sources.numbers.size());
  for (const auto source : sources.of_row) ByteReader::require(source < sources.numbers.size());
}

template <class A>
void serialize(A& archive, MemberResult& member, unsigned /*version*/) {
  archive(member.name, member.share, member.loss, member.note);
}

template <class A>
void serialize(A& archive, Importance& importance, unsigned /*version*/) {
  archive(importance.column, importance.rise, importance.error);
}

template <class A>
void serialize(A& archive, Estimate& estimate, unsigned version) {
  archive(estimate.method, estimate.loss, estimate.constant_loss, estimate.trials, estimate.risk);
  if (version >= 1) archive(estimate.members, estimate.importances);
  if (version >= 2) archive(estimate.probabilities, estimate.baseline);
}

// What must hold among the fields of a model.
inline void require_sound(const ModelRecord& model) {
  ByteReader::require(model.parts > 0);
  ByteReader::require(model.sources.of_row.empty() ||
                      model.sources.of_row.size() == model.held_rows().size());
  ByteReader::require(model.link != Link::weights || model.outputs.size() == model.parts);
  require_weights(model.row_weights, model.held_rows().size());
  for (const Array& output : model.outputs)
    ByteReader::require(output.shape() == model.output_shape.value_or(output.shape()));
}

template <class A>
void serialize(A& archive, ModelRecord& model, unsigned version) {
  archive.choice(model.link, Link::tournament);
  archive(model.space, model.learner, model.settings, model.diagnostics.summary, model.diagnostics.facts);
  archive(model.examples, model.parts, model.features, model.target_names, model.output_shape);
  archive(model.shared, model.outputs, model.kept_rows, model.row_weights, model.sources);
  archive(model.estimate, model.calibration, model.attachments, model.transforms, model.predictor);
  if (version >= 1) archive(model.half_life);
  require_sound(model);
}

}  // namespace bary
