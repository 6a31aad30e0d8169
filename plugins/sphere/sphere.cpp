// Directions and places. An output is a unit vector; losses are in radians, or in km for places.
#include <algorithm>
#include <cmath>
#include <numbers>

#include <bary/sdk/grid.hpp>
#include <bary/sdk/spherical.hpp>
#include <bary/space.hpp>

#include "landmarks.hpp"

namespace bary::sphere {
namespace {

constexpr double kDegree = std::numbers::pi / 180;
constexpr double kEarthRadius = 6371.0088;  // the mean, in km

sdk::Point from_place(CellsView target) {
  target.expect(2, "a latitude and a longitude");
  const double latitude = target.number(0);
  if (std::abs(latitude) > 90) {
    throw InputError(concat("the latitude ", latitude, " is not between -90 and 90 degrees; ",
                            "the latitude must be the first target column"));
  }
  if (std::abs(target.number(1)) > 360) {
    throw InputError(concat("the longitude ", target.number(1), " is not between -360 and 360 degrees"));
  }
  const double longitude = std::remainder(target.number(1), 360) * kDegree;
  const double across = std::abs(latitude) == 90 ? 0 : std::cos(latitude * kDegree);
  return {across * std::cos(longitude), across * std::sin(longitude), std::sin(latitude * kDegree)};
}

// To 10⁻¹² degrees, so that a training place comes back as it was spelled.
Array to_place(ArrayView z) {
  const auto degrees = [](double angle) { return std::round(angle / kDegree * 1e12) / 1e12; };
  const double latitude = degrees(std::atan2(z[2], std::hypot(z[0], z[1])));
  const double longitude = std::abs(latitude) == 90 ? 0 : degrees(std::atan2(z[1], z[0]));
  return {latitude, longitude == -180 ? 180 : longitude};
}

class Sphere {
 public:
  static constexpr sdk::About about{
      .name = "sphere", .summary = "unit vectors, and places on the Earth", .state_version = 2};
  static constexpr std::array options{
      sdk::choice("loss", "geodesic|arc|chordal", "geodesic",
                  "the squared arc, the arc (robust), or the squared chord (fastest)"),
      sdk::choice("coordinates", "cartesian|latlon", "cartesian",
                  "a vector of any dimension, or latitude and longitude in degrees with errors in km"),
      sdk::integer("starts", "4", "how many training outputs a descent also starts from"),
      sdk::integer("grid", "",
                   "the most landmarks on which geodesic and arc are folded; 128 if unset, "
                   "and 0 decodes from all the weights")};

  explicit Sphere(const sdk::Settings& settings)
      : host_(settings.host()),
        loss_(settings.choice<Loss>("loss")),
        places_(settings.text("coordinates") == "latlon"),
        radius_(places_ ? kEarthRadius : 1),
        starts_(sdk::count_of_starts(settings)),
        given_landmarks_(sdk::given_nodes(settings, loss_ == Loss::chordal)),
        gridded_(loss_ != Loss::chordal && given_landmarks_ != 0),
        landmarks_(gridded_ ? given_landmarks_.value_or(sdk::kUsualNodes) : 0) {}

  void name_columns(CellsView names) {
    if (names.size() != 2) return;
    const auto has = [&](std::size_t j, const char* part) {
      return lower_case(names.text(j)).find(part) != std::string::npos;
    };
    const auto is_longitude = [&](std::size_t j) {
      return (has(j, "lon") || has(j, "lng")) && !has(j, "lat");
    };
    named_as_places_ = (has(0, "lat") && is_longitude(1)) || (is_longitude(0) && has(1, "lat"));
    if (!places_ || !named_as_places_ || has(0, "lat")) return;
    throw InputError(concat("the latitude must be the first target column; name them in the order ",
                            names.text(1), ",", names.text(0)));
  }
  void observe(CellsView target) {
    if (dimension_ == 0) dimension_ = places_ ? 3 : target.size();
    landmarks_.observe(ArrayView(read(target)).span());
    if (places_ || noted_ || std::abs(sdk::norm(target.numbers().span()) - 1) < 0.01) return;
    if (named_as_places_)
      throw InputError(
          "the targets are named as a latitude and a longitude; set coordinates=latlon, or rename them if "
          "they are a vector");
    noted_ = true;
    host_.note(
        concat("targets are scaled to unit length",
               dimension_ == 2 ? "; if they are latitudes and longitudes, set coordinates=latlon" : ""));
  }
  void save(ByteWriter& state) const {
    state(dimension_);
    landmarks_.save(state);
  }
  void merge(ByteReader& state) {
    const auto dimension = state.read<std::size_t>();
    if (state.version() >= 2) landmarks_.merge(state, dimension);
    if (dimension == 0) return;
    ByteReader::require(places_ ? dimension == 3 : dimension >= 2);
    ByteReader::require(dimension_ == 0 || dimension_ == dimension);
    dimension_ = dimension;
  }
  void freeze() {
    if (dimension_ == 0) throw InputError("there are no targets to learn from");
    // In more dimensions, the usual landmarks lie too far apart to stand for the targets between them.
    constexpr std::size_t kWidestApproximate = 3;
    landmarks_.freeze(/*only_exact=*/dimension_ > kWidestApproximate && !given_landmarks_);
    gridded_ = !landmarks_.empty();
    if (gridded_) among_landmarks_.emplace(landmarks_.points(), angular_loss(), starts_);
  }

  Array read(CellsView target) const { return places_ ? from_place(target) : from_vector(target); }
  Cells write(ArrayView output) const {
    ByteReader::require(!places_ || output.size() == 3);
    return places_ ? Cells(to_place(output)) : Cells(output);
  }

  double loss(ArrayView z, ArrayView y) const {
    const double angle = sdk::angle_between(z.span(), y.span());
    if (loss_ == Loss::arc) return radius_ * angle;
    const double distance = radius_ * (loss_ == Loss::geodesic ? angle : 2 * std::sin(angle / 2));
    return distance * distance;
  }

  bool decodes_weights() const { return loss_ != Loss::chordal; }
  sdk::SphericalBarycentre bind(std::span<const ArrayView> outputs) const {
    return {sdk::points_of(outputs), angular_loss(), starts_};
  }
  Decoded decode(const sdk::SphericalBarycentre& barycentre, std::span<const double> weights) const {
    sdk::Descended best = barycentre.solve(weights);
    return {std::move(best.point), best.value * (loss_ == Loss::arc ? radius_ : radius_ * radius_),
            best.verdict};
  }

  // chord² = 2r² (1 − ⟨z, y⟩). For another loss without landmarks it is a surrogate, which steadies tuning.
  std::optional<Layout> layout() const {
    const double unit = radius_ * landmarks_.extent();
    return Layout{.width = landmarks_.empty() ? dimension_ : landmarks_.width(),
                  .exact = loss_ == Loss::chordal,
                  .gridded = gridded_,
                  .loss_per_square = loss_ == Loss::arc ? unit : unit * unit};
  }
  double embed(ArrayView y, std::span<double> phi) const {
    if (gridded_) {
      landmarks_.embed(y.span(), phi);
    } else {
      std::copy(y.begin(), y.end(), phi.begin());
    }
    return 0;
  }
  Decoded decode(const Folded& folded) const {
    if (gridded_) return decode_on_landmarks(folded);
    sdk::Point z = sdk::UnitSphere().nearest(folded.phi, 1e-14 * std::abs(folded.mass));
    const double objective = folded_objective(folded, {z.data(), {1, z.size()}});
    return {std::move(z), objective, loss_ == Loss::chordal ? Verdict::exact : Verdict::heuristic};
  }
  double folded_objective(const Folded& folded, ArrayView z) const {
    if (!gridded_) {
      const double chords = 2 * (folded.mass - sdk::dot(z.span(), folded.phi));
      if (loss_ != Loss::arc) return radius_ * radius_ * chords;
      return radius_ * std::sqrt(std::max(chords * folded.mass, 0.0));
    }
    const std::vector<double> weights = landmarks_.weights(folded.phi, folded.mass);
    double sum = 0;
    for (std::size_t j = 0; j < weights.size(); ++j)
      sum += weights[j] * loss(z, {landmarks_.points()[j].data(), z.shape()});
    return sum;
  }

  static std::size_t counters() { return 2; }
  static void count(ArrayView z, ArrayView y, std::span<double> totals) {
    totals[0] += 1;
    totals[1] += sdk::angle_between(z.span(), y.span());
  }
  Metrics finish(std::span<const double> totals) const {
    const double angle = totals[1] / totals[0];
    if (places_) return {{"error_km", radius_ * angle}, {"angular_error", angle / kDegree}};
    return {{"angular_error", angle / kDegree}};
  }

  Metrics ball(ArrayView /*centre*/, double radius) const {
    const double distance = (loss_ == Loss::arc ? radius : std::sqrt(std::max(radius, 0.0))) / radius_;
    const double angle = std::min(
        loss_ == Loss::chordal ? 2 * std::asin(std::min(distance / 2, 1.0)) : distance, std::numbers::pi);
    const double reach = places_ ? radius_ * angle : angle / kDegree;
    return {{places_ ? "within_km" : "within_degrees", reach}, {BARY_BALL_WIDTH, 2 * reach}};
  }

  Sample sample(Random& random) const {
    const Array z = sdk::UnitSphere().nearest(std::array{random.normal(), random.normal(), random.normal()});
    return {.target = write(z)};
  }

  Traits traits() const {
    const auto dimension = static_cast<double>(dimension_);
    const char* headline =
        places_ ? "misses by {error_km km} on average" : "misses by {angular_error°} on average";
    if (loss_ == Loss::chordal) return {.decode_cost = 4 * dimension, .headline = headline};
    const double each_output = 15 * static_cast<double>(1 + starts_) * (30 + 4 * dimension);
    return {.decode_cost = each_output * static_cast<double>(gridded_ ? landmarks_.points().size() : 1),
            .headline = headline};
  }

 private:
  enum class Loss { geodesic, arc, chordal };

  sdk::SphericalLoss angular_loss() const { return {.squared = loss_ == Loss::geodesic}; }

  Decoded decode_on_landmarks(const Folded& folded) const {
    const std::vector<double> weights = landmarks_.weights(folded.phi, folded.mass);
    Decoded best = decode(among_landmarks_.value(), weights);
    if (landmarks_.is_exact()) return best;
    best.verdict = weaker(best.verdict, Verdict::approximate);
    if (loss_ != Loss::arc) return best;
    // The tips of the cones catch the minimum. Rounded over the landmarks' spacing, they let it go.
    sdk::Point z(best.output.begin(), best.output.end());
    const double corner = landmarks_.spacing_at(z);
    if (corner == 0) return best;
    const sdk::SphericalObjective rounded({.squared = false, .corner = corner}, landmarks_.points(), weights);
    const double size = sdk::absolute_sum(weights);
    const sdk::DescentOptions options{
        .resolution = 1e-14 * size, .curvature = std::max(size, 1e-300) / corner, .longest_step = corner};
    best.output = sdk::descend(rounded, std::move(z), options).point;
    return best;
  }

  sdk::Point from_vector(CellsView target) const {
    if (target.size() < 2) {
      throw InputError(
          "a direction needs at least 2 target columns; for angles in one column, use the space circle");
    }
    target.expect(dimension_, "a vector");
    sdk::Point z(dimension_);
    double largest = 0;
    for (std::size_t j = 0; j < z.size(); ++j) largest = std::max(largest, std::abs(z[j] = target.number(j)));
    if (largest == 0) throw InputError("the zero vector has no direction; correct or remove the row");
    for (double& x : z) x /= largest;  // so that the squares neither overflow nor vanish
    return sdk::UnitSphere().nearest(z);
  }

  sdk::Host host_;
  Loss loss_;
  bool places_;
  double radius_;
  std::size_t starts_;
  std::optional<std::size_t> given_landmarks_;
  bool gridded_;
  Landmarks landmarks_;
  std::optional<sdk::SphericalBarycentre> among_landmarks_;
  std::size_t dimension_ = 0;
  bool named_as_places_ = false;
  bool noted_ = false;  // that targets are scaled
};

}  // namespace
}  // namespace bary::sphere

BARY_EXPORT_SPACE(bary::sphere::Sphere)
