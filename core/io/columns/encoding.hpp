// From the columns of a table to rows of features. They hold, in this order: the plain columns, an indicator
// for each column that had gaps in training, and the blocks of the other columns.
#pragma once

#include <bary/io/columns/categories.hpp>
#include <bary/io/columns/encoded_blocks.hpp>

namespace bary::io {

// Gives the blocks of an encoder, as `make` would. It may have kept them from an earlier time.
using Memo = std::function<EncodedBlocks(const SavedEncoder&, const std::function<EncodedBlocks()>& make)>;

// Prepared once, for any number of tables. Its const methods may run on many threads at once.
class RowEncoder {
 public:
  // The schema must outlive this, and its encoders are open.
  explicit RowEncoder(const Schema& schema);

  // `positions` are those of the schema's features in the table, whose decimals are settled. There are no
  // blocks if every column is plain.
  Encoding encode(const Table& table, std::span<const std::size_t> positions, const Monitor& monitor,
                  const Memo& memo = {}) const;

 private:
  const Schema& schema_;
  std::vector<std::unique_ptr<const Categories>> categories_;  // of each feature, or null
};

// The same for one table, with Encoding::columns.
Encoding encode(const Table& table, const Schema& schema, const Monitor& monitor, const Memo& memo = {});

// The features of a training table, with Dataset::encode_anew if some encoder learns from it.
void encode_for_training(const Table& table, const Schema& schema, const Monitor& monitor, Dataset& data);

}  // namespace bary::io
