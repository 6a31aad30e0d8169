// Files with a JSON value on each line, read as records. As a table they are the format `jsonl`.
#pragma once

#include <bary/io/table.hpp>
#include <bary/io/value.hpp>

namespace bary::io {

// The lines of a piece of a file, without the blank ones.
struct JsonLines {
  Value::List records{};
  Table places;  // of the records, without cells. A line that is a fault there has null for its record
};

// By the options, the name or the first bytes. It may open the file, which then stays open in `file`.
bool holds_json_lines(InputPath& file, const ReadOptions& options);

// visit(piece), in order. From a pipe, a piece is what has arrived.
void read_json_lines(const InputPath& file, const ReadOptions& options,
                     const std::function<void(JsonLines&)>& visit);

}  // namespace bary::io
