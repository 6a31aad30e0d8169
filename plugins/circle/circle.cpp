// Angles. An output is one number in [0, period), in the user's unit, and so are the losses.
#include <algorithm>
#include <cmath>

#include <bary/sdk/grid.hpp>
#include <bary/space.hpp>

#include "angles.hpp"
#include "dial.hpp"
#include "sweep.hpp"

namespace bary::circle {
namespace {

class Circle {
 public:
  static constexpr sdk::About about{
      .name = "circle", .summary = "angles, directions and times of day", .state_version = 3};
  static constexpr std::array options{
      sdk::choice("loss", "geodesic|arc|chordal", "geodesic",
                  "the squared arc, the arc (robust), or the squared chord (fastest)"),
      sdk::choice("unit", "degrees|radians", "",
                  "of the targets; degrees if unset, unless all are below 6.3"),
      sdk::number("period", "", "a full turn if unset; 180 for lines without an arrow, 24 for hours"),
      sdk::choice("unwrapped", "no|yes", "no",
                  "yes takes any number for an angle, even one as far out as 999"),
      sdk::integer("grid", "",
                   "the most nodes on which geodesic and arc are folded; 128 if unset, "
                   "and 0 decodes from all the weights")};

  explicit Circle(const sdk::Settings& settings)
      : loss_(settings.choice<Loss>("loss")),
        angles_(settings),
        period_(angles_.period()),
        radius_(period_ / kTurn),
        nodes_(sdk::given_nodes(settings, loss_ == Loss::chordal)
                   .value_or(loss_ == Loss::chordal ? 0 : sdk::kUsualNodes)),
        grid_({.nodes = nodes_,
               .period = period_,
               .roughness = loss_ == Loss::arc ? sdk::Grid::kRough : sdk::Grid::kSmooth}) {}

  void name_columns(CellsView names) {
    if (names.size() == 1) column_ = names.text(0);
  }
  void observe(CellsView target) { grid_.observe(wrap(angles_.observe(target))); }
  void save(ByteWriter& state) const {
    angles_.save(state);
    grid_.save(state);
  }
  void merge(ByteReader& state) {
    angles_.merge(state);
    if (state.version() >= 3) grid_.merge(state);
  }
  void freeze() {
    angles_.require_known_unit(column_);
    grid_.freeze();
    node_sweep_.emplace(grid_.nodes(), period_);
  }

  Array read(CellsView target) const { return {wrap(angles_.read(target))}; }
  static Cells write(ArrayView output) { return Cells(output); }

  double loss(ArrayView z, ArrayView y) const { return loss_at(arc(z[0], y[0])); }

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
    if (loss_ == Loss::chordal) return Layout{.width = 2, .loss_per_square = radius_ * radius_};
    if (nodes_ == 0) return std::nullopt;
    return Layout{
        .width = grid_.width(),
        .exact = false,
        .gridded = !node_sweep_ || !grid_.empty(),
        .loss_per_square = grid_.loss_per_square([this](double length) { return loss_at(length); })};
  }
  double embed(ArrayView y, std::span<double> phi) const {
    if (loss_ != Loss::chordal) {
      const double added_variance = grid_.embed(y[0], phi);
      return loss_ == Loss::geodesic ? -added_variance : 0;
    }
    phi[0] = std::cos(y[0] / radius_);
    phi[1] = std::sin(y[0] / radius_);
    return 0;
  }
  Decoded decode(const Folded& folded) const {
    if (loss_ != Loss::chordal) return decode_on_grid(folded);
    const double length = std::hypot(folded.phi[0], folded.phi[1]);
    return {{wrap(radius_ * std::atan2(folded.phi[1], folded.phi[0]))},
            2 * radius_ * radius_ * (folded.mass - length)};
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    if (loss_ == Loss::chordal) {
      const double along =
          folded.phi[0] * std::cos(z[0] / radius_) + folded.phi[1] * std::sin(z[0] / radius_);
      return 2 * radius_ * radius_ * (folded.mass - along);
    }
    const std::vector<double> weights = grid_.weights(folded.phi, folded.mass);
    double sum = folded.offset;
    for (std::size_t j = 0; j < weights.size(); ++j) sum += weights[j] * loss_at(arc(z[0], grid_.nodes()[j]));
    return sum;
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
    if (half >= period_ / 2 * (1 - 1e-12))
      return {{"arc_from", 0}, {"arc_to", period_}, {BARY_BALL_WIDTH, period_}};
    return {{"arc_from", wrap(centre[0] - half)},
            {"arc_to", wrap(centre[0] + half)},
            {BARY_BALL_WIDTH, 2 * half}};
  }

  Drawing draw(ArrayView output) const {
    const bool half_turn = std::abs(period_ / (angles_.in_degrees() ? 360 : kTurn) - 0.5) < 1e-3;
    return Dial{period_, half_turn, !half_turn && angles_.in_degrees()}.draw(output[0]);
  }

  Sample sample(Random& random) const { return {.target = Cells(Array{random.uniform(0, period_)})}; }

  Traits traits() const {
    if (!angles_.in_degrees()) return {.headline = "misses by {angular_error radians} on average"};
    const bool is_angle = period_ == 360 || period_ == 180;  // and not, say, the hour of the day
    return {.headline =
                is_angle ? "misses by {angular_error°} on average" : "misses by {angular_error} on average"};
  }

 private:
  enum class Loss { geodesic, arc, chordal };

  double loss_at(double length) const {
    if (loss_ == Loss::arc) return length;
    const double distance = loss_ == Loss::geodesic ? length : 2 * radius_ * std::sin(length / radius_ / 2);
    return distance * distance;
  }

  Decoded decode_on_grid(const Folded& folded) const {
    const std::vector<double> weights = grid_.weights(folded.phi, folded.mass);
    Decoded best = decode(node_sweep_.value(), weights);
    best.objective += folded.offset;
    if (grid_.is_exact()) return best;
    best.verdict = Verdict::approximate;
    if (loss_ != Loss::arc) return best;
    // The arc has a second corner, at the antipode.
    const auto slope = [half = period_ / 2](double difference, double corner) {
      const double r =
          std::abs(difference) > half ? difference - std::copysign(2 * half, difference) : difference;
      return std::copysign(std::min({std::abs(r), half - std::abs(r), corner}), r) / corner;
    };
    best.output[0] = wrap(grid_.refine(best.output[0], weights, 0, slope));
    return best;
  }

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
  std::size_t nodes_;  // at most; 0 without a grid
  sdk::Grid grid_;
  std::optional<Sweep> node_sweep_;  // once it is frozen
  std::string column_;               // the targets' name, for messages
};

}  // namespace
}  // namespace bary::circle

BARY_EXPORT_SPACE(bary::circle::Circle)
