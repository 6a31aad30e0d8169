#include <bary/data/dataset.hpp>
#include <bary/io/columns/cursor.hpp>

namespace bary::io {
namespace {

// A run of dense rows needs no copy.
Rows rows_at(const Rows& all, std::span<const std::size_t> rows) {
  const bool is_run = !rows.empty() && rows.back() - rows.front() + 1 == rows.size();
  return std::visit(
      [&]<class Stored>(const Stored& stored) {
        if constexpr (!std::is_same_v<Stored, SparseView>) {
          if (is_run) return Rows(stored.slice(rows.front(), rows.size()), std::make_shared<const Rows>(all));
        }
        Rows copy = all.select(rows);
        copy.set_origins({});
        return copy;
      },
      all.storage());
}

}  // namespace

Table Table::of(std::string source, std::vector<Declared> declared, std::vector<std::string> cells) {
  const std::size_t width = declared.size();
  Matrix<double> numbers(cells.size() / width, width);
  std::ranges::transform(cells, numbers.span().begin(), to_number);
  const auto kept = std::make_shared<const std::vector<std::string>>(std::move(cells));
  const auto spellings = [kept, width](std::size_t row, std::vector<std::string>& record) {
    record.assign(kept->data() + row * width, kept->data() + (row + 1) * width);
  };
  return {.source = std::move(source),
          .numbers = std::move(numbers),
          .spellings = spellings,
          .declared = std::move(declared),
          .has_lines = false};
}

void Table::take_cells(Matrix<double> all_numbers, Words words) {
  for (const auto& [j, cells] : words) {
    for (std::size_t i = 0; i < all_numbers.rows(); ++i) {
      all_numbers(i, j) = sdk::Numeral(cells.at(i)).under(sdk::Decimal::point);
      plain = plain && std::isnan(all_numbers(i, j)) == std::isnan(to_number(cells[i]));
    }
  }
  numbers = std::move(all_numbers);
  if (words.empty()) return;
  spellings = [texts = std::make_shared<const Words>(std::move(words)), all = numbers](
                  std::size_t row, std::vector<std::string>& cells) {
    cells.resize(all.width());
    all.for_each(row, [&](std::size_t j, double x) {
      cells[j] = texts->contains(j) ? texts->at(j)[row] : std::isnan(x) ? "" : spell(x);
    });
  };
}

void Table::reject(std::size_t row, const InputError& error) {
  if (!keeps_faults) throw InputError(error);
  faults.emplace(row, error.what());
}

Table Table::select(std::vector<std::size_t> rows) const {
  if (rows.size() == size()) return *this;
  Table chosen = *this;
  chosen.numbers = rows_at(numbers, rows);
  chosen.query_ids = pick(query_ids, rows);
  chosen.weights = pick(weights, rows);
  chosen.blank_lines.clear();
  chosen.faults.clear();
  for (std::size_t k = 0; k < rows.size() && !faults.empty(); ++k) {
    if (faults.contains(rows[k])) chosen.faults[k] = faults.at(rows[k]);
  }
  chosen.lines = pick(lines, rows);
  if (lines.empty()) {
    for (const std::size_t i : rows) chosen.lines.push_back(rows_before + i + 1);
  }
  if (outputs) chosen.outputs = std::make_shared<const Table>(outputs->select(rows));
  if (spellings) {
    const auto kept = std::make_shared<const std::vector<std::size_t>>(std::move(rows));
    chosen.spellings = [all = spellings, kept](std::size_t row, auto& cells) { all((*kept)[row], cells); };
  }
  return chosen;
}

std::vector<Cells> Table::cells(std::span<const std::size_t> columns) const {
  if (columns.empty()) return {};
  std::vector<Cells> rows(size());
  for_each_row(*this, [&](RowCursor& row, std::size_t i) {
    for (const std::size_t j : columns) rows[i].add(row.text(j), row.number(j));
  });
  return rows;
}

Matrix<double> Table::dense() const {
  Matrix<double> matrix(size(), width());
  for (std::size_t i = 0; i < size(); ++i)
    numbers.for_each(i, [&](std::size_t j, double x) { matrix(i, j) = x; });
  return matrix;
}

std::string Table::place(std::size_t row) const {
  if (of_records) return source;
  return concat(source, has_lines ? ":" : ", row ", lines.empty() ? rows_before + row + 1 : lines[row]);
}

std::function<std::string(std::size_t)> Table::locator() const {
  const auto places = std::make_shared<const Table>(
      Table{.source = source, .lines = lines, .has_lines = has_lines, .rows_before = rows_before});
  return [places](std::size_t row) { return places->place(row); };
}

std::string Table::title(std::size_t column) const {
  return "column " + (names.empty() || names[column].empty() ? concat(column + 1) : quote(names[column]));
}

}  // namespace bary::io
