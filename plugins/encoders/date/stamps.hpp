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

  std::int64_t instant() const { return clock - offset.value_or(0); }
};

// Whether the order has a say in what it means.
bool depends_on_order(const std::string& cell);
// Nothing if it is no date or time in that order.
std::optional<Stamp> read_stamp(const std::string& cell, Order order);

}  // namespace bary::encoders
