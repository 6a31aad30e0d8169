// Reads a date, a time of day, or both. The C library's strptime parses each layout, with English names.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace bary::encoders {

inline constexpr std::int64_t kHour = 3600;
inline constexpr std::int64_t kDay = 24 * kHour;

// Of three numbers that do not begin with a year of four digits.
enum class Order : std::uint8_t { dmy, mdy, ymd };

struct Stamp {
  std::int64_t clock = 0;  // as it is written: seconds since 1970, or since midnight if there is no date
  double fraction = 0;     // of a second
  bool has_date = true;
  std::optional<std::int64_t> offset{};  // in seconds east of Greenwich
  bool has_unknown_zone = false;
  std::optional<int> short_year{};  // if it was written with two digits

  std::int64_t instant() const { return clock - offset.value_or(0); }
};

// The sign between the numbers, if their order has a say in what the cell means; otherwise 0.
char sign_of_order(const std::string& cell);

// What a cell does not say itself.
struct Conventions {
  Order order = Order::dmy;
  int last_year = 2068;  // that two digits can mean
  std::string layout{};  // for strptime, or "unix"; if it is empty, the usual ones are tried
};

// Nothing if it is no date or time under those.
std::optional<Stamp> read_stamp(const std::string& cell, const Conventions& conventions);

}  // namespace bary::encoders
