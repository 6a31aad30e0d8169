#include <bary/algebra/machine.hpp>
#include <bary/io/survey.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/labels.hpp>

#include "cursor.hpp"

namespace bary::io {
namespace {

using Column = Survey::Column;

constexpr std::size_t kMostCategories = 1000;
constexpr std::size_t kFewCategories = 20;
constexpr std::size_t kMostValues = 200'000;  // of a column that are told apart
constexpr std::size_t kRun = 8192;            // rows that one thread counts

// The text with each run of digits as one 9.
std::string pattern_of(std::string_view text) {
  std::string pattern;
  for (const char c : text) {
    const bool digit = c >= '0' && c <= '9';
    if (!digit || !pattern.ends_with('9')) pattern += digit ? '9' : c;
  }
  return pattern;
}

bool is_date(std::string_view word) {
  const std::string pattern = lower_case(pattern_of(word));
  for (const std::string_view start : {"9-9-9", "9/9/9", "9.9.9", "9:9", "9年9"}) {
    if (pattern.starts_with(start)) return true;
  }
  const auto pieces = split(pattern, " ,-./");
  const auto is_month = [](std::string_view piece) {
    const std::size_t at = std::string_view("jan feb mar apr may jun jul aug sep oct nov dec ")
                               .find(concat(piece.substr(0, 3), " "));
    return piece.size() >= 3 && at != std::string_view::npos;
  };
  return std::ranges::count(pieces, "9") >= 2 && std::ranges::any_of(pieces, is_month);
}

// The last word of a column's name, in lower case: "id" for customer_id, "Row ID" and PassengerId.
std::string last_word(const Table& table, std::size_t column) {
  const std::string_view name = table.names.empty() ? "" : std::string_view(table.names[column]);
  std::size_t start = name.find_last_of(" _-.") + 1;
  for (std::size_t at = start + 1; at < name.size(); ++at) {
    if (name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a' && name[at - 1] <= 'z') start = at;
  }
  return lower_case(name.substr(start));
}

// As an identifier, or as the row numbers of pandas and R.
bool is_named_key(const Table& table, std::size_t column) {
  if (table.names.empty()) return false;
  constexpr std::array<std::string_view, 10> kKeys{"",         "#",  "index", "idx", "row",
                                                   "rownames", "no", "no.",   "nr",  "nr."};
  const std::string name = lower_case(table.names[column]);
  return std::ranges::count(kKeys, name) > 0 || name.starts_with("unnamed: ") || name.starts_with("id_") ||
         last_word(table, column) == "id";
}

// As 1,234 where it may be a thousand, or a misspelled 1.2.3.
bool is_decorated_number(std::string_view word) {
  std::string rest = pattern_of(word);
  for (const std::string_view sign : {"€", "£", "\u00a0", "\u202f"}) {
    for (auto at = rest.find(sign); at != std::string::npos; at = rest.find(sign))
      rest.erase(at, sign.size());
  }
  return rest.find('9') != std::string::npos && rest.find_first_not_of("9.,' $%()+-") == std::string::npos &&
         rest.find("9-9") == std::string::npos;
}

// Why a column says nothing that carries over to new rows; empty if it does.
std::string_view why_useless(const Table& table, std::size_t rows, const Column& column) {
  if (column.numbers + column.words == 0) return "is empty";
  if (column.words > column.numbers && is_date(column.first_word)) return "holds dates or times";
  const std::string word = last_word(table, column.position);
  if (column.words == 0 && (word == "date" || word == "datetime" || word == "timestamp"))
    return "holds dates or times, by its name";
  if (column.words > column.numbers && !is_decorated_number(column.first_word)) {
    const std::size_t most = std::clamp(rows / 2, kFewCategories, kMostValues - 1);
    if (column.values.size() > most) return "looks like an identifier";
  }
  if (!column.named_key || column.values.size() < std::clamp<std::size_t>(rows, 2, kMostValues)) return "";
  return column.words == 0 ? "numbers the rows" : "looks like an identifier";
}

// Codes such as 2, 3, 4, 5more are categories; a few words among many numbers are mistakes.
bool holds_categories(const Column& column) {
  if (column.first_word.ends_with("inf") && column.values.size() <= column.numbers + 2) return false;
  if (is_decorated_number(column.first_word) && (column.numbers > 0 || column.values.size() > kFewCategories))
    return false;
  return column.words >= column.numbers ||
         (column.words >= 3 && 10 * column.words >= column.numbers && column.values.size() <= kFewCategories);
}

std::vector<std::string> commonest(const std::map<std::string, std::size_t>& counts) {
  std::vector<std::string> values;
  values.reserve(counts.size());
  for (const auto& entry : counts) values.push_back(entry.first);
  std::stable_sort(values.begin(), values.end(),
                   [&](auto& a, auto& b) { return counts.at(a) > counts.at(b); });
  values.resize(std::min(values.size(), kMostCategories));
  std::sort(values.begin(), values.end());
  return values;
}

std::vector<Column> count_run(const Table& piece, std::span<const std::size_t> positions, std::size_t first) {
  std::vector<Column> columns(positions.size());
  RowCursor row(piece);
  for (std::size_t i = first; i < std::min(first + kRun, piece.size()); ++i) {
    row.move_to(i);
    for (std::size_t k = 0; k < columns.size(); ++k) {
      Column& column = columns[k];
      if (const double x = row.number(positions[k]); std::isfinite(x)) {
        ++column.numbers;
        column.sum += x;
        column.whole = column.whole && x == std::floor(x);
      } else if (std::string word = row.text(positions[k]); !word.empty() && column.words++ == 0) {
        column.first_place = piece.place(i);
        column.first_word = std::move(word);
      }
    }
  }
  return columns;
}

template <class Archive>
void transfer(Archive& archive, Column& column) {
  archive(column.numbers, column.sum, column.whole, column.named_key, column.words, column.first_word,
          column.first_place, column.values);
}

}  // namespace

void Column::add_counts(const Column& later) {
  if (words == 0) std::tie(first_word, first_place) = std::tie(later.first_word, later.first_place);
  numbers += later.numbers;
  sum += later.sum;
  whole = whole && later.whole;
  named_key = named_key || later.named_key;
  words += later.words;
}

Survey::Survey(std::span<const std::size_t> columns, std::span<const std::size_t> categorical) {
  const std::set<std::size_t> forced(categorical.begin(), categorical.end());
  for (const std::size_t j : columns) columns_.push_back({j, forced.contains(j)});
}

void Survey::count(const Table& piece, std::span<const std::size_t> positions) {
  std::vector<std::vector<Column>> runs((piece.size() + kRun - 1) / kRun);
  parallel_for(runs.size(), [&](std::size_t r) { runs[r] = count_run(piece, positions, r * kRun); });
  for (const auto& run : runs) {
    for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].add_counts(run[k]);
  }
  for (std::size_t k = 0; k < columns_.size(); ++k) columns_[k].named_key = is_named_key(piece, positions[k]);
  rows_ += piece.size();
}

bool Survey::needs_values() const { return std::ranges::any_of(columns_, &Column::is_tallied); }

void Survey::tally(const Table& piece, std::span<const std::size_t> positions) {
  RowCursor row(piece);
  for (std::size_t i = 0; i < piece.size(); ++i) {
    row.move_to(i);
    for (std::size_t k = 0; k < columns_.size(); ++k) {
      Column& column = columns_[k];
      if (!column.is_tallied()) continue;
      const std::string value = row.text(positions[k]);
      if (column.values.size() < kMostValues || column.values.contains(value)) ++column.values[value];
    }
  }
}

void Survey::agree(const Team& team) {
  const bool counted = std::exchange(counted_, true);
  if (team.size == 1) return;
  ByteWriter writer;
  writer(rows_);
  for (Column& column : columns_) {
    transfer(writer, column);
    column.values.clear();
    if (!counted) column = {column.position, column.forced};
  }
  if (!counted) rows_ = 0;
  for (const std::string& bytes : team.gather(writer.take())) {
    ByteReader reader(bytes);
    const auto rows = reader.read<std::size_t>();
    if (!counted) rows_ += rows;
    for (Column& column : columns_) {
      Column other;
      transfer(reader, other);
      if (!counted) column.add_counts(other);
      for (const auto& [value, count] : other.values) column.values[value] += count;
    }
  }
}

std::vector<ColumnEncoding> Survey::encodings(const Table& table, const Monitor& monitor) const {
  std::vector<ColumnEncoding> encodings;
  for (const Column& column : columns_) {
    const std::size_t j = column.position;
    const auto reason = column.forced ? "" : why_useless(table, rows_, column);
    if (!reason.empty()) {
      monitor.note(concat(table.source, ": ", table.title(j), " ", reason, ", and is ignored"));
    } else if (column.forced || (column.words > 0 && holds_categories(column))) {
      encodings.push_back({j, commonest(column.values), 0});
      monitor.note(concat(table.source, ": ", table.title(j), " is read as ", encodings.back().width(),
                          " categories"));
      if (const std::string doubt = sdk::differing_in_case(encodings.back().categories); !doubt.empty())
        monitor.warn(concat(table.source, ": in ", table.title(j), ", ", doubt));
    } else if (column.words == 0) {
      encodings.push_back({j, {}, column.sum / static_cast<double>(column.numbers)});
    } else {
      throw not_a_number(column.first_place, table.title(j), column.first_word,
                         "correct it, or name the column in --categorical or --ignore");
    }
  }
  return encodings;
}

bool identifies_rows(const Table& table, std::size_t column) {
  constexpr std::size_t kSample = 1000;
  const bool named_key = is_named_key(table, column);
  std::set<std::string> keys;
  RowCursor row(table);
  for (std::size_t i = 0; i < std::min(table.size(), kSample); ++i) {
    row.move_to(i);
    if (named_key ? !keys.insert(row.text(column)).second : !is_date(row.text(column))) return false;
  }
  return table.size() > 0;
}

std::vector<ColumnEncoding> learn_encodings(const Table& table, std::span<const std::size_t> columns,
                                            std::span<const std::size_t> categorical,
                                            const Monitor& monitor) {
  Survey survey(columns, categorical);
  survey.count(table, columns);
  if (survey.needs_values()) survey.tally(table, columns);
  return survey.encodings(table, monitor);
}

}  // namespace bary::io
