// How a row of features is made up, where it has more than plain columns: a text's n-grams, a date's hour, a
// network's vector. Each block is scaled as a whole, and has a weight that is tuned.
#pragma once

#include <map>
#include <string>

#include <bary/data/rows.hpp>

namespace bary {

struct FeatureBlock {
  enum class Kind : std::uint8_t {
    columns,     // that each have a unit of their own. Only the first block is of this kind
    vector,      // of an encoder
    indicators,  // a few flags
    categories   // the indicators of a column that has thousands of values
  };

  std::string name;  // blocks of one name have one weight
  std::size_t first = 0;
  std::size_t width = 0;
  Kind kind = Kind::vector;
  // Its zeros stay zeros. Of any other block, a sparse row of training stores every entry or none.
  bool sparse = false;

  std::size_t end() const { return first + width; }
};

// They follow each other from column 0 on. None means that every column is a plain one.
using FeatureBlocks = std::vector<FeatureBlock>;
using BlockWeights = std::map<std::string, double>;

inline constexpr const char* kPlainBlock = "columns";

// Those features of the rows. Dense rows are not copied.
Rows columns_of(const Rows& rows, std::size_t first, std::size_t width, bool sparse);
// Their plain columns, of which there may be none.
Rows plain_columns(const Rows& rows, const FeatureBlocks& blocks);

}  // namespace bary
