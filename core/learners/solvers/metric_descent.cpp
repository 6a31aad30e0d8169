#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/dataset.hpp>
#include <bary/data/variables.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/learners/solvers/metric_descent.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// ∂loss/∂K = 2 A diag(s ∘ ‖e‖² / d) A − u aᵀ − a uᵀ, where d is the diagonal of A, a = AY, u = A (s ∘ e / d),
// and s is the slope of the loss in ‖e‖². It is divided by Σ s ‖e‖², which is returned.
double differentiate_errors(Matrix<float> inverse, const MetricBatch& batch, double far, View<float> slopes) {
  const std::size_t n = inverse.rows();
  const Eigen::ArrayXf diagonal = as_matrix(inverse).diagonal();
  Matrix<float> solved(n, batch.targets.columns());
  multiply(inverse, Op::plain, batch.targets, Op::plain, solved.view());
  const Eigen::ArrayXf squares = as_matrix(solved).rowwise().squaredNorm().array() / diagonal.square();
  Eigen::ArrayXf says = 1 / (1 + squares / static_cast<float>(far * squares.mean()));
  if (!batch.weights.empty()) says *= as_row(batch.weights).transpose().array().cast<float>();
  const float loss = (says * squares).sum();
  says /= loss;

  Matrix<float> scaled = solved;
  as_matrix(scaled).array().colwise() *= says / diagonal.square();
  Matrix<float> adjoint(n, solved.columns());
  multiply(inverse, Op::plain, scaled, Op::plain, adjoint.view());
  as_matrix(inverse).array().colwise() *= (says * squares / diagonal).sqrt();
  cross_product(inverse, slopes, 2);
  mirror(slopes);
  multiply(adjoint, Op::plain, solved, Op::transposed, slopes, -1, 1);
  multiply(solved, Op::plain, adjoint, Op::transposed, slopes, -1, 1);
  return loss;
}

// From ∂loss/∂D to ∂loss/∂z, for features z that have a row each. Under L2, `slopes` is already divided by D.
Matrix<float> differentiate_distances(In<float> slopes, In<float> features, bool is_l1) {
  Matrix<float> gradient(features.rows, features.columns);
  if (!is_l1) {
    const Eigen::RowVectorXf sums = as_matrix(slopes).rowwise().sum();
    as_matrix(gradient) = as_matrix(features) * sums.asDiagonal();
    multiply(features, Op::plain, slopes, Op::plain, gradient.view(), -2, 2);
    return gradient;
  }
  parallel_for(features.rows, [&](std::size_t j) {
    constexpr float kSteep = 1e30;  // which makes a sign of a clamp
    const auto own = as_row(features.row(j)).array();
    for (std::size_t i = 0; i < features.columns; ++i)
      gradient(j, i) = 2 * (as_row(slopes.row(i)).array() * ((own[i] - own) * kSteep).min(1).max(-1)).sum();
  });
  return gradient;
}

// Adam, in which a parameter whose gradient is far below the others' takes shorter steps, since that is
// noise.
class Adam {
 public:
  explicit Adam(std::size_t size) : mean_(Eigen::ArrayXd::Zero(size)), square_(mean_) {}

  // `pooling` is the share of the mean square that each parameter adds to its own. Steps are about 1 long.
  Eigen::ArrayXd step(const Eigen::ArrayXd& gradient, double pooling) {
    constexpr double kMomentum = 0.7;
    constexpr double kMemory = 0.9;
    ++steps_;
    mean_ = kMomentum * mean_ + (1 - kMomentum) * gradient;
    square_ = kMemory * square_ + (1 - kMemory) * gradient.square();
    const Eigen::ArrayXd square = (square_ + pooling * square_.mean()) / (1 - std::pow(kMemory, steps_));
    return -mean_ / (1 - std::pow(kMomentum, steps_)) / (square + 1e-300).sqrt();
  }

 private:
  Eigen::ArrayXd mean_;
  Eigen::ArrayXd square_;
  double steps_ = 0;
};

// Half of few rows, so that the steps do not all fit the same ones; and fewer of wide ones.
std::size_t batch_size(const MetricTask& task, std::size_t features) {
  constexpr double kMostRows = 500;
  constexpr double kFewestRows = 100;
  const double work = task.family == Family::laplacian ? 3e7 : 3e8;  // of rows² × features
  const double affordable = std::sqrt(work / static_cast<double>(features));
  const double wanted = std::min({kMostRows, affordable, static_cast<double>(task.rows.size()) / 2});
  return static_cast<std::size_t>(std::max(wanted, kFewestRows));
}

MetricBatch draw_batch(const MetricTask& task, std::size_t size, Random& random) {
  const auto chosen = random.subset(task.rows.size(), size);
  Matrix<double> targets = pick_rows(task.targets, chosen);
  as_matrix(targets).rowwise() -= as_matrix(targets).colwise().mean().eval();
  as_matrix(targets) /= std::max(as_matrix(targets).cwiseAbs().maxCoeff(), 1e-300);
  return {task.rows.select(chosen), Matrix<float>(targets.view()), pick(task.weights, chosen)};
}

}  // namespace

std::optional<MetricGradient> metric_gradient(const MetricMap& map, const MetricBatch& batch,
                                              const Kernel& kernel, double lambda, double far) {
  constexpr float kLeastKernel = 1e-13;
  constexpr float kLeastDistance = 1e-3;  // below which rounding has the say
  const std::size_t n = batch.rows.size();
  const Rows images = map.apply(batch.rows);
  Matrix<float> gram(n, n);
  Blocks<float>({kernel, images}).gram(gram.view());
  Matrix<float> inverse = gram;
  mirror(gram.view());
  as_matrix(inverse).diagonal().array() += static_cast<float>(lambda);
  if (!cholesky(inverse.view())) return std::nullopt;
  invert_from_factor(inverse.view());
  Matrix<float> slopes(n, n);
  MetricGradient gradient{differentiate_errors(std::move(inverse), batch, far, slopes.view()), {}, {}};
  if (!std::isnormal(gradient.loss)) return std::nullopt;
  gradient.lambda = lambda * as_matrix(slopes).trace();

  // Here γ is part of the distances and of the features.
  const bool is_l1 = kernel.family == Family::laplacian;
  for (std::size_t i = 0; i < n; ++i) {
    auto own = as_row(slopes.row(i)).array();
    const Eigen::Array<float, 1, Eigen::Dynamic> distances =
        -as_row(gram.row(i)).array().max(kLeastKernel).log();
    own *= -as_row(gram.row(i)).array();
    gradient.gamma += (own * distances).sum();
    if (!is_l1) own *= distances / (distances.square() + kLeastDistance * kLeastDistance);
  }
  const std::size_t count = map.features.size();
  std::vector<std::size_t> learned = map.features;
  for (std::size_t k = 0; k < map.directions.rows(); ++k) learned.push_back(map.width + k);
  Matrix<double> values = feature_values(images, learned);
  as_matrix(values).colwise() -= as_matrix(values).rowwise().mean().eval();
  as_matrix(values) *= kernel.gamma;
  Matrix<double> pulls(differentiate_distances(slopes, Matrix<float>(values.view()), is_l1).view());

  const In<double> scaled = values.view().slice(0, count);
  const View<double> on_scaled = pulls.view().slice(0, count);
  gradient.directions = Matrix<double>(map.directions.rows(), count);
  if (map.directions.rows() > 0) {
    const In<double> on_projections = pulls.view().slice(count, map.directions.rows());
    multiply(on_projections, Op::plain, scaled, Op::transposed, gradient.directions.view());
    multiply(map.directions, Op::transposed, on_projections, Op::plain, on_scaled, 1, 1);
  }
  gradient.relevances = to_vector(as_matrix(on_scaled).cwiseProduct(as_matrix(scaled)).rowwise().sum());
  return gradient;
}

MetricMap descend_metric(MetricMap map, const MetricTask& task, const Monitor& monitor) {
  constexpr std::size_t kSteps = 40;
  constexpr double kRate = 0.2;
  constexpr double kTurning = 0.3;  // a step of the directions, as a share of their length
  constexpr double kFar = 4;
  constexpr double kLeastLambda = 1e-3;
  Random random(task.seed);
  const std::size_t size = batch_size(task, map.features.size());
  Kernel kernel{.family = task.family == Family::laplacian ? Family::laplacian : Family::matern, .nu = 0.5};
  kernel.gamma = 1 / typical_distance(kernel.family, map.apply(draw_batch(task, size, random).rows));
  double lambda = 0.05;

  const std::size_t groups = task.groups.back() + 1;
  Adam of_groups(groups);
  Adam of_directions(map.directions.span().size());
  Adam of_kernel(2);
  for (std::size_t step = 0; step < kSteps && !task.deadline.has_passed(); ++step) {
    monitor.progress("learning a metric", step, kSteps);
    const auto gradient = metric_gradient(map, draw_batch(task, size, random), kernel, lambda, kFar);
    if (!gradient) continue;
    const double cooling = std::min(1.0, 2 * static_cast<double>(kSteps - step) / kSteps);

    Eigen::ArrayXd by_group = Eigen::ArrayXd::Zero(groups);
    for (std::size_t k = 0; k < task.groups.size(); ++k) by_group[task.groups[k]] += gradient->relevances[k];
    const Eigen::ArrayXd factors = (kRate * cooling * of_groups.step(by_group, 0.1)).exp();
    for (std::size_t k = 0; k < task.groups.size(); ++k) map.relevances[k] *= factors[task.groups[k]];

    const Eigen::ArrayXd own =
        (kRate * cooling * of_kernel.step(Eigen::Array2d(gradient->gamma, gradient->lambda), 0)).exp();
    kernel.gamma *= own[0];
    lambda = std::max(lambda * own[1], kLeastLambda);

    if (map.directions.rows() == 0) continue;
    // All their entries share one step size, so that they turn along the gradient itself.
    constexpr double kShared = 100;
    auto directions = as_row(map.directions.span());
    const Eigen::ArrayXd turn = of_directions.step(as_row(gradient->directions.span()).transpose(), kShared);
    const double length = kTurning * cooling * std::max(directions.norm(), 1.0);
    directions += length * std::sqrt(kShared / static_cast<double>(turn.size())) * turn.matrix().transpose();
  }
  monitor.progress("learning a metric", 1, 1);
  return map;
}

}  // namespace bary
