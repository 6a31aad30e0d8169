#include <map>

#include <bary/algebra/eigen.hpp>
#include <bary/algebra/machine.hpp>
#include <bary/data/ranks.hpp>
#include <bary/sdk/random.hpp>
#include <bary/weights/factor.hpp>
#include <bary/weights/gaps.hpp>
#include <bary/weights/ridge.hpp>

namespace bary {
namespace {

constexpr std::size_t kSmall = 1000;         // rows of a pattern that one thread solves
constexpr std::size_t kSharedKernel = 8000;  // rows whose kernel matrix is computed once for all patterns

// Beside such a penalty, a kernel that is at most 1 vanishes in rounding.
bool is_all_intercept(const RidgeOptions& options) {
  constexpr double kOverwhelming = 1e17;
  return options.kernel.is_distance() && !options.kernel.has_trend() && options.lambda > kOverwhelming;
}

// The functions that a pattern's columns combine, and for each column a row of coefficients and a bias.
struct PatternFit {
  std::vector<std::size_t> functions;
  Matrix<double> coefficients;
  std::vector<double> bias;
  bool inputs = false;  // the functions are not rows
};

class PatternSolver {
 public:
  PatternSolver(const Rows& rows, RowWeights weights, std::span<const double> priors,
                const RidgeOptions& options)
      : rows_(rows), weights_(weights), priors_(priors), options_(options) {}

  void share_kernel() {
    kernel_ = Matrix<double>(rows_.size(), rows_.size());
    Blocks<double>({options_.kernel, rows_}).gram(kernel_.view());
  }

  PatternFit fit(Pattern pattern, const Monitor& monitor) const {
    std::vector<double> weights;
    for (const std::size_t row : pattern.rows) weights.push_back(weight_of(weights_, row));
    std::vector<double> means(pattern.columns.size());
    for (std::size_t k = 0; k < means.size() && options_.intercept; ++k) {
      auto column = as_row(pattern.values.row(k));
      means[k] = column.dot(as_row(weights)) / (as_row(weights).sum() + priors_[pattern.columns[k]]);
      column.array() -= means[k];
    }
    if (is_all_intercept(options_)) return {{0}, {means.size(), 1}, means};
    const bool intercept = options_.intercept && priors_[pattern.columns.front()] == 0;
    PatternFit fit = pattern.rows.size() <= kSmall ? fit_small(pattern, weights, intercept)
                                                   : fit_large(pattern, weights, intercept, monitor);
    as_row(fit.bias) += as_row(means);
    return has_primal_form(rows_, options_.kernel) && !fit.inputs ? on_inputs(fit) : fit;
  }

 private:
  double ridge() const { return options_.lambda * mass_; }

  // As the exact solver does, but on the shared kernel.
  PatternFit fit_small(const Pattern& pattern, RowWeights weights, bool intercept) const {
    constexpr std::array kJitters{0.0, 1e-10, 1e-7};
    const auto& own = pattern.rows;
    Matrix<double> system(own.size(), own.size());
    const auto fill = [&] {
      if (kernel_.rows() == 0) Blocks<double>({options_.kernel, rows_.select(own)}).gram(system.view());
      for (std::size_t a = 0; a < own.size() && kernel_.rows() > 0; ++a) {
        for (std::size_t b = a; b < own.size(); ++b) system(a, b) = kernel_(own[a], own[b]);
      }
      add_ridge(system.view(), ridge(), {}, weights);
    };
    if (!factor_with_jitter(system.view(), 0, kJitters, fill)) throw unsolvable();
    PatternFit fit{own, pattern.values, std::vector<double>(pattern.columns.size())};
    solve(system, fit.coefficients.view());
    if (!intercept) return fit;
    Matrix<double> ones(1, own.size());
    as_matrix(ones).setOnes();
    solve(system, ones.view());
    as_row(fit.bias) = as_matrix(fit.coefficients).rowwise().sum() / as_matrix(ones).sum();
    as_matrix(fit.coefficients) -= as_row(fit.bias).transpose().lazyProduct(as_matrix(ones));
    return fit;
  }

  PatternFit fit_large(const Pattern& pattern, RowWeights weights, bool intercept,
                       const Monitor& monitor) const {
    const Matrix<double> targets = transposed<double>(pattern.values.view());
    const RowSource source = RowSource::of(rows_.select(pattern.rows), targets, options_.seed, weights);
    RidgeOptions options = options_;
    options.lambda = ridge() / source.mass;
    options.intercept = intercept;
    const Ridge solver(source, options, monitor);
    const Plan& plan = solver.plan();
    PatternFit fit{pattern.rows, solver.expansion().coefficients, solver.expansion().bias,
                   plan.solver == Solver::primal};
    if (fit.inputs) fit.functions = indices(source.width);
    if (plan.solver != Solver::nystrom) return fit;
    fit.functions =
        covering_order(source.all, draw_rows(options.seed, source.size, source.size), options.covered);
    fit.functions.resize(plan.size);
    for (std::size_t& row : fit.functions) row = pattern.rows[row];
    return fit;
  }

  // Under the linear kernel, Σ aᵢ ⟨xᵢ, ·⟩ as weights on the inputs.
  PatternFit on_inputs(const PatternFit& fit) const {
    PatternFit result{indices(rows_.width()), {fit.coefficients.rows(), rows_.width()}, fit.bias, true};
    for (std::size_t k = 0; k < fit.functions.size(); ++k) {
      rows_.for_each(fit.functions[k], [&](std::size_t j, double x) {
        as_matrix(result.coefficients).col(j) += x * as_matrix(fit.coefficients).col(k);
      });
    }
    return result;
  }

  const Rows& rows_;
  RowWeights weights_;
  std::span<const double> priors_;
  const RidgeOptions& options_;
  double mass_ = mass_of(weights_, rows_.size());
  Matrix<double> kernel_;  // of all the rows, or empty
};

// Drops the centres that no column uses.
void assemble(std::span<const Pattern> patterns, std::span<const PatternFit> fits, Expansion& expansion) {
  std::vector<std::uint32_t> used;
  std::vector<std::pair<const PatternFit*, std::size_t>> sources(expansion.width());
  for (std::size_t p = 0; p < patterns.size(); ++p) {
    used.insert(used.end(), fits[p].functions.begin(), fits[p].functions.end());
    for (std::size_t k = 0; k < patterns[p].columns.size(); ++k) {
      sources[patterns[p].columns[k]] = {&fits[p], k};
      expansion.bias[patterns[p].columns[k]] = fits[p].bias[k];
    }
  }
  const Ranks ranks(used);
  const auto& members = ranks.members();
  Rows& centres = expansion.basis.centres;
  if (centres.size() > 0) centres = centres.select(std::vector<std::size_t>(members.begin(), members.end()));
  SparseMatrix& readout = expansion.readout.emplace(members.size());
  for (const auto& [fit, row] : sources) {
    for (std::size_t k = 0; fit != nullptr && k < fit->functions.size(); ++k) {
      if (fit->coefficients(row, k) != 0)
        readout.add(ranks.rank(fit->functions[k]), fit->coefficients(row, k));
    }
    readout.end_row();
  }
}

}  // namespace

std::vector<Pattern> patterns_of(const Observed& targets) {
  std::vector<std::vector<std::size_t>> rows(targets.columns);
  std::vector<std::vector<double>> values(targets.columns);
  for (std::size_t i = 0; i + 1 < targets.starts.size(); ++i) {
    for (auto k = targets.starts[i]; k < targets.starts[i + 1]; ++k) {
      rows[targets.indices[k]].push_back(i);
      values[targets.indices[k]].push_back(targets.values[k]);
    }
  }
  std::map<std::vector<std::size_t>, std::vector<std::size_t>> alike;
  for (std::size_t j = 0; j < targets.columns; ++j) {
    if (!rows[j].empty()) alike[std::move(rows[j])].push_back(j);
  }
  std::vector<Pattern> patterns;
  for (const auto& [own, columns] : alike) {
    Pattern& pattern = patterns.emplace_back(Pattern{own, columns, {columns.size(), own.size()}});
    for (std::size_t k = 0; k < columns.size(); ++k)
      std::copy_n(values[columns[k]].data(), own.size(), pattern.values.row(k).data());
  }
  return patterns;
}

Expansion fit_with_gaps(const Rows& rows, RowWeights weights, const Observed& targets,
                        std::span<const double> priors, const RidgeOptions& options, const Monitor& monitor) {
  const auto patterns = patterns_of(targets);
  std::vector<std::size_t> small;
  std::vector<std::size_t> large;
  std::size_t entries = 0;
  for (std::size_t p = 0; p < patterns.size(); ++p) {
    const std::size_t count = patterns[p].rows.size();
    (count <= kSmall ? small : large).push_back(p);
    if (count <= kSmall) entries += count * count;
  }
  RidgeOptions each = options;
  PatternSolver solver(rows, weights, priors, each);
  const std::size_t whole = rows.size() * rows.size();
  if (rows.size() <= kSharedKernel && entries > whole && !is_all_intercept(options) &&
      2 * sizeof(double) * whole < memory_bound(options.memory))
    solver.share_kernel();

  std::vector<PatternFit> fits(patterns.size());
  parallel_for(small.size(), [&](std::size_t k) {
    monitor.progress("fitting", k, patterns.size());
    fits[small[k]] = solver.fit(patterns[small[k]], monitor.muted());
  });
  for (std::size_t k = 0; k < large.size(); ++k) {
    monitor.progress("fitting", small.size() + k, patterns.size());
    each.deadline = Deadline(options.deadline.seconds_left() / static_cast<double>(large.size() - k));
    fits[large[k]] = solver.fit(patterns[large[k]], monitor.muted());
  }
  monitor.progress("fitting", 1, 1);
  const Rows centres = has_primal_form(rows, options.kernel) ? rows.select({}) : rows;
  Expansion expansion{{options.kernel, centres}, {}, std::vector<double>(targets.columns)};
  assemble(patterns, fits, expansion);
  return expansion;
}

}  // namespace bary
