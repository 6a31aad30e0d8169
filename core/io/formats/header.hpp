// Whether a record names the columns, gives their units, or is a row like those below it.
#pragma once

#include <bary/io/formats/dialect.hpp>

namespace bary::io {

enum class Standing { header, likely_header, likely_row, row, doubtful };

// The records `below` all have the table's width.
Standing judge_header(const Record& first, std::span<const Record> below, const OpenFile& file);

// Whether most of its cells are names that training, or the first file, had.
bool has_expected_names(const Record& record, const Expectation& expected);

// Of the record after the header: whether it gives units, or goes on naming the columns.
bool is_second_header(const Record& record, std::span<const Record> below, const OpenFile& file);
// Whether it would make a header by itself.
bool names_every_column(const Record& record, std::span<const Record> below,
                        std::span<const std::size_t> columns, const OpenFile& file);

// Neither a number nor a way to say that a value is unknown.
bool may_be_name(const std::string& cell);

}  // namespace bary::io
