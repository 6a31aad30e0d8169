#include "angles.hpp"

#include "compass.hpp"

namespace bary::circle {
namespace {

constexpr double kMostTurns = 1.5;  // either way from 0. It admits 450 and -360, and no code from 555 up
constexpr double kMostRadians = 6.3;

std::string within_others(std::string_view option) {
  return concat(" (within another space its role goes in front, as in pixel.", option, ")");
}

// Lines without an arrow have a period of 180, and may still be given from 0 to 360.
double full_turn_of(double period) {
  for (const double turn : {360.0, kTurn}) {
    for (const double copies : {2, 3, 4}) {
      if (std::abs(copies * period / turn - 1) < 1e-3) return copies * period;
    }
  }
  return period;
}

bool is_small_code(double angle) { return angle == -99 || angle == -99.9 || angle == -99.99; }

}  // namespace

Angles::Angles(const sdk::Settings& settings)
    : host_(settings.host()),
      has_unit_(settings.has("unit")),
      has_period_(settings.has("period")),
      radians_(settings.text("unit") == "radians"),
      period_(has_period_ ? settings.positive("period") : (radians_ ? kTurn : 360)),
      turn_(full_turn_of(period_)),
      unwrapped_(settings.text("unwrapped") == "yes") {}

double Angles::observe(CellsView target) {
  const double angle = angle_in(target);
  if (std::isnan(target.numbers()[0])) return angle;  // a compass point says nothing of the numbers' unit
  largest_ = std::max(largest_, std::abs(angle));
  has_code_ = has_code_ || is_small_code(angle);
  has_signs_ = has_signs_ || (angle < 0 && !is_small_code(angle));
  return angle;
}

void Angles::save(ByteWriter& state) const { state(largest_, has_code_, has_signs_); }

void Angles::merge(ByteReader& state) {
  largest_ = std::max(largest_, state.read<double>());
  // Version 1 had no option `unwrapped`. A model that learned from such angles goes on reading them.
  unwrapped_ = unwrapped_ || largest_ > reach();
  if (state.version() < 2) return;
  has_code_ |= state.read<bool>();
  has_signs_ |= state.read<bool>();
}

// A model of version 1 always has its unit, which was then a default.
void Angles::require_known_unit(std::string_view column) const {
  if (has_unit_ || largest_ == 0 || largest_ >= kMostRadians) return;
  const std::string doubt = concat("every angle ", column.empty() ? "" : concat("in '", column, "' "),
                                   "is below ", kMostRadians, ", so they may be radians or degrees; ");
  if (!has_period_)
    throw InputError(concat(doubt, "set unit=radians, unit=degrees or a period", within_others("unit")));
  if (period_ >= 90) host_.warn(concat(doubt, "period=", period_, " must be in their unit"));
}

double Angles::read(CellsView target) const {
  const double angle = angle_in(target);
  if (unwrapped_ || !has_code_ || has_signs_ || !is_small_code(angle)) return angle;
  throw InputError(concat(target.text(0), " is the only negative angle. If it means unknown, give --missing ",
                          target.text(0), "; if it is an angle, train with unwrapped=yes"));
}

double Angles::reach() const { return kMostTurns * turn_; }

double Angles::angle_in(CellsView target) const {
  target.expect(1, "an angle");
  const double angle = target.numbers()[0];
  if (std::isfinite(angle) && (unwrapped_ || std::abs(angle) <= reach())) return angle;

  const std::string text(trim(target.text(0)));
  if (text.empty()) throw InputError("a target is empty");
  if (!std::isfinite(angle)) {
    if (const auto share = compass_point(text)) return *share * turn_;
    throw InputError(concat("'", text, "' is not a number, nor a compass point such as NW. ",
                            "If it means unknown, give --missing ", text));
  }
  const bool may_be_degrees = radians_ && std::abs(angle) <= 360;
  throw InputError(concat("the angle ", text, " is far outside a turn of ", turn_, ". ",
                          may_be_degrees ? "If the angles are degrees, train with unit=degrees. " : "",
                          "If it means unknown, give --missing ", text,
                          "; if the angles count several turns, train with unwrapped=yes",
                          within_others("unwrapped")));
}

}  // namespace bary::circle
