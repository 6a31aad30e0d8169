// The functions that a model combines: k(·, cⱼ) for each centre cⱼ or, with no centres, the inputs.
#pragma once

#include <functional>
#include <optional>

#include <bary/kernels/kernel.hpp>
#include <bary/kernels/postings.hpp>
#include <bary/kernels/rounded.hpp>

namespace bary {

struct Basis {
  Kernel kernel;
  Rows centres;  // their width is that of the inputs, even when there are none

  std::size_t size() const { return centres.size() == 0 ? centres.width() : centres.size(); }
};

// Throws InputError unless the rows have that many features.
void require_width(const Rows& rows, std::size_t width);

// Under `rounded`, dense rows in single precision are taken in 16 bits, where that is quicker; see
// rounded.hpp.
enum class Products { exact, rounded };

// Evaluates a basis in the precision T, tile by tile, so that each tile is finished while it is in the cache.
template <class T>
class Blocks {
 public:
  explicit Blocks(Basis basis, Products products = Products::exact);

  const Basis& basis() const { return basis_; }
  std::size_t size() const { return basis_.size(); }
  // Whether it computes a kernel on dense copies of the rows.
  bool is_dense_kernel() const {
    return !postings_ && method_ != Method::inputs && method_ != Method::lookup;
  }

  bool rounds() const { return rounded_ != nullptr; }

  // The rows from `first` on, as such a kernel takes them. A distance does not change when both sides move,
  // so they are centred, which keeps a large offset from costing digits.
  void densify(const Rows& rows, std::size_t first, View<T> out) const;
  // out(i, j) = function j at the row first + i.
  void fill(const Rows& rows, std::size_t first, View<T> out) const;
  // The upper triangle of the kernel among the centres.
  void gram(View<T> out) const;
  // visit(column, tile) over the kernel of `count` centres from `first` with all from there on. `first` is a
  // multiple of the band height. It runs on the calling thread, and the tile is scratch memory.
  void for_each_tile(std::size_t first, std::size_t count,
                     const std::function<void(std::size_t column, View<T> tile)>& visit) const;
  std::size_t band_height() const;
  // out = (the block of those rows) · coefficientsᵀ, without storing the block. Sums over tiles are double.
  void combine(const Rows& rows, std::size_t first, In<T> coefficients, View<double> out) const;

 private:
  enum class Method {
    inputs,      // no centres
    lookup,      // a precomputed kernel
    products,    // GEMM, with ‖x − c‖² = ‖x‖² + ‖c‖² − 2⟨x, c⟩
    minima,      // L1 of wide rows, with |x − c| = x + c − 2 min(x, c)
    differences  // of narrow rows, where they are as quick and more exact
  };
  // A run of rows, made ready for its tiles.
  struct Strip {
    Matrix<T> dense;
    std::vector<T> norms;
    std::vector<std::vector<typename Postings<T>::Entry>> rare{};  // none unless there are postings
    RoundedCentres::Codes codes{};                                 // none unless the centres are rounded
    std::vector<T> trends{};                                       // none unless the kernel has one
    simd::Support support{};                                       // none unless minima are summed
  };

  std::size_t dense_width() const { return postings_ ? postings_->common() : basis_.centres.width(); }
  float product_factor() const { return basis_.kernel.is_distance() ? -2 : 1; }
  Method choose_method() const;
  void find_shift();
  void find_floors();
  simd::Support support_of(In<T> rows) const;
  Matrix<float> bounds() const;
  void pack_centres();
  Strip load(const Rows& rows, std::size_t first, std::size_t count) const;
  Strip load_queries(const Rows& rows, std::size_t first, std::size_t count) const;
  void set_diagonal(std::size_t first, View<T> square) const;
  std::size_t tile_width() const;
  void tile(const Strip& strip, std::size_t column, View<T> out) const;
  void dense_tile(const Strip& strip, std::size_t column, View<T> out) const;
  void tiles(const Strip& strip, std::size_t column, View<T> out) const;

  Basis basis_;
  std::optional<Postings<T>>
      postings_;  // of sparse centres; the method is then that of their common features
  Method method_;
  std::vector<double> shift_;
  std::vector<std::uint8_t>
      floored_;       // whether no centre lies below a feature's shift; none unless it matters
  Matrix<T> packed_;  // the centres, as rows or in panels
  std::shared_ptr<RoundedCentres> rounded_;  // in their place, if there are any
  std::vector<T> norms_;
  std::vector<T> trends_;
};

}  // namespace bary
