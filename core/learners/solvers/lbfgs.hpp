// Minimises a smooth function that is never negative, by L-BFGS with a diagonal preconditioner, a step at a
// time.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

namespace bary {

class Lbfgs {
 public:
  using Vector = std::vector<float>;
  // Returns the value at x, and writes the gradient.
  using Function = std::function<double(std::span<const float> x, std::span<float> gradient)>;

  Lbfgs(Function function, Vector start);

  // `curvatures` guesses the Hessian's diagonal, and may change between steps. The function was last called
  // at the new point, unless rounding leaves no way down: then the point stays, and this is false.
  bool step(std::span<const float> curvatures);

  const Vector& point() const { return point_; }
  const Vector& gradient() const { return gradient_; }
  double value() const { return value_; }

 private:
  struct Pair {
    Vector step;
    Vector change;  // of the gradient
    double product;
  };

  Vector newton_step(std::span<const float> curvatures) const;
  bool search(const Vector& uphill);

  Function function_;
  Vector point_;
  Vector gradient_;
  double value_;
  std::deque<Pair> pairs_;  // the newest first
};

// ‖x‖², summed in double precision.
double square_of(std::span<const float> x);

}  // namespace bary
