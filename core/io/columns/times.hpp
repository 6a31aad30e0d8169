// The times of a table's rows, from a column that is no input. Those of inputs are data/timeline.hpp's.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/io/schema.hpp>

namespace bary::io {

// As ReadOptions::time asks: from the column that it names; or, if no input holds dates, from those that are
// kept or ignored.
void read_times(const Table& table, const Schema& schema, const ReadOptions& options, const Monitor& monitor,
                Dataset& data);

}  // namespace bary::io
