#include <bary/io/columns/kinds.hpp>
#include <bary/io/columns/looks.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

using Said = Candidate::Said;
using sdk::Decimal;

constexpr std::size_t kFewValues = 20;

// ---- Names, which count only together with the values ----

std::string_view name_of(const Candidate& column) {
  return column.heading->names.empty() ? std::string_view() : column.heading->names[column.position];
}

bool is_named_key(const Candidate& column) {
  return !column.heading->names.empty() &&
         (names_identifier(name_of(column)) || names_index(name_of(column)));
}

// An index may also be one of prices, so these must show that they count.
bool is_named_counter(const Candidate& column) {
  constexpr std::string_view kCounters = "index idx row rownum no no. nr nr. s.no sno obs seq serial record";
  return is_among(name_of(column), kCounters) || is_among(last_word(name_of(column)), "no nr");
}

// ---- Values ----

bool never_repeats(const Profile& profile) {
  return profile.values.size() >= std::clamp<std::size_t>(profile.cells(), 2, Profile::kMostValues);
}

bool seldom_repeats(const Profile& profile) {
  if (profile.untold > profile.cells() / 100) return true;
  // Thousands of values are categories as soon as a quarter of the rows share theirs.
  const bool are_many = profile.values.size() > Column::kPlainCategories;
  return profile.values.size() > std::max(profile.cells() / 2, kFewValues) &&
         (!are_many || novelty(profile) > 0.75);
}

// The kg of "12.5 kg", the days of "3 days 01:00" and the USD of "USD 12"; empty if it is no quantity.
std::string_view unit_of(std::string_view cell) {
  constexpr std::string_view kCurrencies =
      "usd eur gbp chf jpy cny inr cad aud sek nok dkk pln brl rs rs. kr r$ us$";
  const std::string_view front = trim(cell.substr(0, cell.find_first_of("-0123456789")));
  if (is_among(front, kCurrencies) && sdk::is_numeral(trim(cell.substr(front.size())))) return front;
  const std::size_t end = cell.find_first_not_of("0123456789.,+- ");
  if (is_time(cell)) return "";
  if (end == std::string_view::npos || !sdk::is_numeral(cell.substr(0, end))) return "";
  return cell.substr(end).starts_with("days ") ? "days" : cell.substr(end);
}

// As a laboratory writes <0.1 for what it cannot measure.
bool is_bound(std::string_view cell) {
  return cell.find_first_of("<>") == 0 &&
         sdk::is_numeral(trim(cell.substr(std::min(cell.find_first_not_of("<>="), cell.size()))));
}

bool counts_rows(const Candidate& column, bool sorted) {
  constexpr std::size_t kNoCoincidence = 8;
  const Profile& profile = column.profile;
  if (profile.numbers < profile.cells() || profile.by_point.fractions > 0 || profile.pairs == 0) return false;
  // An index begins again where frames or files were joined.
  const bool begins_again = names_index(name_of(column)) && 4 * profile.steps >= 3 * profile.pairs;
  if (is_named_key(column)) return never_repeats(profile) || begins_again;
  const double span = profile.by_point.most() - profile.by_point.least();
  if (is_named_counter(column))
    return profile.rises == profile.pairs || (never_repeats(profile) && span < 2.0 * profile.numbers);
  const bool counts = profile.rises == profile.pairs && 10 * profile.steps >= 9 * profile.pairs &&
                      profile.numbers >= kNoCoincidence;
  const bool from_start = profile.by_point.least() == 0 || profile.by_point.least() == 1;
  const std::string_view name = name_of(column);
  if (!counts || !(from_start || sorted)) return false;
  if (name == "X" || name.starts_with("X."))
    return column.position < 3;  // R adds one each time that it saves
  if (column.position > 0) return false;
  if (name.empty()) return column.heading->has_lines;
  // Under another name it may be a dose or a time. If it tells where each class begins, that matters.
  const bool is_quantity =
      name.size() == 1 || column.type() != Declared::nothing ||
      is_among(last_word(name), "time step day week month year hour period epoch age size");
  if (!sorted || is_quantity) return false;
  throw InputError(concat(column.heading->source, ": ", column.title(),
                          " counts the rows, which are sorted by class; ",
                          "name it in --ignore if it is a counter, or in --numeric if it is an input"));
}

bool is_nominal(const Candidate& column) {
  return column.said == Said::categorical ||
         (column.said == Said::nothing && column.type() == Declared::nominal);
}

Tally commonest(const Tally& counts, std::size_t most) {
  std::vector<std::pair<std::string, std::size_t>> values(counts.begin(), counts.end());
  std::ranges::stable_sort(values, std::greater(), [](const auto& value) { return value.second; });
  values.resize(std::min(values.size(), most));
  return {values.begin(), values.end()};
}

// Without an extreme such as −9999, which would make every filled gap a wild cell too.
double tame_mean(const Profile::Extent& extent, double mass) {
  constexpr double kWildGap = 100;  // in ranges of the others
  const double range = extent.top.next + extent.bottom.next;
  double sum = extent.sum;
  for (const auto& [peak, sign] : {std::pair(extent.top, 1), {extent.bottom, -1}}) {
    if (!(range > 0) || peak.value - peak.next <= kWildGap * range || 3 * peak.mass > mass) continue;
    sum -= sign * peak.value * peak.mass;
    mass -= peak.mass;
  }
  return mass > 0 ? sum / mass : 0;
}

Column with_numbers(const Candidate& column, Decimal mark) {
  const Profile::Extent& extent = column.profile.under(mark);
  return {.position = column.position,
          .fill = tame_mean(extent, column.profile.mass),
          .decimal = mark,
          .whole = extent.fractions == 0,
          .largest = std::max({-extent.least(), extent.most(), 0.0})};
}

}  // namespace

Scrutiny Candidate::first_scrutiny() const {
  const bool may_be_words = is_nominal(*this) || type() == Declared::text || said == Said::encoded;
  return may_be_words || is_named_key(*this) || is_named_counter(*this) ? Scrutiny::values
                                                                        : Scrutiny::numbers;
}

Decimal decimal_of(const Candidate& column, const FileMarks& file) {
  const Profile& profile = column.profile;
  const auto& [text, place] = profile.first_ambiguous;
  if (file.given != Decimal::unknown) return file.given;
  if (file.mixed && !text.empty()) throw not_a_number(place, column.title(), text, "");
  if ((profile.points > 0) != (profile.commas > 0))
    return profile.points > 0 ? Decimal::point : Decimal::comma;
  if (profile.points == 0 && file.points != file.commas) return file.points ? Decimal::point : Decimal::comma;
  if (text.empty()) return profile.commas > profile.points ? Decimal::comma : Decimal::point;
  if (text.find(',') != std::string::npos) {
    if (file.semicolons && !file.points) return Decimal::comma;
  } else if (profile.commas == 0 && (file.points || (!file.semicolons && profile.hundreds == 0))) {
    return Decimal::point;
  }
  throw not_a_number(place, column.title(), text, "");
}

bool holds_numbers(const Candidate& column) {
  const Profile& profile = column.profile;
  if (is_nominal(column)) return false;
  const bool must = column.said == Said::numeric || column.type() == Declared::number;
  const auto is_plain = [](const auto& value) {
    return value.first.empty() || !std::isnan(to_number(value.first));
  };
  // Text of plain digits was made text on purpose. With NA or a $ in it, a parser merely gave up.
  if (!must && column.type() == Declared::text && !seldom_repeats(profile) &&
      std::ranges::all_of(profile.values, is_plain))
    return false;
  if (profile.words == 0) return must || profile.numbers > 0;

  const std::string& word = profile.first_word.text;
  const auto is_word = [](const auto& value) {
    return !sdk::is_missing(value.first) && !sdk::is_numeral(value.first);
  };
  const auto different_words = static_cast<std::size_t>(std::ranges::count_if(profile.values, is_word));
  const bool many = profile.values.size() > kFewValues + different_words;
  const bool words_recur =
      different_words <= 2 || (different_words <= kFewValues && 3 * different_words <= profile.words);
  const bool coded = words_recur && profile.numbers > 0 && (many || lower_case(word).ends_with("inf"));
  const bool measured = many && profile.by_point.fractions > 0;
  const bool good_share = profile.words >= profile.numbers ||
                          (profile.words >= 3 && (measured ? 2 : 10) * profile.words >= profile.numbers);
  const auto has_same_unit = [&](const std::string& text) { return unit_of(text) == unit_of(word); };
  const bool quantities = !unit_of(word).empty() && profile.values.size() > kFewValues &&
                          !is_named_key(column) && is_nearly_all(profile, has_same_unit);
  const bool censored = is_bound(word) && profile.values.size() > kFewValues && profile.numbers > 0;
  if (good_share && !coded && !quantities && !censored && !must) return false;
  throw not_a_number(profile.first_word.place, column.title(), word,
                     "; or name the column in --categorical or --ignore, or the line in --skip-lines");
}

std::string usual_encoder(const Candidate& column, bool last_resort) {
  const Profile& profile = column.profile;
  if (column.said == Said::text) return "text";
  if (column.said == Said::date) return "date";
  if (column.said == Said::pictures) return "pixels";
  const bool must = column.said == Said::encoded;
  if (!must && (column.said != Said::nothing || is_nominal(column))) return "";
  if (!must && profile.numbers + profile.words == 0) return "";
  if (column.type() == Declared::date) return "date";
  if (profile.words > profile.numbers) {
    if (looks_like_dates(profile)) return "date";
    if (looks_like_bags(profile)) return "bag";
    if ((must || last_resort) && looks_like_pictures(profile)) return "pixels";
    if (looks_like_text(profile) && !is_named_key(column)) return "text";
    if (last_resort && !is_named_key(column) && has_words(profile)) return "text";
  }
  return must ? "text" : "";
}

std::string_view why_left_out(const Candidate& column, bool sorted, bool alone) {
  const Profile& profile = column.profile;
  if (column.said != Said::nothing || is_nominal(column)) return "";
  if (profile.numbers + profile.words == 0 && profile.values.size() < 2) return "empty";
  const bool are_words = profile.words > profile.numbers;
  if (column.type() == Declared::date || (are_words && looks_like_dates(profile))) return "dates";
  if (are_words && profile.values.size() > kFewTimes && is_nearly_all(profile, is_time)) return "durations";
  if (holds_numbers(column))
    return (!alone || is_named_key(column)) && counts_rows(column, sorted) ? "numbers the rows" : "";
  const bool is_key = (is_named_key(column) || is_named_counter(column)) && never_repeats(profile);
  if (!is_key && !seldom_repeats(profile)) return "";
  return looks_like_pictures(profile) ? "files, which --pictures reads" : "identifiers";
}

// Rankings, lists and paths need not repeat either, nor need short labels in a small file.
bool identifies_rows(const Candidate& column) {
  constexpr std::size_t kLongCode = 8;
  const Profile& profile = column.profile;
  if (column.said != Said::nothing || is_nominal(column)) return false;
  if (column.type() == Declared::date || (profile.words > profile.numbers && is_nearly_all(profile, is_date)))
    return true;
  if (profile.words == 0)
    return (is_named_key(column) || is_named_counter(column)) && counts_rows(column, false);
  if (!never_repeats(profile)) return false;
  Tally tokens;
  for (const auto& [text, count] : profile.values) {
    for (const std::string_view token : split(text, " /")) ++tokens[std::string(token)];
  }
  const auto is_code = [&](const std::string& text) {
    const auto is_unique = [&](std::string_view token) { return tokens.at(std::string(token)) == 1; };
    return text.find_first_of(">=|,;") == std::string::npos &&
           std::ranges::any_of(split(text, " /"), is_unique) &&
           (!name_of(column).empty() || text.size() >= kLongCode);
  };
  return is_named_key(column) || (seldom_repeats(profile) && is_nearly_all(profile, is_code));
}

Column as_feature(const Candidate& column, const FileMarks& file, bool blocks) {
  if (holds_numbers(column)) {
    Column numbers = with_numbers(column, decimal_of(column, file));
    numbers.has_gaps = blocks && column.profile.missing > 0;
    return numbers;
  }
  Column feature{.position = column.position,
                 .kind = is_nominal(column) ? Column::Kind::nominal : Column::Kind::words};
  feature.spelling = spelling_of_names(column.profile.values);
  // A declared value is as written, and --categorical keeps case.
  const bool declared = column.type() == Declared::nominal || column.type() == Declared::text;
  if (feature.spelling == Spelling::whole ? declared : is_nominal(column))
    feature.spelling = Spelling::written;
  const std::size_t most = blocks ? Profile::kMostValues : Column::kPlainCategories;
  for (const auto& [value, count] : commonest(merged(column.profile.values, feature.spelling), most))
    feature.categories.push_back(value);
  return feature;
}

// Only the space knows whether it wants a number or a label, so a target is given as both.
Column as_target(const Candidate& column, const FileMarks& file) {
  const Profile& profile = column.profile;
  const bool may_be_list = profile.first_ambiguous.text.find(',') != std::string::npos && !file.semicolons &&
                           !file.points && !file.commas && file.given == Decimal::unknown;
  const bool numbers = profile.numbers > profile.words;
  Column target = with_numbers(column, numbers && !may_be_list ? decimal_of(column, file) : Decimal::unknown);
  if (is_nominal(column) || (column.type() == Declared::text && column.said != Said::numeric)) {
    target.kind = Column::Kind::nominal;
  } else if (!numbers && column.type() != Declared::number) {
    target.kind = Column::Kind::words;
  } else if (profile.words == 0 && profile.by_point.fractions == 0) {
    target.spelling = Spelling::whole;
  }
  return target;
}

}  // namespace bary::io
