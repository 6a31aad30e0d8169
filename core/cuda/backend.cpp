// The backend on cuBLAS and cuSOLVER. They read by columns, so to them each matrix is its transpose, and the
// upper factor U is the lower factor L = Uᵀ.
#include <tuple>
#include <vector>

#include <bary/algebra/backend.hpp>
#include <bary/cuda/kernels.hpp>
#include <bary/cuda/session.hpp>

namespace bary::cuda {
namespace {

constexpr cublasFillMode_t kTriangle = CUBLAS_FILL_MODE_LOWER;

std::int64_t size(std::size_t count) { return static_cast<std::int64_t>(count); }
template <class T>
std::int64_t stride(View<T> a) {
  return size(std::max<std::size_t>(a.stride, 1));
}
cublasOperation_t flag(Op op) { return op == Op::plain ? CUBLAS_OP_N : CUBLAS_OP_T; }
template <class T>
Block<T> block(View<T> a) {
  return {a.data, a.rows, a.columns, a.stride};
}

template <class T>
class Gpu final : public Accelerator<T> {
 public:
  explicit Gpu(std::shared_ptr<Session> session) : session_(std::move(session)) {}

  std::size_t memory() const override { return session_->memory; }

  std::shared_ptr<T> allocate(std::size_t rows, std::size_t columns) const override {
    auto zeros = session_->allocate<T>(rows * columns);
    check(cudaMemsetAsync(zeros.get(), 0, rows * columns * sizeof(T)));
    return zeros;
  }

  void copy(In<T> from, View<T> to) const override {
    if (to.rows == 0 || to.columns == 0) return;
    session_->select();
    if (from.stride == to.columns && to.stride == to.columns)
      return check(cudaMemcpy(to.data, from.data, to.rows * to.columns * sizeof(T), cudaMemcpyDefault));
    check(cudaMemcpy2D(to.data, to.stride * sizeof(T), from.data, from.stride * sizeof(T),
                       to.columns * sizeof(T), to.rows, cudaMemcpyDefault));
  }

  void multiply(In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha, double beta) const override {
    multiply_in(kSingle ? CUBLAS_COMPUTE_32F : CUBLAS_COMPUTE_64F, a, op_a, b, op_b, c, alpha, beta);
  }

  void cross_product(In<T> a, View<T> c, double alpha, double beta) const override {
    const auto turn = session_->take_turn();
    const std::array factors{static_cast<T>(alpha), static_cast<T>(beta)};
    check(either(cublasSsyrk_64, cublasDsyrk_64)(session_->blas, kTriangle, CUBLAS_OP_N, size(c.rows),
                                                 size(a.rows), factors.data(), a.data, stride(a), &factors[1],
                                                 c.data, stride(c)));
  }

  bool cholesky(View<T> a) const override {
    return with_workspace(cusolverDnXpotrf_bufferSize, cusolverDnXpotrf, cusolverDnParams_t{}, kTriangle,
                          size(a.rows), kType, a.data, stride(a), kType) == 0;
  }

  void solve_triangle(View<T> rows, In<T> upper, Op op) const override {
    solve_lower(CUBLAS_SIDE_LEFT, rows, upper, op);
  }

  void multiply_triangle(View<T> rows, In<T> upper, Op op) const override {
    if (rows.rows == 0) return;
    const auto turn = session_->take_turn();
    check(either(cublasStrmm_64, cublasDtrmm_64)(
        session_->blas, CUBLAS_SIDE_LEFT, kTriangle, flag(op), CUBLAS_DIAG_NON_UNIT, size(rows.columns),
        size(rows.rows), &kOne, upper.data, stride(upper), rows.data, stride(rows), rows.data, stride(rows)));
  }

  void invert_triangle(View<T> upper) const override {
    // Before cuSOLVER 11.6.1, of CUDA 12.4.1, the size on the device is in numbers and not in bytes.
    const auto measure = [this](auto... arguments) {
      const cusolverStatus_t status = cusolverDnXtrtri_bufferSize(arguments...);
      std::size_t* const on_device = std::get<sizeof...(arguments) - 2>(std::tuple(arguments...));
      if (session_->solver_version < 11'601) *on_device *= sizeof(T);
      return status;
    };
    with_workspace(measure, cusolverDnXtrtri, kTriangle, CUBLAS_DIAG_NON_UNIT, size(upper.rows), kType,
                   upper.data, stride(upper));
  }

  void square_triangle(View<T> upper) const override {
    const auto turn = session_->take_turn();
    const auto n = static_cast<int>(upper.rows);
    const auto step = static_cast<int>(stride(upper));
    int length = 0;
    check(either(cusolverDnSlauum_bufferSize, cusolverDnDlauum_bufferSize)(session_->solver, kTriangle, n,
                                                                           upper.data, step, &length));
    const auto work = session_->allocate<T>(length);
    const auto status = session_->allocate<int>(1);
    check(either(cusolverDnSlauum, cusolverDnDlauum)(session_->solver, kTriangle, n, upper.data, step,
                                                     work.get(), length, status.get()));
  }

  void kernel(const Kernel& kernel, In<T> rows, In<T> centres, View<T> out) const override {
    constexpr std::size_t kNarrow = 24;  // features, up to which differences are as quick, and more exact
    if (out.rows == 0) return;
    session_->select();
    if (kernel.family == Family::laplacian || (kernel.is_distance() && rows.columns <= kNarrow)) {
      from_differences(kernel, block(rows), block(centres), block(out));
      return check(cudaGetLastError());
    }
    multiply(rows, Op::plain, centres, Op::transposed, out, 1, 0);
    if (kernel.family == Family::linear) return;
    const auto norms = session_->allocate<T>(rows.rows + centres.rows);
    square_norms(block(rows), norms.get());
    square_norms(block(centres), norms.get() + rows.rows);
    finish_products(kernel, norms.get(), norms.get() + rows.rows, block(out));
    check(cudaGetLastError());
  }

  bool has_rough_cholesky(std::size_t rows) const override {
    return kSingle && session_->generation >= 8 && rows >= 16 * kBand;
  }

  // Band by band, with nearly all the work in products on the tensor cores, which keep 10 bits of each entry.
  // The first band holds the large entries of a kernel matrix's factor, so it keeps full precision.
  bool rough_cholesky(View<T> a) const override {
    for (std::size_t first = 0; first < a.rows; first += kBand) {
      const View<T> band = a.slice(first, kBand).slice_columns(first, a.rows);
      const auto subtract = [&](cublasComputeType_t precision, In<T> above) {
        multiply_in(precision, above.slice_columns(0, band.rows), Op::transposed, above, Op::plain, band, -1,
                    1);
      };
      const In<T> done = a.slice(0, first).slice_columns(first, a.rows);
      if (first > 0) subtract(CUBLAS_COMPUTE_32F, done.slice(0, kBand));
      if (first > kBand) subtract(CUBLAS_COMPUTE_32F_FAST_TF32, done.slice(kBand, first));
      const View<T> corner = band.slice_columns(0, band.rows);
      if (!cholesky(corner)) return false;
      solve_lower(CUBLAS_SIDE_RIGHT, band.slice_columns(band.rows, a.rows), corner, Op::transposed);
    }
    return true;
  }

 private:
  static constexpr bool kSingle = std::is_same_v<T, float>;
  static constexpr cudaDataType kType = kSingle ? CUDA_R_32F : CUDA_R_64F;
  static constexpr T kOne = 1;
  static constexpr std::size_t kBand = 1024;

  template <class Single, class Double>
  static auto either(Single single, Double twice) {
    return std::get < kSingle ? 0 : 1 > (std::pair(single, twice));
  }

  void multiply_in(cublasComputeType_t precision, In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha,
                   double beta) const {
    if (c.rows == 0 || c.columns == 0) return;
    const auto turn = session_->take_turn();
    const std::array factors{static_cast<T>(alpha), static_cast<T>(beta)};
    check(cublasGemmEx_64(session_->blas, flag(op_b), flag(op_a), size(c.columns), size(c.rows),
                          size(op_a == Op::plain ? a.columns : a.rows), factors.data(), b.data, kType,
                          stride(b), a.data, kType, stride(a), &factors[1], c.data, kType, stride(c),
                          precision, CUBLAS_GEMM_DEFAULT));
  }

  // rowsᵀ ← op(L)⁻¹ rowsᵀ on the left, or rowsᵀ op(L)⁻¹ on the right.
  void solve_lower(cublasSideMode_t side, View<T> rows, In<T> upper, Op op) const {
    if (rows.rows == 0 || rows.columns == 0) return;
    const auto turn = session_->take_turn();
    check(either(cublasStrsm_64, cublasDtrsm_64)(session_->blas, side, kTriangle, flag(op),
                                                 CUBLAS_DIAG_NON_UNIT, size(rows.columns), size(rows.rows),
                                                 &kOne, upper.data, stride(upper), rows.data, stride(rows)));
  }

  // Calls a routine that first measures its workspaces, and returns its status.
  template <class Measure, class Routine, class... Arguments>
  int with_workspace(Measure measure, Routine routine, Arguments... arguments) const {
    const auto turn = session_->take_turn();
    std::size_t on_device = 0;
    std::size_t on_host = 0;
    check(measure(session_->solver, arguments..., &on_device, &on_host));
    const auto work = session_->allocate<char>(on_device);
    std::vector<char> host_work(on_host);
    const auto status = session_->allocate<int>(1);
    check(routine(session_->solver, arguments..., work.get(), on_device, host_work.data(), on_host,
                  status.get()));
    int result = 0;
    check(cudaMemcpy(&result, status.get(), sizeof result, cudaMemcpyDeviceToHost));
    return result;
  }

  std::shared_ptr<Session> session_;
};

}  // namespace
}  // namespace bary::cuda

extern "C" void bary_cuda_entry(bary::Device& device, const bary::Team& team) {
  using namespace bary::cuda;
  const auto session = std::make_shared<Session>(team);
  device = {std::make_shared<Gpu<float>>(session), std::make_shared<Gpu<double>>(session)};
}
