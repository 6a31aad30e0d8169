#include <bary/io/columns/names.hpp>
#include <bary/io/formats/header.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

constexpr std::string_view kUnknownWords =
    "unknown unk missing undefined n.a. n.d. nd nil tbd tba pending error";
constexpr std::string_view kTargetNames = "class classes label labels output tag tags target targets";
constexpr std::string_view kUnitWords =
    "unit units m cm mm km ft in mi g mg kg t lb lbs l ml s ms sec min h hr d yr seconds minutes hours days "
    "weeks "
    "months years usd eur gbp chf jpy dollars euros count percent pct ppm deg degrees rad c f k v a w kw kwh "
    "hz "
    "pa hpa bar db bpm mmhg mph kph meters metres points text number string";

bool is_unit(const std::string& cell) {
  constexpr std::array<std::string_view, 9> kSigns{"$", "€", "£", "%", "°", "²", "³", "µ", "/"};
  const auto occurs = [&](std::string_view sign) { return cell.find(sign) != std::string::npos; };
  return cell.find_first_of("([") == 0 || std::ranges::any_of(kSigns, occurs) || is_among(cell, kUnitWords);
}

// What the cells of a record are, beside the columns below them.
struct Contrast {
  Contrast(const Record& record, std::span<const Record> below, const OpenFile& file) {
    const std::vector<std::string> codes = file.options.missing.value_or(Record());
    for (std::size_t j = 0; j < record.size(); ++j) {
      const std::string& cell = record[j];
      if (const double x = sdk::Numeral(cell).under(sdk::Decimal::point); !std::isnan(x)) {
        rising = rising && (numbers.empty() || x > numbers.back());
        numbers.push_back(x);
      } else if (may_be_name(cell) && std::ranges::count(codes, cell) == 0) {
        ++words;
        known += file.expected.words.contains(cell) ? 1 : 0;
      } else {
        unknowns += cell.empty() || cell == "-" ? 0 : 1;
        continue;
      }
      if (!below.empty() && j < below[0].size()) compare(cell, below, j, file.expected);
    }
  }

  void compare(const std::string& cell, std::span<const Record> below, std::size_t j,
               const Expectation& expected) {
    std::vector<double> column;
    std::size_t others = 0;
    bool recurs = false;
    std::set<std::string_view> values;
    for (const Record& row : below) {
      const double x = sdk::Numeral(row[j]).under(sdk::Decimal::point);
      if (!std::isnan(x)) column.push_back(x);
      others += std::isnan(x) && !sdk::is_missing(row[j]) ? 1 : 0;
      recurs = recurs || row[j] == cell;
      if (3 * values.size() <= below.size()) values.insert(row[j]);
      over_known = over_known || expected.words.contains(row[j]);
      over_fractions = over_fractions || x > std::floor(x);
    }
    if (!sdk::is_numeral(cell)) {
      const bool over_number = column.size() > others;
      over_numbers += over_number ? 1 : 0;
      units += is_unit(cell) ? 1 : 0;
      recurring += recurs ? 1 : 0;
      last_is_stranger = !recurs && 3 * values.size() <= below.size();
      strangers += last_is_stranger ? 1 : 0;
      in_text += !over_number && !is_unit(cell) ? 1 : 0;
    } else if (column.size() >= 3) {
      const auto [least, most] = std::ranges::minmax(column);
      const double x = numbers.back();
      outliers += std::max(least - x, x - most) > most - least && x == std::floor(x) ? 1 : 0;
    }
  }

  // As years or wavelengths that name columns do.
  bool is_series() const { return numbers.size() >= 2 && rising && 2 * outliers > numbers.size(); }
  // As pandas names the columns that have no names.
  bool counts_from(double start) const {
    for (std::size_t k = 0; k < numbers.size(); ++k) {
      if (numbers[k] != start + static_cast<double>(k)) return false;
    }
    return !numbers.empty() && recurring == 0;
  }

  std::vector<double> numbers;
  bool rising = true;
  std::size_t outliers = 0;  // whole numbers far from their column
  std::size_t unknowns = 0;
  std::size_t words = 0;
  // Of the words.
  std::size_t over_numbers = 0;
  std::size_t units = 0;
  std::size_t in_text = 0;  // neither of those
  std::size_t recurring = 0;
  std::size_t strangers = 0;  // to a column of few values
  bool last_is_stranger = false;
  std::size_t known = 0;  // as categories of training
  // Of the columns below.
  bool over_known = false;
  bool over_fractions = false;
};

bool has_number(const Record& record) {
  return std::ranges::any_of(record, [](const std::string& cell) {
    return !std::isnan(sdk::Numeral(cell).under(sdk::Decimal::point));
  });
}

// In their first column, as the index of pandas does.
bool counts_rows_from_zero(std::span<const Record> rows) {
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i][0] != concat(i)) return false;
  }
  return rows.size() > 1;
}

// Without the names of training it is a row, unless it cannot be one.
Standing judge_for_model(const Contrast& top) {
  constexpr std::size_t kNoCoincidence = 5;
  const std::size_t count = top.numbers.size();
  if (top.counts_from(0) && (count >= kNoCoincidence || (count >= 3 && top.over_fractions)))
    return Standing::header;
  const bool all_names = top.words > 0 && count == 0 && top.known == 0;
  const bool unlike_rows = top.over_numbers > 0 || (top.over_known && top.words > 1 && top.unknowns == 0);
  return all_names && unlike_rows ? Standing::header : Standing::row;
}

}  // namespace

bool may_be_name(const std::string& cell) {
  return !sdk::is_missing(cell) && !sdk::is_numeral(cell) && !is_among(cell, kUnknownWords);
}

bool has_expected_names(const Record& record, const Expectation& expected) {
  if (expected.names.empty()) return false;
  if (!expected.lone_input.empty() && std::ranges::count(record, expected.lone_input) > 0) return true;
  if (record.size() <= expected.names.size() &&
      record.size() + 1 >= std::min<std::size_t>(expected.names.size(), 4) &&
      std::equal(record.begin(), record.end(), expected.names.begin()))
    return true;
  const Names names(record);
  std::size_t known = 0;
  bool any_word = false;
  for (const std::string& name : expected.names) {
    if (name.empty() || !names.has(name)) continue;
    ++known;
    any_word = any_word || !sdk::is_numeral(name);
  }
  const std::size_t filled = record.size() - std::ranges::count(record, "");
  return any_word && 2 * known > std::min(filled, expected.names.size());
}

Standing judge_header(const Record& first, std::span<const Record> below, const OpenFile& file) {
  if (file.options.header) return *file.options.header ? Standing::header : Standing::row;
  if (has_expected_names(first, file.expected)) return Standing::header;
  const Contrast top(first, below, file);
  if (top.counts_from(0) && first[0].empty() && counts_rows_from_zero(below)) return Standing::header;
  if (file.expected.trained) return judge_for_model(top);
  const std::size_t count = top.numbers.size();
  if (top.counts_from(0) && count >= 3) return Standing::header;
  if (top.over_numbers > 0) {
    const bool names =
        count < top.words || top.is_series() || (count >= 3 && top.counts_from(top.numbers[0]));
    return names || top.outliers == count ? Standing::header : Standing::doubtful;
  }
  if (top.words > 0 && top.recurring == 0 && top.is_series()) return Standing::header;
  if (top.counts_from(0) && top.words == 0) return Standing::likely_row;
  // A name may also be a value, as the column `smoker` has smokers. A row may have rare values, but seldom a
  // label that no other has.
  if (count == 0 && top.recurring > 0) {
    if (top.strangers > top.recurring) return top.last_is_stranger ? Standing::header : Standing::doubtful;
    if (top.strangers == top.recurring && top.last_is_stranger) return Standing::doubtful;
  }
  if (count > 0 || top.words == 0 || top.recurring > 0 || top.unknowns > 1) return Standing::row;
  // A sentence may be a question of a survey, or the first text.
  const auto is_sentence = [](const std::string& cell) { return std::ranges::count(cell, ' ') >= 4; };
  const bool has_texts =
      !below.empty() && std::ranges::any_of(first, is_sentence) && std::ranges::any_of(below[0], is_sentence);
  if (has_texts && !top.last_is_stranger && !is_among(first.back(), kTargetNames) && !file.expected.targets)
    return Standing::doubtful;
  return file.expected.targets && is_among(first.back(), kTargetNames) ? Standing::header
                                                                       : Standing::likely_header;
}

// One stray word is a mistake, unless it is a unit. For a model so are several, unless training had such a
// row.
bool is_second_header(const Record& record, std::span<const Record> below, const OpenFile& file) {
  if (has_number(record)) return false;
  const Contrast second(record, below, file);
  if (second.over_numbers == 0 || second.known > 0) return false;
  const auto is_spoilt_number = [](const std::string& cell) {
    return (cell.find_first_of("#<>0123456789") == 0 && cell.size() > 1 && !cell.starts_with("1/")) ||
           is_among(cell, "inf -inf infinity");
  };
  if (std::ranges::any_of(record, is_spoilt_number)) return false;
  if (file.expected.second_header && second.over_numbers >= 2) return true;
  if (second.in_text > 0) return second.recurring == 0 && 2 * second.units >= second.words;
  return second.units > 0 || (second.over_numbers >= 2 && !file.expected.trained);
}

bool names_every_column(const Record& record, std::span<const Record> below,
                        std::span<const std::size_t> columns, const OpenFile& file) {
  if (has_number(record)) return false;
  const Contrast second(record, below, file);
  std::set<std::string> distinct;
  for (const std::size_t j : columns) distinct.insert(record[j]);
  const bool all_words = second.words + 1 >= columns.size() && second.unknowns == 0;
  // Single letters are as often names as units.
  const auto is_plain_unit = [](const std::string& cell) { return cell.size() > 1 && is_unit(cell); };
  const bool has_units = std::cmp_greater(3 * std::ranges::count_if(record, is_plain_unit), second.words);
  return all_words && distinct.size() == columns.size() && !record[columns.back()].empty() &&
         second.over_numbers >= 2 && second.recurring == 0 && !has_units;
}

}  // namespace bary::io
