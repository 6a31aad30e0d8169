#include <bary/sdk/text.hpp>
#include <bary/weights/system.hpp>

namespace bary {

Matrix<double> RidgeTask::columns_of(const RowBatch& batch) const {
  Matrix<double> columns(targets() + 1, batch.rows.size());
  if (targets() > 0)
    as_matrix(columns).topRows(targets()) =
        (as_matrix(batch.targets).rowwise() - as_row(source.origin)).transpose();
  as_matrix(columns).bottomRows(1).setOnes();
  return columns;
}

bool RidgeTask::accepts(const Iterated& state) const {
  if (state.converged) return true;
  if (state.broken || !(state.late || last_resort)) return false;
  monitor.warn(state.late
                   ? concat("stopped, within the time limit, after ", state.steps, " iterations")
                   : "conjugate gradients did not converge; try --solver direct, or a larger --lambda");
  return true;
}

std::vector<double> CrossMoments::feature_means(const RidgeTask& task) const {
  return to_vector(as_row(products.row(task.targets())) * (task.options.intercept ? 1 / mass() : 0));
}

Matrix<double> CrossMoments::centred(const RidgeTask& task) const {
  const std::vector<double> means = feature_means(task);
  Matrix<double> right(products.view().slice(0, task.targets()));
  for (std::size_t j = 0; j < right.rows(); ++j) as_row(right.row(j)) -= sums[j] * as_row(means);
  return right;
}

std::vector<double> CrossMoments::bias(const RidgeTask& task, In<double> coefficients,
                                       std::span<const double> shift) const {
  std::vector<double> means = feature_means(task);
  if (!shift.empty()) as_row(means) += as_row(shift);
  std::vector<double> bias = task.source.origin;
  for (std::size_t j = 0; j < bias.size() && task.options.intercept; ++j)
    bias[j] += sums[j] / mass() - as_row(coefficients.row(j)).dot(as_row(means));
  return bias;
}

void RidgeSystem::residual_blocks(const Partition& blocks, In<double> targets,
                                  const VisitBlock& visit) const {
  blocks.for_each_band([&](std::size_t offset, const Partition& band) {
    const Matrix<double> rows = residual_rows(band.rows);
    Matrix<double> residuals(rows.rows(), targets.columns);
    multiply(rows, Op::plain, targets, Op::plain, residuals.view());
    band.for_each([&](std::size_t first, std::span<const std::size_t> block) {
      visit(offset + first, pick_columns(rows.view().slice(first, block.size()), block),
            residuals.view().slice(first, block.size()));
    });
  });
}

}  // namespace bary
