#include <bary/algebra/machine.hpp>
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
  parallel_pieces(rows.size(), 4096, [&](std::size_t first, std::size_t count) {
    RowCursor row(table);
    for (std::size_t i = first; i < first + count; ++i) {
      row.move_to(i);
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
    }
  });
  return rows;
}

// With value(row, cell) in the place of each ambiguous cell.
template <class Value>
void replace_ambiguous(Table& table, const std::vector<RowMarks>& rows, Value value) {
  if (std::ranges::all_of(rows, [](const RowMarks& row) { return row.ambiguous.empty(); })) return;
  Matrix<double> numbers(table.size(), table.width());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    table.numbers.for_each(i, [&](std::size_t j, double x) { numbers(i, j) = x; });
    for (const AmbiguousCell& cell : rows[i].ambiguous) numbers(i, cell.at.position) = value(i, cell);
  }
  table.numbers = std::move(numbers);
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

// Whether training has seen the likes of that number in the column.
bool is_plausible(double number, const Column& column) {
  return std::abs(number) <= 10 * column.largest && (!column.whole || number == std::floor(number));
}

}  // namespace

void apply_decimals(Table& table, std::span<const Located> columns, Decimal given) {
  const bool any_comma = given == Decimal::comma || std::ranges::any_of(columns, has_comma_mark);
  replace_ambiguous(table, marks_by_row(table, columns, any_comma),
                    [&](std::size_t /*row*/, const AmbiguousCell& cell) {
                      const Decimal mark = given != Decimal::unknown ? given : cell.at.column->decimal;
                      return mark == Decimal::unknown && cell.has_comma ? kNaN : cell.numeral.under(mark);
                    });
}

void settle_decimals(Table& table, std::span<const Located> columns, const Schema& schema) {
  const auto rows = marks_by_row(table, columns, std::ranges::any_of(columns, has_comma_mark));
  const auto witness = std::ranges::find_if(rows, &RowMarks::other);
  const bool some_other = witness != rows.end();
  const auto file_marks = marks_of_file(table, rows);
  const bool new_semicolons = table.semicolons && !schema.semicolons;
  replace_ambiguous(table, rows, [&](std::size_t i, const AmbiguousCell& cell) {
    const Column& column = *cell.at.column;
    const double usual = cell.numeral.under(own_mark(column));
    const double other = cell.numeral.under(has_comma_mark(cell.at) ? Decimal::point : Decimal::comma);
    if (column.decimal == Decimal::unknown) {
      const Decimal mark = file_marks.at(&column);
      return mark == Decimal::unknown && cell.has_comma ? kNaN : cell.numeral.under(mark);
    }
    if (!is_plausible(other, column)) return usual;
    if (rows[i].usual != rows[i].other) return rows[i].other ? other : usual;
    const bool semicolons_tell =
        new_semicolons && !has_comma_mark(cell.at) && (cell.has_comma || column.whole);
    if (semicolons_tell && !rows[i].usual) return other;
    const bool far_too_large = table.semicolons != schema.semicolons && std::abs(usual) > 10 * column.largest;
    if (!some_other && !far_too_large) return usual;
    const std::size_t j = cell.at.position;
    const InputError doubt = not_a_number(table.place(i), table.title(j), RowCursor(table, i).text(j), "");
    if (!some_other) throw InputError(doubt.what());
    throw InputError(concat(doubt.what(), ", as ", table.place(witness - rows.begin()),
                            " has another mark than training had"));
  });
}

}  // namespace bary::io
