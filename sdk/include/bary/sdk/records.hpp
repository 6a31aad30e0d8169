// Delimited text, record by record: RFC 4180 with any delimiter, or cells between runs of blanks. The host
// reads tables with it, and a space the files that its options name.
#pragma once

#include <map>
#include <numeric>

#include <bary/sdk/error.hpp>
#include <bary/sdk/numerals.hpp>

namespace bary::sdk {

using Record = std::vector<std::string>;

inline constexpr char kBlanks = ' ';
inline constexpr char kNoDelimiter = '\n';
inline constexpr std::size_t kMostCells = std::size_t{1} << 22;  // of a record

// Whether a spreadsheet would run the cell, had it no apostrophes in front. One more of them keeps it text,
// and comes off when it is read. Numbers and bare signs do no harm.
inline bool needs_apostrophe(std::string_view cell) {
  const std::string_view rest = cell.substr(std::min(cell.find_first_not_of("' \t\r\n"), cell.size()));
  return rest.find_first_of("=+-@") == 0 && rest.find_first_not_of("=+-@") != std::string_view::npos &&
         rest != "-inf" && !is_numeral(rest);
}

// Each cell is trimmed. A quote is special only at the start of a cell.
class RecordReader {
 public:
  enum class Quotes { enclose, literal };

  RecordReader(std::string_view text, char delimiter, Quotes quotes = Quotes::enclose)
      : text_(text), delimiter_(delimiter), quotes_(quotes) {}

  // False at the end of the text. Of too many cells, it keeps one more than kMostCells.
  bool next(Record& cells) {
    if (at_ >= text_.size()) return false;
    lines_ = 1;
    std::size_t count = 0;
    do {
      while (at_blank()) ++at_;
      if (delimiter_ == kBlanks && at_cell_end()) continue;
      count = std::min(count, kMostCells) + 1;
      if (cells.size() < count) cells.emplace_back();
      read_cell(cells[count - 1]);
    } while (at_ < text_.size() && text_[at_++] != '\n');
    cells.resize(count);
    return true;
  }

  // Of the record that `next` gave last.
  std::size_t end() const { return at_; }
  std::size_t lines() const { return lines_; }
  bool quote_unclosed() const { return unclosed_; }

 private:
  static std::string_view trim_cell(std::string_view cell) {
    // No-break, narrow, ideographic and of zero width.
    constexpr std::array<std::string_view, 4> kSpaces{"\u00a0", "\u202f", "\u3000", "\u200b"};
    const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
    if (cell.empty() || (is_visible(cell.front()) && is_visible(cell.back()))) return cell;
    for (std::size_t before = 0; before != cell.size();) {
      before = cell.size();
      cell = trim(cell);
      for (const std::string_view space : kSpaces) {
        if (cell.starts_with(space)) cell.remove_prefix(space.size());
        if (cell.ends_with(space)) cell.remove_suffix(space.size());
      }
    }
    return cell;
  }

  bool at(char c) const { return at_ < text_.size() && text_[at_] == c; }
  bool at_blank() const { return at(' ') || (at('\t') && delimiter_ != '\t'); }
  bool at_cell_end() const {
    if (at_ == text_.size()) return true;
    const char c = text_[at_];
    return c == delimiter_ || c == '\n' || (c == '\t' && delimiter_ == kBlanks);
  }

  void read_cell(std::string& cell) {
    cell.clear();
    while (quotes_ == Quotes::enclose && at('"')) {
      const std::size_t close = text_.find('"', at_ + 1);
      unclosed_ = close == std::string_view::npos;
      const auto piece = text_.substr(at_ + 1, close - at_ - 1);
      lines_ += std::ranges::count(piece, '\n');
      cell += piece;
      at_ = unclosed_ ? text_.size() : close + 1;
      if (at('"')) cell += '"';
    }
    const std::size_t start = at_;
    while (!at_cell_end()) ++at_;
    const std::string_view rest = text_.substr(start, at_ - start);
    if (cell.empty()) {
      cell = trim_cell(rest);
    } else {
      cell = std::string(trim_cell(cell.append(rest)));
    }
    if (cell.starts_with('\'') && needs_apostrophe(cell)) cell.erase(0, 1);
  }

  std::string_view text_;
  char delimiter_;
  Quotes quotes_;
  std::size_t at_ = 0;
  std::size_t lines_ = 0;
  bool unclosed_ = false;
};

// The cells up to the last that holds anything.
inline std::size_t filled_width(const Record& record) {
  std::size_t width = record.size();
  while (width > 0 && record[width - 1].empty()) --width;
  return width;
}

// The first records of a text that hold anything, as one delimiter splits them.
struct Head {
  static constexpr std::size_t kEnough = 200;

  struct Place {
    std::size_t line;  // from 1
    std::size_t start;
    std::size_t end;
  };

  Head(std::string_view text, char delimiter, std::size_t most = kEnough,
       RecordReader::Quotes quotes = RecordReader::Quotes::enclose)
      : delimiter(delimiter) {
    std::map<std::size_t, std::size_t> counts;
    RecordReader reader(text, delimiter, quotes);
    Record record;
    std::size_t cells = 0;
    std::size_t line = 1;
    std::size_t start = 0;
    while (records.size() < most && (cells < kMostCells || records.size() < 2) && reader.next(record)) {
      const Place place{line, start, reader.end()};
      line += reader.lines();
      start = reader.end();
      if (reader.quote_unclosed()) unclosed_line = place.line;
      if (filled_width(record) == 0 || record[0].starts_with("```")) continue;
      cells += record.size();
      records.push_back(record);
      places.push_back(place);
      if (delimiter == kBlanks && record[0] == "#") continue;  // the sign of a comment is no column
      if (record.size() < 2 || ++counts[record.size()] <= agreeing) continue;
      width = record.size();
      agreeing = counts[width];
    }
  }

  // Between tabs, a quote is often a character like any other.
  static Head by_tabs(std::string_view text) {
    Head quoted(text, '\t');
    Head bare(text, '\t', kEnough, RecordReader::Quotes::literal);
    return bare.agreeing > quoted.agreeing && 10 * bare.agreeing >= 9 * bare.records.size() ? bare : quoted;
  }

  // Of equally regular delimiters the rarer wins, since commas also occur in numbers and words.
  static Head by_best_sign(std::string_view text) {
    Head best = by_tabs(text);
    for (const char delimiter : {';', ',', '|'}) {
      if (Head next(text, delimiter); next.agreeing > best.agreeing) best = std::move(next);
    }
    return best;
  }

  bool splits_most() const { return 2 * agreeing >= records.size() && agreeing > 0; }

  char delimiter;
  std::vector<Record> records;
  std::vector<Place> places;
  std::size_t width = 1;          // the commonest
  std::size_t agreeing = 0;       // records of that width
  std::size_t unclosed_line = 0;  // on which a quote opens and is never closed
};

// The file of an option, without its blank rows, its comments and the empty cells that end a row.
class SmallTable {
 public:
  // Among labels, only a whole line can be a comment.
  enum class Holds { numbers, labels };

  // `title` is as "the costs file".
  SmallTable(std::string_view contents, std::string_view title, Holds holds) {
    std::string text(contents);
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    std::erase(text, '\r');
    for (auto at = text.find('#'); holds == Holds::numbers && at != std::string::npos;
         at = text.find('#', at))
      text.erase(at, text.find('\n', at) - at);
    const Head all(text, delimiter_of(text), SIZE_MAX);
    if (all.unclosed_line > 0)
      throw InputError(concat("a quote is not closed in line ", all.unclosed_line, " of ", title));
    bool points = false;
    for (std::size_t i = 0; i < all.records.size(); ++i) {
      Record row = all.records[i];
      const bool is_comment =
          row[0].starts_with('#') && (row.size() != all.width || row[0].starts_with("# "));
      if (is_comment || row[0] == "sep=") continue;
      // Typed files may change their delimiter from line to line.
      const std::string line = text.substr(all.places[i].start, all.places[i].end - all.places[i].start);
      if (holds == Holds::numbers || row.size() == 1) RecordReader(line, delimiter_of(line)).next(row);
      if (holds == Holds::numbers) row = numbers_apart(row);
      row.resize(filled_width(row));
      if (row.empty()) continue;
      for (const std::string& cell : row) {
        const Numeral numeral(cell);
        points = points || numeral.proven() == Decimal::point;
        if (cell.find(',') != std::string::npos && numeral.is_number()) mark_ = Decimal::comma;
      }
      rows.push_back(std::move(row));
      lines.push_back(all.places[i].line);
    }
    if (points) mark_ = Decimal::point;
  }

  // Of rows that are already split, and whose numbers have a decimal point.
  explicit SmallTable(std::vector<Record> split) : rows(std::move(split)), lines(rows.size()) {
    std::iota(lines.begin(), lines.end(), 1);
  }

  // NaN unless the cell is a number.
  double number(std::string_view cell) const { return Numeral(cell).under(mark_); }

  std::vector<Record> rows;
  std::vector<std::size_t> lines;

 private:
  static char delimiter_of(std::string_view text) {
    const Head best = Head::by_best_sign(text);
    return best.agreeing > 0 ? best.delimiter : kBlanks;
  }

  // Beside any delimiter, blanks also set numbers apart, as does a comma that is no decimal mark. A run of
  // delimiters is one.
  static Record numbers_apart(const Record& row) {
    Record cells;
    for (const std::string& cell : row) {
      auto pieces = split(cell, " \t");
      const auto is_number = [](std::string_view piece) {
        return is_numeral(piece) && !piece.ends_with(',');
      };
      if (!std::ranges::all_of(pieces, is_number)) pieces = split(cell, " \t,;\"");
      if (!std::ranges::all_of(pieces, is_number)) pieces = {cell};
      cells.insert(cells.end(), pieces.begin(), pieces.end());
    }
    return cells;
  }

  Decimal mark_ = Decimal::point;
};

}  // namespace bary::sdk
