// A model is a space and a fitted function of rows. It predicts in four steps:
//
//     row ─ transforms ─▶ row ─ predictor ─▶ values ─ link ─▶ what a decoder reads ─ space ─▶ output
//
// A decoder reads weights, a folded vector or scores, so that f(x) = argmin_z Σᵢ αᵢ(x) ℓ(z, yᵢ), or
// argmax_z F(x, z). A space with parts cuts each example into rows, and pulls the values that it needs.
//
//     const Dataset data{.features = rows, .targets = angles};
//     const Problem problem = Problem::pose(Registry().open("circle"), data);
//     const Model model = Model::fit(problem, {.ridge = {.kernel = {Family::linear}, .lambda = 1e-3}});
//     const std::vector<Cells> predictions = model.predict({.features = queries});
//
// `train`, in select/train.hpp, chooses the settings and offers every learner.
//
// Laws: a model is plain data, and needs no learner in order to be opened or used. Predicting never reads a
// target. An example's prediction does not depend on the others. Const methods may run on many threads at
// once.
#pragma once

#include <bary/model/evaluation.hpp>
#include <bary/model/parts.hpp>
#include <bary/model/record.hpp>
#include <bary/sdk/bound.hpp>

namespace bary {

std::vector<Array> outputs_of(std::vector<Decoded> decoded);

struct FitOptions {
  RidgeOptions ridge{};
  bool keep_rows = false;  // so that `weights` works whatever the solver
};

class Model {
 public:
  // By ridge regression, with the settings as given.
  static Model fit(const Problem& problem, const FitOptions& options, const Monitor& monitor = {});
  // `space` is that of the record, restored.
  Model(Space space, ModelRecord record);

  const Space& space() const { return space_; }
  const ModelRecord& record() const { return record_; }
  // For what training adds to a fit. It must leave the fitted function alone.
  ModelRecord& annotations() { return record_; }
  void attach(const std::string& name, std::string bytes) { record_.attachments[name] = std::move(bytes); }
  // Later predictions compute there. A model starts on the device that fitted it, or when loaded on the CPU.
  void use(const Device& device);
  // With another predictor of the same values, from the same rows and outputs.
  Model with(SharedPredictor predictor) const;
  // With a space that embeds as this one does.
  Model with(const Space& space) const;

  // Never reads the targets.
  std::vector<Decoded> decode(const Dataset& data, const Monitor& monitor = {}) const;
  // The decoded outputs, as the training targets were spelled.
  std::vector<Cells> predict(const Dataset& data, const Monitor& monitor = {}) const;
  // The names of a prediction's cells; none if the targets had none, unless the space has its own.
  std::vector<std::string> predicted_columns() const;
  // Under the weights of the examples.
  Evaluation evaluate(const Dataset& data, const Monitor& monitor = {}) const;

  // α(x): a row for each query, a column for each training example or part.
  Matrix<double> weights(const Rows& queries) const;
  // Empty if it has them.
  std::string why_no_weights() const;

  // What the decoder pulls, for each of the rows. Given a sharpness, binary classifiers are softened; see
  // link.hpp.
  Matrix<double> values(const Rows& rows, double sharpness = 0) const;
  // The two halves of `decode`: visit(first example, what the decoder may pull) for each batch, and the
  // decoder.
  using Visit = std::function<void(std::size_t first, const sdk::Queries&)>;
  void for_each_batch(const Dataset& data, double sharpness, const Monitor& monitor,
                      const Visit& visit) const;
  std::vector<Decoded> decode_queries(const sdk::Queries& queries) const;
  // `decode`, which also shows each batch to `visit`.
  std::vector<Decoded> decode(const Dataset& data, const Monitor& monitor, const Visit& visit) const;

 private:
  struct Derived;

  // The number of values for each row.
  std::size_t width() const;
  void evaluate_rows(const Rows& rows, double sharpness, View<double> values) const;
  // work(first, count)
  void in_batches(const Dataset& data, const Monitor& monitor,
                  const std::function<void(std::size_t, std::size_t)>& work) const;
  const sdk::Bound& bound() const;
  // Null if there are no weights.
  const Predictor* alpha() const;

  Space space_;
  ModelRecord record_;
  std::shared_ptr<const Derived> derived_;
};

}  // namespace bary
