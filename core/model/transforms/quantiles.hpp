// Ranks in place of skewed numbers.
#pragma once

#include <bary/data/rows.hpp>

namespace bary {

// Whether Scale::ranks would differ from Scale::standard.
bool has_skewed_column(const Rows& plain);

}  // namespace bary
