// How a file spells a ranking. These four say the same:
//
//     text     b>c>a    one column; = is a tie
//     ranks    3 1 2    the rank of each column's item
//     order    b c a    the item in each place
//     scores   .1 9 4   the score of each column's item
//
// An item that a row leaves out is unknown, not last.
#pragma once

#include <map>
#include <string>
#include <vector>

#include <bary/sdk/values.hpp>

namespace bary::ranking {

enum class Encoding { ranks, order, scores, text };

// Groups of tied items by their rank, where lower is better. No group is empty, and no item occurs twice.
using Tiers = std::map<double, std::vector<std::string>>;

// Throws if the text has arrows, or ties such as b~c or {b,c}, which `parse` has taken for parts of items.
void require_plain_signs(std::string_view text, const Tiers& tiers);

struct Notation {
  // Whether the columns are the items, and the cells numbers.
  bool by_item() const { return encoding == Encoding::ranks || encoding == Encoding::scores; }

  Tiers parse(CellsView target) const;
  // As many cells as there are columns. An order with few columns keeps the best items.
  Cells format(const Tiers& tiers) const;

  Encoding encoding = Encoding::text;
  std::vector<std::string> columns{};  // their names; none for text
  bool from_zero = false;              // the best rank is written 0, not 1
  bool respelled = false;  // a number is one item in any spelling: if all are whole, and in version 1
};

}  // namespace bary::ranking
