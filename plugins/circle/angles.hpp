// Reads angles from targets. Any number wraps to some angle, so a wrong unit, or a code such as 999 for
// "unknown", would give wrong answers in silence. Both are refused here.
#pragma once

#include <numbers>

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/host.hpp>

namespace bary::circle {

inline constexpr double kTurn = 2 * std::numbers::pi;

class Angles {
 public:
  // From the options `unit`, `period` and `unwrapped`.
  explicit Angles(const sdk::Settings& settings);

  // Returns the angle, not yet wrapped.
  double observe(CellsView target);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state);
  // Throws if the targets may be in either unit. `column` is their name, or empty.
  void require_known_unit(std::string_view column) const;

  // Not yet wrapped.
  double read(CellsView target) const;

  bool in_degrees() const { return !radians_; }
  double period() const { return period_; }

 private:
  double angle_in(CellsView target) const;
  double reach() const;

  sdk::Host host_;
  bool has_unit_;
  bool has_period_;
  bool radians_;
  double period_;
  double turn_;  // of the compass: the period, or the full turn of which it is a half, a third or a quarter

  bool unwrapped_;
  double largest_ = 0;      // of the numbers, in size
  bool has_code_ = false;   // -99, which is an angle only among other negative ones
  bool has_signs_ = false;  // another negative number
};

}  // namespace bary::circle
