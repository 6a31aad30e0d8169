// From a table, or a piece of one, to an example for each row. Memory, streams, processes and Python all
// come this way, and so do the forms whose examples are several rows.
#pragma once

#include <bary/io/columns/encoding.hpp>
#include <bary/io/formats/formats.hpp>
#include <bary/io/forms/forms.hpp>

namespace bary::io {

// What a later file is expected to look like.
Expectation expectation_of(const Schema& schema);
// Of each column of the training table.
std::vector<Need> needs_of(const Schema& schema);

// With the rows of any second file.
Table whole_table(const Origin& origin, const ReadOptions& options, const Expectation& expected,
                  const std::vector<std::string>& target_names, const Monitor& monitor);

// Fitting takes the rows of training again, without their targets.
enum class Purpose { training, fitting, evaluation, prediction };

// For prediction, with the cells to keep. Otherwise with the targets, and `table` loses the rows that have
// none.
Examples rows_of(Table& table, const Schema& schema, Purpose purpose, const ReadOptions& options,
                 const Monitor& monitor, const Memo& memo = {});

// Surveys the table first.
Examples training_rows(Table& table, const ReadOptions& options, const Monitor& monitor);
// visit(piece, its examples)
void later_rows(const Origin& origin, const Request& request,
                const std::function<void(const Table&, Examples&)>& visit);

// Each row is a token or a document. Predictions are written a row each, in the table's order.
Examples read_training_groups(const Origin& origin, const ReadOptions& options, const Monitor& monitor);
void read_groups(const Origin& origin, const Request& request, const VisitExamples& visit);

// The one example whose tokens or documents are those rows.
Dataset as_one_group(const Dataset& rows);

// The columns of the options, or else of the schema.
void take_kept(const Table& table, const ReadOptions& options, Examples& examples);

// One number for each value that those columns of training take.
std::vector<std::size_t> keys_of(const Table& table, const Schema& schema,
                                 std::span<const std::size_t> columns);

}  // namespace bary::io
