#include <utility>

#include <bary/algebra/blas.hpp>
#include <bary/learners/solvers/binary.hpp>
#include <bary/learners/solvers/presentations.hpp>
#include <bary/sdk/random.hpp>

namespace bary {
namespace {

using Vector = std::vector<float>;

double margin(const BinaryTask& task, std::size_t k, const Vector& w) {
  return task.signs[k] * task.design.dot(task.rows[k], w.data());
}

void add_row(const BinaryTask& task, std::size_t k, double step, Vector& w) {
  task.design.add(task.rows[k], step * task.signs[k], w.data());
}

// The dual is max Σα − ½‖w‖², with w = Σ αᵢ yᵢ xᵢ and 0 ≤ α ≤ C.
class HingeDual {
 public:
  explicit HingeDual(const BinaryTask& task)
      : w(task.design.width()),
        task_(task),
        alpha_(task.rows.size()),
        active_(indices(alpha_.size())),
        random_(task.seed) {}

  // Sets aside the rows that are pressed against a bound by more than `slack`. Returns the largest projected
  // gradient.
  double sweep(double slack) {
    double largest = 0;
    random_.shuffle(active_);
    std::erase_if(active_, [&](std::size_t k) {
      const double gradient = 1 - margin(task_, k, w);
      if (is_pressed(k, gradient, 0)) return is_pressed(k, gradient, slack);
      largest = std::max(largest, std::abs(gradient));
      const double square = task_.design.inner(task_.rows[k], task_.rows[k]);
      const double next = std::clamp(alpha_[k] + gradient / std::max(square, 1e-30), 0.0, task_.cost(k));
      add_row(task_, k, next - std::exchange(alpha_[k], next), w);
      return false;
    });
    return largest;
  }

  // Looks at every row, and takes back those that are no longer pressed.
  Convergence audit(double slack) {
    Convergence state{dot(w, w.data()) / 2};
    double dual = -state.objective;
    active_.clear();
    for (std::size_t k = 0; k < alpha_.size(); ++k) {
      const double gradient = 1 - margin(task_, k, w);
      state.objective += task_.cost(k) * std::max(gradient, 0.0);
      dual += alpha_[k];
      if (!is_pressed(k, gradient, slack)) active_.push_back(k);
    }
    state.gap = std::max(state.objective - dual, 0.0);
    return state;
  }

  std::size_t active() const { return active_.size(); }

  Vector w;

 private:
  bool is_pressed(std::size_t k, double gradient, double slack) const {
    return (alpha_[k] == 0 && gradient <= -slack) || (alpha_[k] == task_.cost(k) && gradient >= slack);
  }

  const BinaryTask& task_;
  std::vector<double> alpha_;
  std::vector<std::size_t> active_;
  Random random_;
};

double log_loss(double margin) { return std::max(-margin, 0.0) + std::log1p(std::exp(-std::abs(margin))); }

// Solves (I + Σ curvatureᵢ xᵢxᵢᵀ) step = residual, to a tenth.
Vector newton_step(const BinaryTask& task, const std::vector<double>& curvatures, Vector residual) {
  constexpr int kMostSteps = 200;
  constexpr double kNegligible = 1e-5;  // beside the identity
  Vector step(residual.size());
  Vector direction = residual;
  double square = dot(residual, residual.data());
  const double enough = 0.01 * square;
  for (int k = 0; k < kMostSteps && square > enough; ++k) {
    Vector product = direction;
    for (std::size_t i = 0; i < curvatures.size(); ++i) {
      if (curvatures[i] * task.design.inner(task.rows[i], task.rows[i]) < kNegligible) continue;
      add_row(task, i, curvatures[i] * margin(task, i, direction), product);
    }
    const double length = square / dot(direction, product.data());
    add_scaled(length, direction, step.data());
    add_scaled(-length, product, residual.data());
    const double before = std::exchange(square, dot(residual, residual.data()));
    for (std::size_t j = 0; j < step.size(); ++j)
      direction[j] = residual[j] + static_cast<float>(square / before) * direction[j];
  }
  return step;
}

}  // namespace

BinaryFit fit_hinge(const BinaryTask& task) {
  constexpr double kMostPasses = 3000;
  HingeDual dual(task);
  const double n = task.rows.size() + 1;
  double visits = 0;
  for (double aim = 1;;) {
    task.monitor.progress("", 0, 1);
    double largest = kInfinity;
    const double until = visits + (task.deadline.has_passed() ? 1 : 10) * n;
    while (largest > aim && visits < until) {
      visits += dual.active() + 1;
      largest = dual.sweep(largest);
    }
    Convergence state = dual.audit(largest);
    visits += n;
    state.passes = static_cast<std::size_t>(visits / n);
    state.converged = state.gap <= task.tolerance * state.objective;
    if (state.converged || state.passes > kMostPasses || task.deadline.has_passed())
      return {std::move(dual.w), state};
    if (largest <= aim) aim /= 3;
  }
}

// At the dual point αᵢ = C σ(−mᵢ), the duality gap is ½‖gradient‖².
BinaryFit fit_logistic(const BinaryTask& task) {
  constexpr std::size_t kMostSteps = 100;
  const std::size_t n = task.rows.size();
  Vector w(task.design.width());
  std::vector<double> margins(n);
  std::vector<double> curvatures(n);
  std::vector<double> changes(n);
  for (Convergence state{task.c * mass_of(task.weights, n) * std::log(2)};; ++state.passes) {
    task.monitor.progress("", 0, 1);
    Vector descent(w.size());
    add_scaled(-1, w, descent.data());
    for (std::size_t i = 0; i < n; ++i) {
      const double wrong = 1 / (1 + std::exp(margins[i]));
      curvatures[i] = task.cost(i) * wrong * (1 - wrong);
      add_row(task, i, task.cost(i) * wrong, descent);
    }
    state.gap = dot(descent, descent.data()) / 2;
    state.converged = state.gap <= task.tolerance * state.objective;
    const bool late = state.passes > 0 && task.deadline.has_passed();
    if (state.converged || state.passes == kMostSteps || late) return {std::move(w), state};

    const Vector step = newton_step(task, curvatures, descent);
    for (std::size_t i = 0; i < n; ++i) changes[i] = margin(task, i, step);
    const auto objective_at = [&](double t) {
      double value = dot(w, w.data()) / 2 + t * dot(w, step.data()) + t * t * dot(step, step.data()) / 2;
      for (std::size_t i = 0; i < n; ++i) value += task.cost(i) * log_loss(margins[i] + t * changes[i]);
      return value;
    };
    double t = 1;
    while (t > 1e-6 && objective_at(t) > state.objective - 0.01 * t * dot(descent, step.data())) t /= 2;
    state.objective = objective_at(t);
    add_scaled(t, step, w.data());
    for (std::size_t i = 0; i < n; ++i) margins[i] += t * changes[i];
  }
}

// The mean of the iterates is w − Σ t · stepₜ / T.
BinaryFit fit_binary_perceptron(const BinaryTask& task) {
  constexpr std::size_t kPasses = 15;
  Vector w(task.design.width());
  Vector timed(w.size());
  const auto [examples, steps] = Presentations(task.weights, task.rows.size());
  Random random(task.seed);
  double time = 0;
  Convergence state{.objective = 1, .measure = kMistakes};
  for (; state.passes < kPasses && state.objective > 0 && state.converged; ++state.passes) {
    task.monitor.progress("", 0, 1);
    state.objective = 0;
    for (const std::size_t k : pick(examples, random.permutation(examples.size()))) {
      if (margin(task, k, w) <= 0) {
        add_row(task, k, steps[k], w);
        add_row(task, k, time * steps[k], timed);
        state.objective += 1;
      }
      time += 1;
    }
    state.converged = !task.deadline.has_passed();
  }
  add_scaled(-1 / std::max(time, 1.0), timed, w.data());
  return {std::move(w), state};
}

}  // namespace bary
