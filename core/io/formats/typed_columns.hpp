// A table from a format that stores its columns with their types.
#pragma once

#include <bary/io/table.hpp>

namespace bary::io {

// A double may round whole numbers from here on, so a column with such codes is given as texts.
inline constexpr double kLongestExact = 1e15;

// It has numbers or texts.
struct TypedColumn {
  std::string name;
  Declared type = Declared::nothing;
  std::vector<double> numbers{};  // NaN where one is missing
  std::vector<std::string> texts{};
};

// Gives the table its names, types and cells.
void fill_table(Table& table, std::vector<TypedColumn> columns, std::size_t rows);

}  // namespace bary::io
