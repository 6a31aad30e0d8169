#include <numeric>

#include <bary/sdk/random.hpp>
#include <bary/tuning/held_out.hpp>
#include <bary/weights/factor.hpp>

namespace bary {
namespace {

// `among` gets the upper triangle of the rows' kernel matrix, `across` that of the validation rows with them.
template <class T>
bool kernel_matrices(const HeldOut& task, const Basis& basis, View<T> among, View<T> across) {
  const std::size_t n = task.rows.size();
  if (task.centers >= n) {
    const DeviceBlocks<T> blocks(basis, task.device);
    blocks.gram(among);
    blocks.fill(task.validation, 0, across);
    return true;
  }
  const DeviceBlocks<T> blocks(
      {basis.kernel, basis.scaling, task.rows.select(Random(0).subset(n, task.centers))}, task.device);
  const Backend<T>& backend = blocks.backend();
  const Buffer<T> factor(backend, task.centers, task.centers);
  const std::array jitters{kCentreJitter<T>, 30 * kCentreJitter<T>};
  if (!factor_with_jitter(
          factor.view(), 0, jitters, [&] { blocks.gram(factor.view()); }, task.device))
    return false;
  backend.invert_triangle(factor.view());
  const auto features = [&](const Rows& rows) {
    Buffer<T> phi(backend, rows.size(), task.centers);
    blocks.fill(rows, 0, phi.view());
    backend.multiply_triangle(phi.view(), factor, Op::plain);
    return phi;
  };
  const Buffer<T> phi = features(task.rows);
  backend.multiply(phi, Op::plain, phi, Op::transposed, among, 1, 0);
  backend.multiply(features(task.validation), Op::plain, phi, Op::transposed, across, 1, 0);
  return true;
}

// The rows of G for one block become its held-out weights.
template <class T>
bool hold_out(View<T> band, std::size_t first) {
  const View<T> inner = band.slice_columns(first, band.rows);
  if (band.rows == 1) {
    const T factor = -1 / inner(0, 0);
    for (T& value : band.row(0)) value *= factor;
  } else {
    Matrix<T> inverse(inner);
    if (!cholesky(inverse.view())) return false;
    invert_from_factor(inverse.view());
    multiply(inverse, Op::plain, Matrix<T>(band), Op::plain, band, -1);
  }
  for (std::size_t i = 0; i < inner.rows; ++i) std::fill_n(inner.row(i).data(), inner.columns, 0);
  return true;
}

// α + (1 − Σα)/n over the columns outside [first, last).
void spread_remainder(std::span<double> alpha, double prior, std::size_t first = 0, std::size_t last = 0) {
  const double share =
      (1 - std::reduce(alpha.begin(), alpha.end())) / (alpha.size() - (last - first) + prior);
  for (double& a : alpha.first(first)) a += share;
  for (double& a : alpha.subspan(last)) a += share;
}

template <class T>
std::optional<Matrix<double>> weights_in(const HeldOut& task, const Basis& basis, double ridge) {
  const std::size_t n = task.rows.size();
  const Backend<T>& backend = task.device.backend<T>();
  const Buffer<T> factor(backend, n, n);
  const Buffer<T> across(backend, task.validation.size(), n);
  if (!kernel_matrices(task, basis, factor.view(), across.view())) return std::nullopt;
  if (!try_factor(factor.view(), ridge, task.device)) return std::nullopt;
  if (!across.empty()) {
    solve(backend, factor, across.view());
    Matrix<double> alpha = across.template download<double>();
    for (std::size_t q = 0; q < alpha.rows() && task.intercept; ++q)
      spread_remainder(alpha.row(q), task.prior);
    return alpha;
  }
  backend.invert_triangle(factor.view());
  backend.square_triangle(factor.view());
  Matrix<T> fetched = task.device.is_host() ? Matrix<T>() : factor.download();
  const View<T> system = task.device.is_host() ? factor.view() : fetched.view();
  mirror(system);
  for (std::size_t b = 0; b + 1 < task.starts.size(); ++b) {
    const std::size_t first = task.starts[b];
    if (!hold_out(system.slice(first, task.starts[b + 1] - first), first)) return std::nullopt;
  }
  Matrix<double> alpha(system);
  for (std::size_t b = 0; b + 1 < task.starts.size() && task.intercept; ++b) {
    for (std::size_t q = task.starts[b]; q < task.starts[b + 1]; ++q) {
      spread_remainder(alpha.row(q), task.prior, task.starts[b], task.starts[b + 1]);
    }
  }
  return alpha;
}

}  // namespace

std::optional<Matrix<double>> HeldOut::weights(const Candidate& candidate) const {
  const Basis basis = Basis::make(candidate.kernel, candidate.scale, rows, rows);
  if (single_suffices(basis, candidate.ridge / static_cast<double>(rows.size()))) {
    if (auto alpha = weights_in<float>(*this, basis, candidate.ridge)) return alpha;
  }
  return weights_in<double>(*this, basis, candidate.ridge);
}

std::optional<Matrix<double>> HeldOut::values(const Candidate& candidate, std::span<const Pattern> patterns,
                                              std::span<const double> priors) const {
  const std::size_t queries = validation.size() > 0 ? validation.size() : rows.size();
  Matrix<double> result(queries, priors.size());
  for (const Pattern& pattern : patterns) {
    const auto fill = [&](const HeldOut& task, std::span<const std::size_t> chosen) {
      const auto alpha = task.weights(candidate);
      if (!alpha) return false;
      Matrix<double> own(chosen.size(), pattern.columns.size());
      multiply(*alpha, Op::plain, pattern.values, Op::transposed, own.view());
      for (std::size_t k = 0; k < own.span().size(); ++k)
        result(chosen[k / own.columns()], pattern.columns[k % own.columns()]) = own.span()[k];
      return true;
    };
    HeldOut task{rows.select(pattern.rows),  {},    validation, intercept, centers,
                 priors[pattern.columns[0]], device};
    std::vector<std::size_t> others = indices(queries);
    if (validation.size() == 0) {
      for (const std::size_t start : starts)
        task.starts.push_back(std::lower_bound(pattern.rows.begin(), pattern.rows.end(), start) -
                              pattern.rows.begin());
      task.starts.erase(std::unique(task.starts.begin(), task.starts.end()), task.starts.end());
      if (task.starts.size() > 2 && !fill(task, pattern.rows)) return std::nullopt;
      std::erase_if(others, [&](std::size_t i) {
        return std::binary_search(pattern.rows.begin(), pattern.rows.end(), i);
      });
      task.validation = rows.select(others);
    }
    if (!others.empty() && !fill(task, others)) return std::nullopt;
  }
  return result;
}

}  // namespace bary
