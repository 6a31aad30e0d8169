// Dates and times. The whole column decides whether 03/04/2021 is in March or in April: it is read in each
// order, and those are ruled out in which some cell is no date.
#include <bary/encoder.hpp>

#include "calendar.hpp"

namespace bary::encoders {
namespace {

constexpr std::array kOrders{Order::dmy, Order::mdy, Order::ymd};
constexpr std::string_view kWayOut =
    "; correct it or list it in --missing, give --encoder-set layout=, or name the column in --categorical "
    "or --ignore";

std::string quoted(const std::string& cell) { return concat("'", cell.substr(0, 48), "'"); }

// The least, so that it does not depend on which came first.
void keep_example(std::string& kept, const std::string& cell) {
  if (!cell.empty() && (kept.empty() || cell < kept)) kept = cell;
}

class Date {
 public:
  static constexpr sdk::EncoderAbout about{
      .name = "date", .summary = "dates and times: the trend, and the hour, weekday and season as cycles"};
  static constexpr std::array options{
      sdk::choice("order", "dmy|mdy|ymd", "",
                  "of the numbers in 03/04/21; unless it is set, the column shows it"),
      sdk::text("layout", "",
                "as strptime takes it, such as %y%m%d, or unix; unless it is set, the usual ones are tried"),
      sdk::choice("clock", "home|own", "home",
                  "with offsets of several zones: read the hour in the commonest, or in each cell's own")};

  explicit Date(const sdk::EncoderSettings& settings)
      : host_(settings.host()), own_clocks_(settings.text("clock") == "own") {
    if (settings.has("order")) given_ = settings.choice<Order>("order");
    conventions_.layout = settings.text("layout");
    if (conventions_.layout.find("%s") != std::string::npos)
      throw InputError("for seconds since 1970, the layout is unix");
  }

  void observe(CellsView item) {
    const std::string cell = item.text(0);
    const bool depends = sign_in(cell) != 0;
    std::array<std::optional<Stamp>, kOrders.size()> stamps;
    for (std::size_t k = 0; k < kOrders.size(); ++k)
      stamps[k] = depends || k == 0 ? read_as(cell, given_.value_or(kOrders[k])) : stamps[0];
    if (!stamps[0] && !stamps[1] && !stamps[2]) throw no_date(cell);
    for (std::size_t k = 0; k < kOrders.size(); ++k) {
      const std::optional<Stamp>& stamp = stamps[k];
      stamp ? readings_[k].calendar.add(*stamp) : keep_example(readings_[k].misfit, cell);
    }
    if (depends && !given_) note_doubt(cell, stamps[0], stamps[1]);
  }
  void save(ByteWriter& state) const {
    for (const Reading& reading : readings_) {
      reading.calendar.save(state);
      state(reading.misfit);
    }
    state(doubtful_, triple_, signs_);
  }
  void merge(ByteReader& state) {
    for (Reading& reading : readings_) {
      reading.calendar.merge(state);
      keep_example(reading.misfit, state.read<std::string>());
    }
    keep_example(doubtful_, state.read<std::string>());
    keep_example(triple_, state.read<std::string>());
    state(signs_);
  }
  void freeze() {
    order_ = given_ ? given_ : shown_order();
    Calendar calendar = reading(order_.value_or(Order::dmy)).calendar;
    conventions_.last_year = calendar.choose_century();
    features_ = DateFeatures(calendar, own_clocks_);
    if (features_.has_strays())
      host_.warn(
          "some dates lie far beyond the rest, and count as nearer; if they mean unknown, list them in "
          "--missing");
    if (features_.joins_zones())
      host_.note(
          "the times have offsets of several zones, and their hours are read in the commonest; "
          "--encoder-set clock=own reads each in its own");
  }

  std::vector<sdk::Block> blocks() const { return features_.blocks(); }

  std::vector<Features> encode(CellsView item) const {
    const std::string cell = item.text(0);
    const Stamp stamp = read(cell);
    if (features_.has_dates() && !stamp.has_date)
      throw InputError(concat(quoted(cell), " has no date, and other cells have", kWayOut));
    if (stamp.offset && !features_.has_offsets() && !own_clocks_)
      host_.warn("some times have an offset, and those of training had none, so those are taken for UTC");
    if (stamp.has_unknown_zone)
      host_.warn(
          "some times name a zone that bary does not know, and are taken as they read; write offsets such as "
          "+05:30");
    return features_.of(stamp);
  }

  static Cells sample(Random& random) {
    const std::string time = concat(" ", random.below(24), ":", 10 + random.below(50));
    const std::size_t day = 1 + random.below(28);
    const std::size_t month = 1 + random.below(12);
    const std::size_t year = 2019 + random.below(3);
    if (day > 12) return {concat(day, " Mar ", year, time, "+01:00")};
    return {concat(year, "-", month, "-", day, time)};
  }

 private:
  struct Reading {
    Calendar calendar;
    std::string misfit;  // a cell that is no date in this order
  };

  const Reading& reading(Order order) const { return readings_.at(static_cast<std::size_t>(order)); }

  char sign_in(const std::string& cell) const {
    return conventions_.layout.empty() ? sign_of_order(cell) : '\0';
  }
  std::optional<Stamp> read_as(const std::string& cell, Order order) const {
    return read_stamp(cell, {order, conventions_.last_year, conventions_.layout});
  }

  InputError no_date(const std::string& cell) const {
    constexpr std::array kNames{"day, month, year", "month, day, year", "year, month, day"};
    const auto order = given_ ? given_ : order_;
    const bool tells_order = order && sign_in(cell) != 0;
    return InputError(concat(
        quoted(cell), " is no date or time",
        tells_order ? concat(" in the order ", kNames.at(static_cast<std::size_t>(*order))) : "", kWayOut));
  }

  void note_doubt(const std::string& cell, const std::optional<Stamp>& dmy, const std::optional<Stamp>& mdy) {
    keep_example(triple_, cell);
    signs_.insert(sign_in(cell));
    if (dmy && mdy && dmy->clock != mdy->clock) keep_example(doubtful_, cell);
  }

  // Nothing if no cell depends on it.
  std::optional<Order> shown_order() const {
    const auto fits = [&](Order order) { return reading(order).misfit.empty(); };
    if (!fits(Order::dmy) && !fits(Order::mdy)) {
      if (fits(Order::ymd)) return Order::ymd;
      throw InputError(concat(quoted(reading(Order::mdy).misfit), " has its day first, and ",
                              quoted(reading(Order::dmy).misfit), " its month; write them all in one order"));
    }
    if (fits(Order::dmy) && fits(Order::mdy)) {
      if (doubtful_.empty()) return std::nullopt;
      throw InputError(concat("the day and the month of ", quoted(doubtful_), " could be either way round, ",
                              "and no cell tells; give --encoder-set order=dmy or --encoder-set order=mdy"));
    }
    const Order order = fits(Order::dmy) ? Order::dmy : Order::mdy;
    // Read with its day for the year, 19-03-01 to 21-12-31 would spread thinly over thirty years.
    const auto span = [&](Order one) {
      const auto& days = reading(one).calendar.days;
      return days.empty() ? 0 : days.rbegin()->first - days.begin()->first;
    };
    if (fits(Order::ymd) && 2 * span(Order::ymd) < span(order)) {
      throw InputError(concat("the year of ", quoted(triple_),
                              " could come first or last; give --encoder-set order=ymd",
                              " or --encoder-set order=", order == Order::dmy ? "dmy" : "mdy"));
    }
    return order;
  }

  // The order of training holds for its own layout. Of 03.04.2021 it says nothing if it saw 3/4/2021.
  Stamp read(const std::string& cell) const {
    const char sign = sign_in(cell);
    const bool is_known = sign == 0 || given_ || (order_ && signs_.contains(sign));
    auto stamp = read_as(cell, is_known ? order_.value_or(Order::dmy) : Order::dmy);
    if (!is_known) {
      const auto other = read_as(cell, Order::mdy);
      if (stamp && other && stamp->clock != other->clock) {
        throw InputError(concat(
            "the day and the month of ", quoted(cell), " could be either way round, and training ",
            "had no such dates; write it as 2021-12-31, or train with --encoder-set order=dmy or mdy"));
      }
      if (!stamp) stamp = other;
    }
    if (!stamp) throw no_date(cell);
    return *stamp;
  }

  sdk::Host host_;
  bool own_clocks_;
  std::optional<Order> given_;
  std::array<Reading, kOrders.size()> readings_;
  std::string triple_;    // a cell that depends on the order
  std::string doubtful_;  // one that is two dates, with its day first and with its month
  std::set<char> signs_;  // between the numbers of all such cells
  std::optional<Order> order_;
  Conventions conventions_;
  DateFeatures features_;
};

}  // namespace
}  // namespace bary::encoders

BARY_EXPORT_ENCODER(bary::encoders::Date)
