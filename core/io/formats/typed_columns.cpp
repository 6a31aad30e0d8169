#include <bary/io/formats/typed_columns.hpp>

namespace bary::io {

void fill_table(Table& table, std::vector<TypedColumn> columns, std::size_t rows) {
  if (columns.empty()) throw InputError(table.source + ": there are no columns");
  if (columns.size() > kMostColumns) throw InputError(concat(table.source, ": ", too_many_columns()));
  Matrix<double> numbers(rows, columns.size());
  Table::Words words;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    TypedColumn column = std::move(columns[j]);
    table.names.push_back(std::move(column.name));
    table.declared.push_back(column.type);
    for (std::size_t i = 0; i < column.numbers.size(); ++i) numbers(i, j) = column.numbers[i];
    if (!column.texts.empty()) words[j] = std::move(column.texts);
  }
  table.take_cells(std::move(numbers), std::move(words));
}

}  // namespace bary::io
