#include <cstdlib>
#include <optional>
#include <string_view>

#include <cblas.h>
#include <lapack.h>
#include <omp.h>

#include <bary/algebra/blas.hpp>
#include <bary/algebra/blas_gate.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/algebra/thin.hpp>
#include <bary/data/deadline.hpp>

#if defined(__x86_64__)
#include <xmmintrin.h>

extern "C" {
__attribute__((weak)) void gotoblas_dynamic_init();
__attribute__((weak)) void gotoblas_dynamic_quit();
}
#endif

namespace bary {
namespace {

#if defined(__x86_64__)
// OpenBLAS picks its kernels by model number, and takes a processor newer than itself for a Pentium 4, at a
// sixth of the speed. Then have it pick again, by the instructions that the processor has.
__attribute__((constructor)) void correct_processor() {
  constexpr const char* kVariable = "OPENBLAS_CORETYPE";
  __builtin_cpu_init();
  if (gotoblas_dynamic_init == nullptr || gotoblas_dynamic_quit == nullptr) return;
  if (std::getenv(kVariable) != nullptr || std::string_view(openblas_get_corename()) != "Prescott") return;
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return;
  setenv(kVariable, __builtin_cpu_supports("avx512vl") ? "SkylakeX" : "Haswell", 1);
  gotoblas_dynamic_quit();
  gotoblas_dynamic_init();
  unsetenv(kVariable);
}

// The factor of a narrow kernel's matrix fills with subnormal numbers, each a hundred times as slow as a
// normal one. While this lives, the threads in use round them to zero.
class FlushSubnormals {
 public:
  FlushSubnormals() : saved_(_MM_GET_FLUSH_ZERO_MODE()) { set(_MM_FLUSH_ZERO_ON); }
  FlushSubnormals(const FlushSubnormals&) = delete;
  ~FlushSubnormals() { set(saved_); }

 private:
  // OpenMP ends and starts threads as the size of its team changes, so a thread can save nothing of its own.
  static void set(unsigned mode) {
#pragma omp parallel if (threads_in_use() > 1)
    _MM_SET_FLUSH_ZERO_MODE(mode);
  }

  unsigned saved_;
};
#else
struct [[maybe_unused]] FlushSubnormals {};
#endif

// It has twice as many buffers, of which its own threads take half. A serial build has 50.
int most_blas_threads() {
  constexpr std::string_view kName = "MAX_THREADS=";
  const std::string config = openblas_get_config();
  const std::size_t at = config.find(kName);
  return at == std::string::npos ? 32 : std::max(std::atoi(config.c_str() + at + kName.size()), 1);
}

// Held around each call that takes a buffer or threads. A build on OpenMP reads the caller's number of
// threads, and lowers it for good if that is too many. A build on pthreads must be told, and the host gets
// its own back.
class BlasTurn {
 public:
  BlasTurn() : budget_(static_cast<int>(threads_in_use())), threads_(std::min(budget_, library().most)) {
    if (threads_ < budget_) omp_set_num_threads(threads_);
    library().gate.enter(counted(), [&] {
      if (!library().has_pthreads) return;
      library().hosts_threads = openblas_get_num_threads();
      openblas_set_num_threads(threads_);
    });
  }
  BlasTurn(const BlasTurn&) = delete;
  ~BlasTurn() {
    library().gate.leave(counted(), [] {
      if (library().has_pthreads) openblas_set_num_threads(library().hosts_threads);
    });
    if (threads_ < budget_) omp_set_num_threads(budget_);
  }

 private:
  struct Library {
    bool has_pthreads = openblas_get_parallel() == OPENBLAS_THREAD;
    int most = most_blas_threads();
    BlasGate gate{static_cast<std::size_t>(most)};
    int hosts_threads = 0;
  };
  // Never destroyed, since a host's thread may outlive `main`.
  static Library& library() {
    static auto* const one = new Library;
    return *one;
  }
  int counted() const { return threads_ > 1 || library().has_pthreads ? threads_ : BlasGate::kAnyThreads; }

  int budget_;
  int threads_;
};

// A sum of two vectors takes no buffer, and threads only beyond this length.
constexpr std::size_t kSerialLength = 10'000;

template <class T, class Single, class Double>
constexpr auto either(Single single, Double twice) {
  if constexpr (std::is_same_v<T, float>) {
    return single;
  } else {
    return twice;
  }
}

int size(std::size_t count) { return static_cast<int>(count); }
template <class T>
int stride(View<T> a) {
  return size(std::max<std::size_t>(a.stride, 1));
}
CBLAS_TRANSPOSE flag(Op op) { return op == Op::plain ? CblasNoTrans : CblasTrans; }

// To LAPACK, which reads by columns, the upper triangle is the lower one.
constexpr const char* kTriangle = "L";

// Calls a routine of the form f(triangle, n, a, stride, status).
template <class T, class Routine>
int in_place(Routine routine, View<T> a) {
  const FlushSubnormals flush;
  const int n = size(a.rows);
  const int step = stride(a);
  int status = 0;
  const BlasTurn turn;
  routine(kTriangle, &n, a.data, &step, &status, 1);
  return status;
}

// False if BLAS would be as quick. The threads share out the longer side of c.
template <class T>
bool multiply_thin(In<T> a, In<T> b, Op op_b, View<T> c, T alpha, T beta) {
  constexpr std::size_t kLong = 128;
  constexpr std::size_t kPieceEntries = std::size_t{1} << 19;
  const bool dots = op_b == Op::transposed;
  if ((dots ? std::min(c.rows, c.columns) : c.rows) > thin::kMostRows || b.columns < kLong) return false;
  for (std::size_t i = 0; i < c.rows && beta != 1; ++i) {
    for (T& value : c.row(i)) value = beta == 0 ? 0 : beta * value;
  }
  const bool tall = c.rows > c.columns;
  const std::size_t length = (kPieceEntries / (a.columns + 1) / kLong + 1) * kLong;
  parallel_for((std::max(c.rows, c.columns) + length - 1) / length, [&](std::size_t piece) {
    const std::size_t first = piece * length;
    if (tall) return thin::add_dots(a.slice(first, length), b, alpha, c.slice(first, length));
    if (dots) return thin::add_dots(a, b.slice(first, length), alpha, c.slice_columns(first, length));
    thin::add_sums(a, b.slice_columns(first, length), alpha, c.slice_columns(first, length));
  });
  return true;
}

template <class T>
void solve_by_blas(View<T> rows, In<T> upper, Op op) {
  const BlasTurn turn;
  either<T>(cblas_strsm, cblas_dtrsm)(CblasRowMajor, CblasRight, CblasUpper, flag(op), CblasNonUnit,
                                      size(rows.rows), size(rows.columns), 1, upper.data, stride(upper),
                                      rows.data, stride(rows));
}

// Halves the triangle, so that nearly all of it is in thin products.
template <class T>
void solve_thin(View<T> rows, In<T> upper, Op op) {
  constexpr std::size_t kLeaf = 256;
  if (upper.rows <= kLeaf) return solve_by_blas(rows, upper, op);
  const std::size_t half = upper.rows / 2;
  const View<T> left = rows.slice_columns(0, half);
  const View<T> right = rows.slice_columns(half, upper.rows);
  const In<T> top = upper.slice(0, half).slice_columns(0, half);
  const In<T> corner = upper.slice(0, half).slice_columns(half, upper.rows);
  const In<T> bottom = upper.slice(half, upper.rows).slice_columns(half, upper.rows);
  const bool forward = op == Op::plain;
  solve_thin(forward ? left : right, forward ? top : bottom, op);
  multiply<T>(forward ? left : right, Op::plain, corner, op, forward ? right : left, -1, 1);
  solve_thin(forward ? right : left, forward ? bottom : top, op);
}

// [A B; 0 D]⁻¹ = [A⁻¹, −A⁻¹BD⁻¹; 0, D⁻¹]. OpenBLAS itself goes column by column through blocks of hundreds.
template <class T>
void invert_by_halves(View<T> upper) {
  constexpr std::size_t kLeaf = 32;
  if (upper.rows <= kLeaf) {
    const int n = size(upper.rows);
    const int step = stride(upper);
    int status = 0;
    either<T>(LAPACK_strtri_base, LAPACK_dtrtri_base)(kTriangle, "N", &n, upper.data, &step, &status, 1, 1);
    return;
  }
  const std::size_t half = (upper.rows / kLeaf + 1) / 2 * kLeaf;
  const View<T> top = upper.slice(0, half).slice_columns(0, half);
  const View<T> corner = upper.slice(0, half).slice_columns(half, upper.rows);
  const View<T> bottom = upper.slice(half, upper.rows).slice_columns(half, upper.rows);
  const auto times = [&](CBLAS_SIDE side, View<T> triangle, T factor) {
    invert_by_halves(triangle);
    either<T>(cblas_strmm, cblas_dtrmm)(CblasRowMajor, side, CblasUpper, CblasNoTrans, CblasNonUnit,
                                        size(corner.rows), size(corner.columns), factor, triangle.data,
                                        stride(triangle), corner.data, stride(corner));
  };
  times(CblasLeft, top, -1);
  times(CblasRight, bottom, 1);
}

}  // namespace

double dot(std::span<const float> x, const float* y) { return cblas_sdot(size(x.size()), x.data(), 1, y, 1); }

void add_scaled(double step, std::span<const float> x, float* y) {
  std::optional<BlasTurn> turn;
  if (x.size() > kSerialLength) turn.emplace();
  cblas_saxpy(size(x.size()), static_cast<float>(step), x.data(), 1, y, 1);
}

template <class T>
void multiply(In<T> a, Op op_a, In<T> b, Op op_b, View<T> c, double alpha, double beta) {
  if (c.rows == 0 || c.columns == 0) return;
  if (op_a == Op::plain && multiply_thin(a, b, op_b, c, static_cast<T>(alpha), static_cast<T>(beta))) return;
  const BlasTurn turn;
  either<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, flag(op_a), flag(op_b), size(c.rows), size(c.columns),
                                      size(op_a == Op::plain ? a.columns : a.rows), static_cast<T>(alpha),
                                      a.data, stride(a), b.data, stride(b), static_cast<T>(beta), c.data,
                                      stride(c));
}

template <class T>
void cross_product(In<T> a, View<T> c, double alpha, double beta) {
  const FlushSubnormals flush;
  const BlasTurn turn;
  either<T>(cblas_ssyrk, cblas_dsyrk)(CblasRowMajor, CblasUpper, CblasTrans, size(c.rows), size(a.rows),
                                      static_cast<T>(alpha), a.data, stride(a), static_cast<T>(beta), c.data,
                                      stride(c));
}

template <class T>
bool cholesky(View<T> a) {
  return in_place(either<T>(LAPACK_spotrf_base, LAPACK_dpotrf_base), a) == 0;
}

template <class T>
void solve_triangle(View<T> rows, In<T> upper, Op op) {
  if (rows.rows == 0) return;
  const FlushSubnormals flush;
  rows.rows <= thin::kMostRows ? solve_thin(rows, upper, op) : solve_by_blas(rows, upper, op);
}

template <class T>
void solve(In<T> factor, View<T> rows) {
  solve_triangle(rows, factor, Op::plain);
  solve_triangle(rows, factor, Op::transposed);
}

template <class T>
void invert_from_factor(View<T> factor) {
  invert_triangle(factor);
  square_triangle(factor);
  mirror(factor);
}

template <class T>
void square_triangle(View<T> upper) {
  in_place(either<T>(LAPACK_slauum_base, LAPACK_dlauum_base), upper);
}

template <class T>
void mirror(View<T> a) {
  constexpr std::size_t kBand = 16;  // rows mirrored together, to write whole cache lines
  for (std::size_t first = 0; first < a.rows; first += kBand) {
    for (std::size_t j = first; j < a.rows; ++j) {
      for (std::size_t i = first; i < std::min(first + kBand, j); ++i) a(j, i) = a(i, j);
    }
  }
}

template <class T>
void invert_triangle(View<T> upper) {
  const FlushSubnormals flush;
  const BlasTurn turn;
  invert_by_halves(upper);
}

template <class T>
void multiply_triangle(View<T> rows, In<T> upper, Op op) {
  if (rows.rows == 0) return;
  const FlushSubnormals flush;
  const BlasTurn turn;
  either<T>(cblas_strmm, cblas_dtrmm)(CblasRowMajor, CblasRight, CblasUpper, flag(op), CblasNonUnit,
                                      size(rows.rows), size(rows.columns), 1, upper.data, stride(upper),
                                      rows.data, stride(rows));
}

double arithmetic_rate() {
  static const double rate = [] {
    constexpr std::size_t kSide = 1024;
    const Matrix<float> a(kSide, kSide);
    Matrix<float> product(kSide, kSide);
    double seconds = INFINITY;
    for (int run = 0; run < 3; ++run) {
      const Deadline start(0);
      multiply(a, Op::plain, a, Op::plain, product.view());
      seconds = std::min(seconds, -start.seconds_left());
    }
    return 2 * std::pow(kSide, 3) / seconds;
  }();
  return rate;
}

std::string describe_blas() { return openblas_get_config(); }

#define BARY_INSTANTIATE(T)                                              \
  template void multiply(In<T>, Op, In<T>, Op, View<T>, double, double); \
  template void cross_product(In<T>, View<T>, double, double);           \
  template void solve_triangle(View<T>, In<T>, Op);                      \
  template void square_triangle(View<T>);                                \
  template void mirror(View<T>);                                         \
  template bool cholesky(View<T>);                                       \
  template void solve(In<T>, View<T>);                                   \
  template void invert_from_factor(View<T>);                             \
  template void invert_triangle(View<T>);                                \
  template void multiply_triangle(View<T>, In<T>, Op);
BARY_INSTANTIATE(float)
BARY_INSTANTIATE(double)

}  // namespace bary
