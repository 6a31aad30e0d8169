#include <bary/algebra/backend.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/algebra/modules.hpp>
#include <bary/sdk/error.hpp>

namespace bary {
namespace {

template <class T>
class HostBackend final : public Backend<T> {
 public:
  std::shared_ptr<T> allocate(std::size_t rows, std::size_t columns) const override {
    return {static_cast<T*>(allocate_zeroed(rows, columns, sizeof(T))), std::free};
  }
  void copy(In<T> from, View<T> to) const override {
    const std::size_t rows = (std::size_t{1} << 20) / (to.columns + 1) + 1;
    parallel_for((to.rows + rows - 1) / rows,
                 [&](std::size_t k) { assign(to.slice(k * rows, rows), from.slice(k * rows, rows)); });
  }
  void multiply(In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha, double beta) const override {
    bary::multiply(a, op_a, b, op_b, c, alpha, beta);
  }
  void cross_product(In<T> a, View<T> c, double alpha, double beta) const override {
    bary::cross_product(a, c, alpha, beta);
  }
  bool cholesky(View<T> a) const override { return bary::cholesky(a); }
  void solve_triangle(View<T> rows, In<T> upper, Op op) const override {
    bary::solve_triangle(rows, upper, op);
  }
  void multiply_triangle(View<T> rows, In<T> upper, Op op) const override {
    bary::multiply_triangle(rows, upper, op);
  }
  void invert_triangle(View<T> upper) const override { bary::invert_triangle(upper); }
  void square_triangle(View<T> upper) const override { bary::square_triangle(upper); }
};

}  // namespace

Device Device::open(const std::string& name, const Team& team) {
  if (name == "cpu") return {};
  if (name != "cuda") throw UsageError("there is no device '" + name + "'; there are cpu and cuda");
  Device device;
  module_entry<void(Device&, const Team&)>("cuda", "the CUDA toolkit")(device, team);
  return device;
}

template <class T>
const Backend<T>& Device::backend() const {
  static const HostBackend<T> host;
  if (is_host()) return host;
  return *accelerator<T>();
}

template const Backend<float>& Device::backend() const;
template const Backend<double>& Device::backend() const;

}  // namespace bary
