// From files to a Dataset, and from predictions to a file.
//
//     file ─ format ─▶ table or sentences ─ form, schema ─▶ examples
//
// A format (formats/) parses bytes. A form (forms/) makes examples of the result, as a space's traits ask.
// Training surveys the columns (columns/) and writes a Schema, by which every later file is read.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/io/schema.hpp>

namespace bary {
class Space;
}

namespace bary::io {

// Of the cells that a spreadsheet would run, such as =1+1. Escaped ones get an apostrophe, and read back as
// they were.
enum class Formulas { escaped, allowed };

struct Examples {
  Dataset data;
  Schema schema;
  std::vector<std::string> kept_names{};
  std::vector<Cells> kept{};
  std::vector<std::string> stems{};  // of the examples, if each is a file
  // Set if the examples are not rows: the text of their predictions, in the form that they came in.
  std::function<std::string(const std::vector<Cells>& predictions, Formulas)> format{};
  bool continues = false;                            // an earlier piece of the file, which had the header
  std::shared_ptr<std::size_t> predicted_columns{};  // in that header; the pieces share it
  std::vector<std::string> left_out{};               // the columns that training dropped, with the reasons
  std::vector<std::filesystem::path> pictures{};     // the files that a table's cells name
  std::vector<std::string> keys{};                   // of each row, in the column ReadOptions::match
  std::string fault{};  // set if this stands for one row that could not be read, and has no data
};

// With the form of that space, and so that rows without a target are left out.
ReadOptions options_for(const Space& space, ReadOptions options = {});

// Decides what the columns mean.
Examples read_training(const std::filesystem::path& path, ReadOptions options = {},
                       const Monitor& monitor = {});

// Reads the columns as they were read for training. Without `with_targets`, never looks at the targets.
Examples read_examples(const std::filesystem::path& path, const Schema& schema, bool with_targets,
                       const ReadOptions& options = {}, const Monitor& monitor = {});

// The same for a table in memory, such as Table::of makes of strings.
Examples read_training(Table table, ReadOptions options = {}, const Monitor& monitor = {});
Examples read_examples(Table table, const Schema& schema, bool with_targets, const ReadOptions& options = {},
                       const Monitor& monitor = {});

// Unless the examples have a `format`, CSV with a header: the predicted columns, then the kept ones.
std::string format_predictions(const Examples& examples, const std::vector<Cells>& predictions,
                               Formulas formulas = Formulas::escaped);

// One line of CSV, quoted so that no usual delimiter splits a cell.
std::string csv_line(const std::vector<std::string>& cells, Formulas formulas = Formulas::escaped);

std::vector<std::string> texts_of(CellsView cells);

}  // namespace bary::io
