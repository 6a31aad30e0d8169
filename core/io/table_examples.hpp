// From a table, or a piece of one, to examples.
#pragma once

#include <bary/io/examples.hpp>

namespace bary::io {

// What the options make of a training table's columns, before their values have been surveyed.
struct ColumnRoles {
  Schema schema;  // without its features
  std::vector<std::size_t> inputs{};
  std::vector<std::size_t> categorical{};
  std::vector<std::size_t> split_by{};
};

ColumnRoles assign_roles(const Table& table, const ReadOptions& options);
void doubt_default_target(const Table& table, const Schema& schema, const ReadOptions& options,
                          const Monitor& monitor);
void require_features(const Table& table, const Schema& schema);
bool uses_index_zero(const Rows& sparse);

// Of the forms that the space takes, the one that the table shows. Throws if an option does not apply to it.
Form form_of(const Table& table, const ReadOptions& options);
void require_options_apply(Form form, const ReadOptions& options);

// As "train.csv: csv with a header".
std::string describe(const Table& table);
// For a file that is read as the training file was.
TableOptions table_options(const Schema& schema, const ReadOptions& options);

// The columns of a second file that hold the targets. `names` are those of training, if they are known.
std::vector<std::size_t> output_columns(const Table& table, const ReadOptions& options,
                                        const std::vector<std::string>& names);

// With the targets that the table itself holds, or with the columns to keep.
Examples examples_of(const Table& table, const Schema& schema, bool with_targets, const ReadOptions& options,
                     const Monitor& monitor);

}  // namespace bary::io
