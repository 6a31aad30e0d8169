// The direct solver on features: one pass for ΦᵀWΦ and YᵀWΦ, then a Cholesky factor. Blocks are multiplied in
// T, and summed and solved in double.
#include <bary/algebra/machine.hpp>
#include <bary/weights/system.hpp>

namespace bary {
namespace {

template <class T>
class Primal final : public RidgeSystem {
 public:
  explicit Primal(RidgeTask task) : task_(std::move(task)), blocks_(task_.basis, task_.options.device) {
    if (task_.basis.centres.size() > 0 && !whiten()) return;
    if (task_.options.intercept) find_shift();
    gram_ = Matrix<double>(size(), size());
    accumulate(task_.source, 1);
    const Team& team = task_.source.team;
    team.sum(gram_.span());
    team.sum(moments_.products.span());
    team.sum(moments_.sums);
  }

  std::optional<RidgeSolution> solve(double ridge) override {
    if (gram_.rows() == 0) return std::nullopt;
    if (factor_.empty()) factor_ = Buffer<double>(exact(), size(), size());
    const std::vector<double> means = moments_.feature_means(task_);
    const Buffer<double> centre(exact(), View<const double>{means.data(), 1, size()});
    const auto jitter = task_.factor(factor_.view(), ridge, [&] {
      exact().copy(gram_, factor_.view());
      exact().cross_product(centre, factor_.view(), -moments_.mass(), 1);
    });
    if (!jitter) return std::nullopt;
    const Matrix<double> coefficients = solved(moments_.centred(task_));
    return RidgeSolution{unwhitened(coefficients), moments_.bias(task_, coefficients, shift_), *jitter};
  }

  // αᵢ(x) = wᵢ (1/n + (φ(xᵢ) − μ)ᵀ A⁻¹ (φ(x) − μ)), whose second terms sum to zero under the weights.
  void weights(const Rows& queries, View<double> out) const override {
    const RowSource& source = task_.source;
    const Buffer<T> phi(backend(), out.rows, size());
    features(queries, phi.view());
    Matrix<double> centred = phi.template download<double>();
    const std::vector<double> means = moments_.feature_means(task_);
    as_matrix(centred).rowwise() -= as_row(means);
    const Buffer<T> duals(backend(), solved(centred).view());
    if (!whitener_.empty()) backend().multiply_triangle(duals.view(), whitener_, Op::transposed);
    Matrix<double> by_row(out.columns, out.rows);
    blocks_.combine(source.all, 0, duals, by_row.view());
    as_matrix(out) = as_matrix(by_row).transpose();

    const std::vector<double> weights =
        source.weights.empty() ? std::vector(source.size, 1.0) : source.weights;
    for (std::size_t q = 0; q < out.rows; ++q) {
      auto alpha = as_row(out.row(q)).array();
      if (task_.options.intercept) alpha += (1 - (alpha * as_row(weights).array()).sum()) / source.mass;
      alpha *= as_row(weights).array();
    }
  }

  Matrix<double> residual_rows(std::span<const std::size_t> rows) const override {
    Matrix<double> result(rows.size(), task_.source.size);
    weights(task_.source.all.select(rows), result.view());
    for (std::size_t k = 0; k < rows.size(); ++k) {
      result(k, rows[k]) -= 1;
      as_row(result.row(k)) *= -weight_of(task_.source.weights, rows[k]);
    }
    return result;
  }

  std::optional<RidgeSolution> solve_without(const RowSource& rows, double ridge) override {
    accumulate(rows, -1);
    auto solution = solve(ridge);
    accumulate(rows, 1);
    return solution;
  }

 private:
  const Backend<T>& backend() const { return blocks_.backend(); }
  const Backend<double>& exact() const { return task_.options.device.template backend<double>(); }
  std::size_t size() const { return blocks_.size(); }

  bool whiten() {
    const Team& team = task_.source.team;
    Matrix<double> inverse;
    if (team.leads()) inverse = Matrix<double>(whitener_of<T>(task_.basis, task_.options.device).view());
    if (!team.agree(inverse.rows() > 0)) return false;
    if (!team.leads()) inverse = Matrix<double>(size(), size());
    team.share(inverse.span());
    whitener_ = Buffer<T>(backend(), inverse.view());
    return true;
  }

  // The sums are taken about the mean of a few rows, so that centring them later cancels no digits.
  void find_shift() {
    constexpr std::size_t kRows = 64;
    const Rows sample = task_.source.draw(kRows);
    const Buffer<T> phi(backend(), sample.size(), size());
    features(sample, phi.view());
    const Matrix<T> values = phi.download();
    shift_ = to_vector(as_matrix(values).colwise().mean());
    task_.source.team.share(shift_);
  }

  // φ − shift
  void features(const Rows& rows, View<T> out) const {
    blocks_.fill(rows, 0, out);
    if (!whitener_.empty()) backend().multiply_triangle(out, whitener_, Op::plain);
    if (shift_.empty()) return;
    const std::vector<T> ones(out.rows, 1);
    backend().multiply(Buffer<T>(backend(), View<const T>{ones.data(), out.rows, 1}), Op::plain,
                       Buffer<T>(backend(), View<const double>{shift_.data(), 1, size()}), Op::plain, out, -1,
                       1);
  }

  // rows · A⁻¹, where A is ΦᵀWΦ of the centred features, plus nλI.
  Matrix<double> solved(const Matrix<double>& rows) const {
    const Buffer<double> duals(exact(), rows.view());
    bary::solve(exact(), factor_, duals.view());
    return duals.download();
  }

  // rows · U⁻ᵀ in double precision, with a band of U⁻¹ at a time.
  Matrix<double> unwhitened(const Matrix<double>& rows) const {
    constexpr std::size_t kBand = 256;
    Matrix<double> result = rows;
    for (std::size_t first = 0; first < whitener_.view().rows; first += kBand) {
      Matrix<T> band(std::min(kBand, size() - first), size());
      backend().copy(whitener_.view().slice(first, kBand), band.view());
      for (std::size_t i = 0; i < band.rows(); ++i) std::fill_n(band.row(i).data(), first + i, 0);
      multiply(rows, Op::plain, Matrix<double>(band.view()), Op::transposed,
               result.view().slice_columns(first, kBand));
    }
    return result;
  }

  // Of a square block, the upper triangle.
  void add(const Buffer<T>& block, double sign, Matrix<double>& sums) const {
    const bool upper = &sums == &gram_;
    change_on_host(task_.options.device, block.view(), [&](View<T> values) {
      parallel_pieces(sums.rows(), 256, [&](std::size_t top, std::size_t count) {
        for (std::size_t i = top; i < top + count; ++i) {
          const std::size_t first = upper ? i : 0;
          as_row(sums.row(i).subspan(first)) +=
              sign * as_row(values.row(i).subspan(first)).template cast<double>();
        }
      });
    });
  }

  void accumulate(const RowSource& source, double sign) {
    const std::size_t height = std::min(blocks_.height(budget::kBlockRows), source.size);
    const Buffer<T> scratch(backend(), height, size());
    const Buffer<T> block_gram(backend(), size(), size());
    const Buffer<T> block_products(backend(), task_.targets() + 1, size());
    std::size_t done = 0;
    source.replay(true, [&](const RowBatch& batch) {
      for (std::size_t first = 0; first < batch.rows.size(); first += height) {
        task_.monitor.progress("fitting", (done + first) * source.team.size, source.size);
        const RowBatch block = batch.slice(first, height);
        const View<T> phi = scratch.view().slice(0, block.rows.size());
        features(block.rows, phi);
        Matrix<double> columns = task_.columns_of(block);
        if (!block.weights.empty()) {  // each side of a product takes their root
          const Eigen::VectorXd roots = as_row(block.weights).cwiseSqrt();
          as_matrix(columns) *= roots.asDiagonal();
          change_on_host(task_.options.device, phi,
                         [&](View<T> rows) { as_matrix(rows).array().colwise() *= roots.cast<T>().array(); });
        }
        backend().cross_product(phi, block_gram.view(), 1, 0);
        backend().multiply(Buffer<T>(backend(), columns.view()), Op::plain, phi, Op::plain,
                           block_products.view(), 1, 0);
        add(block_gram, sign, gram_);
        add(block_products, sign, moments_.products);
        for (std::size_t j = 0; j < columns.rows(); ++j)
          moments_.sums[j] += sign * as_row(columns.row(j)).dot(as_row(columns.row(task_.targets())));
      }
      done += batch.rows.size();
    });
  }

  RidgeTask task_;
  DeviceBlocks<T> blocks_;
  Buffer<T> whitener_;         // U⁻¹; empty when the features are the inputs
  std::vector<double> shift_;  // empty without an intercept
  Matrix<double> gram_;        // ΦᵀWΦ; empty if the centres have no factor
  CrossMoments moments_{task_.targets(), size()};
  Buffer<double> factor_;
};

}  // namespace

std::unique_ptr<RidgeSystem> primal_system(RidgeTask task) {
  return in_planned_precision<Primal>(std::move(task));
}

}  // namespace bary
