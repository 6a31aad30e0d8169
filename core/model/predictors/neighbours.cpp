#include <queue>

#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/lazy.hpp>
#include <bary/data/transpose.hpp>
#include <bary/kernels/distances.hpp>
#include <bary/model/predictors/neighbours.hpp>
#include <bary/model/serialize.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

// A narrow kernel is 0 at every centre, which tells none from another. So the distance d is read from
// exp(−γ d), with a γ so small that this neither vanishes for a far query nor rounds to 1 for a near one.
Basis widened(Basis basis) {
  constexpr double kTypicalExponent = 1e-5;
  if (!basis.kernel.is_distance()) return basis;
  const Family family = basis.kernel.family == Family::laplacian ? Family::laplacian : Family::gaussian;
  basis.kernel = {family, kTypicalExponent / typical_distance(family, basis.centres)};
  return basis;
}

// log k, at the distance that `widened` measures.
double log_kernel(const Kernel& kernel, double distance) {
  if (kernel.family != Family::matern) return -kernel.gamma * distance;
  const double s = kernel.gamma * std::sqrt(2 * kernel.nu * distance);
  return std::log1p(kernel.nu < 1 ? 0 : kernel.nu < 2 ? s : s + s * s / 3) - s;
}

// k(xᵢ, xᵢ) / 2
std::vector<double> halves_of(const Basis& basis) {
  constexpr std::size_t kRun = 32;
  std::vector<double> halves(basis.size(), 0.5);
  for (std::size_t first = 0; first < halves.size() && !basis.kernel.is_distance(); first += kRun) {
    const Rows run = basis.centres.select(indices(std::min(kRun, halves.size() - first), first));
    Matrix<double> gram(run.size(), run.size());
    Blocks<double>({basis.kernel, run}).gram(gram.view());
    as_row(halves).segment(first, run.size()) = as_matrix(gram).diagonal() / 2;
  }
  return halves;
}

double total(const SparseWeights& rows) {
  return std::accumulate(rows.begin(), rows.end(), 0.0, [](double sum, Weight w) { return sum + w.value; });
}

// A bar such that the weights below it sum to `share` or less.
double lightest_kept(const SparseWeights& rows, double share) {
  std::vector<double> light;
  for (const Weight& row : rows) {
    if (row.value <= share) light.push_back(row.value);
  }
  std::sort(light.begin(), light.end());
  double sum = 0;
  for (const double value : light) {
    sum += value;
    if (sum > share) return value;
  }
  return std::nextafter(share, kInfinity);
}

class NeighbourSearch final : public Predictor {
 public:
  explicit NeighbourSearch(Neighbours model)
      : model_(std::move(model)), kernel_(widened(model_.basis)), halves_(halves_of(model_.basis)) {}

  std::string_view kind() const override { return "neighbours"; }
  std::string describe() const override {
    return concat("a search among ", kernel_.size(), " rows for each query");
  }
  void save(Writer& archive) const override {
    const auto& [basis, k, by_kernel, tail, targets, priors, weights] = model_;
    archive.write(basis, k, by_kernel, tail, targets, priors, weights);
  }

  std::size_t width() const override { return folds() ? model_.targets.columns : kernel_.size(); }
  void evaluate(const Rows& rows, View<double> out) const override {
    const SparseMatrix& targets = model_.targets;
    as_matrix(out).setZero();
    scan(rows, [&](std::size_t i, std::span<const double> values) {
      if (!model_.priors.empty()) return average_observed(values, out.row(i));
      for (const auto [row, weight] : weights_from(values)) {
        if (!folds()) {
          out(i, row) = weight;
          continue;
        }
        for (auto k = targets.starts[row]; k < targets.starts[row + 1]; ++k)
          out(i, targets.indices[k]) += weight * targets.values[k];
      }
    });
  }

  Rows rows() const override { return model_.basis.centres; }
  SharedPredictor weights(const Rows& /*training*/, RowWeights /*weights*/) const override {
    if (!model_.priors.empty()) return nullptr;
    Neighbours bare = model_;
    bare.targets = SparseMatrix();
    return predictor_of(std::move(bare));
  }
  bool is_sparse() const override { return !folds(); }
  std::vector<SparseWeights> sparse_values(const Rows& rows) const override {
    std::vector<SparseWeights> all(rows.size());
    scan(rows, [&](std::size_t i, std::span<const double> values) { all[i] = weights_from(values); });
    return all;
  }

 private:
  bool folds() const { return model_.targets.columns > 0; }
  double places(Weight candidate) const { return weight_of(model_.weights, candidate.row); }
  double nearness(Weight candidate) const { return candidate.value - halves_[candidate.row]; }

  // visit(i, the value of `kernel_` at each centre) for each of the rows, on all threads.
  template <class Visit>
  void scan(const Rows& rows, Visit&& visit) const {
    const std::size_t height = std::clamp<std::size_t>((std::size_t{1} << 20) / kernel_.size(), 8, 256);
    parallel_pieces(rows.size(), height, [&](std::size_t first, std::size_t count) {
      Matrix<double> values(count, kernel_.size());
      kernel_.fill(rows, first, values.view());
      if (!std::isfinite(as_matrix(values).sum()))
        throw InputError("the features are so large that the kernel overflows; use --scale standard");
      for (std::size_t i = 0; i < count; ++i) visit(first + i, values.row(i));
    });
  }

  // The nearness of the candidate that takes the last of the k places.
  double last_place(const SparseWeights& candidates) const {
    std::priority_queue<std::pair<double, double>> best;  // remoteness and places, with the farthest on top
    double taken = 0;
    for (const Weight& candidate : candidates) {
      if (taken >= model_.k && -nearness(candidate) >= best.top().first) continue;
      best.emplace(-nearness(candidate), places(candidate));
      taken += places(candidate);
      while (best.size() > 1 && taken - best.top().second >= model_.k) {
        taken -= best.top().second;
        best.pop();
      }
    }
    return -best.top().first;
  }

  // From candidates with their values of `kernel_` to the neighbours with their weights, 1 for a whole place.
  void weigh(SparseWeights& rows) const {
    if (rows.empty()) return;
    const double last = std::isinf(model_.k) ? -kInfinity : last_place(rows);
    const double rounding = std::isinf(last) ? 0 : 1e-15 * std::abs(last);
    std::erase_if(rows, [&](Weight w) { return nearness(w) < last - rounding; });
    if (model_.by_kernel) return weigh_by_kernel(rows);
    const auto ties = [&](Weight w) { return nearness(w) <= last + rounding; };
    double inside = 0;
    double tied = 0;
    for (const Weight& row : rows) (ties(row) ? tied : inside) += places(row);
    const double share = inside == 0 ? 1 : std::min((model_.k - inside) / tied, 1.0);
    for (Weight& row : rows) row.value = places(row) * (ties(row) ? share : 1);
  }

  // A kernel that is not one of distance may be negative, which counts as 0.
  void weigh_by_kernel(SparseWeights& rows) const {
    const Kernel& kernel = model_.basis.kernel;
    const double top = std::ranges::max(rows, {}, &Weight::value).value;
    const auto log_at = [&](double value) {
      return log_kernel(kernel, -std::log(std::min(value, 1.0)) / kernel_.basis().kernel.gamma);
    };
    const double peak = top > 0 && kernel.is_distance() ? log_at(top) : 0;
    const auto relative = [&](double value) {
      if (top <= 0 || value == top) return 1.0;
      if (value <= 0) return 0.0;
      return kernel.is_distance() ? std::exp(std::max(-700.0, log_at(value) - peak)) : value / top;
    };
    for (Weight& row : rows) row.value = places(row) * relative(row.value);
    // Half of the tail goes to rows that are too light to matter even all together, which need no sorting.
    const double share = model_.tail * total(rows) / 2;
    const double negligible = share / static_cast<double>(rows.size());
    std::erase_if(rows, [&](Weight w) { return w.value <= negligible; });
    const double least =
        std::min(lightest_kept(rows, share), std::ranges::max(rows, {}, &Weight::value).value);
    std::erase_if(rows, [&](Weight w) { return w.value < least; });
  }

  SparseWeights weights_from(std::span<const double> values) const {
    SparseWeights rows(values.size());
    for (std::uint32_t i = 0; i < rows.size(); ++i) rows[i] = {i, values[i]};
    weigh(rows);
    const double sum = total(rows);
    for (Weight& row : rows) row.value /= sum;
    rows.shrink_to_fit();
    return rows;
  }

  void average_observed(std::span<const double> values, std::span<double> out) const {
    const SparseMatrix& columns = columns_.get([this] { return transposed(model_.targets); });
    SparseWeights rows;
    for (std::size_t j = 0; j < out.size(); ++j) {
      rows.clear();
      for (auto k = columns.starts[j]; k < columns.starts[j + 1]; ++k)
        rows.push_back({columns.indices[k], values[columns.indices[k]]});
      weigh(rows);
      double sum = 0;
      auto k = columns.starts[j];
      for (const Weight& row : rows) {
        while (columns.indices[k] != row.row) ++k;
        sum += row.value * columns.values[k];
      }
      out[j] = rows.empty() ? 0 : sum / (total(rows) + model_.priors[j]);
    }
  }

  Neighbours model_;
  Blocks<double> kernel_;  // the model's, or a wider one that shows the same distance
  std::vector<double> halves_;
  Lazy<SparseMatrix> columns_;  // of the targets, if they have gaps
};

SharedPredictor load_neighbours(Reader& archive) {
  Neighbours model;
  archive(model.basis, model.k, model.by_kernel, model.tail, model.targets, model.priors, model.weights);
  require_sound(model);
  return predictor_of(std::move(model));
}

}  // namespace

SharedPredictor predictor_of(Neighbours neighbours) {
  return std::make_shared<NeighbourSearch>(std::move(neighbours));
}

void require_sound(const Neighbours& neighbours) {
  const auto& [basis, k, by_kernel, tail, targets, priors, weights] = neighbours;
  const std::size_t rows = basis.centres.size();
  ByteReader::require(rows > 0 && k > 0 && tail >= 0 && tail < 1);
  ByteReader::require(targets.rows() == (targets.columns > 0 ? rows : 0));
  ByteReader::require(priors.empty() || priors.size() == targets.columns);
  require_weights(weights, rows);
}

extern const PredictorKind kNeighboursKind{"neighbours", load_neighbours};

}  // namespace bary
