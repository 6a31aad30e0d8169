// Nyström by preconditioned conjugate gradients (Falkon; Rudi, Carratino and Rosasco 2017).
//
// With TᵀT = K_mm and Φ = K_nm T⁻¹, centred if there is an intercept, the system is (ΦᵀWΦ + nλI) w = ΦᵀWy,
// and the coefficients are T⁻¹w. The preconditioner is ΦᵀΦ + nλI on a sample of s rows, scaled up to n. The
// centres' own features are Tᵀ, so for s = M it is n AᵀA with A = chol(TTᵀ/M + λI). Where passes are dear,
// the plan takes a larger sample.
#include <utility>

#include <bary/weights/conjugate.hpp>
#include <bary/weights/strips.hpp>

namespace bary {
namespace {

template <class T>
class Falkon final : public RidgeSystem {
 public:
  explicit Falkon(RidgeTask task)
      : task_(std::move(task)),
        blocks_(task_.basis, task_.options.device),
        upper_(backend(), size(), size()) {
    task_.monitor.progress("fitting", 0, 1);
    if (!task_.source.team.agree(factor_centres())) return;
    preconditioner_ = Buffer<T>(backend(), size(), size());
    std::vector<double> squares(task_.targets());
    moments_ = strips_.project_targets(bytes_to_keep(), squares);
    // A constant column, such as the weights' sum, is all bias.
    for (std::size_t j = 0; j < squares.size(); ++j) {
      if (squares[j] <= 1e-20 * moments_.mass() * std::pow(task_.source.origin[j], 2)) continue;
      varying_.push_back(j);
      squares_.push_back(squares[j]);
    }
    solution_ = Matrix<double>(varying_.size(), size());
  }

  // Starts from the last solution.
  std::optional<RidgeSolution> solve(double ridge) override {
    if (preconditioner_.empty() || (ridge != preconditioned_ && !precondition(ridge))) return std::nullopt;
    preconditioned_ = ridge;
    const auto n = static_cast<double>(task_.source.size);
    const std::size_t limit = task_.last_resort ? 1000 : task_.plan.iterations;
    std::size_t passes = 0;
    const auto apply = [&](const Matrix<double>& w) {
      ++passes;
      task_.monitor.progress("iterating", passes, passes + 10);
      return normal_map(w, ridge);
    };
    // The fit's own sampling error is up to M/n of the objective.
    const Iteration iteration{.apply = apply,
                              .precondition = [&](const Matrix<double>& r) { return by_preconditioner(r); },
                              .offsets = squares_,
                              .tolerance = task_.options.tolerance * static_cast<double>(size()) / n,
                              .floor = std::is_same_v<T, float> ? 1e-5 : 1e-10,
                              .limit = varying_.empty() ? 0 : limit,
                              .team = task_.source.team,
                              .deadline = task_.options.deadline};
    const Matrix<double> right = through_upper(pick_rows(moments_.centred(task_).view(), varying_), Op::plain)
                                     .template download<double>();
    const Iterated state = conjugate_gradients(iteration, right, solution_);
    task_.monitor.progress("iterating", 1, 1);
    broken_ = state.broken;
    if (!varying_.empty() && !task_.accepts(state)) return std::nullopt;
    const Matrix<double> found = through_upper(solution_, Op::transposed).template download<double>();
    Matrix<double> coefficients(task_.targets(), size());
    for (std::size_t k = 0; k < varying_.size(); ++k)
      as_row(coefficients.row(varying_[k])) = as_row(found.row(k));
    std::vector<double> bias = moments_.bias(task_, coefficients, {});
    return RidgeSolution{std::move(coefficients), std::move(bias), 0, state.steps};
  }

  bool lacks_precision() const override { return broken_; }

  void weights(const Rows& /*queries*/, View<double> /*out*/) const override { throw no_weights(); }
  Matrix<double> residual_rows(std::span<const std::size_t> /*rows*/) const override { throw no_weights(); }

  // It starts from nothing, since the last solution has seen those rows. It need not be as exact.
  std::optional<RidgeSolution> solve_without(const RowSource& rows, double ridge) override {
    constexpr double kLooser = 10;
    if (!strips_.keeps_all()) return std::nullopt;
    const CrossMoments whole = moments_;
    std::vector<double> unused;
    const double room = strip_memory(task_.plan, task_.source, task_.options);
    const CrossMoments own = removed_.emplace(task_, rows, blocks_).project_targets(room, unused);
    as_matrix(moments_.products) -= as_matrix(own.products);
    as_row(moments_.sums) -= as_row(own.sums);
    as_matrix(solution_).setZero();
    const double tolerance = std::exchange(task_.options.tolerance, kLooser * task_.options.tolerance);
    auto solution = solve(ridge);
    task_.options.tolerance = tolerance;
    moments_ = whole;
    removed_.reset();
    return solution;
  }

 private:
  static Error no_weights() { return Error("conjugate gradients give no weights; use the direct solver"); }
  const Backend<T>& backend() const { return blocks_.backend(); }
  std::size_t size() const { return blocks_.size(); }

  // A few of the strips would fill the memory, and save next to nothing.
  double bytes_to_keep() const {
    const double room = strip_memory(task_.plan, task_.source, task_.options);
    const double all = 1.0 * sizeof(T) * size() * task_.source.size / task_.source.team.size;
    return room < all / 4 ? 0 : room;
  }

  // Single precision is twice as quick, and fails early where it is not enough. It is then noise along the
  // least eigenvectors, which a larger jitter keeps out. That is harmless far below λM, which damps them
  // anyway.
  bool factor_centres() {
    const Device& device = task_.options.device;
    std::vector jitter{kCentreJitter<T>};
    const double harmless = task_.options.lambda * static_cast<double>(size()) / 8;
    if (std::is_same_v<T, float> && task_.basis.kernel.is_distance() && harmless > jitter.front())
      jitter.push_back(harmless);
    const auto fill = [&] {
      blocks_.gram(upper_.view());
      if (device.is_host()) silence_repeats(upper_.view(), kCentreJitter<T>);
    };
    if (factor_with_jitter(upper_.view(), 0, jitter, fill, device)) return true;
    upper_ = {};
    const Buffer<double> exact = bary::factor_centres<T>(task_.basis, device);
    if (exact.empty()) return false;
    upper_ = Buffer<T>(backend(), (device.is_host() ? Matrix<T>(exact.view()) : exact.download<T>()).view());
    return true;
  }

  // rows · op(T)⁻¹
  Buffer<T> through_upper(const Matrix<double>& rows, Op op) const {
    Buffer<T> result(backend(), rows.view());
    backend().solve_triangle(result.view(), upper_, op);
    return result;
  }

  // w (ΦᵀWΦ + nλI)
  Matrix<double> normal_map(const Matrix<double>& w, double ridge) {
    Matrix<double> coefficients = through_upper(w, Op::transposed).template download<double>();
    task_.source.team.share(coefficients.span());
    const Buffer<T> v(backend(), coefficients.view());
    const std::vector<double> means = moments_.feature_means(task_);
    const std::vector<double> offsets =
        to_vector(as_row(means).lazyProduct(as_matrix(coefficients).transpose()));
    Matrix<double> product = strips_.normal_product(v, offsets);
    if (removed_) as_matrix(product) -= as_matrix(removed_->normal_product(v, offsets).view());
    Matrix<double> image = through_upper(product, Op::plain).template download<double>();
    as_matrix(image) += ridge * as_matrix(w);
    return image;
  }

  Buffer<T> ones(std::size_t count) const {
    const std::vector<T> values(count, 1);
    return {backend(), View<const T>{values.data(), 1, count}};
  }

  // The preconditioner is not centred, which would cancel its digits. So it overrates the function u that is
  // constant on the sample, and there the iteration would stall. u uᵀ / uᵀHu makes up for it.
  void correct_for_centring(const Buffer<T>& sums, double ridge, double share) {
    bary::solve(backend(), preconditioner_, sums.view());
    constant_ = sums.template download<double>();
    task_.source.team.share(constant_.span());
    const double curvature = as_row(normal_map(constant_, ridge).span()).dot(as_row(constant_.span()));
    as_matrix(constant_) *= curvature > 0 ? 1 / std::sqrt(share * curvature) : 0;
  }

  bool precondition(double ridge) {
    const Rows sample = task_.plan.sample > size() ? task_.source.draw(task_.plan.sample) : Rows();
    Buffer<T> sums;  // of the features
    const auto fill = [&] {
      backend().copy(upper_, preconditioner_.view());
      backend().square_triangle(preconditioner_.view());
      sums = ones(size());
      backend().multiply_triangle(sums.view(), upper_, Op::transposed);
      const Buffer<T> scratch(backend(), std::min(budget::kBlockRows, sample.size()), size());
      for (std::size_t first = size(); first < sample.size(); first += budget::kBlockRows) {
        const View<T> phi = scratch.view().slice(0, sample.size() - first);
        blocks_.fill(sample, first, phi);
        backend().solve_triangle(phi, upper_, Op::plain);
        backend().cross_product(phi, preconditioner_.view(), 1, 1);
        backend().multiply(ones(phi.rows), Op::plain, phi, Op::plain, sums.view(), 1, 1);
      }
    };
    // A jitter only slows the iteration.
    const double share = static_cast<double>(std::max(sample.size(), size())) / task_.source.mass;
    constexpr std::array kJitters{0.0, 1e-6, 1e-4, 1e-2};
    const auto jitter =
        factor_with_jitter(preconditioner_.view(), share * ridge, kJitters, fill, task_.options.device);
    if (!task_.source.team.agree(jitter.has_value())) return false;
    if (task_.options.intercept) correct_for_centring(sums, ridge, share);
    return true;
  }

  Matrix<double> by_preconditioner(const Matrix<double>& residual) const {
    const Buffer<T> solved(backend(), residual.view());
    bary::solve(backend(), preconditioner_, solved.view());
    Matrix<double> result = solved.template download<double>();
    const auto u = as_row(constant_.span());
    for (std::size_t k = 0; k < result.rows() && u.size() > 0; ++k)
      as_row(result.row(k)) += u.dot(as_row(residual.row(k))) * u;
    return result;
  }

  RidgeTask task_;
  DeviceBlocks<T> blocks_;
  Buffer<T> upper_;             // T
  Buffer<T> preconditioner_;    // A, scaled; empty if there is no T
  Matrix<double> constant_;     // u, scaled; empty without an intercept
  double preconditioned_ = -1;  // for this ridge
  Strips<T> strips_{task_, task_.source, blocks_};
  std::optional<Strips<T>> removed_;
  CrossMoments moments_{0, 0};        // with the columns of K_nm as the features
  std::vector<std::size_t> varying_;  // the targets' columns that are solved for
  std::vector<double> squares_;
  Matrix<double> solution_;
  bool broken_ = false;
};

}  // namespace

std::unique_ptr<RidgeSystem> falkon_system(RidgeTask task) {
  return in_planned_precision<Falkon>(std::move(task));
}

}  // namespace bary
