// From Arrow's types to those of a table.
#pragma once

#include <arrow/result.h>
#include <arrow/type_fwd.h>

#include <bary/io/formats/typed_columns.hpp>

namespace bary::io {

// Arrow's faults become InputError, without the file's name.
inline void require_ok(const arrow::Status& status) {
  if (!status.ok()) throw InputError(status.message());
}
template <class T>
T value_in(arrow::Result<T> result) {
  require_ok(result.status());
  return std::move(result).ValueUnsafe();
}

// The lengths of the lists of features, by the name of their column, as earlier rows have shown them.
using VectorLengths = std::map<std::string, std::size_t>;
// Those that columns such as v.1, v.2 show.
VectorLengths lengths_among(const std::vector<std::string>& names);

// A struct has a column for each field, and a list of floats one for each place. pandas' index comes first,
// as it does in CSV.
std::vector<TypedColumn> columns_of(const arrow::Table& table, VectorLengths& lengths);

}  // namespace bary::io
