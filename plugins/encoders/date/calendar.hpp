// What the dates of a column are like, and the features that follow from it.
#pragma once

#include <bary/sdk/blocks.hpp>
#include <bary/sdk/bytes.hpp>

#include "stamps.hpp"

namespace bary::encoders {

// It adds up over stamps, in any order.
struct Calendar {
  std::map<std::int64_t, std::size_t> days{};     // by the clock as it is written
  std::map<std::int64_t, std::size_t> offsets{};  // of those that have one
  std::int64_t step = 0;                          // the greatest that divides every instant
  std::int64_t earliest_time = kDay;              // of day
  std::int64_t latest_time = -1;

  std::map<std::int64_t, std::int64_t> weekly_offsets{};  // the greatest in each week of the year
  std::set<std::int64_t> short_years{};

  // Two digits stand for the hundred years that end in the middle of the widest gap between them. So births
  // from 35 to 04 are 1935 to 2004. It moves the days there, and returns that last year.
  int choose_century();
  void add(const Stamp& stamp);
  void save(ByteWriter& state) const;
  void merge(ByteReader& state);
};

// The trend, and the time of day, the weekday and the season as points on circles. Those that never varied
// in training are left out.
class DateFeatures {
 public:
  DateFeatures() = default;
  // With `own_clocks`, the circles follow each stamp's clock, whatever its offset.
  DateFeatures(const Calendar& calendar, bool own_clocks);

  bool has_dates() const { return has_dates_; }
  bool has_offsets() const { return has_offsets_; }
  // Whether some stamps of training are moved to another's clock.
  bool joins_zones() const { return joins_zones_; }
  // Whether some lie so far from the rest that their trend is bounded.
  bool has_strays() const { return has_strays_; }
  std::vector<sdk::Block> blocks() const;
  std::vector<Features> of(const Stamp& stamp) const;

 private:
  std::int64_t local_clock(const Stamp& stamp) const;

  bool own_clocks_ = false;
  bool has_dates_ = false;
  bool has_offsets_ = false;
  bool joins_zones_ = false;
  bool has_strays_ = false;
  std::int64_t home_offset_ = 0;
  std::set<std::int64_t> zone_;                          // the offsets of its winter and its summer
  std::map<std::int64_t, std::int64_t> weekly_offsets_;  // of that zone
  std::int64_t origin_ = 0;
  std::int64_t step_ = 1;   // the unit of the trend, so that it counts the steps of an even series
  std::int64_t reach_ = 0;  // from the origin
  bool trend_ = false;
  bool hour_ = false;
  bool weekday_ = false;
  bool season_ = false;
};

}  // namespace bary::encoders
