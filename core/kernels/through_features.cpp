#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/ranks.hpp>
#include <bary/kernels/through_features.hpp>

namespace bary {
namespace {

// Hashed features are millions, of which few occur.
SparseMatrix without_empty_columns(const Rows& rows) {
  SparseMatrix matrix;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [&](std::size_t j, double value) { matrix.add(j, value); });
    matrix.end_row();
  }
  const Ranks ranks(matrix.indices);
  for (std::uint32_t& index : matrix.indices) index = ranks.rank(index);
  matrix.columns = ranks.members().size();
  return matrix;
}

// The processes and their threads share the vectors.
class ThroughFeatures final : public Triangle {
 public:
  ThroughFeatures(const Rows& rows, TriangleOptions options)
      : rows_(without_empty_columns(rows)), options_(std::move(options)) {}

  Matrix<double> product(const Matrix<double>& x) override {
    Matrix<double> images(x.rows(), x.columns());
    parallel_for((x.rows() + kVectors - 1) / kVectors, [&](std::size_t piece) {
      options_.monitor.stop_if_cancelled();
      if (piece % options_.team.size != options_.team.rank) return;
      const std::size_t first = piece * kVectors;
      multiply_few(x.view().slice(first, kVectors), images.view().slice(first, kVectors));
    });
    options_.team.sum(images.span());
    return images;
  }

 private:
  static constexpr std::size_t kVectors = 8;
  using Few = Eigen::Vector<double, kVectors>;

  void multiply_few(In<double> x, View<double> images) const {
    std::vector<Few> by_feature(rows_.columns, Few::Zero());
    for (std::size_t i = 0; i < rows_.rows(); ++i) {
      Few own = Few::Zero();
      own.head(x.rows) = as_matrix(x).col(i);
      for (auto k = rows_.starts[i]; k < rows_.starts[i + 1]; ++k)
        by_feature[rows_.indices[k]] += rows_.values[k] * own;
    }
    for (std::size_t i = 0; i < rows_.rows(); ++i) {
      Few sum = Few::Zero();
      for (auto k = rows_.starts[i]; k < rows_.starts[i + 1]; ++k)
        sum += rows_.values[k] * by_feature[rows_.indices[k]];
      as_matrix(images).col(i) = sum.head(x.rows);
    }
  }

  SparseMatrix rows_;
  TriangleOptions options_;
};

}  // namespace

std::unique_ptr<Triangle> through_features(const Basis& basis, const TriangleOptions& options) {
  constexpr double kSlowness = 30;  // of an entry of the rows, beside one of the triangle
  const bool pays = kSlowness * basis.centres.entries() < static_cast<double>(basis.size());
  if (basis.kernel.family != Family::linear || !pays) return nullptr;
  return std::make_unique<ThroughFeatures>(basis.centres, options);
}

}  // namespace bary
