#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/algebra/two_sided.hpp>
#include <bary/kernels/device_blocks.hpp>
#include <bary/kernels/through_features.hpp>
#include <bary/sdk/wide.hpp>

namespace bary {
namespace {

// Bands get shorter, so they are dealt back and forth.
std::size_t dealt_to(std::size_t band, std::size_t hands) {
  const std::size_t place = band % (2 * hands);
  return place < hands ? place : 2 * hands - 1 - place;
}

// The first row of each band of this process.
std::vector<std::size_t> own_bands(std::size_t rows, std::size_t height, const Team& team) {
  std::vector<std::size_t> firsts;
  for (std::size_t first = 0; first < rows; first += height) {
    if (dealt_to(first / height, team.size) == team.rank) firsts.push_back(first);
  }
  return firsts;
}

// K = S + Sᵀ, where S is the upper triangle with half of the diagonal.
template <class T>
void halve_diagonal(View<T> tile) {
  for (std::size_t i = 0; i < tile.rows; ++i) {
    std::fill_n(tile.row(i).data(), i, 0);
    tile(i, i) /= 2;
  }
}

// Entry (v, j) is the sum of the first j entries of row v.
template <class T>
Matrix<double> running_sums(const Matrix<T>& x) {
  Matrix<double> sums(x.rows(), x.columns() + 1);
  for (std::size_t v = 0; v < x.rows(); ++v) {
    for (std::size_t j = 0; j < x.columns(); ++j) sums(v, j + 1) = sums(v, j) + x(v, j);
  }
  return sums;
}

template <class T>
BARY_WIDE void collect(std::span<T> y, double floor, double step, double* sums) {
  for (std::size_t j = 0; j < y.size(); ++j) sums[j] += floor + step * y[j];
}

// Adds the products of tiles to sums in double precision. It serves one thread.
template <class T>
class TileProducts {
 public:
  TileProducts(In<T> x, In<double> running) : x_(x), running_(running), sums_(x.rows, x.columns) {}

  const Matrix<double>& sums() const { return sums_; }

  template <class Stored>
  void add(std::size_t row, std::size_t column, View<const Stored> tile, two_sided::Levels levels) {
    const In<T> x_rows = x_.slice_columns(row, tile.rows);
    const In<T> x_columns = x_.slice_columns(column, tile.columns);
    Matrix<T> y_rows(x_.rows, tile.rows);
    Matrix<T> y_columns(x_.rows, tile.columns);
    if (x_.rows < kManyVectors) {
      two_sided::add(tile, {x_rows, x_columns, y_rows.view(), y_columns.view()});
    } else {
      const In<T> entries = widened(tile);
      multiply(x_columns, Op::plain, entries, Op::transposed, y_rows.view());
      multiply(x_rows, Op::plain, entries, Op::plain, y_columns.view());
    }
    for (std::size_t v = 0; v < x_.rows; ++v) {
      const double over_rows = running_(v, row + tile.rows) - running_(v, row);
      const double over_columns = running_(v, column + tile.columns) - running_(v, column);
      collect(y_rows.row(v), levels.low * over_columns, levels.step, &sums_(v, row));
      collect(y_columns.row(v), levels.low * over_rows, levels.step, &sums_(v, column));
    }
  }

 private:
  static constexpr std::size_t kManyVectors = 32;  // from which GEMM is quicker

  In<T> widened(In<T> tile) { return tile; }
  In<T> widened(In<std::uint16_t> tile) {
    scratch_.resize(tile.rows * tile.columns);
    const View<T> entries{scratch_.data(), tile.rows, tile.columns};
    assign(entries, tile);
    return entries;
  }

  std::vector<T> scratch_;
  In<T> x_;
  In<double> running_;  // its running sums
  Matrix<double> sums_;
};

template <class T, class Stored>
class HostTriangle final : public Triangle {
 public:
  HostTriangle(const Basis& basis, TriangleOptions options)
      : options_(std::move(options)), blocks_(basis, options_.products) {
    const std::size_t n = blocks_.size();
    double bytes = options_.bytes;
    for (const std::size_t first : own_bands(n, height_, options_.team)) {
      const std::size_t rows = std::min(height_, n - first);
      bytes -= static_cast<double>(sizeof(Stored) * rows * (n - first));
      bands_.push_back({first, bytes >= 0 ? Matrix<Stored>(rows, n - first) : Matrix<Stored>()});
    }
  }

  // Each hand has its own bands and sums, so the result does not depend on which thread is quicker.
  Matrix<double> product(const Matrix<double>& x) override {
    const Matrix<T> rounded(x.view());
    const Matrix<double> running = running_sums(rounded);
    constexpr std::size_t kFewestHands = 4;
    const auto by_memory = static_cast<std::size_t>(options_.sum_bytes / (8.0 * x.span().size() + 1));
    const std::size_t hands =
        std::min({2 * threads_in_use(), bands_.size(), std::max(by_memory, kFewestHands)});
    std::vector<std::optional<TileProducts<T>>> results(hands);
    parallel_for(hands, [&](std::size_t hand) {
      TileProducts<T>& products = results[hand].emplace(rounded, running);
      for (std::size_t b = 0; b < bands_.size(); ++b) {
        options_.monitor.stop_if_cancelled();
        if (dealt_to(b, hands) == hand) add_band(bands_[b], products);
      }
    });
    Matrix<double> sums(x.rows(), x.columns());
    for (const auto& result : results) as_matrix(sums) += as_matrix(result.value().sums());
    options_.team.sum(sums.span());
    return sums;
  }

 private:
  struct KeptTile {
    std::size_t column;
    View<const Stored> entries;
    two_sided::Levels levels;
  };
  struct Band {
    std::size_t first;
    Matrix<Stored> memory;  // for its tiles, one after another; none unless it is kept
    std::vector<KeptTile> tiles{};
  };

  void add_band(Band& band, TileProducts<T>& products) const {
    for (const KeptTile& tile : band.tiles) products.add(band.first, tile.column, tile.entries, tile.levels);
    if (!band.tiles.empty()) return;
    blocks_.for_each_tile(band.first, height_, [&](std::size_t column, View<T> tile) {
      if (column == band.first) halve_diagonal(tile);
      if (band.memory.rows() == 0) return products.add(band.first, column, In<T>(tile), {});
      const KeptTile& kept = band.tiles.emplace_back(keep(band, column, tile));
      products.add(band.first, column, kept.entries, kept.levels);
    });
  }

  static KeptTile keep(Band& band, std::size_t column, In<T> tile) {
    const View<Stored> entries{&band.memory.span()[tile.rows * (column - band.first)], tile.rows,
                               tile.columns};
    if constexpr (std::is_same_v<Stored, T>) {
      assign(entries, tile);
      return {column, entries, {}};
    } else {
      return {column, entries, two_sided::quantise(tile, entries)};
    }
  }

  TriangleOptions options_;
  Blocks<T> blocks_;
  std::size_t height_ = blocks_.band_height();
  std::vector<Band> bands_;
};

// A band is one block, which begins with its whole square on the diagonal.
template <class T>
class DeviceTriangle final : public Triangle {
 public:
  DeviceTriangle(const Basis& basis, TriangleOptions options)
      : options_(std::move(options)), blocks_(basis, options_.device) {}

  Matrix<double> product(const Matrix<double>& x) override {
    const Backend<T>& backend = blocks_.backend();
    const std::size_t n = blocks_.size();
    const Buffer<T> vectors(backend, x.view());
    const Buffer<T> images(backend, x.rows(), n);
    for (std::size_t b = 0; b < firsts_.size(); ++b) {
      options_.monitor.stop_if_cancelled();
      const Buffer<T> band = band_at(b);
      const std::size_t first = firsts_[b];
      const std::size_t rows = band.view().rows;
      backend.multiply(vectors.view().slice_columns(first, n), Op::plain, band, Op::transposed,
                       images.view().slice_columns(first, rows), 1, 1);
      backend.multiply(vectors.view().slice_columns(first, rows), Op::plain,
                       band.view().slice_columns(rows, n), Op::plain,
                       images.view().slice_columns(first + rows, n), 1, 1);
    }
    Matrix<double> sums = images.template download<double>();
    options_.team.sum(sums.span());
    return sums;
  }

 private:
  Buffer<T> band_at(std::size_t b) {
    if (b < kept_.size()) return kept_[b];
    const std::size_t width = blocks_.size() - firsts_[b];
    Buffer<T> band(blocks_.backend(), std::min(height_, width), width);
    blocks_.band(firsts_[b], band.view());
    const auto bytes = static_cast<double>(sizeof(T) * band.view().rows * width);
    if (b == kept_.size() && bytes <= options_.bytes) {
      options_.bytes -= bytes;
      kept_.push_back(band);
    }
    return band;
  }

  TriangleOptions options_;
  DeviceBlocks<T> blocks_;
  std::size_t height_ = std::min(blocks_.height(0), blocks_.size() / 8 + 1);
  std::vector<std::size_t> firsts_ = own_bands(blocks_.size(), height_, options_.team);
  std::vector<Buffer<T>> kept_;  // the first bands
};

}  // namespace

template <class T>
std::unique_ptr<Triangle> triangle_of(const Basis& basis, const TriangleOptions& options) {
  if (!options.device.is_host()) return std::make_unique<DeviceTriangle<T>>(basis, options);
  if (auto linear = through_features(basis, options)) return linear;
  if constexpr (std::is_same_v<T, float>) {
    if (options.quantised) return std::make_unique<HostTriangle<T, std::uint16_t>>(basis, options);
  }
  return std::make_unique<HostTriangle<T, T>>(basis, options);
}

template std::unique_ptr<Triangle> triangle_of<float>(const Basis&, const TriangleOptions&);
template std::unique_ptr<Triangle> triangle_of<double>(const Basis&, const TriangleOptions&);

}  // namespace bary
