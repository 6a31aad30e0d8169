// Records as the rows of a table: an object of columns, a list of their values in order, or the value of the
// only input. They pass through the same encoding as the rows of a file.
#pragma once

#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/encoding.hpp>
#include <bary/io/records/layout.hpp>
#include <bary/io/records/record_form.hpp>

namespace bary::io {

class RowReader {
 public:
  explicit RowReader(const RecordContext& context);

  // Throws InputError if any is bad.
  Dataset read(std::span<const Value> records, const Monitor& monitor) const;

  Value::List inputs() const;
  // One that can be answered. It has the means of numbers, and no training row.
  Record example() const;

 private:
  Rows read_indexed(std::span<const Value> records) const;
  void find_cells(const Value& record, RecordLayout::Found& found) const;
  void read_cell(const Value& value, std::size_t k, double& number, std::string& text) const;
  void settle_marks(std::span<const Value* const> cells, std::span<double> numbers,
                    std::span<const std::string> texts) const;

  const RecordContext& context_;
  const Schema& schema_;
  RecordLayout layout_;
  RowEncoder encoder_;
  std::vector<std::string> input_names_;
  std::vector<std::size_t> positions_;  // 0, 1, 2 …: a table of records has the inputs alone
};

}  // namespace bary::io
