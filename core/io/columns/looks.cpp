#include <bary/io/columns/looks.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/text/unicode.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

// With each digit a 9.
std::string shape_of(std::string_view text) {
  std::string shape = lower_case(text);
  std::ranges::replace_if(
      shape, [](char c) { return c >= '0' && c <= '9'; }, '9');
  return shape;
}

// The mean of measure(text) over the cells that are not missing.
template <class Measure>
double mean_over_cells(const Profile& profile, Measure measure) {
  double sum = 0;
  double cells = 0;
  for (const auto& [text, count] : profile.values) {
    if (sdk::is_missing(text) || is_no_date(text)) continue;
    sum += static_cast<double>(count) * measure(text);
    cells += static_cast<double>(count);
  }
  return cells > 0 ? sum / cells : 0;
}

// Three numbers of which two could be a day and a month.
bool is_numeric_date(std::string_view cell, std::string_view shape) {
  const auto fields = split(cell.substr(0, shape.find_first_not_of("9-/.")), "-/.");
  if (fields.size() != 3 || fields[1].size() > 2) return false;
  const auto could_be = [](std::string_view a, std::string_view b) {
    const auto [less, more] = std::minmax({to_number(a), to_number(b)});
    return a.size() <= 2 && b.size() <= 2 && less <= 12 && more <= 31;
  };
  const bool is_version = shape.starts_with("9.") && fields[2].size() == 2;
  const bool year_last = (fields[2].size() == 2 || fields[2].size() == 4) && !is_version;
  const bool year_first = fields[0].size() == 4 || (fields[0].size() == 2 && fields[2].size() == 2);
  return (year_last && could_be(fields[0], fields[1])) || (year_first && could_be(fields[1], fields[2]));
}

bool is_time_of_day(std::string_view cell) {
  return is_time(cell) && to_number(cell.substr(0, cell.find(':'))) < 24 &&
         shape_of(cell).find_first_not_of("9:. apmz+") == std::string::npos;
}

bool is_year_and_month(std::string_view cell) {
  const std::string shape = shape_of(cell);
  return (shape == "9999-99" || shape == "9999/99") && to_number(cell.substr(5)) <= 12 &&
         (cell.starts_with("19") || cell.starts_with("20"));
}

// The items of the form name:number in a cell that has no others.
double count_pairs(std::string_view cell) {
  const auto items = split(cell, " ,;|");
  const auto is_pair = [](std::string_view item) {
    const auto colon = item.rfind(':');
    return colon != std::string_view::npos && colon > 0 && !std::isnan(to_number(item.substr(colon + 1)));
  };
  return std::ranges::all_of(items, is_pair) ? static_cast<double>(items.size()) : 0;
}

}  // namespace

bool is_date(std::string_view cell) {
  constexpr std::size_t kLongest = 48;
  constexpr std::string_view kMonths =
      "jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august "
      "september october november december";
  if (cell.size() > kLongest) return false;
  const std::string shape = shape_of(cell);
  if (is_numeric_date(cell, shape) || shape.starts_with("9999年9") || shape.starts_with("99999999t99") ||
      shape.starts_with("9999:99:99 "))
    return true;
  if (shape.size() >= 9 && shape.starts_with("99") && shape.substr(5, 4) == "9999" &&
      is_among(shape.substr(2, 3), kMonths))
    return true;
  const auto pieces = split(shape, " ,-./");
  const auto is_month = [&](std::string_view piece) { return is_among(piece, kMonths); };
  const auto is_number = [](std::string_view piece) { return piece.starts_with('9'); };
  return std::ranges::count_if(pieces, is_number) >= 2 && std::ranges::any_of(pieces, is_month);
}

bool is_time(std::string_view cell) {
  const std::string shape = shape_of(cell.substr(0, 5));
  return shape.starts_with("9:99") || shape.starts_with("99:99");
}

bool is_nearly_all(const Profile& profile, const std::function<bool(const std::string&)>& test) {
  return mean_over_cells(profile, [&](const std::string& text) { return test(text) ? 1 : 0; }) > 0.9;
}

double novelty(const Profile& profile) {
  return mean_over_cells(profile,
                         [&](const std::string& text) { return profile.values.at(text) == 1 ? 1 : 0; });
}

// A date has words for its weekday, its month and its zone at most.
bool looks_like_dates(const Profile& profile) {
  if (is_nearly_all(profile, is_date)) return mean_over_cells(profile, count_words) <= 4;
  const auto all_are = [&](bool (*test)(std::string_view)) {
    const auto passes = [&](const auto& value) { return sdk::is_missing(value.first) || test(value.first); };
    return profile.values.size() > kFewTimes && std::ranges::all_of(profile.values, passes);
  };
  return all_are(is_time_of_day) || all_are(is_year_and_month);
}

// Pairs, or tags between bars in so many combinations that new rows will have new ones.
bool looks_like_bags(const Profile& profile) {
  const auto count_tags = [](const std::string& text) {
    return static_cast<double>(split(text, "|").size());
  };
  if (mean_over_cells(profile, count_tags) >= 1.5 && novelty(profile) >= 0.1 &&
      mean_over_cells(profile, count_words) < 4)
    return true;
  return is_nearly_all(profile, [](const std::string& text) { return count_pairs(text) > 0; }) &&
         mean_over_cells(profile, count_pairs) >= 1.5 && !is_nearly_all(profile, is_time);
}

bool looks_like_pictures(const Profile& profile) {
  return is_nearly_all(profile, [](const std::string& text) { return is_picture_extension(text); });
}

// Phrases that new rows will not repeat, or many whole sentences. Names are short, and have capitals.
bool looks_like_text(const Profile& profile) {
  constexpr std::size_t kFewSentences = 20;
  const double words = mean_over_cells(profile, count_words);
  if (looks_like_pictures(profile)) return false;
  const auto has_small_word = [](const std::string& text) {
    const auto begins_small = [](std::string_view word) { return word[0] >= 'a' && word[0] <= 'z'; };
    const bool is_unspaced = text.find(' ') == std::string::npos;
    return is_unspaced || std::ranges::any_of(split(text, " "), begins_small) ? 1 : 0;
  };
  const double fewest = mean_over_cells(profile, has_small_word) > 0.5 ? 1.8 : 2.5;
  return (words >= fewest && novelty(profile) >= 0.1) ||
         (words >= 4 && profile.values.size() > kFewSentences);
}

bool has_words(const Profile& profile) { return mean_over_cells(profile, count_words) > 0.9; }

}  // namespace bary::io
