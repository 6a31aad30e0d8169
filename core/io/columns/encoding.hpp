// From the columns of a table to rows of features. They hold, in this order: the plain columns, an indicator
// for each column that had gaps in training, and the blocks of the other columns.
#pragma once

#include <bary/io/columns/encoded_blocks.hpp>

namespace bary::io {

// Gives the blocks of an encoder, as `make` would. It may have kept them from an earlier time.
using Memo = std::function<EncodedBlocks(const SavedEncoder&, const std::function<EncodedBlocks()>& make)>;

// The table's decimals are settled, and the schema's encoders are open. There are no blocks if every column
// is plain.
Encoding encode(const Table& table, const Schema& schema, const Monitor& monitor, const Memo& memo = {});

// The features of a training table, with Dataset::encode_anew if some encoder learns from it.
void encode_for_training(const Table& table, const Schema& schema, const Monitor& monitor, Dataset& data);

}  // namespace bary::io
