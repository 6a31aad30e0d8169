#include <bary/io/columns/names.hpp>
#include <bary/io/formats/dialect.hpp>
#include <bary/io/formats/header.hpp>

namespace bary::io {
namespace {

using sdk::Head;

bool holds_only_numbers(const Record& record) { return std::ranges::all_of(record, sdk::is_numeral); }

std::string_view line_of(std::string_view text, const Head& head, std::size_t record) {
  return trim(text.substr(head.places[record].start, head.places[record].end - head.places[record].start));
}

// The commas of 1,5 and the blank of New York split nothing if the name above them is in one piece.
bool is_one_column(std::string_view text, const Head& head, const Expectation& expected) {
  const bool may_be_lists = head.delimiter == '|' || std::ranges::none_of(head.records, holds_only_numbers);
  const bool has_split_header = std::ranges::any_of(head.records, [&](const Record& record) {
    return record.size() > 1 && has_expected_names(record, expected);
  });
  if (expected.targets && may_be_lists && head.agreeing < head.records.size() && !has_split_header)
    return true;
  if (head.delimiter != ',' && head.delimiter != sdk::kBlanks) return false;
  const std::string_view top = line_of(text, head, 0);
  if (expected.words.contains(top) ||
      (top.find(head.delimiter) != std::string_view::npos && Names(expected.names).has(top)))
    return true;
  if (expected.one_decimal_comma && head.delimiter == ',' && sdk::is_numeral(top)) return true;
  const std::span rows = std::span(head.records).subspan(1);
  if (head.records[0].size() > 1 || rows.empty() || top.starts_with('#')) return false;
  bool numerals = true;
  for (std::size_t k = 1; k < head.records.size(); ++k)
    numerals = numerals && sdk::is_numeral(line_of(text, head, k));
  if (numerals) return true;
  // Otherwise the first line may be a title, or lack the cell above the quoted row names of R.
  const auto has_number = [](const Record& record) { return std::ranges::any_of(record, sdk::is_numeral); };
  if (line_of(text, head, 1).starts_with('"') || std::ranges::any_of(rows, holds_only_numbers)) return false;
  if (std::ranges::none_of(rows, has_number)) return head.delimiter == sdk::kBlanks;
  return head.delimiter == sdk::kBlanks && head.width == 2 && has_number(rows[0]);
}

// Whether blanks split the lines, and each comma is that of a number, as in 1,5 3,1.
bool has_commas_only_in_numbers(std::string_view text) {
  const Head head(text, sdk::kBlanks);
  const auto has_comma = [](const std::string& cell) { return cell.find(',') != std::string::npos; };
  const auto is_sound = [&](const std::string& cell) {
    return !has_comma(cell) || (sdk::is_numeral(cell) && !cell.ends_with(',') && !cell.starts_with(','));
  };
  // With one comma in every line, they could as well be the delimiter.
  bool varies = false;
  for (const Record& record : head.records) {
    if (!std::ranges::all_of(record, is_sound)) return false;
    varies = varies || std::ranges::count_if(record, has_comma) != 1;
  }
  return varies && 10 * head.agreeing >= 9 * head.records.size();
}

// Where a line could be one text, its commas split it only under a header, or into cells like those of
// training: as many, with the longest in the place of the text.
bool are_whole_lines(std::string_view text, const Head& head, const Expectation& expected,
                     std::size_t place) {
  constexpr std::size_t kNoCoincidence = 5;
  if (head.records.empty()) return false;
  if (head.records[0].size() > 1 && has_expected_names(head.records[0], expected)) return false;
  if (head.agreeing < head.records.size() || std::ranges::count(expected.widths, head.width) == 0)
    return true;
  place = std::min(place, head.width - 1);
  std::vector<std::size_t> lengths(head.width);
  bool has_prose = false;
  for (std::size_t k = 0; k < head.records.size(); ++k) {
    const std::string_view line = line_of(text, head, k);
    const bool is_quoted = line.find('"') != std::string_view::npos;
    has_prose = has_prose || (!is_quoted && line.find(concat(head.delimiter, " ")) != std::string_view::npos);
    for (std::size_t j = 0; j < head.width; ++j) {
      lengths[j] += head.records[k][j].size();
      has_prose = has_prose || (j != place && head.records[k][j].find(' ') != std::string::npos);
    }
  }
  return lengths[place] < std::ranges::max(lengths) || (has_prose && head.records.size() < kNoCoincidence);
}

Head best_head(std::string_view text, const OpenFile& file) {
  Head head = Head::by_best_sign(text);
  if (file.expected.lone_text && are_whole_lines(text, head, file.expected, *file.expected.lone_text))
    return {text, sdk::kNoDelimiter};
  const bool by_blanks = !head.splits_most() || (head.delimiter == ',' && has_commas_only_in_numbers(text));
  if (by_blanks && file.options.format != Format::csv) {
    head = Head(text, sdk::kBlanks);
    const bool are_words = file.expected.targets && std::ranges::none_of(head.records, holds_only_numbers);
    if (are_words) return {text, sdk::kNoDelimiter};
  }
  const bool splits = head.splits_most() && !is_one_column(text, head, file.expected);
  return splits ? head : Head(text, sdk::kNoDelimiter);
}

// Those that hold anything: a spreadsheet may save any number of empty ones on either side.
std::vector<std::size_t> used_columns(const Head& head) {
  std::vector<std::size_t> used;
  for (std::size_t j = 0; j < head.width; ++j) {
    const auto fills = [&](const Record& record) {
      return record.size() == head.width && !record[j].empty();
    };
    if (std::ranges::any_of(head.records, fills)) used.push_back(j);
  }
  return used;
}

std::size_t count_filled(const Record& record) { return record.size() - std::ranges::count(record, ""); }

// Reads the top of a file, record by record.
class Top {
 public:
  Top(std::string_view text, Head head, const OpenFile& file, const Source& source)
      : text_(text), head_(std::move(head)), file_(file), source_(source), used_(used_columns(head_)) {}

  Dialect read() {
    dialect_ = {.delimiter = head_.delimiter, .width = head_.width};
    const std::size_t count = head_.records.size();
    if (count == 0) return dialect_;
    std::size_t top = file_.options.header == false ? 0 : count_titles();
    const Standing standing = judge_header(mended(top), below(top), file_);
    if (standing == Standing::doubtful) {
      throw source_.error(head_.places[top].line,
                          "this row could be data or name the columns; say which with --header yes or no");
    }
    dialect_.first_may_be_header = file_.expected.targets && file_.is_paired() &&
                                   (standing == Standing::likely_header || standing == Standing::likely_row);
    if (dialect_.first_may_be_header || standing == Standing::row || standing == Standing::likely_row) {
      for (std::size_t k = 0; k < top && cannot_be_row(head_.records[k]); ++k) skip(k, "above the table");
      return dialect_;
    }
    if (top + 2 < count && is_title_of_full_width(top)) ++top;
    for (std::size_t k = 0; k < top; ++k) skip(k, "above the table");
    take_header(top);
    return dialect_;
  }

 private:
  void skip(std::size_t k, std::string_view what) {
    if (!is_rule(head_.records[k])) dialect_.skipped.emplace_back(head_.places[k].line, what);
    dialect_.start = head_.places[k].end;
  }

  // A header may carry NumPy's comment sign, or lack the rows' last delimiter or the cell above R's row
  // names.
  Record mended(std::size_t k) const {
    Record header = head_.records[k];
    if (header.size() > 1 && header[0] == "#" && head_.delimiter == sdk::kBlanks)
      header.erase(header.begin());
    if (header[0].starts_with("# ")) header[0].erase(0, 2);
    if (header.size() + 1 != head_.width || std::ranges::any_of(header, sdk::is_numeral)) return header;
    // Rows that R has named, in quotes from "1" on, may end with an empty cell too.
    const bool named_by_r = text_.substr(head_.places[k].end).starts_with("\"1\"");
    if (used_.back() + 1 < head_.width && !named_by_r) {
      header.emplace_back();
    } else if (begin_with_row_names(k)) {
      header.insert(header.begin(), "");
    }
    return header;
  }

  // Of the rows below that record: as in training, or in quotes like the header. Otherwise they never repeat,
  // which among a few rows may be chance.
  bool begin_with_row_names(std::size_t k) const {
    constexpr std::size_t kNoCoincidence = 8;
    const std::vector<std::string>& trained = file_.expected.names;
    if (!trained.empty() && trained[0].empty()) return true;
    if (trim(text_.substr(head_.places[k].end)).starts_with('"') && text_[head_.places[k].start] == '"')
      return true;
    std::set<std::string> names;
    bool counting = true;
    for (const Record& row : below(k)) {
      const double number = to_number(row[0]);
      if (!names.insert(row[0]).second || number > std::floor(number)) return false;
      counting = counting && number == static_cast<double>(names.size());
    }
    return names.size() >= kNoCoincidence || (counting && names.size() > 2);
  }

  // The rows after that record. In one column its repeats are values, and elsewhere the header again.
  std::vector<Record> below(std::size_t k) const {
    std::vector<Record> rows;
    for (const Record& record : std::span(head_.records).subspan(k + 1)) {
      const bool is_header_again = head_.width > 1 && record == head_.records[k];
      if (record.size() < used_width() || is_rule(record) || is_header_again) continue;
      rows.emplace_back(record).resize(head_.width);
    }
    return rows;
  }
  std::size_t used_width() const { return used_.empty() ? 1 : used_.back() + 1; }

  // A line above the table is a comment, or begins with words and fills few of the columns in use.
  bool is_title(const Record& record) const {
    const bool blanks = head_.delimiter == sdk::kBlanks;
    if (record[0].starts_with('#'))
      return record.size() != head_.width + (record[0] == "#" && blanks ? 1 : 0);
    if (is_rule(record)) return head_.width > 1;
    const auto first = std::ranges::find_if(record, [](const std::string& cell) { return !cell.empty(); });
    if (used_.size() < 2 || std::cmp_greater(first - record.begin(), used_.front())) return false;
    if (sdk::is_numeral(*first)) return false;
    if (blanks) return record.size() != head_.width && record.size() + 1 != head_.width;
    return count_filled(record) == 1 || 2 * count_filled(record) <= used_.size();
  }

  // Without a header below it, a title must not pass for a row with many empty cells.
  bool cannot_be_row(const Record& title) const {
    return title.size() != head_.width || (count_filled(title) == 1 && !file_.expected.trained);
  }

  // All is titles that stands above the names of training, or above the first record of the table's width if
  // that is a row of names.
  std::size_t count_titles() const {
    const std::vector<Record>& records = head_.records;
    std::size_t top = 0;
    while (top < records.size() && records[top].size() != head_.width) ++top;
    for (std::size_t k = 0; k < records.size() && !file_.expected.names.empty(); ++k) {
      if (has_expected_names(mended(k), file_.expected)) return k;
      if (k >= top && !is_title(records[k]) && std::ranges::any_of(records[k], sdk::is_numeral)) break;
    }
    const bool names = top + 1 < records.size() && used_.size() > 1 &&
                       std::cmp_equal(std::ranges::count_if(records[top], may_be_name), used_.size()) &&
                       std::ranges::any_of(records[top + 1], sdk::is_numeral);
    std::size_t titles = names ? top : 0;
    while (titles + 1 < records.size() && is_title(records[titles])) ++titles;
    return titles;
  }

  // Whether the record that would pass for the header is a title, and the next one the header.
  bool is_title_of_full_width(std::size_t k) const {
    const Record& next = head_.records[k + 1];
    if (keeps_all_rows() || has_expected_names(mended(k), file_.expected)) return false;
    if (next.size() != head_.width || !names_every_column(next, below(k + 1), used_, file_)) return false;
    const auto is_prose = [&](std::size_t record) {
      return line_of(text_, head_, record).find(concat(head_.delimiter, " ")) != std::string_view::npos;
    };
    const bool stands_apart = head_.places[k].end < head_.places[k + 1].start &&
                              head_.places[k + 1].end == head_.places[k + 2].start;
    const Record first = mended(k);
    const std::set<std::string> distinct(first.begin(), first.end());
    if (stands_apart || (is_prose(k) && !is_prose(k + 1)) || distinct.size() < used_.size()) return true;
    throw source_.error(head_.places[k].line,
                        concat("this line and the next could each be the header; leave out the other with ",
                               "--skip-lines, or keep the next as a row with --skip-lines none"));
  }

  bool keeps_all_rows() const { return file_.options.skip_lines && file_.options.skip_lines->empty(); }

  void take_header(std::size_t k) {
    dialect_.names = mended(k);
    if (dialect_.names.size() < used_width() || sdk::filled_width(dialect_.names) > head_.width) {
      throw source_.error(
          head_.places[k].line,
          concat("this header has ", dialect_.names.size(), " cells, and the rows have ", head_.width,
                 "; correct it, or give --skip-lines ", source_.lines_before + head_.places[k].line));
    }
    if (head_.width > 1 && std::ranges::any_of(dialect_.names, may_be_name))
      dialect_.header_line = line_of(text_, head_, k);
    dialect_.start = head_.places[k].end;
    for (++k; k < head_.records.size() && head_.width > 1 && !keeps_all_rows(); ++k) {
      const Record& record = head_.records[k];
      const bool is_units = record.size() == head_.width && is_second_header(record, below(k), file_);
      if (!is_rule(record) && !is_units) break;
      dialect_.second_header = dialect_.second_header || is_units;
      skip(k, "below the header");
    }
  }

  std::string_view text_;
  Head head_;
  const OpenFile& file_;
  const Source& source_;
  std::vector<std::size_t> used_;
  Dialect dialect_;
};

}  // namespace

bool is_rule(const Record& record) {
  if (record.size() > 1 && count_filled(record) < 2) return false;
  return std::ranges::all_of(record, [](const std::string& cell) {
    const bool has_dashes = cell.size() >= 3 && cell.find_first_of("-=") != std::string::npos;
    return cell.empty() || (has_dashes && cell.find_first_not_of("-=:+") == std::string::npos);
  });
}

Dialect Dialect::detect(std::string_view text, char delimiter, const OpenFile& file, const Source& source) {
  Head head = delimiter == 0      ? best_head(text, file)
              : delimiter == '\t' ? Head::by_tabs(text)
                                  : Head(text, delimiter);
  // Rows of nothing but empty cells still have a width.
  if (head.records.empty() && text.find(',') != std::string_view::npos) {
    Record record;
    sdk::RecordReader(trim(text), ',').next(record);
    return {.width = record.size()};
  }
  if (head.width > kMostColumns) throw source.error(1, too_many_columns());
  return Top(text, std::move(head), file, source).read();
}

}  // namespace bary::io
