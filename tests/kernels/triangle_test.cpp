#include <bary/algebra/bfloat.hpp>
#include <bary/algebra/two_sided.hpp>
#include <bary/kernels/triangle.hpp>

#include "support/remote.hpp"
#include "support/spaces.hpp"

using namespace bary;
using namespace bary::test;

namespace {

constexpr double kAllBytes = 1e9;

// Across the edges of tiles and of bands.
constexpr std::size_t kTriangleRows = 601;

struct KnownProduct {
  KnownProduct(const Kernel& kernel, const Matrix<double>& rows, std::size_t vectors)
      : x(random_matrix(vectors, rows.rows(), 5)), image(times(x, kernel_matrix(kernel, rows, rows))) {}

  // The worse of the first product, which fills what is kept, and the second, which reads it.
  template <class T>
  double error(const Basis& basis, const TriangleOptions& options) const {
    const auto triangle = triangle_of<T>(basis, options);
    const double first = gap(triangle->product(x), image);
    return std::max(gap(triangle->product(x), image), first);
  }

  Matrix<double> x;
  Matrix<double> image;
};

}  // namespace

TEST_CASE("a triangle multiplies as the whole kernel matrix does, however much of it is kept") {
  for (const auto& [width, density] : {std::pair{3, 1.0}, {52, 1.0}, {90, 0.05}}) {
    const Matrix<double> dense = random_matrix(kTriangleRows, width, 1, density);
    for (const Family family : {Family::gaussian, Family::laplacian, Family::polynomial}) {
      const Kernel kernel{family, 0.5 / width};
      const Basis basis{kernel, density < 1 ? sparse_rows(dense) : Rows(dense)};
      const KnownProduct known(kernel, dense, 3);
      const double range = family == Family::polynomial ? 30 : 1;  // of the entries, which the levels span
      for (const double bytes : {0.0, 1.3e6, kAllBytes}) {
        INFO(kernel.text(), ", ", dense.columns(), " features, ", bytes, " bytes");
        CHECK(known.error<double>(basis, {.bytes = bytes}) < 1e-10);
        CHECK(known.error<float>(basis, {.bytes = bytes}) < 2e-4);
        CHECK(known.error<float>(basis, {.bytes = bytes, .quantised = true}) < 2e-3 * range);
      }
      CHECK(known.error<float>(basis, {.bytes = 4e5, .device = remote_device()}) < 2e-4);
    }
  }
}

TEST_CASE("a triangle takes any number of vectors, and of rows") {
  const Kernel kernel{Family::gaussian, 0.2};
  for (const std::size_t count : {1, 2, 17, 130}) {
    const Matrix<double> rows = random_matrix(count, 4, 1);
    for (const std::size_t vectors : {1, 2, 4, 5, 7, 11, 13, 40}) {
      const KnownProduct known(kernel, rows, vectors);
      INFO(count, " rows, ", vectors, " vectors");
      CHECK(known.error<double>({kernel, rows}, {}) < 1e-12);
      CHECK(known.error<float>({kernel, rows}, {.bytes = kAllBytes, .quantised = true}) < 1e-3);
    }
  }
}

TEST_CASE("the shares of a team add up to the product") {
  const Kernel kernel{Family::gaussian, 0.2};
  const Matrix<double> rows = random_matrix(kTriangleRows, 4, 1);
  const KnownProduct known(kernel, rows, 2);
  for (const std::size_t size : {2, 3, 7}) {
    Matrix<double> sum(2, kTriangleRows);
    for (std::size_t rank = 0; rank < size; ++rank) {
      const TriangleOptions options{.team = {.rank = rank, .size = size}};
      const Matrix<double> own = triangle_of<double>({kernel, rows}, options)->product(known.x);
      CHECK(gap(own, known.image) > 0.1);
      for (std::size_t k = 0; k < sum.span().size(); ++k) sum.span()[k] += own.span()[k];
    }
    CHECK(gap(sum, known.image) < 1e-10);
  }
}

TEST_CASE("the linear kernel of sparse rows is multiplied through their features, without rounding") {
  const Matrix<double> dense = random_matrix(kTriangleRows, 200, 1, 0.05);
  const Kernel kernel{Family::linear};
  CHECK(KnownProduct(kernel, dense, 11).error<float>({kernel, sparse_rows(dense)}, {.quantised = true}) <
        1e-11);
}

TEST_CASE("rows in 16 bits give nearly the same kernel") {
  Matrix<double> rows = random_matrix(kTriangleRows, 131, 1);
  for (double& x : rows.span()) x += 1000;
  for (const Kernel& kernel : {Kernel{Family::laplacian, 0.007}, Kernel{Family::gaussian, 0.004}}) {
    const bool is_l1 = kernel.family == Family::laplacian;
    CHECK(Blocks<float>({kernel, rows}, Products::rounded).rounds() ==
          (is_l1 || bfloat_product() != nullptr));
    const KnownProduct known(kernel, rows, 2);
    CHECK(known.error<float>({kernel, rows}, {.products = Products::rounded}) < 0.03);
  }
}

TEST_CASE("quantised entries are within half a level, and equal ones are exact") {
  for (const double spread : {0.0, 1e-3, 50.0}) {
    Matrix<float> tile(random_matrix(9, 37, 1).view());
    for (float& x : tile.span()) x = static_cast<float>(spread * (x - 1) + 1e-3);
    Matrix<std::uint16_t> codes(9, 37);
    const two_sided::Levels levels = two_sided::quantise(tile, codes.view());
    const auto [least, most] = std::ranges::minmax(tile.span());
    for (std::size_t k = 0; k < codes.span().size(); ++k)
      CHECK(std::abs(levels.low + levels.step * codes.span()[k] - tile.span()[k]) <=
            0.52 * (most - least) / 65535);
  }
}

TEST_CASE("a float goes to the nearest bfloat16, or to the even one of two") {
  CHECK(to_float(to_bfloat(-3.0F)) == -3);
  CHECK(to_float(to_bfloat(256.9F)) == 256);
  CHECK(to_float(to_bfloat(257.1F)) == 258);
  CHECK(to_float(to_bfloat(257.0F)) == 256);
  CHECK(to_float(to_bfloat(259.0F)) == 260);
}
