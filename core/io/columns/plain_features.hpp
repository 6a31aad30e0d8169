// From the columns of a table to features: numbers as they are, words as one indicator for each category.
#pragma once

#include <bary/io/schema.hpp>

namespace bary::io {

// The table's decimals are settled. Notes say what was missing or unknown.
Rows encode(const Table& table, const Schema& schema, const Monitor& monitor);

}  // namespace bary::io
