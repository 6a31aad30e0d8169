#include <numeric>

#include <bary/algebra/blas.hpp>
#include <bary/model/model.hpp>
#include <bary/tuning/judge.hpp>
#include <bary/weights/factor.hpp>

namespace bary {
namespace {

double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

// How many decodes take about as long as the algebra on n rows, which runs a hundred times as fast.
double affordable_decodes(const Space& space, double n) {
  const double hinted = space.traits().decode_cost;
  double cost = n * n;  // search over the outputs
  if (space.folds()) {
    cost = std::max(hinted, 100.0);
  } else if (space.find<bary_weighted>(BARY_WEIGHTED) != nullptr) {
    cost = n * std::max(hinted, 1.0);
  }
  return (3e7 + n * n * n / 50) / cost;
}

Matrix<double> phi_of(const Matrix<double>& rows) {
  return Matrix<double>(rows.view().slice_columns(0, rows.columns() - 2));
}

Matrix<double> losses_to(const Space& space, std::span<const Array> landmarks,
                         std::span<const Array> outputs) {
  Matrix<double> rows(outputs.size(), landmarks.size());
  for (std::size_t j = 0; j < landmarks.size(); ++j) {
    const auto losses = space.losses(landmarks.subspan(j, 1), outputs);
    for (std::size_t i = 0; i < losses.size(); ++i) rows(i, j) = losses[i];
  }
  return rows;
}

Matrix<double> product(const Matrix<double>& a, const Matrix<double>& b) {
  Matrix<double> c(a.rows(), b.columns());
  multiply(a, Op::plain, b, Op::plain, c.view());
  return c;
}

// A square matrix whose rows have the same inner products, and so give the same squared errors.
std::optional<Matrix<double>> narrowed(const Matrix<double>& rows) {
  Matrix<double> factor(rows.rows(), rows.rows());
  const auto fill = [&] { multiply(rows, Op::plain, rows, Op::transposed, factor.view()); };
  if (!factor_with_jitter(factor.view(), 0, std::array{1e-10}, fill)) return std::nullopt;
  Matrix<double> lower(rows.rows(), rows.rows());
  for (std::size_t i = 0; i < lower.rows(); ++i) {
    for (std::size_t j = 0; j <= i; ++j) lower(i, j) = factor(j, i);
  }
  return lower;
}

}  // namespace

Judge::Judge(const std::vector<Array>& outputs, Problem queries) : queries_(std::move(queries)) {
  constexpr std::size_t kLandmarks = 32;
  constexpr std::size_t kFewestDecodes = 300;  // fewer give a loss too noisy to steer by
  const Space& space = queries_.space;
  const std::size_t count = queries_.size();
  const double budget = affordable_decodes(space, outputs.size());
  const auto affordable = static_cast<std::size_t>(budget);
  if (affordable >= std::min(count, kFewestDecodes)) decoded_ = Random(0).subset(count, affordable);
  const auto fewest_audited = static_cast<std::size_t>(std::clamp(1000 * budget, 25.0, 100.0));
  audited_ = Random(0).subset(count, std::max(20 * affordable, fewest_audited));

  if (space.folds()) {
    folded_ = embed(space, outputs);
    if (space.layout().value_or(Layout()).gaps) patterns_ = patterns_of(embed_observed(space, outputs));
  } else {
    bound_.emplace(space, outputs);
  }
  if (const auto layout = space.layout(); layout && !(bound_ && layout->gaps)) {
    // An embedding can be costly, as when it solves a transport problem.
    embedded_ = bound_ ? phi_of(embed(space, outputs)) : phi_of(folded_);
    embedded_truths_ = queries_.outputs == outputs ? embedded_ : phi_of(embed(space, queries_.outputs));
  } else if (decoded_.empty()) {
    const auto landmarks = pick(outputs, Random(0).subset(outputs.size(), kLandmarks));
    embedded_ = losses_to(space, landmarks, outputs);
    embedded_truths_ = losses_to(space, landmarks, queries_.outputs);
  }
  folds_early_ = !bound_;
  if (folds_early_ && patterns_.empty() && decoded_.empty() && embedded_.columns() > 2 * outputs.size() &&
      queries_.outputs == outputs) {
    if (const auto narrow = narrowed(embedded_)) {
      embedded_truths_ = embedded_ = *narrow;
      folds_early_ = false;
    }
  }

  const Matrix<double> uniform = constant_values(outputs.size());
  constant_loss_ = mean_loss(uniform, audited_);
  constant_error_ = embedding_error(uniform);
  if (decoded_.empty()) return;
  const auto truths = pick(queries_.outputs, decoded_);
  least_loss_ = mean(space.losses(truths, truths));
  constant_excess_ = mean_loss(uniform, decoded_) - least_loss_;
}

Matrix<double> Judge::constant_values(std::size_t outputs) const {
  Matrix<double> uniform(1, outputs);
  std::fill_n(uniform.row(0).data(), outputs, 1.0 / static_cast<double>(outputs));
  if (!folds_early_) return uniform;
  if (patterns_.empty()) return product(uniform, folded_);
  Matrix<double> means(1, folded_.columns());
  for (const Pattern& pattern : patterns_) {
    for (std::size_t k = 0; k < pattern.columns.size(); ++k)
      means(0, pattern.columns[k]) = mean(pattern.values.row(k));
  }
  return means;
}

std::optional<Matrix<double>> Judge::values(const HeldOut& held_out, const Candidate& candidate) const {
  if (!patterns_.empty())
    return held_out.values(candidate, patterns_, priors_of(queries_.space.layout().value_or(Layout())));
  auto weights = held_out.weights(candidate);
  if (weights && folds_early_) weights = product(*weights, folded_);
  return weights;
}

double Judge::mean_loss(const Matrix<double>& given, std::span<const std::size_t> chosen) const {
  return mean(outcomes(given, chosen).second);
}

Judge::Outcomes Judge::outcomes(const Matrix<double>& given, std::span<const std::size_t> chosen) const {
  const bool folds_now = !bound_ && !folds_early_;
  const Matrix<double> folded = folds_now ? product(given, folded_) : Matrix<double>();
  const Matrix<double>& values = folds_now ? folded : given;
  const auto inputs = pick(queries_.data.inputs, chosen);
  const bool shared = values.rows() == 1;
  const sdk::Queries queries{.count = shared && inputs.empty() ? 1 : chosen.size(),
                             .width = values.columns(),
                             .inputs = inputs,
                             .pull = [&](std::size_t q, std::span<const std::size_t> /*parts*/, double* out) {
                               std::copy_n(values.row(shared ? 0 : chosen[q]).data(), values.columns(), out);
                             }};
  auto decoded = bound_ ? bound_->decode(queries) : queries_.space.decode_folded(queries);
  std::vector<double> objectives(decoded.size());
  std::ranges::transform(decoded, objectives.begin(), &Decoded::objective);
  return {objectives, queries_.space.losses(outputs_of(std::move(decoded)), pick(queries_.outputs, chosen))};
}

double Judge::embedding_error(const Matrix<double>& values) const {
  if (embedded_.columns() == 0) return 0;
  const Matrix<double> predicted = folds_early_ ? phi_of(values) : product(values, embedded_);
  double sum = 0;
  for (std::size_t q = 0; q < embedded_truths_.rows(); ++q) {
    for (std::size_t j = 0; j < predicted.columns(); ++j) {
      const double gap = predicted(predicted.rows() == 1 ? 0 : q, j) - embedded_truths_(q, j);
      if (!std::isnan(embedded_truths_(q, j))) sum += gap * gap;
    }
  }
  return sum;
}

double Judge::score(const Matrix<double>& values) const {
  constexpr double kFloor = 0.01;  // so that a loss of zero leaves the embedding a say
  std::vector<double> logs;
  if (constant_error_ > 0) logs.push_back(std::log(embedding_error(values) / constant_error_ + 1e-14));
  try {
    if (constant_excess_ > 0) {
      const double ratio = std::max(mean_loss(values, decoded_) - least_loss_, 0.0) / constant_excess_;
      logs.push_back(std::log(ratio + (logs.empty() ? 1e-14 : kFloor)));
    }
  } catch (const InputError&) {
    return kInfinity;
  }
  const double score = logs.empty() ? 1 : std::exp(mean(logs));
  return std::isnan(score) ? kInfinity : score;
}

}  // namespace bary
