// From the target columns of a table to the cells that a space reads.
#pragma once

#include <bary/io/columns/spelling.hpp>

namespace bary::io {

class Targets {
 public:
  // They stand in the table's `outputs`, or else in the table.
  Targets(const Table& table, const Schema& schema, const ReadOptions& options);

  // Other columns of the table, which are read as its targets are.
  Targets(const Table& table, std::vector<std::size_t> positions, const Schema& schema,
          const ReadOptions& options);

  const Table& table() const { return *table_; }
  const std::vector<std::size_t>& positions() const { return positions_; }

  // The rows that have a target. Throws at an NA among words, unless the user has said what is missing.
  std::vector<std::size_t> labelled_rows() const;
  // Of each row, respelled. A missing cell is empty.
  std::vector<Cells> cells() const;

 private:
  bool is_coded(std::size_t k, const std::string& text, double number) const;

  const Table& inputs_;
  const Table* table_;
  const Schema& schema_;
  const ReadOptions& options_;
  std::vector<std::size_t> positions_;
  MissingCodes codes_;
};

// Of each row, the cells that the option `baseline` names; none where one is missing.
std::vector<Cells> read_baselines(Table table, const Schema& schema, const ReadOptions& options);

}  // namespace bary::io
