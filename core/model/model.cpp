#include <bary/data/lazy.hpp>
#include <bary/model/examination.hpp>
#include <bary/model/fit.hpp>
#include <bary/model/model.hpp>
#include <bary/model/sparse_decoding.hpp>
#include <bary/sdk/answers.hpp>
#include <bary/sdk/marginals.hpp>

namespace bary {
namespace {

void require_finite_rows(In<double> values, bool one_example) {
  for (std::size_t i = 0; i < values.rows; ++i) {
    const auto row = values.row(i);
    if (std::all_of(row.begin(), row.end(), [](double value) { return std::isfinite(value); })) continue;
    throw InputError("the features are so large that the kernel overflows",
                     one_example ? std::nullopt : std::optional(i));
  }
}

// The features of part 0 of each example.
Rows first_parts(const Space& space, const Dataset& data, std::size_t first, std::size_t count) {
  constexpr std::size_t kPart = 0;
  std::vector<Features> rows(count);
  space.host().parallel_for(rows.size(), [&](std::size_t i) {
    rows[i] = features_of_parts(space, data, first + i, {&kPart, 1});
  });
  return stack_features(space, rows);
}

std::span<const Cells> inputs_of(const Dataset& data, std::size_t first, std::size_t count) {
  return data.inputs.empty() ? std::span<const Cells>() : std::span(data.inputs).subspan(first, count);
}

}  // namespace

// What follows from the record, and is dear to make.
struct Model::Derived {
  std::shared_ptr<const Lazy<sdk::Bound>> bound = std::make_shared<Lazy<sdk::Bound>>();
  Lazy<SharedPredictor> alpha;
};

std::vector<Array> outputs_of(std::vector<Decoded> decoded) {
  std::vector<Array> outputs;
  outputs.reserve(decoded.size());
  for (Decoded& result : decoded) outputs.push_back(std::move(result.output));
  return outputs;
}

Model Model::fit(const Problem& problem, const FitOptions& options, const Monitor& monitor) {
  const RidgeOptions& ridge = options.ridge;
  require_scalable(ridge.kernel.family, ridge.scale);
  Parts parts = Parts::of(problem, {.seed = ridge.seed, .memory = ridge.memory});
  parts.transform(ridge.scale);
  const Fit fit = fit_ridge(problem.space, parts, ridge, monitor);
  ModelRecord record = record_of(fit, "ridge", problem.space, problem.data, parts);
  if (options.keep_rows) keep_rows(record, parts);
  return {problem.space, std::move(record)};
}

Model::Model(Space space, ModelRecord record)
    : space_(std::move(space)), record_(std::move(record)), derived_(std::make_shared<Derived>()) {
  const Layout layout = layout_of(space_);
  const std::size_t expected = has_contests(record_.link) ? count_contests(record_.link, layout) : width();
  const std::size_t shared =
      takes_scores(record_.link) ? sdk::score_widths(space_).value_or(Widths()).shared : 0;
  if (expected == 0 || record_.predictor->width() != expected || record_.shared.size() != shared) {
    throw sdk::plugin_fault(space_.plugin(), "no longer describes its outputs as it did for this model");
  }
}

void Model::use(const Device& device) {
  record_.predictor = record_.predictor->on(device);
  derived_ = std::make_shared<Derived>();
}

Model Model::with(SharedPredictor predictor) const {
  Model other = *this;
  other.record_.predictor = std::move(predictor);
  const auto derived = std::make_shared<Derived>();
  derived->bound = derived_->bound;
  other.derived_ = derived;
  return other;
}

Model Model::with(const Space& space) const {
  ModelRecord record = record_;
  record.space = space.record();
  return {space, std::move(record)};
}

std::size_t Model::width() const {
  if (record_.link == Link::weights) return record_.parts;
  if (takes_scores(record_.link)) return sdk::score_widths(space_).value_or(Widths()).block;
  return layout_of(space_).folded_width();
}

void Model::evaluate_rows(const Rows& rows, double sharpness, View<double> values) const {
  const Rows images = transformed(record_.transforms, rows);
  if (!has_contests(record_.link)) return record_.predictor->evaluate(images, values);
  Matrix<double> contests(values.rows, record_.predictor->width());
  record_.predictor->evaluate(images, contests.view());
  const Layout layout = layout_of(space_);
  for (std::size_t i = 0; i < contests.rows(); ++i) {
    sharpness > 0 && is_margin(record_.link)
        ? soften(record_.link, layout, sharpness, contests.row(i), values.row(i))
        : decide(record_.link, layout, contests.row(i), values.row(i));
  }
}

Matrix<double> Model::values(const Rows& rows, double sharpness) const {
  Matrix<double> values(rows.size(), width());
  evaluate_rows(rows, sharpness, values.view());
  require_finite_rows(values, false);
  return values;
}

void Model::in_batches(const Dataset& data, const Monitor& monitor,
                       const std::function<void(std::size_t, std::size_t)>& work) const {
  data.validate();
  if (sdk::has_parts(space_) && data.inputs.size() != data.size()) {
    throw InputError(concat("the space '", space_.name(), "' takes inputs, not rows of features"));
  }
  const std::size_t copied =
      record_.transforms.empty() ? 0 : std::min<std::size_t>(record_.features, 1 << 14);
  const std::size_t widest = std::max({width(), record_.predictor->width(), copied});
  const std::size_t most = std::clamp<std::size_t>(budget::kBatchValues / widest, 16, 8192);
  for (std::size_t first = 0; first < data.size();) {
    monitor.progress("predicting", first, data.size());
    std::size_t count = 0;
    std::size_t cells = 0;
    while (count < std::min(most, data.size() - first) && cells < budget::kBatchCells) {
      if (!data.inputs.empty()) cells += data.inputs[first + count].size();
      ++count;
    }
    data.blame([&] { work(first, count); }, first);
    first += count;
  }
  monitor.progress("predicting", 1, 1);
}

void Model::for_each_batch(const Dataset& data, double sharpness, const Monitor& monitor,
                           const Visit& visit) const {
  const bool localized = sdk::has_parts(space_);
  in_batches(data, monitor, [&](std::size_t first, std::size_t count) {
    const auto inputs = inputs_of(data, first, count);
    if (localized && !space_.traits().one_part) {
      const auto pull = [&](std::size_t query, std::span<const std::size_t> parts, double* out) {
        const Features features = features_of_parts(space_, data, first + query, parts);
        const View<double> block{out, parts.size(), width()};
        evaluate_rows(stack_features(space_, {&features, 1}), sharpness, block);
        require_finite_rows(block, true);
        // Rounding depends on a row's place in the block, and must not break the tie of equal parts.
        const auto twins = first_twins(features);
        for (std::size_t k = 0; k < twins.size(); ++k) {
          if (twins[k] != k) std::ranges::copy(block.row(twins[k]), block.row(k).begin());
        }
      };
      return visit(first, {count, width(), inputs, pull});
    }
    const Matrix<double> rows = values(
        localized ? first_parts(space_, data, first, count) : data.features.slice(first, count), sharpness);
    auto queries = sdk::Queries::from_rows(rows.span(), width());
    queries.inputs = inputs;
    visit(first, queries);
  });
}

const sdk::Bound& Model::bound() const {
  return derived_->bound->get([this] { return sdk::Bound(space_, record_.outputs); });
}

std::vector<Decoded> Model::decode_queries(const sdk::Queries& queries) const {
  if (record_.link == Link::weights) return bound().decode(queries);
  if (record_.link == Link::marginals) return sdk::least_risk(space_, queries, record_.shared);
  return record_.link == Link::scores ? sdk::search(space_, queries, record_.shared)
                                      : space_.decode_folded(queries);
}

std::vector<Decoded> Model::decode(const Dataset& data, const Monitor& monitor) const {
  return decode(data, monitor, {});
}

std::vector<Decoded> Model::decode(const Dataset& data, const Monitor& monitor, const Visit& visit) const {
  std::vector<Decoded> results;
  const auto keep = [&](std::vector<Decoded> batch) {
    std::ranges::move(batch, std::back_inserter(results));
  };
  if (record_.link == Link::weights && record_.predictor->is_sparse() && !sdk::has_parts(space_) && !visit) {
    in_batches(data, monitor, [&](std::size_t first, std::size_t count) {
      const Rows rows = transformed(record_.transforms, data.features.slice(first, count));
      keep(decode_sparse(space_, record_.outputs, record_.predictor->sparse_values(rows),
                         inputs_of(data, first, count), std::bind_front(&Model::bound, this)));
    });
  } else {
    for_each_batch(data, 0, monitor, [&](std::size_t first, const sdk::Queries& queries) {
      keep(decode_queries(queries));
      if (visit) visit(first, queries);
    });
  }
  for (const Decoded& result : results) {
    if (!record_.output_shape || result.output.shape() == *record_.output_shape) continue;
    throw sdk::plugin_fault(space_.plugin(), concat("predicted the shape ", result.output.shape().text(),
                                                    " for outputs of shape ", record_.output_shape->text()));
  }
  return results;
}

std::vector<Cells> Model::predict(const Dataset& data, const Monitor& monitor) const {
  const auto outputs = outputs_of(decode(data, monitor));
  return data.blame([&] { return space_.write(data.inputs, outputs); });
}

std::vector<std::string> Model::predicted_columns() const {
  return sdk::predicted_columns(space_, record_.target_names);
}

Evaluation Model::evaluate(const Dataset& data, const Monitor& monitor) const {
  const auto truths = read_outputs(space_, data);
  const auto predictions = outputs_of(decode(data, monitor));
  Examination examination(space_);
  examination.add(data, predictions, truths);
  return examination.finish();
}

const Predictor* Model::alpha() const {
  const auto make = [this] { return record_.predictor->weights(record_.held_rows(), record_.row_weights); };
  return derived_->alpha.get(make).get();
}

std::string Model::why_no_weights() const {
  if (!has_weights(record_.link))
    return concat("the learner ", record_.learner, " gives scores, not weights");
  if (alpha() == nullptr)
    return "the columns of this model's embedding do not share one weight for each example";
  if (alpha()->width() == record_.parts && record_.held_rows().size() == record_.parts) return "";
  return "this model has not kept the training rows that its weights need; train it with keep_rows";
}

Matrix<double> Model::weights(const Rows& queries) const {
  if (const std::string why = why_no_weights(); !why.empty()) throw Error(why);
  Matrix<double> weights(queries.size(), record_.parts);
  alpha()->evaluate(transformed(record_.transforms, queries), weights.view());
  return weights;
}

}  // namespace bary
