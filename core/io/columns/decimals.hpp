// The cells that are one number under a decimal point and another under a comma, such as 1.234 and 1,234.
#pragma once

#include <bary/io/schema.hpp>

namespace bary::io {

class Categories;

// A column of the schema, and where a table has it.
struct Located {
  const Column* column;
  std::size_t position;
  const Categories* categories = nullptr;  // for encoding, if it has any
};

// Gives such cells their values: by the mark that the user has `given`, or else by their column's. Unless the
// table is the one that was `surveyed`, it rejects a row where the file contradicts that mark.
void settle_decimals(Table& table, std::span<const Located> columns, const Schema& schema, sdk::Decimal given,
                     bool surveyed);

}  // namespace bary::io
