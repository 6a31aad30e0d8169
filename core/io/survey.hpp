// Decides how the columns of a table are encoded, from its pieces in any order and in any number of
// processes. All pieces go through `count`, then `agree`; if `needs_values`, they go through `tally` and
// `agree` again.
#pragma once

#include <map>

#include <bary/data/team.hpp>
#include <bary/io/encoding.hpp>

namespace bary::io {

class Survey {
 public:
  // The `categorical` ones are taken as words.
  Survey(std::span<const std::size_t> columns, std::span<const std::size_t> categorical);

  // positions[k] is where this piece has the k-th of the columns.
  void count(const Table& piece, std::span<const std::size_t> positions);
  bool needs_values() const;
  void tally(const Table& piece, std::span<const std::size_t> positions);
  void agree(const Team& team);

  // Leaves out, with a note, the columns that only identify a row. `table` names the columns.
  std::vector<ColumnEncoding> encodings(const Table& table, const Monitor& monitor) const;

  struct Column {
    std::size_t position = 0;
    bool forced = false;
    std::size_t numbers = 0;
    double sum = 0;
    bool whole = true;
    bool named_key = false;  // as customer_id is
    std::size_t words = 0;
    std::string first_word{};
    std::string first_place{};
    std::map<std::string, std::size_t> values{};  // only if they are tallied

    void add_counts(const Column& later);
    bool is_tallied() const { return words > 0 || forced || (named_key && whole); }
  };

 private:
  std::vector<Column> columns_;
  std::size_t rows_ = 0;
  bool counted_ = false;
};

// Whether the first rows show dates in that column, or keys that never repeat.
bool identifies_rows(const Table& table, std::size_t column);

// Of a whole table.
std::vector<ColumnEncoding> learn_encodings(const Table& table, std::span<const std::size_t> columns,
                                            std::span<const std::size_t> categorical, const Monitor& monitor);

}  // namespace bary::io
