#include <bary/algebra/blas.hpp>
#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/kernels/basis.hpp>
#include <bary/kernels/simd.hpp>
#include <bary/sdk/error.hpp>
#include <bary/sdk/text.hpp>

namespace bary {
namespace {

constexpr std::size_t kTile = 512;
constexpr std::size_t kNarrow = 24;      // features, up to which differences beat GEMM
constexpr double kSparseDensity = 0.04;  // below which most features are better listed

template <class T>
void put_in_panels(In<T> rows, View<T> panels) {
  using simd::kPanel;
  for (std::size_t c = 0; c < rows.rows; ++c) {
    for (std::size_t j = 0; j < rows.columns; ++j) panels(c / kPanel, j * kPanel + c % kPanel) = rows(c, j);
  }
}

template <class T>
std::optional<Postings<T>> postings_of(const Basis& basis) {
  if (basis.kernel.family == Family::precomputed || basis.centres.density() >= kSparseDensity)
    return std::nullopt;
  return Postings<T>(basis.centres);
}

}  // namespace

void require_width(const Rows& rows, std::size_t width) {
  if (rows.width() == width) return;
  throw InputError(concat("the rows have ", rows.width(), " features, and the model takes ", width));
}

template <class T>
typename Blocks<T>::Method Blocks<T>::choose_method() const {
  const Kernel& kernel = basis_.kernel;
  if (basis_.centres.size() == 0) return Method::inputs;
  if (kernel.family == Family::precomputed) return Method::lookup;
  if (kernel.family == Family::laplacian)
    return dense_width() > 2 * kNarrow ? Method::minima : Method::differences;
  return kernel.is_distance() && dense_width() <= kNarrow ? Method::differences : Method::products;
}

template <class T>
Blocks<T>::Blocks(Basis basis, Products products)
    : basis_(std::move(basis)), postings_(postings_of<T>(basis_)), method_(choose_method()) {
  const Rows& centres = basis_.centres;
  shift_.resize(dense_width());
  if (method_ == Method::inputs) return;
  if (method_ == Method::lookup) {
    for (std::size_t c = 0; c < size(); ++c) {
      if (centres.origin(c) < centres.width()) continue;
      throw InputError(concat("a precomputed kernel needs a column for each training row, but has only ",
                              centres.width()));
    }
    return;
  }
  if (basis_.kernel.is_distance()) find_shift();
  const bool may_round = products == Products::rounded && std::is_same_v<T, float> && !postings_;
  if (basis_.kernel.family == Family::laplacian && (method_ == Method::minima || may_round)) find_floors();
  if (may_round) {
    if (basis_.kernel.family == Family::laplacian) rounded_ = centres_in_integers(size(), bounds());
    if (method_ == Method::products) rounded_ = centres_in_bfloat(basis_.kernel, size(), dense_width());
  }
  pack_centres();
}

// The least value of each shifted feature, and the greatest.
template <class T>
Matrix<float> Blocks<T>::bounds() const {
  Matrix<float> bounds(2, dense_width());
  Matrix<T> row(1, dense_width());
  for (std::size_t c = 0; c < size(); ++c) {
    densify(basis_.centres, c, row.view());
    as_row(bounds.row(0)) = as_row(bounds.row(0)).cwiseMin(as_row(row.span()).template cast<float>());
    as_row(bounds.row(1)) = as_row(bounds.row(1)).cwiseMax(as_row(row.span()).template cast<float>());
  }
  return bounds;
}

template <class T>
void Blocks<T>::pack_centres() {
  using simd::kPanel;
  const std::size_t each = method_ == Method::products ? 1 : kPanel;
  if (!rounds()) packed_ = Matrix<T>((size() + each - 1) / each, dense_width() * each);
  norms_.resize(size());
  trends_.resize(basis_.kernel.has_trend() ? size() : 0);
  parallel_for((size() + kTile - 1) / kTile, [&](std::size_t piece) {
    const std::size_t first = piece * kTile;
    const Strip strip = load(basis_.centres, first, std::min(kTile, size() - first));
    std::ranges::copy(strip.norms, &norms_[first]);
    if (!trends_.empty()) std::ranges::copy(strip.trends, &trends_[first]);
    if (rounds()) {
      rounded_->put(first, strip.codes);
    } else if (method_ == Method::products) {
      assign(packed_.view().slice(first, kTile), strip.dense.view());
    } else {
      put_in_panels<T>(strip.dense, packed_.view().slice(first / kPanel, size()));
    }
  });
}

template <class T>
void Blocks<T>::find_shift() {
  const double share = 1 / static_cast<double>(size());
  double* const means = shift_.data();
  for (std::size_t c = 0; c < size(); ++c) {
    if (postings_) {
      std::vector<double> common(dense_width());
      postings_->split(basis_.centres, c, common);
      for (std::size_t j = 0; j < common.size(); ++j) means[j] += share * common[j];
    } else {
      basis_.centres.for_each(c, [=](std::size_t j, double x) { means[j] += share * x; });
    }
  }
}

// Many rows lie at the least value of an indicator, a count or a pixel. Shifted by that, they add nothing to
// a sum of minima. A sample shows whether any feature is like that.
template <class T>
void Blocks<T>::find_floors() {
  constexpr std::size_t kSample = 32;
  floored_.resize(dense_width());
  if (postings_) return;
  Eigen::ArrayXd row(dense_width());
  Eigen::ArrayXd lows = Eigen::ArrayXd::Constant(row.size(), INFINITY);
  Eigen::ArrayXd counts = Eigen::ArrayXd::Zero(row.size());  // of the rows at those
  const auto observe = [&](std::size_t c) {
    row.setZero();
    basis_.centres.for_each(c, [&](std::size_t j, double x) { row[j] = x; });
    counts = (row < lows).select(0, counts) + (row <= lows).cast<double>();
    lows = lows.min(row);
  };
  for (std::size_t k = 0; k < kSample && size() > kSample; ++k) observe(k * size() / kSample);
  if ((4 * counts < kSample).all()) return;
  counts.setZero();
  for (std::size_t c = 0; c < size(); ++c) observe(c);
  for (std::size_t j = 0; j < floored_.size(); ++j) {
    floored_[j] = 4 * counts[j] >= static_cast<double>(size());
    if (floored_[j] != 0) shift_[j] = lows[j];
  }
}

template <class T>
simd::Support Blocks<T>::support_of(In<T> rows) const {
  simd::Support support;
  for (std::size_t first = 0; first < rows.rows; first += simd::kQueries) {
    const Eigen::RowVectorX<T> sums = as_matrix(rows.slice(first, simd::kQueries)).cwiseAbs().colwise().sum();
    std::vector<std::uint32_t>& features = support.emplace_back(rows.columns);
    std::size_t count = 0;
    for (std::uint32_t j = 0; j < rows.columns; ++j) {  // without a branch, which would be a guess
      features[count] = j;
      count += static_cast<std::size_t>(sums[j] != 0) | (floored_[j] ^ 1U);
    }
    features.resize(count);
  }
  return support;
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
  Strip strip{Matrix<T>(count, dense_width()), std::vector<T>(count)};
  const Kernel& kernel = basis_.kernel;
  if (!postings_) densify(rows, first, strip.dense.view());
  if constexpr (std::is_same_v<T, float>) {
    if (rounds()) strip.codes = rounded_->round(strip.dense, strip.norms);
  }
  for (std::size_t i = 0; i < count && !rounds(); ++i) {
    double norm = 0;
    if (postings_) {
      std::vector<double> common(dense_width());
      auto rest = postings_->split(rows, first + i, common);
      for (std::size_t j = 0; j < common.size(); ++j)
        strip.dense(i, j) = static_cast<T>(common[j] - shift_[j]);
      strip.rare.push_back(std::move(rest.listed));
      norm = kernel.family == Family::laplacian ? rest.magnitudes : rest.squares;
    }
    if (!kernel.is_distance()) continue;
    if (method_ == Method::products) norm += as_row(strip.dense.row(i)).template cast<double>().squaredNorm();
    if (method_ == Method::minima) norm += as_row(strip.dense.row(i)).template cast<double>().sum();
    strip.norms[i] = static_cast<T>(norm);
  }
  const Trend& trend = basis_.kernel.trend;
  for (std::size_t i = 0; i < count && basis_.kernel.has_trend(); ++i)
    strip.trends.push_back(static_cast<T>((rows.at(first + i, trend.column) - trend.centre) * trend.factor));
  return strip;
}

template <class T>
typename Blocks<T>::Strip Blocks<T>::load_queries(const Rows& rows, std::size_t first,
                                                  std::size_t count) const {
  Strip strip = load(rows, first, count);
  if (!floored_.empty()) strip.support = support_of(strip.dense);
  return strip;
}

// Postings run to the last centre, so sparse centres come in one piece.
template <class T>
std::size_t Blocks<T>::tile_width() const {
  return postings_ ? size() : kTile;
}

template <class T>
void Blocks<T>::dense_tile(const Strip& strip, std::size_t column, View<T> out) const {
  const Kernel& kernel = basis_.kernel;
  if (dense_width() == 0) {
    for (std::size_t i = 0; i < out.rows; ++i) std::ranges::fill(out.row(i), 0);
  } else if (rounds()) {
    if constexpr (std::is_same_v<T, float>) rounded_->fill(strip.codes, strip.support, column, out);
  } else if (method_ == Method::products) {
    multiply(strip.dense, Op::plain, packed_.view().slice(column, out.columns), Op::transposed, out,
             product_factor());
  } else {
    auto term = kernel.family == Family::laplacian ? simd::Term::magnitude : simd::Term::square;
    if (method_ == Method::minima) term = simd::Term::minimum;
    simd::sum_terms(strip.dense, strip.support, packed_.view().slice(column / simd::kPanel, size()), term,
                    out);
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
  dense_tile(strip, column, out);
  for (std::size_t i = 0; i < out.rows; ++i) {
    // The norms count each rare feature as if the other side lacked it.
    if (postings_ && kernel.family == Family::laplacian) {
      postings_->add_overlaps(strip.rare[i], column, out.row(i));
    } else if (postings_) {
      postings_->add_products(strip.rare[i], product_factor(), column, out.row(i));
    }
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
    tiles(load_queries(rows, first + i, count), 0, out.slice(i, count));
  });
}

template <class T>
void Blocks<T>::gram(View<T> out) const {
  const std::size_t height = size() < 8 * kTile ? kTile / 4 : kTile;  // the diagonal tiles are half waste
  parallel_for((size() + height - 1) / height, [&](std::size_t band) {
    const View<T> rows = out.slice(band * height, height);
    tiles(load_queries(basis_.centres, band * height, rows.rows), band * height, rows);
  });
  set_diagonal(0, out);
}

// A distance that comes from products is not quite 0 there.
template <class T>
void Blocks<T>::set_diagonal(std::size_t first, View<T> square) const {
  for (std::size_t i = 0; i < square.rows && basis_.kernel.is_distance(); ++i)
    square(i, i) = trends_.empty() ? 1 : 1 + trends_[first + i] * trends_[first + i];
}

// Wide centres come from memory anew for each band, so they want high ones. Tiles of narrow ones should stay
// in the cache, and a tile of sparse ones runs to the last centre.
template <class T>
std::size_t Blocks<T>::band_height() const {
  return method_ == Method::differences || postings_ ? kTile / 4 : kTile;
}

template <class T>
void Blocks<T>::for_each_tile(std::size_t first, std::size_t count,
                              const std::function<void(std::size_t, View<T>)>& visit) const {
  count = std::min(count, size() - first);
  const Strip strip = load_queries(basis_.centres, first, count);
  Matrix<T> scratch(count, std::min(tile_width(), size() - first));
  for (std::size_t column = first; column < size(); column += tile_width()) {
    const std::size_t width = std::min(tile_width(), size() - column);
    const View<T> values{scratch.span().data(), count, width};
    tile(strip, column, values);
    if (column == first) set_diagonal(first, values);
    for (std::size_t start = 0; start < width; start += kTile)
      visit(column + start, values.slice_columns(start, kTile));
  }
}

template <class T>
void Blocks<T>::combine(const Rows& rows, std::size_t first, In<T> coefficients, View<double> out) const {
  parallel_pieces(out.rows, kTile, [&](std::size_t start, std::size_t count) {
    const Strip strip = load_queries(rows, first + start, count);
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
