// The exact solver: a Cholesky factor U of K + nλW⁻¹. Where an accelerator has a much quicker, rough one,
// that preconditions conjugate gradients on the stored matrix instead.
//
// With G its inverse and g = G1, the intercept is sᵀy for the shares s = g / 1ᵀg, and P = G − g sᵀ.
#include <bary/weights/conjugate.hpp>
#include <bary/weights/system.hpp>

namespace bary {
namespace {

template <class T>
class Dual final : public RidgeSystem {
 public:
  explicit Dual(RidgeTask task)
      : task_(std::move(task)),
        blocks_(task_.basis, task_.options.device),
        factor_(backend(), size(), size()),
        columns_(task_.targets() + 1, size()) {
    std::size_t done = 0;
    task_.source.replay(true, [&](const RowBatch& batch) {
      assign(columns_.view().slice_columns(done, batch.rows.size()), task_.columns_of(batch).view());
      done += batch.rows.size();
    });
  }

  std::optional<RidgeSolution> solve(double ridge) override {
    if (auto solution = solve_roughly(ridge)) return solution;
    kernel_ = {};
    const auto jitter = task_.factor(factor_.view(), 0, [&] {
      task_.monitor.progress("fitting", 0, 1);
      fill(factor_.view(), ridge);
      const auto features = static_cast<double>(task_.basis.centres.width()) + 30;  // the exponential's worth
      task_.monitor.progress("fitting", features, features + size() / 3.0);
    });
    if (!jitter) return std::nullopt;
    RidgeSolution solution = with_intercept(by_factor(columns_));
    solution.jitter = *jitter;
    return solution;
  }

  void weights(const Rows& queries, View<double> out) const override {
    const Buffer<T> alpha(backend(), out.rows, out.columns);
    blocks_.fill(queries, 0, alpha.view());
    if (kernel_.empty()) {
      bary::solve(backend(), factor_, alpha.view());
      assign(out, alpha.download().view());
    } else {
      assign(out, iterate(alpha.template download<double>()).first.view());
    }
    spread_remainder(out, 1);
  }

  // Many rows are quicker from the whole inverse.
  Matrix<double> residual_rows(std::span<const std::size_t> rows) const override {
    Matrix<double> result(rows.size(), size());
    if (2 * rows.size() > size()) {
      const Buffer<T> inverse = inverse_factor();
      backend().square_triangle(inverse.view());
      change_on_host(task_.options.device, inverse.view(), [&](View<T> whole) {
        mirror(whole);
        for (std::size_t k = 0; k < rows.size(); ++k)
          assign(result.view().slice(k, 1), whole.slice(rows[k], 1));
      });
    } else {
      const Buffer<T> solved = inverse_rows(rows);
      backend().solve_triangle(solved.view(), factor_, Op::transposed);
      assign(result.view(), solved.download().view());
    }
    spread_remainder(result.view(), 0);
    return result;
  }

  // G_BB is the products among those rows of U⁻¹, which cost a third of what rows of G do.
  void residual_blocks(const Partition& blocks, In<double> targets, const VisitBlock& visit) const override {
    Matrix<double> columns = transposed<double>(targets);
    if (task_.options.intercept) as_matrix(columns).colwise() -= as_matrix(columns).rowwise().mean().eval();
    columns = by_factor(columns);
    spread_remainder(columns.view(), 0);
    constexpr std::size_t kSmall = 2048;  // rows, whose whole inverse is quicker and takes little memory
    const bool inverts = size() <= kSmall && 2 * blocks.rows.size() > size();
    const Matrix<T> whole = inverts ? inverse_factor().download() : Matrix<T>();
    blocks.for_each_band([&](std::size_t offset, const Partition& band) {
      task_.monitor.stop_if_cancelled();
      const Matrix<T> solved = inverts ? Matrix<T>() : inverse_rows(band.rows).download();
      band.for_each([&](std::size_t first, std::span<const std::size_t> block) {
        Matrix<double> own(block.size(), size());
        for (std::size_t k = 0; k < block.size(); ++k) {
          const auto row = inverts ? whole.row(block[k]) : solved.row(first + k);
          std::ranges::copy(row.subspan(block[k]), &own(k, block[k]));
        }
        Matrix<double> inner(block.size(), block.size());
        multiply(own, Op::plain, own, Op::transposed, inner.view());
        const Matrix<double> shares = pick_columns(shares_.view(), block);
        as_matrix(inner) -= total_ * as_matrix(shares).transpose().lazyProduct(as_matrix(shares));
        visit(offset + first, std::move(inner),
              transposed<double>(pick_columns(columns.view(), block).view()));
      });
    });
  }

 private:
  const Backend<T>& backend() const { return blocks_.backend(); }
  std::size_t size() const { return blocks_.size(); }

  void fill(View<T> system, double ridge) const {
    blocks_.gram(system);
    add_ridge(system, ridge, task_.options.device, task_.source.weights);
  }

  Matrix<double> by_factor(const Matrix<double>& rows) const {
    const Buffer<T> solved(backend(), rows.view());
    bary::solve(backend(), factor_, solved.view());
    return solved.template download<double>();
  }

  // U⁻¹, in the upper triangle.
  Buffer<T> inverse_factor() const {
    Buffer<T> inverse(backend(), size(), size());
    backend().copy(factor_, inverse.view());
    backend().invert_triangle(inverse.view());
    return inverse;
  }

  // Those rows of U⁻¹. Each is zero before its diagonal, so the solve begins at the first of them.
  Buffer<T> inverse_rows(std::span<const std::size_t> rows) const {
    Matrix<T> units(rows.size(), size());
    for (std::size_t k = 0; k < rows.size(); ++k) units(k, rows[k]) = 1;
    Buffer<T> solved(backend(), units.view());
    const std::size_t first = std::ranges::min(rows);
    backend().solve_triangle(solved.view().slice_columns(first, size()),
                             factor_.view().slice(first, size()).slice_columns(first, size()), Op::plain);
    return solved;
  }

  // Adds shares to each row until it has that sum. Without an intercept they are zero.
  void spread_remainder(View<double> rows, double sum) const {
    for (std::size_t i = 0; i < rows.rows; ++i)
      as_row(rows.row(i)) += (sum - as_row(rows.row(i)).sum()) * as_row(shares_.row(0));
  }

  // From the rows [Y, 1]ᵀ G.
  RidgeSolution with_intercept(const Matrix<double>& solved) {
    RidgeSolution solution{Matrix<double>(solved.view().slice(0, task_.targets())), task_.source.origin};
    if (!task_.options.intercept) return solution;
    total_ = as_row(solved.row(task_.targets())).sum();
    as_row(shares_.row(0)) = as_row(solved.row(task_.targets())) / total_;
    as_row(solution.bias) += as_matrix(solution.coefficients).rowwise().sum().transpose() / total_;
    spread_remainder(solution.coefficients.view(), 0);
    return solution;
  }

  std::pair<Matrix<double>, Iterated> iterate(const Matrix<double>& rows) const {
    const auto apply = [&](const Matrix<double>& x) {
      const Buffer<T> image(backend(), x.rows(), size());
      backend().multiply(Buffer<T>(backend(), x.view()), Op::plain, kernel_, Op::plain, image.view(), 1, 0);
      return image.template download<double>();
    };
    const Iteration iteration{.apply = apply,
                              .precondition = [&](const Matrix<double>& x) { return by_factor(x); },
                              .offsets = std::vector<double>(rows.rows()),
                              .tolerance = std::is_same_v<T, float> ? 1e-7 : 1e-16,
                              .floor = 0,
                              .limit = 30};
    Matrix<double> solved(rows.rows(), size());
    const Iterated state = conjugate_gradients(iteration, rows, solved);
    return {std::move(solved), state};
  }

  std::optional<RidgeSolution> solve_roughly(double ridge) {
    const Device& device = task_.options.device;
    const Accelerator<T>* const accelerator = device.accelerator<T>();
    const bool few_targets = task_.targets() > 0 && 200 * task_.targets() <= size();
    if (accelerator == nullptr || !accelerator->has_rough_cholesky(size()) || !few_targets ||
        2.0 * sizeof(T) * size() * size() > solver_memory(task_.options)) {
      return std::nullopt;
    }
    if (kernel_.empty()) kernel_ = Buffer<T>(backend(), size(), size());
    fill(kernel_.view(), ridge);
    backend().copy(kernel_, factor_.view());
    if (!accelerator->rough_cholesky(factor_.view())) return std::nullopt;
    const auto [solved, state] = iterate(columns_);
    if (!state.converged) return std::nullopt;
    RidgeSolution solution = with_intercept(solved);
    solution.iterations = state.steps;
    return solution;
  }

  RidgeTask task_;
  DeviceBlocks<T> blocks_;
  Buffer<T> factor_;
  Buffer<T> kernel_;                  // K + nλW⁻¹; empty unless the factor is rough
  Matrix<double> columns_;            // [Y, 1]ᵀ
  Matrix<double> shares_{1, size()};  // s
  double total_ = 0;                  // 1ᵀg
};

}  // namespace

std::unique_ptr<RidgeSystem> dual_system(RidgeTask task) {
  return in_planned_precision<Dual>(std::move(task));
}

}  // namespace bary
