// A file of rows and columns, in any format, before its columns have been given roles.
#pragma once

#include <functional>
#include <optional>

#include <bary/data/monitor.hpp>
#include <bary/data/rows.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/source.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/values.hpp>

namespace bary::io {

enum class Format {
  automatic,
  csv,
  tsv,
  text,
  libsvm,
  npy,
  idx,
  arff,
  ratings,
  conll,
  conllu,
  crfsuite,
  penn,
  plain
};
inline constexpr std::array<std::string_view, 14> kFormatNames{
    "auto", "csv",     "tsv",   "text",   "libsvm",   "npy",  "idx",
    "arff", "ratings", "conll", "conllu", "crfsuite", "penn", "plain"};
inline std::string_view name_of(Format format) { return kFormatNames.at(static_cast<std::size_t>(format)); }
// These hold sentences; see corpus.hpp.
inline bool holds_sentences(Format format) { return format >= Format::conll; }

struct Table {
  std::string source;
  Format format = Format::csv;
  std::vector<std::string> names{};  // none without a header
  Rows numbers{};                    // NaN where a cell is not a number
  std::vector<std::size_t> lines{};  // of each row; none in a binary file
  // The cells of a row as the file spells them. Not set if there are only numbers.
  std::function<void(std::size_t row, std::vector<std::string>& cells)> spellings{};

  std::vector<std::size_t> nominal{};  // columns that the file declares categorical, though they hold numbers

  // LIBSVM has these beside its columns. A row without a label has no cells.
  std::vector<Cells> labels{};
  std::vector<std::size_t> query_ids{};

  std::size_t rows_before = 0;  // if this is a piece of its file

  std::size_t size() const { return numbers.size(); }
  std::size_t width() const { return numbers.width(); }
  bool is_binary() const { return format == Format::npy || format == Format::idx; }
  // The chosen columns of every row.
  std::vector<Cells> cells(std::span<const std::size_t> columns) const;

  // As "train.csv:12"; a locator says it for as long as anyone keeps it.
  std::string place(std::size_t row) const;
  std::function<std::string(std::size_t row)> locator() const;
  // As "column 'age'" or "column 3".
  std::string title(std::size_t column) const;
};

struct TableOptions {
  Format format = Format::automatic;
  std::optional<bool> header{};

  // What the caller knows, to settle what the file alone does not.
  std::vector<std::string> expected_names{};
  std::optional<std::size_t> expected_rows{};
  bool spaces_may_be_text = false;  // a line of words is one cell
  std::vector<std::string>
      naming_cells{};  // if any: a first row of words above words is a header if it has one
};

// Throws if there are no rows.
Table read_table(const std::filesystem::path& path, const TableOptions& options = {},
                 const Monitor& monitor = {});

inline std::string too_many_columns() {
  return concat("there are more columns than the limit, ", kMostColumns, "; LIBSVM rows may be wider");
}

using sdk::is_missing;

}  // namespace bary::io
