// Rows of features: dense in either precision, or sparse. Copies share the numbers.
#pragma once

#include <cstdint>
#include <numeric>
#include <variant>
#include <vector>

#include <bary/data/matrix.hpp>

namespace bary {

// Compressed sparse rows. Row i is the entries starts[i] .. starts[i + 1], by ascending index.
struct SparseView {
  std::span<const std::size_t> starts;
  std::span<const std::uint32_t> indices;
  std::span<const double> values;
  std::size_t columns = 0;
};

struct SparseMatrix {
  std::vector<std::size_t> starts{0};
  std::vector<std::uint32_t> indices;
  std::vector<double> values;
  std::size_t columns;

  explicit SparseMatrix(std::size_t columns = 0) : columns(columns) {}
  explicit SparseMatrix(const SparseView& view)
      : starts(view.starts.begin(), view.starts.end()),
        indices(view.indices.begin(), view.indices.end()),
        values(view.values.begin(), view.values.end()),
        columns(view.columns) {}

  std::size_t rows() const { return starts.size() - 1; }
  void add(std::size_t index, double value) {
    indices.push_back(static_cast<std::uint32_t>(index));
    values.push_back(value);
  }
  void end_row() { starts.push_back(indices.size()); }
};

// y ← y + matrix · x
inline void add_product(const SparseMatrix& matrix, std::span<const double> x, std::span<double> y) {
  for (std::size_t i = 0; i < y.size(); ++i) {
    double sum = 0;
    for (auto k = matrix.starts[i]; k < matrix.starts[i + 1]; ++k)
      sum += matrix.values[k] * x[matrix.indices[k]];
    y[i] += sum;
  }
}

class Rows {
 public:
  using Storage = std::variant<View<const double>, View<const float>, SparseView>;

  Rows() = default;
  // Borrows the caller's memory, unless `owner` keeps it alive.
  explicit Rows(Storage storage, std::shared_ptr<const void> owner = nullptr)
      : storage_(storage), owner_(std::move(owner)) {}
  Rows(Matrix<double> matrix);
  Rows(Matrix<float> matrix);
  Rows(SparseMatrix matrix);

  std::size_t size() const;
  std::size_t width() const;
  bool sparse() const { return std::holds_alternative<SparseView>(storage_); }
  // The share of the entries that is stored.
  double density() const;
  // That a row stores, on average.
  double entries() const { return density() * static_cast<double>(width()); }
  const Storage& storage() const { return storage_; }

  // It searches the row; 0 beyond its width.
  double at(std::size_t i, std::size_t j) const;
  // visit(column, value) for each stored entry of a row.
  template <class Visit>
  void for_each(std::size_t i, Visit&& visit) const {
    std::visit(
        [&]<class Stored>(const Stored& stored) {
          if constexpr (std::is_same_v<Stored, SparseView>) {
            for (auto k = stored.starts[i]; k < stored.starts[i + 1]; ++k) {
              visit(std::size_t{stored.indices[k]}, stored.values[k]);
            }
          } else {
            for (std::size_t j = 0; j < stored.columns; ++j) visit(j, double{stored(i, j)});
          }
        },
        storage_);
  }

  // A copy of the chosen rows, each of which remembers its origin.
  Rows select(std::span<const std::size_t> chosen) const;
  // Those rows, without a copy and without their origins. It stops at the last.
  Rows slice(std::size_t first, std::size_t count) const;
  // The same rows, safe to keep after the caller's memory is gone.
  Rows owned() const;

  // The position of a row before any `select`: its column in a precomputed kernel.
  std::size_t origin(std::size_t i) const { return origins_.empty() ? i : origins_[i]; }
  const std::vector<std::size_t>& origins() const { return origins_; }
  void set_origins(std::vector<std::size_t> origins) { origins_ = std::move(origins); }

 private:
  Storage storage_;
  std::shared_ptr<const void> owner_;
  std::vector<std::size_t> origins_;
};

// The position among `all` of each of `some`, which were selected from them.
std::vector<std::size_t> positions_in(const Rows& all, const Rows& some);

// How many times each row counts. Without any, each counts once.
using RowWeights = std::span<const double>;

inline double weight_of(RowWeights weights, std::size_t row) { return weights.empty() ? 1 : weights[row]; }
inline double mass_of(RowWeights weights, std::size_t rows) {
  return weights.empty() ? static_cast<double>(rows) : std::accumulate(weights.begin(), weights.end(), 0.0);
}
inline RowWeights slice_of(RowWeights weights, std::size_t first, std::size_t count) {
  return weights.empty() ? weights : weights.subspan(first, count);
}

}  // namespace bary
