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
  const bool some_usual = std::ranges::any_of(rows, &RowMarks::usual);
  const bool new_semicolons = table.semicolons && !schema.semicolons;
  replace_ambiguous(table, rows, [&](std::size_t i, const AmbiguousCell& cell) {
    const Column& column = *cell.at.column;
    const double usual = cell.numeral.under(own_mark(column));
    const double other = cell.numeral.under(has_comma_mark(cell.at) ? Decimal::point : Decimal::comma);
    // A model that holds no mark leaves it to the file.
    if (column.decimal == Decimal::unknown) {
      if (some_other != some_usual) return some_other ? other : usual;
      return !cell.has_comma ? usual : table.semicolons ? other : kNaN;
    }
    if (!is_plausible(other, column)) return usual;
    if (rows[i].usual != rows[i].other) return rows[i].other ? other : usual;
    const bool semicolons_tell =
        new_semicolons && !has_comma_mark(cell.at) && (cell.has_comma || column.whole);
    if (semicolons_tell && !rows[i].usual) return other;
    if (!some_other) return usual;
    const std::size_t j = cell.at.position;
    throw InputError(
        concat(not_a_number(table.place(i), table.title(j), RowCursor(table, i).text(j), "").what(), ", as ",
               table.place(witness - rows.begin()), " has another mark than training had"));
  });
}

}  // namespace bary::io
