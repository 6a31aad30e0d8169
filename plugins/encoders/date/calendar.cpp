#include "calendar.hpp"

#include <chrono>
#include <numbers>
#include <numeric>

namespace bary::encoders {
namespace {

using Counts = std::map<std::int64_t, std::size_t>;

constexpr double kDaysInYear = 365.2425;

std::int64_t modulo(std::int64_t number, std::int64_t period) { return (number % period + period) % period; }
std::int64_t day_of(std::int64_t clock) { return (clock - modulo(clock, kDay)) / kDay; }
// From Monday, 0. The first of January 1970 was a Thursday.
std::int64_t weekday_of(std::int64_t day) { return modulo(day + 3, 7); }

std::int64_t week_of(std::int64_t instant) {
  const double years = static_cast<double>(day_of(instant)) / kDaysInYear;
  return static_cast<std::int64_t>((years - std::floor(years)) * kDaysInYear / 7);
}

void keep_greater(std::map<std::int64_t, std::int64_t>& kept, std::int64_t key, std::int64_t value) {
  kept[key] = kept.contains(key) ? std::max(kept[key], value) : value;
}

std::int64_t quantile(const Counts& counts, double share) {
  double left = 0;
  for (const auto& [value, count] : counts) left += share * static_cast<double>(count);
  for (const auto& [value, count] : counts) {
    left -= static_cast<double>(count);
    if (left <= 0) return value;
  }
  return counts.rbegin()->first;
}

Features on_circle(double turns) {
  const double angle = 2 * std::numbers::pi * turns;
  return {.values = {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))}};
}

void add_counts(Counts& counts, ByteReader& state, std::int64_t bound) {
  for (const auto& [value, count] : state.read<Counts>()) {
    ByteReader::require(value > -bound && value < bound);
    counts[value] += count;
  }
}

}  // namespace

int Calendar::choose_century() {
  const int usual = Conventions().last_year;
  std::vector<int> years;
  for (const std::int64_t digits : short_years)
    years.push_back(usual - (usual - static_cast<int>(digits)) % 100);
  std::ranges::sort(years);
  if (years.empty()) return usual;
  int widest = years.front() + 100 - years.back();
  int last_year = years.back() + widest / 2;
  for (std::size_t k = 1; k < years.size(); ++k) {
    if (years[k] - years[k - 1] <= widest) continue;
    widest = years[k] - years[k - 1];
    last_year = years[k - 1] + widest / 2;
  }
  constexpr std::int64_t kDaysInCentury = 36525;
  const std::int64_t end =
      std::chrono::sys_days(std::chrono::year(last_year + 1) / 1 / 1).time_since_epoch().count();
  for (const auto& [day, count] : std::exchange(days, {}))
    days[day >= end && last_year < years.back() ? day - kDaysInCentury : day] += count;
  return last_year;
}

void Calendar::add(const Stamp& stamp) {
  if (stamp.has_date) ++days[day_of(stamp.clock)];
  if (stamp.offset) {
    ++offsets[*stamp.offset];
    keep_greater(weekly_offsets, week_of(stamp.instant()), *stamp.offset);
  }
  if (stamp.short_year) short_years.insert(*stamp.short_year);
  step = std::gcd(step, stamp.instant());
  earliest_time = std::min(earliest_time, modulo(stamp.clock, kDay));
  latest_time = std::max(latest_time, modulo(stamp.clock, kDay));
}

void Calendar::save(ByteWriter& state) const {
  state(days, offsets, step, earliest_time, latest_time, weekly_offsets, short_years);
}

void Calendar::merge(ByteReader& state) {
  constexpr std::int64_t kMostDays = 4'000'000;
  add_counts(days, state, kMostDays);
  add_counts(offsets, state, 5 * kDay);
  const auto other_step = state.read<std::int64_t>();
  ByteReader::require(other_step >= 0);
  step = std::gcd(step, other_step);
  earliest_time = std::min(earliest_time, state.read<std::int64_t>());
  latest_time = std::max(latest_time, state.read<std::int64_t>());
  for (const auto& [week, offset] : state.read<decltype(weekly_offsets)>()) {
    ByteReader::require(offsets.contains(offset));
    keep_greater(weekly_offsets, week, offset);
  }
  state(short_years);
  ByteReader::require(short_years.empty() || (*short_years.begin() >= 0 && *short_years.rbegin() < 100));
}

DateFeatures::DateFeatures(const Calendar& calendar, bool own_clocks)
    : own_clocks_(own_clocks),
      has_dates_(!calendar.days.empty()),
      has_offsets_(!calendar.offsets.empty()),
      step_(std::gcd(calendar.step, kDay)),
      hour_(calendar.earliest_time < calendar.latest_time) {
  const Counts& days = calendar.days;
  const Counts& offsets = calendar.offsets;
  if (has_offsets_) {
    home_offset_ = std::ranges::max_element(offsets, {}, &Counts::value_type::second)->first;
    const bool is_one_zone = offsets.rbegin()->first - offsets.begin()->first <= kHour;
    joins_zones_ = !is_one_zone && !own_clocks;
    for (const auto& [offset, count] : offsets) {
      if (is_one_zone) zone_.insert(offset);
    }
    if (is_one_zone) weekly_offsets_ = calendar.weekly_offsets;
    hour_ = hour_ || joins_zones_;
  }
  if (!has_dates_) return;
  origin_ = quantile(days, 0.5) * kDay;
  // A placeholder such as 9999-12-31 would squeeze all the real dates into one point.
  constexpr std::int64_t kSpans = 10;
  const std::int64_t span = quantile(days, 0.75) - quantile(days, 0.25);
  reach_ = kSpans * std::max<std::int64_t>(span, 30) * kDay;
  const auto is_within = [&](const auto& day) { return std::abs(day.first * kDay - origin_) <= reach_; };
  const std::int64_t first = std::ranges::find_if(days, is_within)->first;
  const std::int64_t last = std::find_if(days.rbegin(), days.rend(), is_within)->first;

  has_strays_ = first != days.begin()->first || last != days.rbegin()->first;
  trend_ = days.size() > 1 || hour_;
  // On the first of each month, a weekday is only noise.
  const auto are_close = [](const auto& a, const auto& b) { return b.first - a.first < 28; };
  const bool is_monthly = std::ranges::adjacent_find(days, are_close) == days.end();
  const auto is_other_weekday = [&](const auto& day) { return weekday_of(day.first) != weekday_of(first); };
  weekday_ = !is_monthly && std::ranges::any_of(days, is_other_weekday);
  season_ = static_cast<double>(last - first) > 0.9 * kDaysInYear;
}

std::vector<sdk::Block> DateFeatures::blocks() const {
  std::vector<sdk::Block> blocks;
  if (trend_) blocks.push_back({"trend", 1});
  if (hour_) blocks.push_back({"hour", 2});
  if (weekday_) blocks.push_back({"weekday", 3});
  if (season_) blocks.push_back({"season", 2});
  return blocks;
}

// Nine in the morning is nine in summer as in winter. A stamp from elsewhere is read on the home clock.
std::int64_t DateFeatures::local_clock(const Stamp& stamp) const {
  if (!stamp.offset || own_clocks_ || zone_.contains(*stamp.offset)) return stamp.clock;
  const auto week = weekly_offsets_.find(week_of(stamp.instant()));
  return stamp.instant() + (week != weekly_offsets_.end() ? week->second : home_offset_);
}

std::vector<Features> DateFeatures::of(const Stamp& stamp) const {
  const std::int64_t clock = local_clock(stamp);
  const std::int64_t day = day_of(clock);
  std::vector<Features> blocks;
  if (trend_) {
    const std::int64_t instant = stamp.clock - stamp.offset.value_or(home_offset_);
    const auto seconds = static_cast<double>(std::clamp(instant - origin_, -reach_, reach_));
    blocks.push_back(
        {.values = {static_cast<float>((seconds + stamp.fraction) / static_cast<double>(step_))}});
  }
  if (hour_) blocks.push_back(on_circle((static_cast<double>(modulo(clock, kDay)) + stamp.fraction) / kDay));
  if (weekday_) {
    blocks.push_back(on_circle(static_cast<double>(weekday_of(day)) / 7));
    blocks.back().values.push_back(weekday_of(day) >= 5 ? 1 : 0);
  }
  if (season_) blocks.push_back(on_circle(static_cast<double>(day) / kDaysInYear));
  return blocks;
}

}  // namespace bary::encoders
