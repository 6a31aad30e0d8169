// Barycentres of unit vectors: a local minimum of F(z) = Σ αᵢ θ(z, yᵢ)ᵖ, for signed weights and p = 1 or 2.
//
// The sphere may be cut down to the orthant z ≥ 0, where the square roots of histograms lie.
#pragma once

#include <numbers>

#include <bary/sdk/support.hpp>

namespace bary::sdk {

// The angle between unit vectors. Unlike acos⟨a, b⟩, it is accurate near 0 and π.
inline double angle_between(std::span<const double> a, std::span<const double> b) {
  double difference = 0;
  double sum = 0;
  for (std::size_t j = 0; j < a.size(); ++j) {
    difference += (a[j] - b[j]) * (a[j] - b[j]);
    sum += (a[j] + b[j]) * (a[j] + b[j]);
  }
  return 2 * std::atan2(std::sqrt(difference), std::sqrt(sum));
}

// The manifold half of a ManifoldObjective.
struct UnitSphere {
  bool orthant = false;

  void confine(const Point& z, Point& direction) const {
    add_scaled(direction, -dot(z, direction), z);
    for (std::size_t j = 0; orthant && j < z.size(); ++j) {
      if (z[j] == 0) direction[j] = std::max(direction[j], 0.0);
    }
  }

  Point retract(Point z, const Point& step) const {
    for (std::size_t j = 0; j < z.size(); ++j)
      z[j] = orthant ? std::max(z[j] + step[j], 0.0) : z[j] + step[j];
    scale_by(z, 1 / norm(z));
    return z;
  }

  // The z with the largest ⟨z, v⟩, which minimises the squared chords if v = Σ αᵢ yᵢ. If v is no longer than
  // `noise`, the first axis; in the orthant, the axis of the largest vⱼ.
  Point nearest(std::span<const double> v, double noise = 0) const {
    Point z(v.begin(), v.end());
    for (double& x : z) x = orthant ? std::max(x, 0.0) : x;
    if (const double length = norm(z); length > noise) {
      for (double& x : z) x /= length;
      return z;
    }
    std::fill(z.begin(), z.end(), 0);
    z[orthant ? std::max_element(v.begin(), v.end()) - v.begin() : 0] = 1;
    return z;
  }
};

struct SphericalLoss {
  bool squared = true;
  bool orthant = false;
  double corner = 0;  // within which the tip of the plain angle is rounded, as in Huber's loss

  double of_angle(double angle) const {
    if (squared) return angle * angle;
    return angle < corner ? (angle * angle / corner + corner) / 2 : angle;
  }
  double slope_at(double angle) const {
    if (squared) return 2 * angle;
    return angle < corner ? angle / corner : 1;
  }
};

class SphericalObjective : public UnitSphere {
 public:
  SphericalObjective(SphericalLoss loss, std::span<const Point> points, std::span<const double> weights)
      : UnitSphere{loss.orthant}, loss_(loss), points_(points), weights_(weights) {}

  // The gradient of θ is −(y − z cos θ) / sin θ. At θ = 0 and π there is none: every direction v changes θ
  // alike, so F has the slope ⟨g, v⟩ + cone |v|.
  double evaluate(const Point& z, Point& gradient) const {
    constexpr double kCoincident = 1e-11;
    double value = 0;
    double cone = 0;
    Point& downhill = gradient;
    for (std::size_t i = 0; i < points_.size(); ++i) {
      if (weights_[i] == 0) continue;
      const double cosine = dot(z, points_[i]);
      const bool near_axis = std::abs(cosine) > 0.99;
      const double angle = near_axis ? angle_between(z, points_[i]) : std::acos(cosine);
      const double sine = near_axis ? std::sin(angle) : std::sqrt(1 - cosine * cosine);
      const double slope = weights_[i] * loss_.slope_at(angle);
      value += weights_[i] * loss_.of_angle(angle);
      if (sine > kCoincident) {
        add_scaled(downhill, slope / sine, points_[i]);
      } else {
        cone += cosine * slope;
      }
    }
    confine(z, downhill);
    const double steepness = norm(downhill);
    if (steepness <= 1e-14 * -cone) point_anywhere(z, downhill);
    scale_by(downhill, steepness > cone && norm(downhill) > 0 ? (cone - steepness) / norm(downhill) : 0);
    return value;
  }

 private:
  // Towards the axis that z leans on least.
  void point_anywhere(const Point& z, Point& direction) const {
    const auto least = std::min_element(z.begin(), z.end(), [](double a, double b) { return a * a < b * b; });
    std::fill(direction.begin(), direction.end(), 0);
    direction[least - z.begin()] = 1;
    confine(z, direction);
  }

  SphericalLoss loss_;
  std::span<const Point> points_;
  std::span<const double> weights_;
};

class SphericalBarycentre {
 public:
  // Descents start from the chordal answer and from the `starts` best outputs.
  SphericalBarycentre(std::span<const Point> outputs, SphericalLoss loss, std::size_t starts)
      : loss_(loss),
        starts_(starts),
        support_(
            outputs, [loss](const Point& z, const Point& y) { return loss.of_angle(angle_between(z, y)); },
            starts == 0 ? 0 : Support::kLandmarks) {}

  Descended solve(std::span<const double> weights, std::size_t steps = DescentOptions().steps) const {
    const std::vector<Point>& points = support_.points();
    const std::vector<double> pooled = support_.pool(weights);
    const double size = absolute_sum(pooled);
    const SphericalObjective objective(loss_, points, pooled);
    const DescentOptions options{
        .steps = steps, .resolution = 1e-14 * size, .curvature = size > 0 ? size : 1};

    const Point sum = weighted_sum(points, pooled);
    Descended best = descend(objective, objective.nearest(sum, options.resolution), options);
    for (const std::size_t k : support_.best(pooled, starts_)) {
      best.keep_better(descend(objective, points[k], options), options.resolution);
    }
    // A descent only creeps towards a minimum that is the tip of a cone.
    if (Point tip = tip_near(best.point); !tip.empty()) {
      Descended from_tip = descend(objective, std::move(tip), options);
      from_tip.keep_better(std::move(best), options.resolution);
      return from_tip;
    }
    return best;
  }

 private:
  // The nearest output or antipode, if one is very near.
  Point tip_near(const Point& z) const {
    Point tip;
    double nearest = 1 - 1e-6;
    for (const Point& y : support_.points()) {
      const double cosine = dot(z, y);
      if (std::abs(cosine) <= nearest) continue;
      nearest = std::abs(cosine);
      tip = y;
      scale_by(tip, cosine > 0 ? 1 : -1);
    }
    return tip;
  }

  SphericalLoss loss_;
  std::size_t starts_;
  Support support_;
};

}  // namespace bary::sdk
