#include <bary/algebra/machine.hpp>
#include <bary/algebra/spectrum.hpp>
#include <bary/data/ranks.hpp>
#include <bary/learners/solvers/design.hpp>
#include <bary/model/predictors/expansion.hpp>
#include <bary/sdk/random.hpp>
#include <bary/weights/factor.hpp>

namespace bary {
namespace {

// Every row up to about 8,000; beyond, as many as keep the map's work in its budget, and as there is the
// memory and the time for.
std::size_t centres_for(const Rows& rows, const Resources& resources, Design::Weights weights,
                        const Monitor& monitor) {
  constexpr std::size_t kFewest = 100;  // that a time limit leaves
  const auto n = static_cast<double>(rows.size());
  const auto memory = static_cast<double>(memory_bound(resources.memory));
  const double held =
      std::min(n * (budget::kBytesPerRow + budget::kBytesPerEntry * rows.entries() + 8.0 * weights.functions),
               memory / 2);
  const double per_centre = 4 * n + weights.functions * (weights.bytes_each + budget::kBytesPerCoefficient);
  const auto bytes = [&](double m) { return held + per_centre * m + 20 * m * m; };
  const double seconds = resources.deadline.seconds_left();
  const auto is_late = [&](double m) {  // the map may take a third of the time
    return !std::isinf(seconds) &&
           3 * m * (2 * m * m + n * (m + 3 * rows.entries())) > seconds * arithmetic_rate();
  };
  const double by_work = std::clamp<double>(std::sqrt(budget::kMapWork / n), 500, budget::kMostCentres);
  const std::size_t usual =
      std::min({rows.size(), static_cast<std::size_t>(by_work), resources.most_centers});
  std::size_t fitting = usual;
  while (fitting > 1 && bytes(fitting) > memory) fitting = fitting * 9 / 10;
  if (resources.centers == kAutoCenters) {
    const bool lacks_memory = fitting < usual;
    while (fitting > kFewest && is_late(fitting)) fitting = fitting * 9 / 10;
    if (fitting < usual) monitor.warn(fewer_centres(fitting, usual, lacks_memory ? bytes(usual) : 0));
    return fitting;
  }
  const std::size_t wanted = std::min(resources.centers, rows.size());
  if (bytes(wanted) <= memory) return wanted;
  throw Error(concat("the features of ", rows.size(), " rows on ", wanted, " centres need ",
                     spell_bytes(bytes(wanted)), " and may use ", spell_bytes(memory), "; --centers ",
                     fitting, " fits"));
}

}  // namespace

Design::Design(const Rows& rows, const Settings& settings, const Resources& resources, Weights weights,
               const Monitor& monitor)
    : intercept_(settings.intercept), device_(resources.device) {
  constexpr double kDensest = 0.25;  // that is quicker kept sparse
  settings.kernel.validate();
  const bool linear = settings.kernel.family == Family::linear;
  const std::size_t centres = linear ? 0 : centres_for(rows, resources, weights, monitor);
  basis_ = {settings.kernel, rows.select(Random(resources.seed).subset(rows.size(), centres))};
  if (linear && rows.density() < kDensest) {
    keep_sparse(rows);
  } else {
    map_densely(rows, monitor);
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    double sum = sparse() ? 0 : bary::dot(dense_.row(i), dense_.row(i).data());
    for (const Entry& entry : sparse() ? entries(i) : std::span<const Entry>())
      sum += entry.value * entry.value;
    if (!std::isfinite(sum))
      throw InputError("the features are so large that they overflow; use --scale standard");
    squares_.push_back(sum);
  }
}

// Common features come first, so that they share the cache; equally common ones in the order of their first
// rows, so that the rare features of an example lie together.
void Design::keep_sparse(const Rows& rows) {
  const auto& stored = std::get<SparseView>(rows.storage());
  const Ranks ranks(stored.indices);
  features_ = ranks.members();
  std::vector<std::uint32_t> counts(features_.size());
  std::vector<std::uint32_t> order;
  entries_.reserve(stored.indices.size() + rows.size());
  starts_ = {0};
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows.for_each(i, [&](std::size_t j, double x) {
      entries_.push_back({ranks.rank(j), static_cast<float>(x)});
    });
    for (auto k = starts_.back(); k < entries_.size(); ++k) {
      if (counts[entries_[k].feature]++ == 0) order.push_back(entries_[k].feature);
    }
    if (intercept_) entries_.push_back({static_cast<std::uint32_t>(features_.size()), 1});
    starts_.push_back(entries_.size());
  }
  std::stable_sort(order.begin(), order.end(),
                   [&](auto a, auto b) { return std::bit_width(counts[a]) > std::bit_width(counts[b]); });
  if (intercept_) order.insert(order.begin(), features_.size());
  width_ = order.size();
  positions_.resize(width_);
  for (std::size_t k = 0; k < width_; ++k) positions_[order[k]] = k;
  parallel_pieces(rows.size(), 4096, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      const std::span row(entries_.data() + starts_[i], entries_.data() + starts_[i + 1]);
      for (Entry& entry : row) entry.feature = positions_[entry.feature];
      std::sort(row.begin(), row.end(), [](Entry a, Entry b) { return a.feature < b.feature; });
    }
  });
}

void Design::map_densely(const Rows& rows, const Monitor& monitor) {
  const std::size_t m = basis_.size();
  width_ = m + intercept_;
  if (basis_.centres.size() > 0) {
    monitor.progress("mapping features", 0, 1);
    whitener_ = whitener_of<float>(basis_);
    if (whitener_.rows() == 0)
      throw InputError("the kernel matrix overflows or is not positive semi-definite");
  }
  const Blocks<float> blocks(basis_);
  dense_ = Matrix<float>(rows.size(), width_);
  for (std::size_t first = 0; first < rows.size(); first += budget::kBlockRows) {
    monitor.progress("mapping features", first, rows.size());
    const View<float> phi = dense_.view().slice(first, budget::kBlockRows).slice_columns(0, m);
    blocks.fill(rows, first, phi);
    if (whitener_.rows() > 0) multiply_triangle(phi, whitener_, Op::plain);
  }
  monitor.progress("mapping features", 1, 1);
  for (std::size_t i = 0; i < rows.size() && intercept_; ++i) dense_(i, m) = 1;
}

void Design::decorrelate() {
  if (sparse()) return;
  const std::size_t count = std::min(basis_.size(), std::clamp<std::size_t>(basis_.size() / 2, 512, 1536));
  const View<float> lead = dense_.view().slice_columns(0, count);
  const Matrix<double> sample(pick_rows(lead, Random(0).subset(size(), 8 * count + 1000)).view());
  Matrix<double> gram(lead.columns, lead.columns);
  cross_product(sample, gram.view());
  axes_ = spectrum_of(std::move(gram)).vectors;
  const Matrix<float> axes(axes_.view());
  for (std::size_t first = 0; first < size(); first += budget::kBlockRows) {
    const View<float> rows = lead.slice(first, budget::kBlockRows);
    multiply(Matrix<float>(rows), Op::plain, axes, Op::transposed, rows);
  }
}

double Design::dot(std::size_t i, const float* w) const {
  if (!sparse()) return bary::dot(dense_.row(i), w);
  double sum = 0;
  for (const Entry& entry : entries(i)) sum += entry.value * w[entry.feature];
  return sum;
}

void Design::add(std::size_t i, double step, float* w) const {
  if (!sparse()) return add_scaled(step, dense_.row(i), w);
  for (const Entry& entry : entries(i)) w[entry.feature] += static_cast<float>(step) * entry.value;
}

double Design::inner(std::size_t i, std::size_t j) const {
  if (i == j) return squares_[i];
  if (!sparse()) return dot(i, dense_.row(j).data());
  const auto a = entries(i);
  const auto b = entries(j);
  double sum = 0;
  for (std::size_t p = 0, q = 0; p < a.size() && q < b.size();) {
    const std::uint32_t left = a[p].feature;
    const std::uint32_t right = b[q].feature;
    if (left == right) sum += a[p].value * b[q].value;
    p += left <= right;
    q += right <= left;
  }
  return sum;
}

Expansion Design::expansion_of(const SparseMatrix& weights) const {
  const std::size_t m = basis_.size();
  Expansion expansion{basis_, Matrix<double>(weights.columns, m), std::vector<double>(weights.columns),
                      Precision::single};
  for (std::size_t j = 0; j < width_; ++j) {
    for (auto k = weights.starts[j]; k < weights.starts[j + 1]; ++k) {
      (j < m ? expansion.coefficients(weights.indices[k], j) : expansion.bias[weights.indices[k]]) =
          weights.values[k];
    }
  }
  const View<double> turned = expansion.coefficients.view().slice_columns(0, axes_.rows());
  multiply(Matrix<double>(turned), Op::plain, axes_, Op::plain, turned);
  if (whitener_.rows() > 0)
    multiply_triangle(expansion.coefficients.view(), Matrix<double>(whitener_.view()), Op::transposed);
  return expansion;
}

Lookup Design::lookup_of(const SparseMatrix& weights) const {
  Lookup lookup{{}, SparseMatrix(weights.columns), std::vector<double>(weights.columns)};
  for (std::size_t j = 0; j < width_; ++j) {
    const bool constant = j == features_.size();
    const std::size_t row = positions_[j];
    for (auto k = weights.starts[row]; k < weights.starts[row + 1]; ++k) {
      if (constant) {
        lookup.bias[weights.indices[k]] = weights.values[k];
      } else {
        lookup.weights.add(weights.indices[k], weights.values[k]);
      }
    }
    if (constant || weights.starts[row] == weights.starts[row + 1]) continue;
    lookup.features.push_back(features_[j]);
    lookup.weights.end_row();
  }
  return lookup;
}

SharedPredictor Design::predictor(const SparseMatrix& weights, std::optional<Readout> readout) const {
  const auto read_out = [&](auto function) {
    if (readout) function.readout = std::move(readout->matrix);
    if (readout) function.bias = std::move(readout->bias);
    return function;
  };
  if (sparse()) return predictor_of(read_out(lookup_of(weights)));
  return predictor_of(read_out(expansion_of(weights)), device_);
}

Fit Design::fit(const FitTask& task, Link link, SharedPredictor predictor, const Convergence& state,
                std::optional<double> c) const {
  task.monitor.progress("fitting", 1, 1);
  if (!state.converged) {
    const bool late = !std::isinf(task.resources.deadline.seconds_left());
    const auto gap = state.gap ? concat(" with a duality gap of ",
                                        spell(100 * *state.gap / state.objective, 2), "% of the objective")
                               : "";
    task.monitor.warn(concat("stopped", late ? ", within the time limit," : "", " after ", state.passes,
                             " passes", gap, c ? "; a smaller C converges sooner" : ""));
  }
  const Plan plan{whitener_.rows() > 0 ? Solver::nystrom : Solver::primal, width_ - intercept_,
                  Precision::single};
  Fit fit{link, std::move(predictor), task.settings, diagnose(plan, state)};
  if (c) fit.settings.options["C"] = spell(*c);
  return fit;
}

}  // namespace bary
