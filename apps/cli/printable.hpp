// Names and labels come from files, and a terminal would obey the control codes in them.
#pragma once

#include <string>
#include <string_view>

namespace bary::cli {

// Spells as \x1b each byte of a control character, C0 or C1, and each byte that is not UTF-8. Line ends and
// tabs stay.
std::string printable(std::string_view text);

// Spells those too, for text that must keep to its place in one line.
std::string printable_cell(std::string_view text);

}  // namespace bary::cli
