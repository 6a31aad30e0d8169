#include <bary/algebra/eigen.hpp>
#include <bary/learners/solvers/lbfgs.hpp>
#include <bary/learners/solvers/trace_norm.hpp>

namespace bary {
namespace {

std::vector<double> column_means(In<float> matrix) {
  return to_vector(as_matrix(matrix).cast<double>().colwise().mean());
}

void centre(View<float> matrix) { as_matrix(matrix).rowwise() -= as_row(column_means(matrix)).cast<float>(); }

// For each column, the product of the two.
std::vector<double> column_products(In<float> a, In<float> b) {
  return to_vector(as_matrix(a).cwiseProduct(as_matrix(b)).cast<double>().colwise().sum());
}

Matrix<float> squared(Matrix<float> matrix) {
  as_matrix(matrix) = as_matrix(matrix).cwiseAbs2();
  return matrix;
}

// matrix · diag(values)^power
Matrix<float> stretched(Matrix<float> matrix, const std::vector<double>& values, double power) {
  as_matrix(matrix).array().rowwise() *= as_row(values).array().pow(power).cast<float>().eval();
  return matrix;
}

Matrix<float> side_by_side(In<float> a, In<float> b) {
  Matrix<float> both(a.rows, a.columns + b.columns);
  assign(both.view().slice_columns(0, a.columns), a);
  assign(both.view().slice_columns(a.columns, b.columns), b);
  return both;
}

// Less its part in the span of orthonormal columns.
Matrix<float> without(In<float> basis, Matrix<float> matrix) {
  if (basis.columns == 0) return matrix;
  Matrix<float> parts(basis.columns, matrix.columns());
  multiply(basis, Op::transposed, matrix, Op::plain, parts.view());
  multiply(basis, Op::plain, parts, Op::plain, matrix.view(), -1, 1);
  return matrix;
}

Singular only(const Singular& all, std::span<const std::size_t> kept) {
  return {pick_columns(all.left.view(), kept), pick(all.values, kept), pick_columns(all.right.view(), kept)};
}

}  // namespace

TraceNorm::TraceNorm(const Design& design, Residuals& residuals, const Options& options)
    : design_(design),
      map_(design),
      residuals_(residuals),
      options_(options),
      spreads_(design.width()),
      w_{{design.width(), 0}, {}, {residuals.columns(), 0}},
      random_(options.seed) {
  options_.most_rank = std::min({options.most_rank, design.size(), design.width(), residuals.columns()});
  const std::vector<float> shares(design.size(), 1.0F / design.size());
  std::vector<float> means(design.width());
  map_.gather({shares.data(), shares.size(), 1}, spreads_, true);
  if (options.centred) map_.gather({shares.data(), shares.size(), 1}, means);
  auto spreads = as_row(spreads_).array();
  spreads = (spreads - as_row(means).array().square()).max(1e-6F * spreads);
}

Matrix<float> TraceNorm::scores_of(In<float> weights) const {
  Matrix<float> scores(design_.size(), weights.columns);
  map_.apply({weights.data, weights.rows * weights.columns}, scores.view());
  if (options_.centred) centre(scores.view());
  return scores;
}

Matrix<float> TraceNorm::gathered(Matrix<float> values) const {
  if (options_.centred) centre(values.view());
  Matrix<float> sums(design_.width(), values.columns());
  map_.gather(values, sums.span());
  return sums;
}

double TraceNorm::settle() {
  return residuals_.update(scores_of(stretched(w_.left, w_.values, 1)), w_.right);
}

// The factors are the rows of A, and then those of B.
double TraceNorm::factored_objective(std::span<const float> factors, std::span<float> gradient) {
  const View<const float> both{factors.data(), design_.width() + residuals_.columns(), w_.rank()};
  const auto b = both.slice(design_.width(), SIZE_MAX);
  const Matrix<float> scores = scores_of(both.slice(0, design_.width()));
  const double squares = residuals_.update(scores, b);
  float* out = gradient.data();
  for (const auto& part :
       {gathered(residuals_.times(Op::plain, b)), residuals_.times(Op::transposed, scores)})
    out = std::copy(part.span().begin(), part.span().end(), out);
  add_scaled(options_.tau, factors, gradient.data());
  return squares + options_.tau * square_of(factors) / 2;
}

// Exact for B. For A, as if every row observed equally much.
std::vector<float> TraceNorm::curvatures_at(In<float> a, In<float> b) const {
  const auto loads = column_means(residuals_.mask_times(Op::plain, squared(Matrix<float>(b))));
  std::vector<float> diagonal;
  for (const double spread : spreads_) {
    for (const double load : loads) diagonal.push_back(static_cast<float>(design_.size() * spread * load));
  }
  const Matrix<float> of_b = residuals_.mask_times(Op::transposed, squared(scores_of(a)));
  diagonal.insert(diagonal.end(), of_b.span().begin(), of_b.span().end());
  for (float& entry : diagonal) entry += static_cast<float>(options_.tau) + 1e-30F;
  return diagonal;
}

void TraceNorm::descend(std::size_t steps) {
  const Matrix<float> a = stretched(w_.left, w_.values, 0.5);
  const Matrix<float> b = stretched(w_.right, w_.values, 0.5);
  Lbfgs::Vector start(a.span().begin(), a.span().end());
  start.insert(start.end(), b.span().begin(), b.span().end());
  const auto curvatures = curvatures_at(a, b);
  Lbfgs descent([&](auto factors, auto gradient) { return factored_objective(factors, gradient); },
                std::move(start));
  for (std::size_t step = 0; step < steps; ++step) {
    if (!descent.step(curvatures) || options_.deadline.has_passed()) break;
  }
  const View<const float> both{descent.point().data(), a.rows() + b.rows(), w_.rank()};
  w_ = singular_of(both.slice(0, a.rows()), both.slice(a.rows(), b.rows()));
}

TraceNorm::Profile TraceNorm::profile_of(const Singular& directions) const {
  const Matrix<float> scores = scores_of(directions.left);
  return {column_products(residuals_.times(Op::plain, directions.right), scores),
          column_products(residuals_.mask_times(Op::plain, squared(directions.right)), squared(scores))};
}

void TraceNorm::prune() {
  settle();
  const Profile along = profile_of(w_);
  auto kept = indices(w_.rank());
  std::erase_if(kept,
                [&](auto k) { return w_.values[k] * along.curvatures[k] <= along.slopes[k] + options_.tau; });
  w_ = only(w_, kept);
}

// Its directions are those of −G, along which the squares fall.
Singular TraceNorm::probe(In<float> right, const Singular& known, int rounds) const {
  Singular found = singular_of(right, right);
  for (int round = 0; round < rounds; ++round) {
    found = singular_of(without(known.left, gathered(residuals_.times(Op::plain, found.right))), found.right);
    found = singular_of(found.left,
                        without(known.right, residuals_.times(Op::transposed, scores_of(found.left))));
  }
  as_matrix(found.right) *= -1;
  return found;
}

// The dual's value at the best multiple t of the errors that is feasible, which is t ‖G‖₂ ≤ τ.
double TraceNorm::dual(double squares, const Singular& outside) const {
  const Singular top = probe(side_by_side(w_.right, outside.right), {}, 1);
  const auto slopes = profile_of(w_).slopes;
  const double linear = 2 * squares - as_row(slopes).dot(as_row(w_.values));
  const double most = top.rank() > 0 ? options_.tau / top.values.front() : kInfinity;
  const double t = squares > 0 ? std::clamp(linear / (2 * squares), 0.0, most) : 0;
  return t * linear - t * t * squares;
}

// Each new direction starts at the size that would be best for it alone.
void TraceNorm::grow(Singular outside) {
  const Profile along = profile_of(outside);
  std::vector<std::size_t> kept;
  for (std::size_t k = 0; k < outside.rank() && w_.rank() + kept.size() < options_.most_rank; ++k) {
    const double excess = -along.slopes[k] - options_.tau;
    if (excess <= options_.tolerance * options_.tau / 2 || along.curvatures[k] <= 0) continue;
    outside.values[k] = excess / along.curvatures[k];
    kept.push_back(k);
  }
  outside = only(outside, kept);
  w_.left = side_by_side(w_.left, outside.left);
  w_.right = side_by_side(w_.right, outside.right);
  w_.values.insert(w_.values.end(), outside.values.begin(), outside.values.end());
}

// The gap is loose under a small τ, and cannot close while the rank is at its limit. So a round that gains
// next to nothing is also the last, by a stricter measure if it changed the rank.
Convergence TraceNorm::solve(const Monitor& monitor) {
  constexpr std::size_t kFewestSteps = 10;
  constexpr std::size_t kFewestProbes = 8;
  std::size_t steps = kFewestSteps;
  for (Convergence state{kInfinity};; state.passes += steps) {
    monitor.progress("fitting", state.passes, state.passes + 3 * steps);
    const double squares = settle();
    const double before = state.objective;
    state.objective = squares + options_.tau * as_row(w_.values).sum();
    const std::size_t room = std::min(options_.most_rank + 1, residuals_.columns()) - w_.rank();
    Matrix<float> start(residuals_.columns(), std::min(room, kFewestProbes + w_.rank()));
    for (float& x : start.span()) x = static_cast<float>(random_.normal());
    Singular outside = probe(without(w_.right, std::move(start)), w_, w_.rank() == 0 ? 5 : 3);
    const double gap = std::max(state.objective - dual(squares, outside), 0.0);
    state.gap = gap;
    const bool stays = std::exchange(state.rank, w_.rank()) == w_.rank();
    const double gain = std::abs(before - state.objective) * (stays ? 1.0 * kFewestSteps / steps : 10);
    state.converged = std::min(gap, gain) <= options_.tolerance * state.objective;
    const bool late = state.passes > 0 && options_.deadline.has_passed();
    if (state.converged || state.passes >= options_.most_passes || late) return state;
    grow(std::move(outside));
    // Each round starts its descent afresh, so they lengthen while the rank stays.
    steps = w_.rank() == state.rank ? std::min(2 * steps, 4 * kFewestSteps) : kFewestSteps;
    if (w_.rank() > 0) descend(steps);
    prune();
  }
}

// A model has one factor at least, which is zero at rank 0.
TraceNorm::Factors TraceNorm::factors() const {
  const std::size_t rank = std::max<std::size_t>(w_.rank(), 1);
  const Matrix<float> weights = side_by_side(w_.left, Matrix<float>(design_.width(), rank - w_.rank()));
  Matrix<float> scores(design_.size(), rank);
  if (options_.centred) map_.apply(weights.span(), scores.view());
  const auto means = column_means(scores);

  Factors fitted{map_.by_feature(weights.span(), rank), SparseMatrix(rank), residuals_.bias()};
  for (std::size_t j = 0; j < fitted.bias.size(); ++j) {
    fitted.bias[j] *= residuals_.unit();
    for (std::size_t k = 0; k < w_.rank(); ++k) {
      fitted.readout.add(k, residuals_.unit() * w_.values[k] * w_.right(j, k));
      fitted.bias[j] -= fitted.readout.values.back() * means[k];
    }
    fitted.readout.end_row();
  }
  return fitted;
}

}  // namespace bary
