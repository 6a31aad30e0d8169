// A table in any format, a run of rows at a time. The first piece decides the format and the header.
#pragma once

#include <bary/io/formats/formats.hpp>

namespace bary::io {

class TableReader {
 public:
  // A piece has about `piece_bytes` of the file, or what a pipe has at hand.
  TableReader(const InputPath& file, ReadOptions options, Expectation expected, std::size_t piece_bytes,
              Monitor monitor = {});

  // Never without rows; nothing at the end. Throws if the file has no rows at all.
  std::optional<Table> next();

  double share_read() const { return file_.input.share_read(); }

 private:
  Table parse();

  std::shared_ptr<Input> input_;
  OpenFile file_;
  const FormatEntry* format_ = nullptr;
  TableParser parser_;
  std::size_t rows_ = 0;
};

// The whole file. Throws if there are no rows.
Table read_table(const InputPath& file, const ReadOptions& options = {}, const Expectation& expected = {},
                 const Monitor& monitor = {});

// The options that hold for a further file of the same command.
ReadOptions for_further_file(const ReadOptions& options);

// As "train.csv: csv with a header".
std::string describe(const Table& table);

}  // namespace bary::io
