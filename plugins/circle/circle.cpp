// Angles. An output is one number in [0, period), in the user's unit, and so are the losses.
#include <algorithm>
#include <cmath>

#include <bary/space.hpp>

#include "angles.hpp"
#include "dial.hpp"
#include "sweep.hpp"

namespace bary::circle {
namespace {

class Circle {
 public:
  static constexpr sdk::About about{
      .name = "circle", .summary = "angles, directions and times of day", .state_version = 2};
  static constexpr std::array options{
      sdk::choice("loss", "geodesic|arc|chordal", "geodesic",
                  "the squared arc, the arc (robust), or the squared chord (fastest)"),
      sdk::choice("unit", "degrees|radians", "",
                  "of the targets; degrees if unset, unless all are below 6.3"),
      sdk::number("period", "", "a full turn if unset; 180 for lines without an arrow, 24 for hours"),
      sdk::choice("unwrapped", "no|yes", "no",
                  "yes takes any number for an angle, even one as far out as 999")};

  explicit Circle(const sdk::Settings& settings)
      : loss_(settings.choice<Loss>("loss")),
        angles_(settings),
        period_(angles_.period()),
        radius_(period_ / kTurn) {}

  void name_columns(CellsView names) {
    if (names.size() == 1) column_ = names.text(0);
  }
  void observe(CellsView target) { angles_.observe(target); }
  void save(ByteWriter& state) const { angles_.save(state); }
  void merge(ByteReader& state) { angles_.merge(state); }
  void freeze() const { angles_.require_known_unit(column_); }

  Array read(CellsView target) const { return {wrap(angles_.read(target))}; }
  static Cells write(ArrayView output) { return Cells(output); }

  double loss(ArrayView z, ArrayView y) const {
    const double length = arc(z[0], y[0]);
    if (loss_ == Loss::arc) return length;
    const double distance = loss_ == Loss::geodesic ? length : 2 * radius_ * std::sin(length / radius_ / 2);
    return distance * distance;
  }

  bool decodes_weights() const { return loss_ != Loss::chordal; }
  Sweep bind(std::span<const ArrayView> outputs) const {
    std::vector<double> angles;
    for (const ArrayView output : outputs) angles.push_back(output[0]);
    return {std::move(angles), period_};
  }
  Decoded decode(const Sweep& sweep, std::span<const double> weights) const {
    const Minimum best = loss_ == Loss::arc ? sweep.absolute(weights) : sweep.squared(weights);
    return {{wrap(best.angle)}, best.value};
  }

  // chord² = 2r² (1 − ⟨u(z), u(y)⟩), with u the unit vector at an angle.
  std::optional<Layout> layout() const {
    return loss_ == Loss::chordal ? std::optional(Layout{.width = 2}) : std::nullopt;
  }
  double embed(ArrayView y, std::span<double> phi) const {
    phi[0] = std::cos(y[0] / radius_);
    phi[1] = std::sin(y[0] / radius_);
    return 0;
  }
  Decoded decode(const Folded& folded) const {
    const double length = std::hypot(folded.phi[0], folded.phi[1]);
    return {{wrap(radius_ * std::atan2(folded.phi[1], folded.phi[0]))},
            2 * radius_ * radius_ * (folded.mass - length)};
  }

  static std::size_t counters() { return 2; }
  void count(ArrayView z, ArrayView y, std::span<double> totals) const {
    totals[0] += 1;
    totals[1] += arc(z[0], y[0]);
  }
  static Metrics finish(std::span<const double> totals) { return {{"angular_error", totals[1] / totals[0]}}; }

  // The arc runs upwards from one end to the other, and is the whole circle if they are 0 and the period.
  Metrics ball(ArrayView centre, double radius) const {
    const double distance = loss_ == Loss::arc ? radius : std::sqrt(std::max(radius, 0.0));
    const double half =
        loss_ == Loss::chordal ? 2 * radius_ * std::asin(std::min(distance / radius_ / 2, 1.0)) : distance;
    if (half >= period_ / 2 * (1 - 1e-12)) return {{"arc_from", 0}, {"arc_to", period_}};
    return {{"arc_from", wrap(centre[0] - half)}, {"arc_to", wrap(centre[0] + half)}};
  }

  Drawing draw(ArrayView output) const {
    const bool half_turn = std::abs(period_ / (angles_.in_degrees() ? 360 : kTurn) - 0.5) < 1e-3;
    return Dial{period_, half_turn, !half_turn && angles_.in_degrees()}.draw(output[0]);
  }

  Sample sample(Random& random) const { return {.target = Cells(Array{random.uniform(0, period_)})}; }

 private:
  enum class Loss { geodesic, arc, chordal };

  // What is a full period or zero but for rounding becomes 0.
  double wrap(double angle) const {
    const double wrapped = angle - period_ * std::floor(angle / period_);
    return std::min(wrapped, period_ - wrapped) < 1e-14 * period_ ? 0 : wrapped;
  }

  double arc(double a, double b) const { return std::abs(std::remainder(a - b, period_)); }

  Loss loss_;
  Angles angles_;
  double period_;
  double radius_;
  std::string column_;  // the targets' name, for messages
};

}  // namespace
}  // namespace bary::circle

BARY_EXPORT_SPACE(bary::circle::Circle)
