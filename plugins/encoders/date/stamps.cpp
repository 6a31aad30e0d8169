#include "stamps.hpp"

#include <algorithm>
#include <chrono>
#include <clocale>
#include <ctime>

#include <bary/sdk/text.hpp>

namespace bary::encoders {
namespace {

constexpr const char* kDigits = "0123456789";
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
      return true;
    }
    return false;
  }

 private:
  const char* next_;
  std::tm fields_{};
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
  // One has its year after the time, as C's asctime writes it.
  return scanner.take({"%d %b %y", "%d %b %Y", "%d-%b-%y", "%d-%b-%Y", "%d/%b/%Y", "%b %d %H:%M:%S",
                       "%b %d %y", "%b %d %Y", "%b %d,%Y", "%b-%d-%Y", "%b %Y", "%b-%Y"});
}

bool take_time(Scanner& scanner) {
  const std::string_view text = scanner.rest();
  if (std::min(text.find_first_not_of(kDigits), text.size()) == 6) return scanner.take({"%H%M%S"});
  return scanner.take({"%I:%M:%S %p", "%I:%M %p", "%I %p", "%H:%M:%S", "%H:%M"});
}

double take_fraction(Scanner& scanner) {
  const std::string_view text = scanner.rest();
  if (text.size() < 2 || (text[0] != '.' && text[0] != ',') || !is_digit(text[1])) return 0;
  const std::size_t end = std::min(text.find_first_not_of(kDigits, 1), text.size());
  scanner.advance(end);
  return parse_number(concat("0.", text.substr(1, end - 1)));
}

// Z, +02:00, GMT-5, and the zones of RFC 822 and of central Europe.
std::optional<std::int64_t> take_offset(Scanner& scanner) {
  constexpr std::array<std::pair<std::string_view, int>, 13> kZones{{{"utc", 0},
                                                                     {"gmt", 0},
                                                                     {"z", 0},
                                                                     {"est", -5},
                                                                     {"edt", -4},
                                                                     {"cst", -6},
                                                                     {"cdt", -5},
                                                                     {"mst", -7},
                                                                     {"mdt", -6},
                                                                     {"pst", -8},
                                                                     {"pdt", -7},
                                                                     {"cet", 1},
                                                                     {"cest", 2}}};
  std::optional<std::int64_t> offset;
  scanner.skip(" ");
  for (const auto& [name, hours] : kZones) {
    if (offset || !scanner.rest().starts_with(name)) continue;
    scanner.advance(name.size());
    offset = hours * kHour;
  }
  if (scanner.rest().find_first_of("+-") == 0 && scanner.take({"%z"})) offset = scanner.fields().tm_gmtoff;
  // A name after an offset only repeats it.
  scanner.skip(" ");
  if (offset && scanner.rest().find_first_of("([") == 0) scanner.advance(scanner.rest().size());
  if (offset && scanner.rest() == "utc") scanner.advance(3);
  return offset;
}

// Seconds or milliseconds since 1970, from 1973 to 2286.
std::optional<Stamp> read_unix_time(std::string_view text) {
  const double number = parse_number(text);
  const std::size_t digits = std::min(text.find('.'), text.size());
  if (!(number > 0) || digits < 9 || digits == 11 || digits > 13) return std::nullopt;
  const double seconds = digits <= 10 ? number : number / 1000;
  if (seconds < 1e8 || seconds >= 1e10) return std::nullopt;
  return Stamp{static_cast<std::int64_t>(seconds), seconds - std::floor(seconds), true, 0};
}

}  // namespace

bool depends_on_order(const std::string& cell) {
  const std::string text = tidied(cell);
  Scanner scanner(text);
  skip_weekday(scanner);
  return sign_of_triple(scanner.rest()) != 0;
}

std::optional<Stamp> read_stamp(const std::string& cell, Order order) {
  const std::string text = tidied(cell);
  if (const auto stamp = read_unix_time(text)) return stamp;
  Scanner scanner(text);
  skip_weekday(scanner);
  Stamp stamp{.has_date = take_date(scanner, order)};
  scanner.skip("t_:, ");
  const bool has_time = take_time(scanner);
  stamp.fraction = has_time ? take_fraction(scanner) : 0;
  stamp.offset = take_offset(scanner);
  if (stamp.has_date && scanner.fields().tm_year == kNoYear && !scanner.take({"%Y"})) return std::nullopt;
  if (!scanner.rest().empty() || !(stamp.has_date || has_time)) return std::nullopt;

  const std::tm& fields = scanner.fields();
  stamp.clock = fields.tm_hour * kHour + fields.tm_min * 60 + fields.tm_sec;
  if (!stamp.has_date) return stamp;
  const auto date = std::chrono::year(1900 + fields.tm_year) / (fields.tm_mon + 1) / fields.tm_mday;
  if (!date.ok()) return std::nullopt;
  stamp.clock += std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  return stamp;
}

}  // namespace bary::encoders
