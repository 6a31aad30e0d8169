// A model as plain data: all that its file holds.
#pragma once

#include <bary/loader/space.hpp>
#include <bary/model/confidence.hpp>
#include <bary/model/diagnostics.hpp>
#include <bary/model/link.hpp>
#include <bary/model/transform.hpp>

namespace bary {

// What a learned metric may do to the rows; see transforms/metric.hpp.
enum class Metric { none, relevance, full };
inline constexpr std::array<std::string_view, 3> kMetricNames{"none", "relevance", "full"};
inline std::string_view name_of(Metric metric) { return kMetricNames.at(static_cast<std::size_t>(metric)); }

// What was given or tuned. A learner reads those that it takes.
struct Settings {
  Kernel kernel{};
  Scale scale = Scale::none;
  std::optional<double> lambda{};
  bool intercept = true;
  Options options{};             // the learner's own
  bool distance_only = false;    // of the kernel only its distance counts, on which γ has no bearing
  BlockWeights block_weights{};  // for the transforms; no learner reads them
  Metric metric = Metric::none;  // likewise
  bool has_kernel = true;        // or else neither the kernel nor λ has a bearing on the predictor

  bool operator==(const Settings&) const = default;
  bool reads_gamma() const { return has_kernel && kernel.has_gamma() && !distance_only; }
  // As "gaussian kernel, gamma 0.01, lambda 0.001, scale none".
  std::string text() const;
};

// One setting that tuning tried.
struct Trial {
  Kernel kernel;
  Scale scale = Scale::none;
  double lambda = 0;     // 0 if the learner has none
  std::size_t rows = 0;  // that it learned from
  double score = 0;      // lower is better
  Metric metric = Metric::none;
};

// How one of the predictors among which a learner chooses has fared.
struct MemberResult {
  std::string name;
  double share = 0;    // in the model
  double loss = kNaN;  // by itself, if it was compared in full
  std::string note{};  // or else why not
};

// Of a column: the rise in the mean held-out loss when it is shuffled.
struct Importance {
  std::string column;
  double rise = 0;
  double error = 0;  // its standard error
};

// Of the examples that have a baseline; see Dataset::baselines.
struct BaselineResult {
  std::size_t examples = 0;
  double loss = 0;
  double model_loss = 0;
};

// What held-out examples say about the model.
struct Estimate {
  std::string method;        // as "leave-one-out on 2000 rows"
  double loss = 0;           // the mean to expect
  double constant_loss = 0;  // of the best constant prediction; NaN if the space has none
  std::vector<Trial> trials;
  std::optional<RiskCurve> risk{};
  std::vector<MemberResult> members{};
  std::vector<Importance> importances{};  // the greatest first
  std::optional<ProbabilityCurve> probabilities{};
  std::optional<BaselineResult> baseline{};
};

struct ModelRecord {
  SpaceRecord space;
  std::string learner;
  Settings settings;
  Diagnostics diagnostics;
  std::size_t examples = 0;
  std::size_t parts = 0;  // that were learned from; one for each example of a table
  std::size_t features = 0;
  std::vector<std::string> target_names;
  std::optional<Shape> output_shape;  // if predictions must have one

  // The function: rows pass through the transforms and the predictor, and the link leads on to the space.
  Transforms transforms;
  SharedPredictor predictor;
  Link link = Link::weights;
  std::vector<double> shared;  // the scores that tie the parts together
  // The training outputs, if it decodes from weights. Otherwise some outputs to try as runners-up.
  std::vector<Array> outputs;

  // The transformed training rows, if they were asked for and the predictor does not need them all.
  Rows kept_rows{};
  std::vector<double> row_weights{};  // of the training rows, if it holds them all
  Sources sources{};                  // of the rows that it holds

  std::optional<double> half_life{};  // of the weights of its examples, as TrainOptions had it
  std::optional<Estimate> estimate{};
  std::optional<Calibration> calibration{};
  // Bytes that travel with the model, such as the meaning of a table's columns.
  std::map<std::string, std::string> attachments{};

  Rows held_rows() const { return kept_rows.size() > 0 ? kept_rows : predictor->rows(); }
  // Leaves it those that prediction needs.
  void drop_kept_rows();
};

}  // namespace bary
