#include "dialect.hpp"

#include <map>

#include <bary/io/columns.hpp>
#include <bary/io/records.hpp>

namespace bary::io {
namespace {

// The first records, as one delimiter would split them.
struct Reading {
  Reading(std::string_view text, char delimiter) : delimiter(delimiter) {
    constexpr std::size_t kRecords = 100;
    std::map<std::size_t, std::size_t> counts;
    RecordReader reader(text, delimiter);
    std::size_t cells = 0;
    for (Record record; records.size() < kRecords && cells < kMostColumns && reader.next(record);) {
      if (is_blank(record)) continue;
      cells += record.size();
      records.push_back(record);
      if (record.size() < 2 || ++counts[record.size()] <= agreeing) continue;
      width = record.size();
      agreeing = counts[width];
    }
  }

  bool splits_most() const { return 2 * agreeing >= records.size() && agreeing > 0; }
  bool has_numbers() const {
    return std::any_of(records.begin(), records.end(), [](const Record& record) {
      return std::all_of(record.begin(), record.end(), is_number);
    });
  }

  char delimiter;
  std::vector<Record> records;
  std::size_t width = 1;
  std::size_t agreeing = 0;  // records of that width
};

// Of equally regular delimiters the rarer wins, since commas also occur in numbers and blanks in words.
Reading best_reading(std::string_view text, const TableOptions& options) {
  if (options.format == Format::tsv) return {text, '\t'};
  if (options.format == Format::text) return {text, kBlanks};
  Reading best(text, '\t');
  for (const char delimiter : {';', ',', '|'}) {
    if (Reading next(text, delimiter); next.agreeing > best.agreeing) best = std::move(next);
  }
  if (best.splits_most()) return best;
  Reading blanks(text, kBlanks);
  const bool words = options.spaces_may_be_text && !blanks.has_numbers();
  return blanks.splits_most() && !words && options.format != Format::csv ? blanks
                                                                         : Reading(text, kNoDelimiter);
}

// Those that hold anything: a spreadsheet may save any number of empty ones on either side.
std::vector<std::size_t> used_columns(const Reading& reading) {
  std::vector<std::size_t> used;
  for (std::size_t j = 0; j < reading.width; ++j) {
    const auto fills = [&](const Record& record) {
      return record.size() == reading.width && !record[j].empty();
    };
    if (std::ranges::any_of(reading.records, fills)) used.push_back(j);
  }
  return used;
}

// A line above the table is a comment, or begins with words and fills few of the columns in use.
bool is_title(const Record& record, const Reading& reading, std::span<const std::size_t> used) {
  if (record[0].starts_with('#'))
    return record.size() != reading.width + (record[0] == "#" && reading.delimiter == kBlanks);
  const auto is_filled = [](const std::string& cell) { return !cell.empty(); };
  const auto first = std::ranges::find_if(record, is_filled);
  if (used.size() < 2 || std::cmp_greater(first - record.begin(), used.front()) || is_number(*first))
    return false;
  if (reading.delimiter == kBlanks)
    return record.size() != reading.width && record.size() + 1 != reading.width;
  const auto filled = static_cast<std::size_t>(std::ranges::count_if(record, is_filled));
  return filled == 1 || 2 * filled <= used.size();
}

// All that stands above a row of names is titles, if that is the first record of the table's width.
std::size_t count_titles(const Reading& reading, std::span<const std::size_t> used) {
  const std::vector<Record>& records = reading.records;
  std::size_t top = 0;
  while (top < records.size() && records[top].size() != reading.width) ++top;
  const auto is_word = [](const std::string& cell) { return !is_missing(cell) && !is_number(cell); };
  const bool names = top + 1 < records.size() && used.size() > 1 &&
                     std::cmp_equal(std::ranges::count_if(records[top], is_word), used.size()) &&
                     std::ranges::any_of(records[top + 1], is_number);
  std::size_t titles = names ? top : 0;
  while (titles + 1 < records.size() && is_title(records[titles], reading, used)) ++titles;
  return titles;
}

// A column has the mark that its own cells prove, or else the one that all the others agree on. Without
// either, semicolons come from a place that writes decimal commas.
std::vector<Mark> marks_of(const Reading& reading) {
  std::vector<Mark> marks(reading.width);
  std::vector<bool> has_commas(reading.width);
  for (const Record& record : reading.records) {
    for (std::size_t j = 0; j < std::min(record.size(), marks.size()); ++j) {
      if (marks[j] != Mark::point && record[j].find_first_of(",.") != std::string::npos) {
        if (const Mark shown = mark_shown_by(record[j]); shown != Mark::unknown) marks[j] = shown;
        if (record[j].find(',') != std::string::npos && is_number(record[j])) has_commas[j] = true;
      }
    }
  }
  const bool points = std::ranges::count(marks, Mark::point) > 0;
  const bool commas = std::ranges::count(marks, Mark::comma) > 0;
  for (std::size_t j = 0; j < marks.size(); ++j) {
    if (marks[j] != Mark::unknown) continue;
    if (points != commas) marks[j] = points ? Mark::point : Mark::comma;
    if (!points && has_commas[j] && reading.delimiter == ';') marks[j] = Mark::comma;
  }
  return marks;
}

// Whether most cells of that column are numbers.
bool is_numeric(std::span<const Record> records, std::size_t column) {
  std::size_t numbers = 0;
  std::size_t present = 0;
  for (const Record& record : records) {
    numbers += is_number(record[column]);
    present += !is_missing(record[column]);
  }
  return 2 * numbers > present;
}

}  // namespace

bool is_blank(const Record& record) {
  if (record.size() == 1 && record[0].starts_with("```")) return true;
  return std::ranges::all_of(record, [](const std::string& cell) {
    return cell.empty() || (cell.size() >= 3 && cell.find_first_not_of("-=:+") == std::string::npos);
  });
}

// One stray word is a mistake, and not a unit, unless it is in brackets.
bool is_second_header(const Record& first, std::span<const Record> below) {
  std::size_t over_numbers = 0;
  for (std::size_t j = 0; j < first.size(); ++j) {
    if (is_number(first[j])) return false;
    if (!is_missing(first[j]) && is_numeric(below, j))
      over_numbers += first[j].find_first_of("([") == 0 ? 2 : 1;
  }
  return over_numbers >= 2;
}

Dialect Dialect::detect(std::string_view text, const TableOptions& options) {
  const Reading reading = best_reading(text, options);
  const std::vector<std::size_t> used = used_columns(reading);
  Dialect dialect{reading.delimiter, reading.width, 0, marks_of(reading)};
  // Rows that R has named, in quotes from "1" on, end with an empty cell instead.
  dialect.ends_with_delimiter = !used.empty() && used.back() + 1 < reading.width &&
                                !text.substr(text.find('\n') + 1).starts_with("\"1\"");
  if (options.header != false) dialect.titles = count_titles(reading, used);
  return dialect;
}

bool is_header(const Record& first, std::span<const Record> below, std::size_t rows,
               const TableOptions& options) {
  if (options.header) return *options.header;
  if (options.expected_rows == rows || options.expected_rows == rows + 1)
    return options.expected_rows == rows;
  std::size_t known = 0;
  const Names names(options.expected_names.empty() && options.naming_cells.empty() ? Record() : first);
  for (const std::string& name : options.expected_names) known += names.has(name);
  if (2 * known > std::min(first.size(), options.expected_names.size())) return true;

  std::size_t over_numbers = 0;  // words above a column of numbers
  std::size_t numbers = 0;
  std::size_t recurring = 0;  // words that their column repeats
  bool counting = first.size() > 2;
  for (std::size_t j = 0; j < first.size(); ++j) {
    const bool indexed = first[0].empty();
    counting = counting && (first[j] == concat(j - indexed) || (j == 0 && indexed));
    if (is_missing(first[j])) continue;
    const bool word = !is_number(first[j]);
    numbers += !word;
    over_numbers += word && is_numeric(below, j);
    recurring +=
        word && std::ranges::any_of(below, [&](const Record& record) { return record[j] == first[j]; });
  }
  if (!options.naming_cells.empty()) {
    const auto in_first = [&](const std::string& name) { return names.has(name); };
    return over_numbers > 0 ||
           std::any_of(options.naming_cells.begin(), options.naming_cells.end(), in_first);
  }
  // pandas names columns 0, 1, 2, … when they have no names.
  return counting || over_numbers > 0 ||
         (numbers == 0 && recurring == 0 && (rows > 0 || options.expected_names.empty()));
}

}  // namespace bary::io
