// Kernel ridge regression: min Σᵢ wᵢ ‖g(xᵢ) + b − yᵢ‖² + nλ ‖g‖², where n = Σ wᵢ and the intercept b has no
// penalty. The fit is linear in the targets, g(x) + b = Σᵢ αᵢ(x) yᵢ, so it gives both the weights α and their
// product with the targets, as an expansion that no longer needs the solver.
//
//     exact      α(x) = G kₓ + (1 − 1ᵀG kₓ) · G1 / 1ᵀG1, where G = (K + nλW⁻¹)⁻¹;
//                by a Cholesky factor or, for many rows, by conjugate gradients
//     primal     the same weights from the d × d system of the centred features φ(x) = x, for d < n
//     Nyström    the primal form with φ(x) = U⁻ᵀ k(centres, x), where UᵀU is the centres' kernel matrix;
//                solved directly or, for the targets alone, by conjugate gradients
#pragma once

#include <bary/data/monitor.hpp>
#include <bary/weights/expansion.hpp>
#include <bary/weights/partition.hpp>

namespace bary {

class RidgeSystem;

// For a system that no jitter mends.
InputError unsolvable();

// It takes the rows as they are, whatever `RidgeOptions::scale` says.
class Ridge {
 public:
  // `targets` has a row for each of `rows`, or is empty if only the weights are wanted. What is borrowed must
  // outlive this.
  Ridge(const Rows& rows, In<double> targets, const RidgeOptions& options, const Monitor& monitor = {})
      : Ridge(RowSource::of(rows, targets, options.seed), options, monitor) {}
  Ridge(RowSource source, const RidgeOptions& options, Monitor monitor = {});

  // The next step on a path of λ. It reuses the kernel blocks or their products, and starts from this
  // solution.
  void refit(double lambda);

  const Plan& plan() const { return outcome_; }
  // The options that lead to this same solver and precision on any machine.
  RidgeOptions settled() const;
  // It owns its centres.
  const Expansion& expansion() const { return expansion_; }

  // out(q, i) = αᵢ(query q)
  void weights(const Rows& queries, View<double> out) const;

  // ---- What a fit without some rows, and with the same nλ, would say of them ----

  // Whether the next two cost little beside the fit.
  bool has_closed_form() const;
  // A row of weights for each of blocks.rows, from the fit without its block. Throws if that has no solution.
  Matrix<double> held_out_weights(const Partition& blocks) const;
  // Their product with any targets.
  Matrix<double> held_out_values(const Partition& blocks, In<double> targets) const;
  // The fit without these of its rows, on the same centres; nothing if that would cost a second fit, or
  // fails. After it, `weights` and the two above are of no use.
  struct Without {
    Expansion expansion;
    Matrix<double> values;  // at those rows; none unless they come at no cost
  };
  std::optional<Without> without(const RowSource& rows);

 private:
  std::optional<RidgeOptions> next_resort() const;
  void prepare();
  double least_lambda() const;
  // False if the system cannot.
  bool solve();

  RowSource source_;
  RidgeOptions options_;
  Monitor monitor_;
  Plan plan_;
  Plan outcome_;
  std::shared_ptr<RidgeSystem> system_;
  Expansion expansion_;
};

}  // namespace bary
