// Numbers as people and spreadsheets spell them: 1,5 and 1.234,50 and $1,200 and 12% and (3.10).
#pragma once

#include <string_view>

namespace bary::io {

// The decimal mark.
enum class Mark : char { unknown = 0, point = '.', comma = ',' };

// NaN unless the cell is a number. `mark` matters only to the likes of 1,234 and 1.234, which may be
// thousands; if it is unknown, the first is no number and the second has a decimal point.
double read_numeral(std::string_view cell, Mark mark);

// The mark that the cell proves, as 0,5 and 1.234.567 prove the comma.
Mark mark_shown_by(std::string_view cell);

}  // namespace bary::io
