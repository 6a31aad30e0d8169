// Samples in which a rare category recurs as it does in the whole table.
#pragma once

#include <bary/data/dataset.hpp>

namespace bary {

// Among a few thousand random rows, most of thousands of categories occur once, and would seem to say
// nothing. So this moves rows of one category next to each other, a few at a time, and any start of the order
// is such a sample. Without a block of categories the order stays.
std::vector<std::size_t> by_category(const Dataset& data, std::vector<std::size_t> order);

}  // namespace bary
