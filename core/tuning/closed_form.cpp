#include <bary/algebra/eigen.hpp>
#include <bary/learners/sketch.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/tuning/closed_form.hpp>

namespace bary {
namespace {

Matrix<double> product_of(In<double> a, In<double> b) {
  Matrix<double> c(a.rows, b.columns);
  multiply(a, Op::plain, b, Op::plain, c.view());
  return c;
}

}  // namespace

double decoding_cost(const Space& space, std::size_t rows) {
  const auto n = static_cast<double>(rows);
  const double hinted = space.traits().decode_cost;
  if (space.folds()) return std::max(hinted, 100.0);
  if (space.find<bary_weighted>(BARY_WEIGHTED) != nullptr) return n * std::max(hinted, 1.0);
  return n * n;  // search over the outputs
}

double affordable_decodes(const Space& space, std::size_t rows) {
  const double trial = std::pow(std::min(rows, budget::kMostTuningRows), 3);
  return (budget::kLeastDecodingWork + trial / budget::kDecodingSlowness) / decoding_cost(space, rows);
}

std::size_t audited_decodes(const Space& space, std::size_t rows) {
  const double affordable = affordable_decodes(space, rows);
  const double width = space.folds() ? layout_of(space).folded_width() : 1;
  const double fewest = std::clamp(1000 * affordable, 25.0, 100.0);
  return static_cast<std::size_t>(
      std::max(std::min(budget::kAuditTrials * affordable, budget::kBatchValues / width), fewest));
}

double Errors::score(const Errors& constant) const {
  constexpr double kTiny = 1e-14;
  constexpr double kFloor = 0.01;  // so that a loss of zero leaves the embedding a say
  const double by_squares = constant.squares > 0 ? squares / constant.squares + kTiny : 1;
  if (!(constant.loss > 0)) return by_squares;
  const double by_loss = std::max(loss, 0.0) / constant.loss;
  return constant.squares > 0 ? std::sqrt(by_squares * (by_loss + kFloor)) : by_loss + kTiny;
}

ClosedForm::ClosedForm(std::vector<Array> outputs, RowWeights weights, Partition blocks, Problem queries,
                       double share)
    : outputs_(std::move(outputs)),
      weights_(weights.begin(), weights.end()),
      blocks_(std::move(blocks)),
      queries_(std::move(queries)) {
  const double affordable = share * affordable_decodes(space(), outputs_.size());
  const bool enough = affordable >= std::min<double>(queries_.size(), share * budget::kFewestDecodes);
  if (enough && (is_folded() || !space().folds()))
    decoded_ = Random(0).subset(queries_.size(), static_cast<std::size_t>(std::ceil(affordable)));
}

bool ClosedForm::is_folded() const {
  return space().folds() && layout_of(space()).width <= 2 * budget::kSketchColumns;
}

Matrix<double> ClosedForm::embedded(std::span<const Array> outputs) const {
  if (is_folded()) return embed(space(), outputs);
  const bool steers = space().layout() || decoded_.empty();
  return Sketch(space(), outputs_, steers ? budget::kSketchColumns : 0).of(outputs);
}

const ClosedForm::Embedding& ClosedForm::embedding() const {
  return embedding_.get([this] {
    Matrix<double> outputs = embedded(outputs_);
    Matrix<double> truths =
        blocks_.blocks() > 0 ? pick_rows(outputs.view(), blocks_.rows) : embedded(queries_.outputs);
    return Embedding{std::move(outputs), std::move(truths)};
  });
}

std::vector<Decoded> ClosedForm::decode(In<double> values, std::span<const std::size_t> chosen,
                                        const Model* model) const {
  const auto inputs = pick(queries_.data.inputs, chosen);
  const bool shared = values.rows == 1;
  const sdk::Queries queries{.count = shared && inputs.empty() ? 1 : chosen.size(),
                             .width = values.columns,
                             .inputs = inputs,
                             .pull = [&](std::size_t q, std::span<const std::size_t> /*parts*/, double* out) {
                               std::ranges::copy(values.row(shared ? 0 : chosen[q]), out);
                             }};
  if (space().folds()) return space().decode_folded(queries);
  if (model != nullptr) return model->decode_queries(queries);
  return bound_.get([this] { return sdk::Bound(space(), outputs_); }).decode(queries);
}

Errors ClosedForm::errors_of(In<double> predicted, In<double> values) const {
  const Matrix<double>& truths = embedding().truths;
  const std::size_t width = truths.columns() - (is_folded() ? 2 : 0);
  Errors errors;
  for (std::size_t q = 0; q < truths.rows(); ++q) {
    const auto gap = as_row(predicted.row(predicted.rows == 1 ? 0 : q)) - as_row(truths.row(q));
    errors.squares += weight_of(queries_.data.weights, q) * gap.head(width).squaredNorm();
  }
  if (decoded_.empty()) return errors;
  const auto own = pick(queries_.outputs, decoded_);
  const auto losses = space().losses(outputs_of(decode(values, decoded_)), own);
  const auto least = space().losses(own, own);
  for (std::size_t k = 0; k < own.size(); ++k)
    errors.loss += weight_of(queries_.data.weights, decoded_[k]) * (losses[k] - least[k]);
  return errors;
}

In<double> ClosedForm::targets() const {
  if (blocks_.blocks() > 0 || !(is_folded() || decoded_.empty())) return {};
  return embedding().outputs;
}

Errors ClosedForm::errors(const Ridge& ridge, const Rows& others) const {
  if (ridge.expansion().width() > 0) {
    Matrix<double> predicted(others.size(), ridge.expansion().width());
    predictor_of(ridge.expansion(), ridge.settled().device)->evaluate(others, predicted.view());
    return errors_of(predicted, predicted);
  }
  const Matrix<double>& targets = embedding().outputs;
  if (blocks_.blocks() > 0 && (is_folded() || decoded_.empty())) {
    const Matrix<double> predicted = ridge.held_out_values(blocks_, targets);
    return errors_of(predicted, predicted);
  }
  Matrix<double> alpha(others.size(), outputs_.size());
  if (blocks_.blocks() > 0) {
    alpha = ridge.held_out_weights(blocks_);
  } else {
    ridge.weights(others, alpha.view());
  }
  const Matrix<double> predicted = product_of(alpha, targets);
  return errors_of(predicted, is_folded() ? predicted : alpha);
}

const Errors& ClosedForm::constant_errors() const {
  return constant_.get([this] {
    Matrix<double> alpha(1, outputs_.size());
    const double mass = mass_of(weights_, outputs_.size());
    for (std::size_t i = 0; i < outputs_.size(); ++i) alpha(0, i) = weight_of(weights_, i) / mass;
    const Matrix<double> predicted = product_of(alpha, embedding().outputs);
    return errors_of(predicted, is_folded() ? predicted : alpha);
  });
}

HeldOut::Fold ClosedForm::predict(const Ridge& ridge, std::size_t most, const Model* model) const {
  const auto chosen = Random(0).subset(queries_.size(), most);
  Matrix<double> values =
      is_folded() ? ridge.held_out_values(blocks_, embedding().outputs) : ridge.held_out_weights(blocks_);
  if (!space().folds()) return {queries_.select(chosen), decode(values, chosen, model), nullptr};
  values = pick_rows(values.view(), chosen);
  if (!is_folded()) {
    const Matrix<double> alpha = std::exchange(values, {chosen.size(), layout_of(space()).folded_width()});
    embed_in_batches(space(), outputs_, [&](std::size_t first, In<double> rows) {
      multiply(alpha.view().slice_columns(first, rows.rows), Op::plain, rows, Op::plain, values.view(), 1, 1);
    });
  }
  HeldOut::Fold fold{.examples = queries_.select(chosen),
                     .predictions = {},
                     .training = nullptr,
                     .folded = std::move(values)};
  auto queries = sdk::Queries::from_rows(fold.folded.span(), fold.folded.columns());
  queries.inputs = fold.examples.data.inputs;
  fold.predictions = space().decode_folded(queries);
  return fold;
}

}  // namespace bary
