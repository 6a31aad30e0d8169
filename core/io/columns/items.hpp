// What an encoder is shown of a column: its cells, the pictures that they name, or sentences.
#pragma once

#include <bary/data/dataset.hpp>
#include <bary/io/columns/spelling.hpp>

namespace bary::io {

// Small enough to be held at once, and to be encoded in about a second.
struct ItemBatch {
  std::vector<Cells> items{};
  std::vector<std::size_t> rows{};  // of features, at which each item begins; they ascend
};

struct Items {
  using Visit = std::function<void(const ItemBatch&)>;

  // Without its missing cells.
  static Items of_column(const Table& table, std::size_t position, sdk::Content content,
                         const MissingCodes& codes);
  // The words, which are the first column, of some examples. Each word is a row.
  static Items of_sentences(const Dataset& data, const std::vector<std::size_t>& examples);

  std::string title;  // as "column 'body'"
  std::size_t rows = 0;
  // What it was made from must outlive these.
  std::function<void(const Visit&)> for_each_batch;
  std::function<std::string(std::size_t row)> locate;
};

bool is_gap(const std::string& cell, double number, const MissingCodes& codes);

// The pixels of the picture that a cell of that table names or holds. For `gaps`, see read_picture.
Array picture_in(const Table& table, const std::string& cell, bool gaps);
// The file that a cell of that table names: beside the table, or else from the working folder.
std::filesystem::path picture_path(const Table& table, const std::string& cell);

}  // namespace bary::io
