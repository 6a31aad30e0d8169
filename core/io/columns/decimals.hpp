// The cells that are one number under a decimal point and another under a comma, such as 1.234 and 1,234.
#pragma once

#include <bary/io/schema.hpp>

namespace bary::io {

// A column of the schema, and where a table has it.
struct Located {
  const Column* column;
  std::size_t position;
};

// Gives such cells the value that their column's mark says.
void apply_decimals(Table& table, std::span<const Located> columns, sdk::Decimal given);

// The same for a file that training never saw, which may have been saved with the other mark. A row that
// shows this itself is read so. If only other rows show it, that is an error: they have no say in this one.
void settle_decimals(Table& table, std::span<const Located> columns, const Schema& schema);

}  // namespace bary::io
