// Shows a column's items to an encoder, and gathers the blocks of features that come back.
#pragma once

#include <bary/data/team.hpp>
#include <bary/io/columns/items.hpp>

namespace bary::io {

struct EncodedBlock {
  FeatureBlock block;  // its `first` is set when the blocks are joined
  Rows rows;
  const SavedEncoder* maker = nullptr;
};
using EncodedBlocks = std::vector<EncodedBlock>;

void observe(Encoder& encoder, const Items& items, const Monitor& monitor);
// With what the other processes have observed. `subject` goes in front of its messages.
std::shared_ptr<SavedEncoder> frozen(Encoder encoder, const Team& team, const std::string& subject,
                                     const Monitor& monitor);

// The blocks are named `column`.NAME. A costly encoder sees each different cell once.
EncodedBlocks encode_items(const SavedEncoder& saved, const Items& items, const std::string& column,
                           const Monitor& monitor);

// One set of rows. It is sparse if a block needs that, and then the dense ones store all their entries.
struct Encoding {
  Rows rows;
  FeatureBlocks blocks{};                     // no two have one name
  std::vector<const SavedEncoder*> makers{};  // of each block
  InputColumns columns{};
  std::vector<std::size_t> block_counts{};  // of each column that is not plain
};
Encoding side_by_side(const EncodedBlocks& blocks);

}  // namespace bary::io
