// The features of columns that need no encoder: numbers as they are, words as an indicator for each category.
#pragma once

#include <bary/io/columns/decimals.hpp>

namespace bary::io {

// The table's decimals are settled, and the columns have their categories. Notes say what was missing or
// unknown.
Rows plain_features(const Table& table, std::span<const Located> columns, const Schema& schema,
                    const Monitor& monitor);

}  // namespace bary::io
