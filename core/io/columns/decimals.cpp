#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/spelling.hpp>

namespace bary::io {
namespace {

using sdk::Decimal;

Decimal own_mark(const Column& column) {
  return column.decimal == Decimal::comma ? Decimal::comma : Decimal::point;
}

struct AmbiguousCell {
  Located at;
  sdk::Numeral numeral;
  bool has_comma;

  // Without a mark, 1.234 is what most programs take it for, and 1,234 no number.
  double under(Decimal mark) const {
    return mark == Decimal::unknown && has_comma ? kNaN : numeral.under(mark);
  }
};

// What the cells of one row prove.
struct RowMarks {
  bool usual = false;  // a column's own mark
  bool other = false;
  std::vector<AmbiguousCell> ambiguous;
};

// Nothing if the numbers stand as they are.
std::vector<RowMarks> marks_by_row(const Table& table, std::span<const Located> columns, bool any_comma) {
  if (!table.spellings || (table.plain && !any_comma)) return {};
  std::vector<RowMarks> rows(table.size());
  for_each_row(table, [&](RowCursor& row, std::size_t i) {
    for (const Located& at : columns) {
      if (at.column->kind == Column::Kind::words || !at.column->categories.empty()) continue;
      if (std::isnan(row.number(at.position)) || table.type(at.position) == Declared::number) continue;
      const std::string& text = row.text(at.position);
      const sdk::Numeral numeral(text);
      if (numeral.is_ambiguous())
        rows[i].ambiguous.push_back({at, numeral, text.find(',') != std::string::npos});
      if (numeral.proven() == Decimal::unknown) continue;
      (numeral.proven() == own_mark(*at.column) ? rows[i].usual : rows[i].other) = true;
    }
  });
  return rows;
}

bool has_comma_mark(const Located& at) { return at.column->decimal == Decimal::comma; }

// Of columns whose own mark is the point.
Decimal mark_shown(const std::vector<RowMarks>& rows) {
  const bool points = std::ranges::any_of(rows, &RowMarks::usual);
  if (points == std::ranges::any_of(rows, &RowMarks::other)) return Decimal::unknown;
  return points ? Decimal::point : Decimal::comma;
}

// A model that holds no marks leaves them to the file: to the column's cells, the others, or semicolons.
std::map<const Column*, Decimal> marks_of_file(const Table& table, const std::vector<RowMarks>& rows) {
  std::map<const Column*, Decimal> file_marks;
  for (const RowMarks& row : rows) {
    for (const AmbiguousCell& cell : row.ambiguous) {
      if (cell.at.column->decimal != Decimal::unknown || file_marks.contains(cell.at.column)) continue;
      Decimal mark = mark_shown(marks_by_row(table, {&cell.at, 1}, true));
      if (mark == Decimal::unknown) mark = mark_shown(rows);
      file_marks[cell.at.column] =
          mark == Decimal::unknown && table.semicolons && cell.has_comma ? Decimal::comma : mark;
    }
  }
  return file_marks;
}

// In a file that training never saw, which may have been saved with the other mark. A row that shows this
// itself is read so. If only `witness`, another row, shows it, that is an error: it has no say in this one.
double later_value(const AmbiguousCell& cell, const Table& table, std::size_t row, const RowMarks& marks,
                   std::size_t witness, const Schema& schema) {
  const Column& column = *cell.at.column;
  const double usual = cell.numeral.under(own_mark(column));
  const double other = cell.numeral.under(has_comma_mark(cell.at) ? Decimal::point : Decimal::comma);
  const auto is_too_large = [&](double number) { return std::abs(number) > 10 * column.largest; };
  if (is_too_large(other)) return usual;
  if (marks.usual != marks.other) return marks.other ? other : usual;
  const bool new_semicolons = table.semicolons && !schema.semicolons;
  if (new_semicolons && !has_comma_mark(cell.at) && (cell.has_comma || column.whole) && !marks.usual)
    return other;
  const bool is_contradicted = witness < table.size();
  // Whole numbers between semicolons never showed their mark.
  const bool unproven = table.semicolons && column.whole;
  const bool is_odd = is_too_large(usual) || (unproven && usual != std::floor(usual));
  if (!is_contradicted && !(is_odd && (unproven || table.semicolons != schema.semicolons))) return usual;
  const std::size_t j = cell.at.position;
  const InputError doubt = not_a_number(table.place(row), table.title(j), RowCursor(table, row).text(j), "");
  if (!is_contradicted) throw InputError(doubt.what());
  throw InputError(
      concat(doubt.what(), ", as ", table.place(witness), " has another mark than training had"));
}

}  // namespace

void settle_decimals(Table& table, std::span<const Located> columns, const Schema& schema, Decimal given,
                     bool surveyed) {
  const bool any_comma = given == Decimal::comma || std::ranges::any_of(columns, has_comma_mark);
  const std::vector<RowMarks> rows = marks_by_row(table, columns, any_comma);
  if (std::ranges::all_of(rows, [](const RowMarks& row) { return row.ambiguous.empty(); })) return;
  const std::size_t witness = std::ranges::find_if(rows, &RowMarks::other) - rows.begin();
  const auto file_marks = marks_of_file(table, rows);
  const auto value_of = [&](const AmbiguousCell& cell, std::size_t i) {
    const Column* column = cell.at.column;
    if (given != Decimal::unknown) return cell.under(given);
    if (surveyed) return cell.under(column->decimal);
    if (column->decimal == Decimal::unknown) return cell.under(file_marks.at(column));
    return later_value(cell, table, i, rows[i], witness, schema);
  };
  Matrix<double> numbers = table.dense();
  for (std::size_t i = 0; i < rows.size(); ++i) {
    try {
      for (const AmbiguousCell& cell : rows[i].ambiguous) numbers(i, cell.at.position) = value_of(cell, i);
    } catch (const InputError& fault) {
      table.reject(i, fault);
    }
  }
  table.numbers = std::move(numbers);
}

}  // namespace bary::io
