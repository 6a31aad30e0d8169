#include <mutex>
#include <numeric>

#include <bary/model/examination.hpp>
#include <bary/model/model.hpp>
#include <bary/model/sparse_decoding.hpp>
#include <bary/sdk/marginals.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {
namespace {

// Built at its first use, once.
template <class T>
class Lazy {
 public:
  template <class... Arguments>
  const T& get(const Arguments&... arguments) {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_ = std::make_unique<T>(arguments...);
    return *value_;
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<T> value_;
};

std::optional<Shape> required_shape(const Space& space, const std::vector<Array>& outputs) {
  const Shape first = outputs.front().shape();
  const bool common = std::all_of(outputs.begin(), outputs.end(),
                                  [&](const Array& output) { return output.shape() == first; });
  return common && !space.traits().ragged && !sdk::has_parts(space) ? std::optional(first) : std::nullopt;
}

void require_finite_rows(In<double> values, bool one_example) {
  for (std::size_t i = 0; i < values.rows; ++i) {
    const auto row = values.row(i);
    if (std::all_of(row.begin(), row.end(), [](double value) { return std::isfinite(value); })) continue;
    throw InputError("the features are so large that the kernel overflows",
                     one_example ? std::nullopt : std::optional(i));
  }
}

// The features of part 0 of each example.
Rows first_parts(const Space& space, std::span<const Cells> inputs) {
  constexpr std::size_t kPart = 0;
  std::vector<Features> rows(inputs.size());
  space.host().parallel_for(rows.size(), [&](std::size_t i) {
    rows[i] = sdk::part_features(space, inputs[i], {&kPart, 1});
  });
  return stack_features(space, rows);
}

// Parts are many and alike, so a tenth of them serve as centres. The fit's 2nM² stays below 8e12.
std::size_t centres_for_parts(std::size_t n) {
  return static_cast<std::size_t>(std::min(std::max(n / 10.0, 1500.0), std::sqrt(4e12 / n))) / 100 * 100;
}

std::size_t columns_of(const ModelRecord& record) {
  if (record.neighbours) return record.neighbours->targets.columns;
  return record.expansion ? record.expansion->width() : record.lookup ? record.lookup->bias.size() : 0;
}

std::span<const Cells> inputs_of(const Dataset& data, std::size_t first, std::size_t count) {
  return data.inputs.empty() ? std::span<const Cells>() : std::span(data.inputs).subspan(first, count);
}

}  // namespace

// What is derived from the record.
class Model::Engine {
 public:
  Lazy<Regressor> regressor;
  Lazy<Ranks> ranks;
  Lazy<Ridge> ridge;
  Lazy<NeighbourSearch> neighbours;
  Lazy<sdk::Bound> bound;
};

std::vector<Array> outputs_of(std::vector<Decoded> decoded) {
  std::vector<Array> outputs;
  outputs.reserve(decoded.size());
  for (Decoded& result : decoded) outputs.push_back(std::move(result.output));
  return outputs;
}

ModelRecord describe_fit(const Space& space, const Dataset& data, const Parts& parts) {
  ModelRecord record;
  record.space = space.record();
  record.examples = data.size();
  record.parts = parts.rows.size();
  record.features = parts.rows.width();
  record.target_names = data.target_names;
  record.output_shape = required_shape(space, parts.outputs);
  return record;
}

ModelRecord folded_fit(ModelRecord record, const Ridge& ridge) {
  record.link = Link::folded;
  record.options = ridge.settled();
  record.plan = ridge.plan();
  record.expansion = ridge.expansion();
  return record;
}

Model Model::fit(const Problem& problem, const FitOptions& options, const Monitor& monitor) {
  return fit(problem.space, problem.data, Parts::of(problem, 0, options.ridge.seed), options, monitor);
}

Model Model::fit(const Space& space, const Dataset& data, const Parts& parts, const FitOptions& options,
                 const Monitor& monitor) {
  const bool folded = space.folds();
  const bool localized = sdk::has_parts(space);
  const Rows rows = !folded || options.keep_rows ? parts.rows.owned() : parts.rows;
  const auto embedded = [&] { return folded ? embed(space, parts.outputs) : Matrix<double>(); };
  RidgeOptions settings = options.ridge;
  if (localized && settings.centers == kAutoCenters && !has_primal_form(rows, settings.kernel)) {
    settings.centers = centres_for_parts(parts.size());
  }
  ModelRecord record = describe_fit(space, data, parts);
  if (const Layout layout = space.layout().value_or(Layout()); folded && layout.gaps) {
    record.link = Link::folded;
    record.plan = plan_ridge(rows, settings);
    record.options = settings;
    record.options.memory = 0;
    record.expansion =
        fit_with_gaps(rows, embed_observed(space, parts.outputs), priors_of(layout), settings, monitor);
    return {space, std::move(record)};
  }
  const Ridge ridge(rows, localized ? embedded() : data.blame(embedded), settings, monitor);
  if (!folded || (options.keep_rows && ridge.plan().solver != Solver::exact)) record.rows = rows;
  if (folded) return {space, folded_fit(std::move(record), ridge)};
  record.options = ridge.settled();
  record.plan = ridge.plan();
  record.outputs = parts.outputs;
  Model model(space, std::move(record));
  model.engine_->ridge.get(ridge);
  return model;
}

Model::Model(Space space, ModelRecord record)
    : space_(std::move(space)), record_(std::move(record)), engine_(std::make_shared<Engine>()) {
  if (record_.link == Link::weights) return;
  const Layout layout = space_.layout().value_or(Layout());
  const std::size_t expected = has_contests(record_.link) ? count_contests(record_.link, layout) : width();
  const std::size_t shared =
      takes_scores(record_.link) ? sdk::score_widths(space_).value_or(Widths()).shared : 0;
  if (expected == 0 || columns_of(record_) != expected || record_.shared.size() != shared) {
    throw sdk::plugin_fault(space_.plugin(), "no longer describes its outputs as it did for this model");
  }
}

void Model::use(Device device) {
  record_.options.device = std::move(device);
  engine_ = std::make_shared<Engine>();
}

std::size_t Model::width() const {
  if (record_.link == Link::weights) return record_.parts;
  if (takes_scores(record_.link)) return sdk::score_widths(space_).value_or(Widths()).block;
  return space_.layout().value_or(Layout()).folded_width();
}

void Model::evaluate_rows(const Rows& rows, std::size_t first, double sharpness, View<double> values) const {
  if (record_.neighbours) {
    const NeighbourSearch& search = engine_->neighbours.get(*record_.neighbours);
    return record_.link == Link::weights ? search.weights(rows, first, values)
                                         : search.evaluate(rows, first, values);
  }
  if (record_.link == Link::weights) {
    return engine_->ridge.get(record_.rows, In<double>(), record_.options).weights(rows, first, values);
  }
  Matrix<double> contests(has_contests(record_.link) ? values.rows : 0, columns_of(record_));
  const View<double> out = has_contests(record_.link) ? contests.view() : values;
  if (record_.expansion)
    engine_->regressor.get(*record_.expansion, record_.options.device).evaluate(rows, first, out);
  if (record_.lookup)
    record_.lookup->evaluate(engine_->ranks.get(record_.lookup->features), rows, first, out);
  const Layout layout = space_.layout().value_or(Layout());
  for (std::size_t i = 0; i < contests.rows(); ++i) {
    sharpness > 0 && is_margin(record_.link)
        ? soften(record_.link, layout, sharpness, contests.row(i), values.row(i))
        : decide(record_.link, layout, contests.row(i), values.row(i));
  }
}

void Model::in_batches(const Dataset& data, const Monitor& monitor,
                       const std::function<void(std::size_t, std::size_t)>& work) const {
  // A batch ends at this many values, or at this many cells of input: a large example gets all the threads.
  constexpr std::size_t kBatchValues = std::size_t{1} << 23;
  constexpr std::size_t kBatchCells = 200'000;
  data.validate();
  if (sdk::has_parts(space_) && data.inputs.size() != data.size()) {
    throw InputError(concat("the space '", space_.name(), "' takes inputs, not rows of features"));
  }
  const std::size_t most =
      std::clamp<std::size_t>(kBatchValues / std::max(width(), columns_of(record_)), 16, 8192);
  for (std::size_t first = 0; first < data.size();) {
    monitor.progress("predicting", first, data.size());
    std::size_t count = 0;
    for (std::size_t cells = 0; count < std::min(most, data.size() - first) && cells < kBatchCells; ++count) {
      if (!data.inputs.empty()) cells += data.inputs[first + count].size();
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
        const Features features = sdk::part_features(space_, inputs[query], parts);
        const View<double> block{out, parts.size(), width()};
        evaluate_rows(stack_features(space_, {&features, 1}), 0, sharpness, block);
        require_finite_rows(block, true);
      };
      return visit(first, {count, width(), inputs, pull});
    }
    Matrix<double> values(count, width());
    evaluate_rows(localized ? first_parts(space_, inputs) : data.features, localized ? 0 : first, sharpness,
                  values.view());
    require_finite_rows(values, false);
    auto queries = sdk::Queries::from_rows(values.span(), width());
    queries.inputs = inputs;
    visit(first, queries);
  });
}

const sdk::Bound& Model::bound() const { return engine_->bound.get(space_, record_.outputs); }

std::vector<Decoded> Model::decode_queries(const sdk::Queries& queries) const {
  if (record_.link == Link::weights) return bound().decode(queries);
  if (record_.link == Link::marginals) return sdk::least_risk(space_, queries, record_.shared);
  return record_.link == Link::scores ? sdk::search(space_, queries, record_.shared)
                                      : space_.decode_folded(queries);
}

std::vector<Decoded> Model::decode(const Dataset& data, const Monitor& monitor) const {
  std::vector<Decoded> results;
  const auto keep = [&](std::vector<Decoded> batch) {
    std::ranges::move(batch, std::back_inserter(results));
  };
  if (record_.neighbours && record_.link == Link::weights && !sdk::has_parts(space_)) {
    in_batches(data, monitor, [&](std::size_t first, std::size_t count) {
      const auto weights = engine_->neighbours.get(*record_.neighbours).weights(data.features, first, count);
      keep(decode_sparse(space_, record_.outputs, weights, inputs_of(data, first, count),
                         std::bind_front(&Model::bound, this)));
    });
  } else {
    for_each_batch(data, 0, monitor,
                   [&](std::size_t, const sdk::Queries& queries) { keep(decode_queries(queries)); });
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

Evaluation Model::evaluate(const Dataset& data, const Monitor& monitor) const {
  const auto truths = read_outputs(space_, data);
  const auto predictions = outputs_of(decode(data, monitor));
  Examination examination(space_);
  examination.add(data, predictions, truths);
  return examination.finish();
}

std::string Model::why_no_weights() const {
  if (!has_weights(record_.link) || record_.convergence)
    return concat("the learner ", record_.learner, " gives scores, not weights");
  if (record_.neighbours ? !record_.neighbours->priors.empty()
                         : record_.expansion && record_.expansion->readout)
    return "the columns of this model's embedding do not share one weight for each example";
  if (record_.held_rows().size() == record_.parts) return "";
  return "this model has not kept the training rows that its weights need; train it with keep_rows";
}

Matrix<double> Model::weights(const Rows& queries) const {
  if (const std::string why = why_no_weights(); !why.empty()) throw Error(why);
  Matrix<double> alpha(queries.size(), record_.parts);
  if (record_.neighbours) {
    engine_->neighbours.get(*record_.neighbours).weights(queries, 0, alpha.view());
  } else {
    engine_->ridge.get(record_.held_rows(), In<double>(), record_.options).weights(queries, 0, alpha.view());
  }
  return alpha;
}

}  // namespace bary
