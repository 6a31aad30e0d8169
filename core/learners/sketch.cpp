#include <bary/algebra/eigen.hpp>
#include <bary/learners/sketch.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

std::vector<double> observed_means(const Space& space, std::span<const Array> outputs) {
  const Observed observed = embed_observed(space, outputs, true);
  std::vector<double> means(observed.columns);
  std::vector<double> counts(observed.columns);
  for (std::size_t k = 0; k < observed.values.size(); ++k) {
    const std::size_t j = observed.indices[k];
    ++counts[j];
    means[j] += (observed.values[k] - means[j]) / counts[j];
  }
  return means;
}

}  // namespace

Sketch::Sketch(Space space, std::span<const Array> known, std::size_t most_columns)
    : space_(std::move(space)), columns_(std::min(layout_of(space_).width, most_columns)) {
  constexpr std::size_t kLandmarks = 32;
  if (layout_of(space_).gaps) means_ = observed_means(space_, known);
  if (space_.layout()) return;
  for (const std::size_t i : Random(0).subset(known.size(), std::min(kLandmarks, most_columns)))
    landmarks_.push_back(known[i]);
  columns_ = landmarks_.size();
}

Matrix<double> Sketch::of(std::span<const Array> outputs) const {
  Matrix<double> sketch(outputs.size(), columns_);
  if (!space_.layout()) {
    for (std::size_t j = 0; j < columns_; ++j)
      as_matrix(sketch).col(j) = as_row(space_.losses({&landmarks_[j], 1}, outputs));
    return sketch;
  }
  embed_in_batches(space_, outputs, [&](std::size_t first, In<double> rows) {
    const View<double> own = sketch.view().slice(first, rows.rows);
    if (means_.empty()) return add_projection(rows, own);
    Matrix<double> centred(rows);
    as_matrix(centred).rowwise() -= as_row(means_);
    add_projection(centred, own);
  });
  return sketch;
}

void Sketch::add_projection(In<double> embedded, View<double> out) const {
  const std::size_t width = layout_of(space_).width;
  Random random(0);
  for (std::size_t j = 0; j < width; ++j) {
    const double sign = random.below(2) == 0 ? 1 : -1;
    const std::size_t column = width == columns_ ? j : random.below(columns_);
    for (std::size_t i = 0; i < out.rows; ++i) {
      if (!std::isnan(embedded(i, j))) out(i, column) += sign * embedded(i, j);
    }
  }
}

}  // namespace bary
