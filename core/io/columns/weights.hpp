// How many times each row of a table counts: as its format says, times the cell of a column of weights.
#pragma once

#include <bary/io/schema.hpp>

namespace bary::io {

inline bool is_weight(double number) { return number >= 0 && number < kInfinity; }
// Why that text is none.
std::string not_a_weight(std::string_view text);

// Where the table has the column that `named` selects, or else the schema's. Unless that is `required`, a
// table may lack it.
std::optional<std::size_t> locate_weight(const Table& table, const Schema& schema, const std::string& named,
                                         bool required);

// Of each row; none if there is neither kind of weight. Throws at one that is negative or missing.
std::vector<double> weights_of(const Table& table, const Schema& schema, std::optional<std::size_t> column);

// Those of the rows, which ascend, whose weight is above 0.
std::vector<std::size_t> counted_rows(const Table& table, const Schema& schema,
                                      std::optional<std::size_t> column, std::vector<std::size_t> rows);

}  // namespace bary::io
