#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/spelling.hpp>
#include <bary/io/columns/weights.hpp>

namespace bary::io {

std::string not_a_weight(std::string_view text) {
  return concat(text.empty() ? "the weight is missing" : quote(text) + " is no weight",
                "; each must be a number of 0 or more");
}

std::optional<std::size_t> locate_weight(const Table& table, const Schema& schema, const std::string& named,
                                         bool required) {
  if (!named.empty()) {
    const auto columns = select_columns(table, named, "--weight");
    if (columns.size() != 1) throw UsageError("--weight takes one column");
    return columns[0];
  }
  if (schema.weight.empty()) return std::nullopt;
  try {
    return schema.locate(table, {&schema.weight[0].position, 1})[0];
  } catch (const InputError&) {
    if (required) throw;
    return std::nullopt;
  }
}

std::vector<double> weights_of(const Table& table, const Schema& schema, std::optional<std::size_t> column) {
  if (!column && table.weights.empty()) return {};
  const MissingCodes codes(schema.missing);
  std::vector<double> weights = table.weights.empty() ? std::vector(table.size(), 1.0) : table.weights;
  const auto bad = std::ranges::find_if_not(weights, is_weight);
  if (bad != weights.end())
    throw InputError(
        concat(table.place(bad - weights.begin()), ": ", not_a_weight(std::isnan(*bad) ? "" : spell(*bad))));
  if (!column) return weights;
  for_each_row(table, [&](RowCursor& row, std::size_t i) {
    const double number = row.number(*column);
    if (!is_weight(number) || codes.has(number))
      throw InputError(
          concat(table.place(i), ": in ", table.title(*column), ", ", not_a_weight(row.text(*column))));
    weights[i] *= number;
  });
  return weights;
}

std::vector<std::size_t> counted_rows(const Table& table, const Schema& schema,
                                      std::optional<std::size_t> column, std::vector<std::size_t> rows) {
  if (!column && table.weights.empty()) return rows;
  const std::vector<double> weights = weights_of(table.select(rows), schema, column);
  std::vector<std::size_t> counted;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (weights[k] > 0) counted.push_back(rows[k]);
  }
  return counted;
}

}  // namespace bary::io
