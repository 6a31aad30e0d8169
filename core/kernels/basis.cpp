#include <bary/algebra/blas.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/kernels/simd.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

constexpr std::size_t kTile = 512;
constexpr std::size_t kNarrow = 24;      // features, up to which differences beat GEMM
constexpr double kSparseDensity = 0.04;  // below which postings beat GEMM

template <class T>
Matrix<T> in_panels(const Matrix<T>& rows) {
  using simd::kPanel;
  Matrix<T> panels((rows.rows() + kPanel - 1) / kPanel, rows.columns() * kPanel);
  for (std::size_t c = 0; c < rows.rows(); ++c) {
    for (std::size_t j = 0; j < rows.columns(); ++j) panels(c / kPanel, j * kPanel + c % kPanel) = rows(c, j);
  }
  return panels;
}

}  // namespace

void require_width(const Rows& rows, std::size_t width) {
  if (rows.width() == width) return;
  throw InputError(concat("the rows have ", rows.width(), " features, and the model takes ", width));
}

template <class T>
typename Blocks<T>::Method Blocks<T>::method_for(const Basis& basis) {
  const Kernel& kernel = basis.kernel;
  if (basis.centres.size() == 0) return Method::inputs;
  if (kernel.family == Family::precomputed) return Method::lookup;
  if (basis.centres.density() < kSparseDensity) return Method::postings;
  const bool narrow = kernel.is_distance() && basis.centres.width() <= kNarrow;
  return narrow || kernel.family == Family::laplacian ? Method::differences : Method::products;
}

template <class T>
Blocks<T>::Blocks(Basis basis) : basis_(std::move(basis)), method_(method_for(basis_)) {
  const Rows& centres = basis_.centres;
  if (method_ != Method::postings) shift_.resize(centres.width());
  if (method_ == Method::inputs) return;
  if (method_ == Method::lookup) {
    for (std::size_t c = 0; c < size(); ++c) {
      if (centres.origin(c) < centres.width()) continue;
      throw InputError(concat("a precomputed kernel needs a column for each training row, but has only ",
                              centres.width()));
    }
    return;
  }
  if (is_dense_kernel() && basis_.kernel.is_distance()) {
    const double share = 1 / static_cast<double>(size());
    double* const means = shift_.data();
    for (std::size_t c = 0; c < size(); ++c)
      centres.for_each(c, [=](std::size_t j, double x) { means[j] += share * x; });
  }
  Strip all = load(centres, 0, size());
  norms_ = std::move(all.norms);
  trends_ = std::move(all.trends);
  packed_ = method_ == Method::differences ? in_panels(all.dense) : std::move(all.dense);
  for (std::size_t c = 0; c < size() && method_ == Method::postings; ++c) {
    centres.for_each(c, [&](std::size_t j, double x) {
      postings_.push_back({std::uint32_t(j), std::uint32_t(c), static_cast<T>(x)});
    });
  }
  std::stable_sort(postings_.begin(), postings_.end(),
                   [](const Posting& a, const Posting& b) { return a.feature < b.feature; });
}

template <class T>
void Blocks<T>::densify(const Rows& rows, std::size_t first, View<T> out) const {
  require_width(rows, shift_.size());
  const double* const shift = shift_.data();
  for (std::size_t i = 0; i < out.rows; ++i) {
    T* const row = out.row(i).data();
    const auto put = [=](std::size_t j, double x) { row[j] = static_cast<T>(x - shift[j]); };
    for (std::size_t j = 0; rows.sparse() && j < out.columns; ++j) put(j, 0);
    rows.for_each(first + i, put);
  }
}

template <class T>
typename Blocks<T>::Strip Blocks<T>::load(const Rows& rows, std::size_t first, std::size_t count) const {
  require_width(rows, basis_.centres.width());
  Strip strip{rows, first, {}, std::vector<T>(count)};
  const bool absolute = basis_.kernel.family == Family::laplacian;
  const bool normed = basis_.kernel.is_distance() && method_ != Method::differences;
  if (method_ != Method::postings) {
    strip.dense = Matrix<T>(count, rows.width());
    densify(rows, first, strip.dense.view());
  }
  for (std::size_t i = 0; i < count && normed; ++i) {
    double norm = 0;
    const auto add = [&](double x) { norm += absolute ? std::abs(x) : x * x; };
    if (method_ == Method::postings) {
      rows.for_each(first + i, [&](std::size_t /*j*/, double x) { add(x); });
    } else {
      for (const T x : strip.dense.row(i)) add(x);
    }
    strip.norms[i] = static_cast<T>(norm);
  }
  const Trend& trend = basis_.kernel.trend;
  for (std::size_t i = 0; i < count && basis_.kernel.has_trend(); ++i)
    strip.trends.push_back(static_cast<T>((rows.at(first + i, trend.column) - trend.centre) * trend.factor));
  return strip;
}

// Each tile of sparse centres costs a search for every feature, so they come in one piece.
template <class T>
std::size_t Blocks<T>::tile_width() const {
  return method_ == Method::postings ? size() : kTile;
}

// What the features that both rows have add to their norms: −2xc, or |x − c| − |x| − |c|; xc for a product.
template <class T>
void Blocks<T>::sparse_tile(const Strip& strip, std::size_t column, View<T> out) const {
  const bool absolute = basis_.kernel.family == Family::laplacian;
  const T factor = basis_.kernel.is_distance() ? -2 : 1;
  for (std::size_t i = 0; i < out.rows; ++i) {
    std::fill_n(out.row(i).data(), out.columns, 0);
    strip.rows.for_each(strip.first + i, [&](std::size_t j, double value) {
      if (value == 0) return;
      const auto x = static_cast<T>(value);
      auto p = std::partition_point(postings_.begin(), postings_.end(), [&](const Posting& posting) {
        return posting.feature < j || (posting.feature == j && posting.centre < column);
      });
      for (; p != postings_.end() && p->feature == j && p->centre < column + out.columns; ++p) {
        const T c = p->value;
        out(i, p->centre - column) += absolute ? std::abs(x - c) - std::abs(x) - std::abs(c) : factor * x * c;
      }
    });
  }
}

template <class T>
void Blocks<T>::tile(const Strip& strip, std::size_t column, View<T> out) const {
  const Kernel& kernel = basis_.kernel;
  if (method_ == Method::inputs || method_ == Method::lookup) {
    for (std::size_t i = 0; i < out.rows; ++i) {
      for (std::size_t c = 0; c < out.columns; ++c) {
        out(i, c) = strip.dense(i, basis_.centres.origin(column + c));
      }
    }
    return;
  }
  if (method_ == Method::products) {
    multiply(strip.dense, Op::plain, packed_.view().slice(column, out.columns), Op::transposed, out,
             kernel.is_distance() ? -2 : 1);
  } else if (method_ == Method::differences) {
    simd::distances(strip.dense, packed_.view().slice(column / simd::kPanel, kTile),
                    kernel.family != Family::laplacian, out);
  } else {
    sparse_tile(strip, column, out);
  }
  for (std::size_t i = 0; i < out.rows; ++i) {
    simd::finish(kernel, out.row(i), strip.norms[i], &norms_[column]);
    for (std::size_t c = 0; c < out.columns && !trends_.empty(); ++c)
      out(i, c) += strip.trends[i] * trends_[column + c];
  }
}

template <class T>
void Blocks<T>::tiles(const Strip& strip, std::size_t column, View<T> out) const {
  for (; column < size(); column += tile_width())
    tile(strip, column, out.slice_columns(column, tile_width()));
}

template <class T>
void Blocks<T>::fill(const Rows& rows, std::size_t first, View<T> out) const {
  parallel_pieces(out.rows, kTile, [&](std::size_t i, std::size_t count) {
    tiles(load(rows, first + i, count), 0, out.slice(i, count));
  });
}

template <class T>
void Blocks<T>::gram(View<T> out) const {
  const std::size_t height = size() < 8 * kTile ? kTile / 4 : kTile;  // the diagonal tiles are half waste
  parallel_for((size() + height - 1) / height, [&](std::size_t band) {
    const View<T> rows = out.slice(band * height, height);
    tiles(load(basis_.centres, band * height, rows.rows), band * height, rows);
  });
  for (std::size_t i = 0; i < size() && basis_.kernel.is_distance(); ++i)
    out(i, i) = trends_.empty() ? 1 : 1 + trends_[i] * trends_[i];
}

template <class T>
void Blocks<T>::combine(const Rows& rows, std::size_t first, In<T> coefficients, View<double> out) const {
  parallel_pieces(out.rows, kTile, [&](std::size_t start, std::size_t count) {
    const Strip strip = load(rows, first + start, count);
    Matrix<T> values(count, std::min(tile_width(), size()));
    Matrix<T> part(count, out.columns);
    for (std::size_t i = 0; i < count; ++i) std::fill_n(out.row(start + i).data(), out.columns, 0);
    for (std::size_t column = 0; column < size(); column += tile_width()) {
      const View<T> block = values.view().slice_columns(0, size() - column);
      tile(strip, column, block);
      multiply(block, Op::plain, coefficients.slice_columns(column, block.columns), Op::transposed,
               part.view());
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < out.columns; ++j) out(start + i, j) += part(i, j);
      }
    }
  });
}

template class Blocks<float>;
template class Blocks<double>;

}  // namespace bary
