#include "stamps.hpp"

#include <algorithm>
#include <chrono>
#include <clocale>
#include <ctime>
#include <map>

#include <bary/sdk/text.hpp>

namespace bary::encoders {
namespace {

constexpr const char* kDigits = "0123456789";
constexpr const char* kLetters = "abcdefghijklmnopqrstuvwxyz";
constexpr int kNoYear = -10'000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }

// In small letters and with plain blanks, without the `th` of 5th or the stops of p.m. and Jan.
std::string tidied(const std::string& cell) {
  std::string text = lower_case(trim(cell));
  constexpr std::array<std::pair<std::string_view, std::string_view>, 9> kChanges{{{"\u00a0", " "},
                                                                                   {"\u202f", " "},
                                                                                   {"a.m.", "am"},
                                                                                   {"p.m.", "pm"},
                                                                                   {". ", " "},
                                                                                   {", ", " "},
                                                                                   {" at ", " "},
                                                                                   {"sept ", "sep "},
                                                                                   {"sept-", "sep-"}}};
  for (const auto& [from, to] : kChanges) {
    for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
      text.replace(at, from.size(), to);
  }
  for (const std::string_view ending : {"st ", "nd ", "rd ", "th "}) {
    const auto at = text.find(ending);
    if (at != std::string::npos && at > 0 && is_digit(text[at - 1])) text.erase(at, 2);
  }
  return text;
}

// Takes the pieces of a cell off its front.
class Scanner {
 public:
  explicit Scanner(const std::string& text) : next_(text.c_str()) {
    fields_.tm_year = kNoYear;
    fields_.tm_mday = 1;
  }

  std::string_view rest() const { return next_; }
  bool has_short_year() const { return has_short_year_; }
  const std::tm& fields() const { return fields_; }
  void skip(std::string_view characters) {
    next_ += std::min(rest().find_first_not_of(characters), rest().size());
  }
  void advance(std::size_t count) { next_ += count; }

  // The first of those layouts that fits without cutting a number in two.
  bool take(std::initializer_list<std::string> layouts) {
    static const locale_t kEnglish = newlocale(LC_TIME_MASK, "C", nullptr);
    for (const std::string& layout : layouts) {
      std::tm fields = fields_;
      const char* const end = strptime_l(next_, layout.c_str(), &fields, kEnglish);
      if (end == nullptr || (end > next_ && is_digit(end[-1]) && is_digit(*end))) continue;
      fields_ = fields;
      next_ = end;
      has_short_year_ = has_short_year_ || layout.find("%y") != std::string::npos;
      return true;
    }
    return false;
  }

 private:
  const char* next_;
  std::tm fields_{};
  bool has_short_year_ = false;
};

// The sign between three numbers, the first of which is short; 0 if the text does not begin so.
char sign_of_triple(std::string_view text) {
  const auto first = text.find_first_not_of(kDigits);
  if (first != 1 && first != 2) return 0;
  const auto second = text.find_first_not_of(kDigits, first + 1);
  const bool is_triple =
      second != std::string_view::npos && second > first + 1 && text[second] == text[first];
  return is_triple && std::string_view("/.- ").find(text[first]) != std::string_view::npos ? text[first]
                                                                                           : '\0';
}

void skip_weekday(Scanner& scanner) {
  if (scanner.take({"%a"})) scanner.skip(", ");
}

bool take_date(Scanner& scanner, Order order) {
  const std::string_view text = scanner.rest();
  const std::size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
  if (digits == 8) return scanner.take({"%Y%m%d"});
  if (digits == 10) return scanner.take({"%Y%m%d%H"});
  if (digits == 12) return scanner.take({"%Y%m%d%H%M"});
  if (digits == 14) return scanner.take({"%Y%m%d%H%M%S"});
  if (digits == 4) {
    return scanner.take({"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y %m %d", "%Y:%m:%d", "%Y-%b-%d", "%Y %b %d",
                         "%Y年%m月%d日", "%Y年%m月", "%Y-%m", "%Y/%m", "%Y"});
  }
  if (const char sign = sign_of_triple(text); sign != 0) {
    if (order == Order::ymd) return scanner.take({concat("%y", sign, "%m", sign, "%d")});
    const std::string start =
        order == Order::dmy ? concat("%d", sign, "%m", sign) : concat("%m", sign, "%d", sign);
    return scanner.take({start + "%y", start + "%Y"});
  }
  const bool has_one_number = text.size() > 4 && text.find_first_of(kDigits) == text.size() - 4 &&
                              text.find_first_not_of(kDigits, text.size() - 4) == std::string_view::npos;
  if (has_one_number) return scanner.take({"%b %Y", "%b-%Y", "%b/%Y"});
  // One has its year after the time, as C's asctime writes it.
  return scanner.take({"%d %b %y", "%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%d/%b/%Y", "%d%b%Y", "%b %d %H:%M:%S",
                       "%b %d %y", "%b %d %Y", "%b %d,%Y", "%b-%d-%Y"});
}

bool take_time(Scanner& scanner, bool after_date) {
  const bool after_t = scanner.rest().starts_with('t');
  scanner.skip("t_:, ");
  const std::string_view text = scanner.rest();
  const std::size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
  if (after_t && digits == text.size() && digits == 2) return scanner.take({"%H"});
  if (after_t && digits == 4) return scanner.take({"%H%M"});
  if (after_date && digits == 6) return scanner.take({"%H%M%S"});
  if (scanner.take({"%H:%M:%S", "%H:%M", "%Hh%M", "%I %p"})) return true;
  return after_date && scanner.take({"%H.%M.%S", "%H-%M-%S", "%H.%M"});
}

// The hours that AM or PM add to that one.
int take_half_of_day(Scanner& scanner, int hour) {
  scanner.skip(" ");
  const bool is_morning = scanner.rest().starts_with("am");
  if (hour > 12 || !(is_morning || scanner.rest().starts_with("pm"))) return 0;
  scanner.advance(2);
  return (is_morning ? 0 : 12) - (hour == 12 ? 12 : 0);
}

double take_fraction(Scanner& scanner) {
  const std::string_view text = scanner.rest();
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !is_digit(text[1])) return 0;
  const std::size_t end = std::min(text.find_first_not_of(kDigits, 1), text.size());
  scanner.advance(end);
  return parse_number(concat("0.", text.substr(1, end - 1)));
}

// Z, +02:00, GMT-5, and the zones of RFC 822 and of western Europe. Other names, such as IST, mean several.
void take_zone(Scanner& scanner, Stamp& stamp) {
  static const std::map<std::string_view, int> zones{
      {"utc", 0},  {"gmt", 0},  {"z", 0},    {"est", -5}, {"edt", -4}, {"cst", -6}, {"cdt", -5},
      {"mst", -7}, {"mdt", -6}, {"pst", -8}, {"pdt", -7}, {"bst", 1},  {"cet", 1},  {"cest", 2}};
  const auto take_name = [&] {
    scanner.skip(" ");
    const std::string_view name = scanner.rest().substr(0, scanner.rest().find_first_not_of(kLetters));
    const bool is_zone =
        zones.contains(name) || (name.size() >= 3 && name.size() <= 5 && name.ends_with('t'));
    if (is_zone) scanner.advance(name.size());
    return is_zone ? name : std::string_view();
  };
  const std::string_view name = take_name();
  if (zones.contains(name)) stamp.offset = zones.at(name) * kHour;
  if (scanner.rest().find_first_of("+-") == 0 && scanner.take({"%z"}))
    stamp.offset = scanner.fields().tm_gmtoff;
  stamp.has_unknown_zone = !name.empty() && !stamp.offset;
  if (!stamp.offset) return;
  // A name after an offset only repeats it.
  take_name();
  if (scanner.rest().find_first_of("([") == 0) scanner.advance(scanner.rest().size());
}

// Seconds or milliseconds since 1970.
std::optional<Stamp> read_unix_time(double number) {
  const double seconds = number < 1e11 ? number : number / 1000;
  if (!(seconds >= 0 && seconds < 1e11)) return std::nullopt;
  return Stamp{static_cast<std::int64_t>(seconds), seconds - std::floor(seconds), true, 0};
}

// Unix time from 1973 until it would look like 1900010100, or a spreadsheet's days from 1954 to 2118.
std::optional<Stamp> read_count(double number) {
  constexpr double kSerialOf1970 = 25569;
  if ((number >= 1e8 && number < 1.9e9) || (number >= 1e12 && number < 1e13)) return read_unix_time(number);
  if (!(number >= 2e4 && number < 8e4)) return std::nullopt;
  return Stamp{std::llround((number - kSerialOf1970) * kDay)};
}

// With the date and the time that the scanner has found. Nothing if there is no such day.
std::optional<Stamp> completed(Stamp stamp, const Scanner& scanner, int last_year) {
  if (!scanner.rest().empty() || std::abs(stamp.offset.value_or(0)) > 18 * kHour) return std::nullopt;
  const std::tm& fields = scanner.fields();
  stamp.clock += fields.tm_hour * kHour + fields.tm_min * 60 + fields.tm_sec;
  if (!stamp.has_date) return stamp;
  int year = 1900 + fields.tm_year;
  if (scanner.has_short_year()) {
    stamp.short_year = year % 100;
    year = last_year - (last_year - year % 100) % 100;
  }
  const auto date = std::chrono::year(year) / (fields.tm_mon + 1) / fields.tm_mday;
  // %Y would take the 202 of a year that is cut short. The year 1 is a common placeholder.
  if (!date.ok() || (year < 1000 && date != std::chrono::year(1) / 1 / 1)) return std::nullopt;
  stamp.clock += std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  return stamp;
}

std::optional<Stamp> read_by_layout(const std::string& cell, const Conventions& conventions) {
  if (conventions.layout == "unix") return read_unix_time(parse_number(cell));
  Scanner scanner(cell);
  if (!scanner.take({conventions.layout})) return std::nullopt;
  Stamp stamp{.fraction = take_fraction(scanner), .has_date = scanner.fields().tm_year != kNoYear};
  if (conventions.layout.find("%z") != std::string::npos) stamp.offset = scanner.fields().tm_gmtoff;
  return completed(stamp, scanner, conventions.last_year);
}

}  // namespace

char sign_of_order(const std::string& cell) {
  const std::string text = tidied(cell);
  Scanner scanner(text);
  skip_weekday(scanner);
  return sign_of_triple(scanner.rest());
}

std::optional<Stamp> read_stamp(const std::string& cell, const Conventions& conventions) {
  if (!conventions.layout.empty()) return read_by_layout(cell, conventions);
  const std::string text = tidied(cell);
  if (const auto stamp = read_count(parse_number(text))) return stamp;
  Scanner scanner(text);
  skip_weekday(scanner);
  Stamp stamp{.has_date = take_date(scanner, conventions.order)};
  const bool has_time = take_time(scanner, stamp.has_date);
  if (!stamp.has_date && !has_time) return std::nullopt;
  if (has_time) {
    stamp.fraction = take_fraction(scanner);
    stamp.clock = kHour * take_half_of_day(scanner, scanner.fields().tm_hour);
  }
  if (has_time || text.find(':') != std::string::npos) take_zone(scanner, stamp);
  if (stamp.has_date && scanner.fields().tm_year == kNoYear && !scanner.take({" %Y"})) return std::nullopt;
  return completed(stamp, scanner, conventions.last_year);
}

}  // namespace bary::encoders
