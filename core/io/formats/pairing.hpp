// The pieces of a table, each with its rows of the second file that `--outputs` names.
#pragma once

#include <bary/io/formats/table_reader.hpp>

namespace bary::io {

// Rows are paired by position, before any is left out. Without `options.outputs`, the pieces are those of the
// table alone.
class PairedTables {
 public:
  PairedTables(const InputPath& file, const ReadOptions& options, Expectation expected,
               const std::vector<std::string>& target_names, std::size_t piece_bytes, const Monitor& monitor);

  // Never without rows; nothing at the end.
  std::optional<Table> next();
  double share_read() const { return inputs_.share_read(); }

 private:
  // The rows of one file. Uncounted, a blank line is an empty row only where it could be nothing else.
  struct Queue : TableReader {
    using TableReader::TableReader;

    Table piece{};
    std::vector<std::string> names{};  // if the header was in doubt
    std::vector<std::size_t> rows{};   // of the piece
    std::size_t done = 0;

    // The rows at hand; 0 at the end.
    std::size_t fill();
    std::vector<std::size_t> take(std::size_t count);
    // The place of a further row that holds anything.
    std::optional<std::string> surplus();
  };

  Queue inputs_;
  std::optional<Queue> outputs_;
  std::string outputs_name_;
  bool whole_;
};

}  // namespace bary::io
