// A file of rows and columns in any format, or a piece of one, before its columns have been given roles.
#pragma once

#include <bary/data/monitor.hpp>
#include <bary/data/rows.hpp>
#include <bary/io/limits.hpp>
#include <bary/io/options.hpp>
#include <bary/io/source.hpp>

namespace bary::io {

// What a file or a data frame says that a column holds.
enum class Declared : std::uint8_t { nothing, number, nominal, text, date };

struct Table {
  std::string source;
  Format format = Format::csv;
  std::vector<std::string> names{};  // none without a header
  Rows numbers{};                    // NaN where a cell is not a number
  std::vector<std::size_t> lines{};  // of each row; none if they are those from `rows_before` on
  // The cells of a row as the file spells them. Not set if there are only numbers.
  std::function<void(std::size_t row, std::vector<std::string>& cells)> spellings{};

  std::vector<Declared> declared{};            // of each column, or none
  std::vector<std::size_t> default_targets{};  // if the file names them
  bool indexed = false;                        // the columns are LIBSVM's indices, as many as occur
  bool second_header = false;                  // a line below the names was skipped
  bool is_matrix = false;                      // a host's, which has each feature in its place
  std::vector<std::size_t> query_ids{};
  std::vector<double> weights{};  // of the rows, if the format has a place for them
  // Targets that stand beside the columns: LIBSVM's labels, or the rows of a second file.
  std::shared_ptr<const Table> outputs{};

  // `numbers` has the likes of 1,234 and 1.234 only by a guess, which a schema corrects.
  bool plain = true;        // no number has more than digits and a decimal point
  bool semicolons = false;  // between the cells, as where decimals have a comma

  // If the table was read to be paired with another.
  std::vector<std::size_t> blank_lines{};  // the rows that are no more than that
  bool first_may_be_header = false;

  bool has_lines = true;        // a binary file has only rows, which `lines` then numbers
  std::size_t rows_before = 0;  // if this is a piece of its file

  bool keeps_faults = false;                    // see `reject`
  std::map<std::size_t, std::string> faults{};  // why a row cannot be read

  // Of the records that a host passes, which have no place to name.
  bool of_records = false;
  bool names_files = true;                  // or else each picture is in its cell, in base64
  std::size_t most_samples = kMostSamples;  // of a picture

  // From cells, of which each row has as many as there are `declared` types.
  static Table of(std::string source, std::vector<Declared> declared, std::vector<std::string> cells);

  // The columns that `words` has are those texts, whose numbers are read here as those of a file are.
  using Words = std::map<std::size_t, std::vector<std::string>>;
  void take_cells(Matrix<double> all_numbers, Words words);

  // Throws the error, unless the table keeps its faults.
  void reject(std::size_t row, const InputError& error);

  std::size_t size() const { return numbers.size(); }
  std::size_t width() const { return numbers.width(); }
  Declared type(std::size_t column) const { return declared.empty() ? Declared::nothing : declared[column]; }
  // Those rows, which ascend.
  Table select(std::vector<std::size_t> rows) const;
  // The chosen columns of every row.
  std::vector<Cells> cells(std::span<const std::size_t> columns) const;
  Matrix<double> dense() const;

  // As "train.csv:12"; a locator says it for as long as anyone keeps it.
  std::string place(std::size_t row) const;
  std::function<std::string(std::size_t row)> locator() const;
  // As "column 'age'" or "column 3".
  std::string title(std::size_t column) const;
};

inline std::string too_many_columns() {
  return concat("there are more columns than the limit, ", kMostColumns, "; LIBSVM rows may be wider");
}

}  // namespace bary::io
