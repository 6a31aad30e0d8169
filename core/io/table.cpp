#include <bary/algebra/machine.hpp>

#include "cursor.hpp"

namespace bary::io {

std::vector<Cells> Table::cells(std::span<const std::size_t> columns) const {
  std::vector<Cells> rows(columns.empty() ? 0 : size());
  parallel_pieces(rows.size(), 1024, [&](std::size_t first, std::size_t count) {
    RowCursor row(*this);
    for (std::size_t i = first; i < first + count; ++i) {
      row.move_to(i);
      for (const std::size_t j : columns)
        spellings ? rows[i].add(row.spelling(j), row.number(j)) : rows[i].add(row.number(j));
    }
  });
  return rows;
}

std::string Table::place(std::size_t row) const {
  return lines.empty() ? concat(source, ", row ", rows_before + row + 1) : concat(source, ":", lines[row]);
}

std::function<std::string(std::size_t)> Table::locator() const {
  const auto places =
      std::make_shared<const Table>(Table{.source = source, .lines = lines, .rows_before = rows_before});
  return [places](std::size_t row) { return places->place(row); };
}

std::string Table::title(std::size_t column) const {
  return "column " + (names.empty() || names[column].empty() ? concat(column + 1) : quote(names[column]));
}

}  // namespace bary::io
