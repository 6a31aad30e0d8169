// Cells between commas, semicolons, bars, tabs or blanks, or between the double colons of MovieLens.
#include <atomic>

#include <fast_float/fast_float.h>

#include <bary/algebra/machine.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/formats/totals.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::io {
namespace {

using sdk::RecordReader;
using Quotes = RecordReader::Quotes;

static_assert(sdk::kMostCells == kMostColumns);
constexpr std::string_view kRemarkWords = "source sources note notes quelle copyright generated exported";

// Where a row lies in the text.
struct Extent {
  std::size_t start;
  Quotes quotes = Quotes::enclose;
  bool empty = false;
  bool blank = false;  // not even a delimiter
};

std::string_view line_at(std::string_view text, std::size_t at) {
  return text.substr(at, text.find('\n', at) - at);
}

std::string_view first_word(std::string_view line) {
  const auto is_letter = [](char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; };
  return {line.begin(), std::ranges::find_if_not(line, is_letter)};
}

// False unless the text begins with a line of nothing but finite numbers, one for each place of the row.
bool read_plain_numbers(std::string_view text, char delimiter, std::span<double> row) {
  const char* next = text.data();
  const char* const end = text.data() + text.size();
  for (std::size_t j = 0; j < row.size(); ++j) {
    const auto [stop, status] = fast_float::from_chars(next, end, row[j]);
    const char after = stop == end ? '\n' : *stop;
    if (status != std::errc() || !std::isfinite(row[j]) || after != (j + 1 < row.size() ? delimiter : '\n'))
      return false;
    next = stop + 1;
  }
  return true;
}

// Parses the pieces of one file in turn.
class Delimited {
 public:
  // The delimiter is 0 unless it is known.
  Delimited(OpenFile& file, char delimiter) : file_(&file), given_(delimiter) {}

  // Of the whole records at the start of the text. take(length) hands them over.
  Table parse(std::string_view text, const std::function<std::string(std::size_t)>& take) {
    text_ = text;
    source_ = file_->text->source();
    const bool first = width_ == 0;
    if (first) dialect_ = Dialect::detect(text, given_, *file_, source_);
    // From a pipe, a title may arrive alone.
    const bool too_narrow =
        dialect_.width == 1 && std::ranges::all_of(file_->expected.widths, [](auto w) { return w > 1; });
    if (first && file_->expected.trained && too_narrow && dialect_.names.empty() && !file_->text->is_last() &&
        std::ranges::count(text, '\n') < 10)
      return {};
    const std::size_t length = find_rows(first ? dialect_.start : 0);
    if (rows_.empty()) {
      if (!first) take(length);
      return {};
    }
    for (const auto& [line, where] : std::exchange(dialect_.skipped, {}))
      note(line, concat("this line ", where));

    Table table{.source = source_.name,
                .format = format(),
                .lines = std::move(lines_),
                .keeps_faults = file_->options.keeps_faults};
    read_numbers(table);
    std::vector<std::size_t> data = without_totals(table);
    for (std::size_t& line : table.lines) line += source_.lines_before;
    table.names = dialect_.names;
    if (!table.names.empty()) table.names.resize(width_);
    table.second_header = dialect_.second_header;
    table.first_may_be_header = first && dialect_.first_may_be_header;
    std::vector<std::size_t> blanks;
    for (std::size_t k = 0; k < data.size(); ++k) {
      if (rows_[data[k]].blank) blanks.push_back(k);
    }
    table.spellings = [kept = std::make_shared<const std::string>(take(length)),
                       rows = std::make_shared<const std::vector<Extent>>(std::move(rows_)),
                       delimiter = dialect_.delimiter, width = width_](std::size_t i, Record& record) {
      const Extent& row = (*rows)[i];
      RecordReader(std::string_view(*kept).substr(row.start), delimiter, row.quotes).next(record);
      record.resize(width);
    };
    if (data.size() < table.size()) table = table.select(std::move(data));
    table.blank_lines = std::move(blanks);
    return table;
  }

 private:
  Format format() const {
    if (dialect_.delimiter == '\t') return Format::tsv;
    return dialect_.delimiter == sdk::kBlanks ? Format::text : Format::csv;
  }
  bool has_tabs() const {
    return dialect_.delimiter == '\t' || (dialect_.width == 1 && source_.extension == ".tsv");
  }
  bool guesses() const { return !file_->options.skip_lines || !file_->options.skip_lines->empty(); }
  void note(std::size_t line, std::string_view skipped) const {
    file_->monitor.note(concat(source_.name, ":", source_.lines_before + line, ": skipped ", skipped));
  }
  InputError ragged(std::size_t line, const Record& record, std::size_t width) const {
    return source_.error(line, concat("this row has ", record.size(), record.size() == 1 ? " cell" : " cells",
                                      ", and the others have ", width, "; correct it, or give --skip-lines ",
                                      source_.lines_before + line));
  }
  Record record_at(std::size_t start, Quotes quotes) const {
    Record record;
    RecordReader(text_.substr(start), dialect_.delimiter, quotes).next(record);
    return record;
  }

  // Such a line is one row of data, so it need not be split to be counted.
  bool is_ordinary(std::string_view line) const {
    const std::string_view word = first_word(line);
    if (word.empty() ? line.find_first_of("0123456789") > (line.starts_with('-') ? 1 : 0)
                     : Totals::may_begin(word) || is_among(word, kRemarkWords))
      return false;
    return line.size() + 1 >= dialect_.width && line.find('"') == std::string_view::npos &&
           (dialect_.header_line.empty() || !line.starts_with(dialect_.header_line));
  }

  // Comments, rules, and footers such as "Source: the census". A row that fills the table is never one.
  bool is_remark(const Record& record) const {
    const std::string& cell = record[0];
    const bool other_width = record.size() != dialect_.width;
    if (cell.starts_with("```")) return record.size() == 1;
    if (other_width && (is_rule(record) || cell == "#" || cell.starts_with("# "))) return true;
    if (other_width && record.size() == 1 && cell.starts_with('#')) return true;
    const std::string_view word = first_word(cell);
    const bool announces =
        cell.starts_with("* ") || (is_among(word, kRemarkWords) && cell.find_first_of(": ") == word.size() &&
                                   cell.find(':') != std::string::npos);
    return announces && guesses() && !file_->expected.words.contains(cell) && dialect_.width > 1 &&
           (other_width || sdk::filled_width(record) == 1);
  }

  // Whether a quote that takes in further lines is a stray one, as the lines are rows by themselves. Between
  // tabs that is common, and the quote is a character like any other; elsewhere it is a mistake.
  bool swallows_rows(std::size_t start, std::size_t end) const {
    constexpr std::size_t kNoCoincidence = 4;
    constexpr std::size_t kEnough = 100;
    if (file_->options.format == Format::csv) return false;
    if (dialect_.width == 1 && !has_tabs()) {
      const auto is_value = [&](std::string_view line) {
        return sdk::is_numeral(line) || file_->expected.words.contains(line);
      };
      const auto own = split(text_.substr(start, end - start), "\n");
      return 2 * std::ranges::count_if(own, is_value) + 2 > std::ssize(own) && own.size() > 2;
    }
    const Record first = record_at(start, Quotes::literal);
    const auto agrees = [](const std::string& own, const std::string& other) {
      return own.starts_with('"') || sdk::is_numeral(own) == sdk::is_numeral(other) || sdk::is_missing(own) ||
             sdk::is_missing(other);
    };
    std::size_t lines = 0;
    std::size_t full = 0;
    std::size_t alike = 0;
    for (std::size_t at = start; at < end && lines < kEnough; at += line_at(text_, at).size() + 1) {
      const Record record = record_at(at, Quotes::literal);
      if (sdk::filled_width(record) == 0) continue;
      const bool indented = record[0].empty() && !first[0].empty();
      ++lines;
      full += record.size() == dialect_.width ? 1 : 0;
      alike += !indented && std::ranges::equal(first, record, agrees) ? 1 : 0;
    }
    if (first.size() != dialect_.width || 10 * full < 9 * lines) return false;
    // Prose has commas too, so a few lines must also have their numbers in the same places.
    const bool telling =
        has_tabs() || (std::ranges::any_of(first, sdk::is_numeral) && lines * dialect_.width > 4);
    return full >= kNoCoincidence || (telling && lines > 1 && alike == lines);
  }

  // Returns the length of the text up to a record that goes on in the next piece.
  std::size_t find_rows(std::size_t at) {
    rows_.clear();
    lines_.clear();
    labels_.clear();
    Record record;
    std::size_t next_line = 1 + std::ranges::count(text_.substr(0, at), '\n');
    while (at < text_.size()) {
      Extent row{at};
      const std::size_t line = next_line++;
      const std::string_view own = line_at(text_, at);
      at += own.size() + 1;
      if (!is_ordinary(own)) {
        RecordReader reader(text_.substr(row.start), dialect_.delimiter);
        reader.next(record);
        const std::size_t end = row.start + reader.end();
        const bool is_stray = reader.lines() > 1 && swallows_rows(row.start, end);
        const bool is_open = reader.quote_unclosed();
        if (is_open && !(is_stray && has_tabs()) && !file_->text->is_last()) return row.start;
        if ((is_stray || is_open) && has_tabs()) {
          row.quotes = Quotes::literal;
          record = record_at(row.start, row.quotes);
        } else if (is_stray || is_open) {
          throw source_.error(line, is_open ? "a quote opens here and is never closed"
                                            : "a quote opens here and takes in further rows; remove it, or "
                                              "give --format csv if they are one cell");
        } else {
          at = end;
          next_line = line + reader.lines();
        }
        row.empty = sdk::filled_width(record) == 0;
        row.blank = trim(own).empty() && (record.size() != dialect_.width || dialect_.width == 1);
        if (!is_row(record, row, own, line)) continue;
      }
      rows_.push_back(row);
      lines_.push_back(line);
    }
    return std::min({at, text_.size(), hold_back_empty_rows()});
  }

  bool is_row(const Record& record, const Extent& row, std::string_view text, std::size_t line) {
    if (record.size() > kMostColumns) throw source_.error(line, too_many_columns());
    if (row.blank) return file_->is_paired() && !(width_ == 0 && rows_.empty() && dialect_.width > 1);
    if (row.empty) return true;
    if (trim(text) == dialect_.header_line) {
      note(line, "the header, which recurs here");
      return false;
    }
    if (is_remark(record)) {
      if (record[0].starts_with('*') || !first_word(record[0]).empty()) note(line, "this remark");
      return false;
    }
    const auto label = guesses() && dialect_.width > 1 ? Totals::label_of(record) : std::nullopt;
    if (label && !file_->expected.words.contains(label->text)) labels_[rows_.size()] = *label;
    return true;
  }

  // The empty rows that end a file are none, so those that end a piece wait for the next; but not if a pipe
  // has fallen silent, whose writer may be waiting for their answers.
  std::size_t hold_back_empty_rows() {
    constexpr int kPatience = 200;  // ms
    if (rows_.empty() || !rows_.back().empty || file_->is_paired()) return SIZE_MAX;
    if (!file_->text->is_last() && !file_->input.is_ready(kPatience)) return SIZE_MAX;
    std::size_t start = SIZE_MAX;
    for (; !rows_.empty() && rows_.back().empty; rows_.pop_back()) start = rows_.back().start;
    lines_.resize(rows_.size());
    return start;
  }

  // A spreadsheet leaves empty columns on the right, which the first piece shows.
  std::size_t settle_width(std::size_t filled) const {
    std::size_t width = std::max({filled, sdk::filled_width(dialect_.names), std::size_t{1}});
    for (const std::size_t expected : file_->expected.widths) {
      if (dialect_.names.empty() && expected <= dialect_.width) width = std::max(width, expected);
    }
    return width;
  }

  void read_numbers(Table& table) {
    const bool first = width_ == 0;
    // Rows that are far too short would otherwise have their memory before they are refused.
    if (rows_.size() > 2 * text_.size() / dialect_.width + 1) {
      require_cells(table, dialect_.width / 2);
      if (sizeof(double) * rows_.size() * dialect_.width > available_memory() / 2)
        throw source_.error("its empty rows do not fit in the memory; remove them");
    }
    Matrix<double> numbers(rows_.size(), first ? dialect_.width : width_);
    table.semicolons = dialect_.delimiter == ';';
    const sdk::Decimal guess = table.semicolons ? sdk::Decimal::comma : sdk::Decimal::point;
    std::atomic<bool> plain = !table.semicolons;
    std::vector<std::uint32_t> filled(rows_.size(), numbers.columns());
    std::atomic<bool> any_short = false;
    parallel_pieces(rows_.size(), 4096, [&](std::size_t begin, std::size_t count) {
      file_->monitor.progress("reading", begin, rows_.size());
      Record record;
      for (std::size_t i = begin; i < begin + count; ++i) {
        const std::string_view text = text_.substr(rows_[i].start);
        if (!table.semicolons && read_plain_numbers(text, dialect_.delimiter, numbers.row(i))) continue;
        RecordReader(text, dialect_.delimiter, rows_[i].quotes).next(record);
        filled[i] = sdk::filled_width(record);
        if (record.size() < numbers.columns()) any_short = true;
        record.resize(numbers.columns());
        for (std::size_t j = 0; j < record.size(); ++j) {
          numbers(i, j) = table.semicolons ? kNaN : to_number(record[j]);
          if (!std::isnan(numbers(i, j))) continue;
          numbers(i, j) = sdk::Numeral(record[j]).under(guess);
          if (!std::isnan(numbers(i, j)) && plain) plain = false;
        }
      }
    });
    file_->monitor.progress("reading", 1, 1);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      if (filled[i] <= numbers.columns()) continue;
      table.reject(i, ragged(table.lines[i], record_at(rows_[i].start, rows_[i].quotes), numbers.columns()));
      filled[i] = 0;
    }
    const std::size_t widest = std::ranges::max(filled);
    if (any_short) require_cells(table, first ? std::max(widest, sdk::filled_width(dialect_.names)) : width_);
    if (first) width_ = settle_width(widest);
    table.plain = plain;
    table.numbers = width_ == numbers.columns() ? std::move(numbers)
                                                : Matrix<double>(numbers.view().slice_columns(0, width_));
  }

  void require_cells(Table& table, std::size_t least) const {
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const Record record = record_at(rows_[i].start, rows_[i].quotes);
      if (record.size() < least && !rows_[i].empty)
        table.reject(i, ragged(table.lines[i], record, std::max(least, dialect_.width)));
    }
  }

  std::vector<std::size_t> without_totals(const Table& table) {
    const auto numbers = std::get<View<const double>>(table.numbers.storage());
    std::size_t tail = file_->text->is_last() ? rows_.size() : SIZE_MAX;  // of labelled and empty rows
    while (tail - 1 < rows_.size() && (rows_[tail - 1].empty || labels_.contains(tail - 1))) --tail;
    const auto doubt = [&](std::size_t line, std::string_view finding) {
      return InputError(concat(source_.name, ":", line, ": this row ", finding,
                               "; leave it out with --skip-lines ", line,
                               ", or keep it with --skip-lines none"));
    };
    std::vector<std::size_t> data;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const bool last = i >= tail;
      const std::size_t line = source_.lines_before + table.lines[i];
      const auto finding =
          labels_.contains(i) ? totals_.judge(labels_[i], numbers.row(i), line, last) : Totals::Finding::row;
      if (finding == Totals::Finding::doubtful)
        throw doubt(line, "is called a total, but does not add up the others");
      if (finding == Totals::Finding::summary) {
        note(table.lines[i], "this row, which sums up the others");
        // An empty row that only sets the total apart ends the table.
        while (last && !data.empty() && rows_[data.back()].empty) data.pop_back();
        continue;
      }
      if (i + 1 >= tail && guesses() && totals_.adds_up_all(numbers.row(i)))
        throw doubt(line, "adds up those above it, as a total does");
      if (!rows_[i].empty) totals_.add(numbers.row(i));
      data.push_back(i);
    }
    if (const auto line = totals_.leading_total(); line && file_->text->is_last())
      throw doubt(*line, "is called a total, and adds up those below it");
    return data;
  }

  OpenFile* file_;
  char given_;
  Dialect dialect_;
  std::size_t width_ = 0;  // until the first rows are read
  Totals totals_;

  // Of the present piece.
  std::string_view text_;
  Source source_;
  std::vector<Extent> rows_;
  std::vector<std::size_t> lines_;
  std::map<std::size_t, Totals::Label> labels_;  // of the rows that may be totals
};

template <char kDelimiter>
TableParser open_delimited(OpenFile& file) {
  return [&text = *file.text, parser = Delimited(file, kDelimiter)]() mutable {
    return parser.parse(text.text(), [&](std::size_t length) { return text.take(length); });
  };
}

bool has_double_colons(const Clues& clues) {
  const std::string_view line = line_at(trim(clues.start), 0);
  const std::size_t colons = line.find("::");
  return colons > 0 && colons < line.find_first_of(",;|\t ");
}

// Any table may hold ratings. Double colons become tabs, with a blank after each that keeps the length.
TableParser open_ratings(OpenFile& file) {
  return [&file, parser = std::optional<Delimited>(), colons = false]() mutable {
    std::string text(file.text->text());
    if (file.text->source().lines_before == 0) {
      colons = has_double_colons({text, "", file.expected});
      parser.emplace(file, colons ? '\t' : 0);
    }
    for (auto at = text.find("::"); colons && at != std::string::npos; at = text.find("::", at))
      text.replace(at, 2, "\t ");
    Table table = parser->parse(
        text, [&](std::size_t length) { return text.substr(0, file.text->take(length).size()); });
    table.format = Format::ratings;
    return table;
  };
}

}  // namespace

const FormatEntry kCsv{.format = Format::csv,
                       .name = "csv",
                       .recognises = [](const Clues& /*clues*/) { return true; },
                       .open = open_delimited<0>};
const FormatEntry kTsv{.format = Format::tsv, .name = "tsv", .open = open_delimited<'\t'>};
const FormatEntry kText{.format = Format::text, .name = "text", .open = open_delimited<sdk::kBlanks>};
const FormatEntry kRatingsText{
    .format = Format::ratings, .name = "ratings", .recognises = has_double_colons, .open = open_ratings};

}  // namespace bary::io
