// When two texts are the same to a reader, and how many words one has.
#pragma once

#include <string>
#include <string_view>

namespace bary::io {

bool is_ascii(std::string_view bytes);

// NFC.
std::string with_accents_composed(std::string_view text);

// Also with its no-break spaces plain, and without spaces of zero width.
std::string composed(std::string_view text);

// Also without case, full-width forms and repeated blanks (NFKC_Casefold).
std::string caseless(std::string_view text);

// The pieces between blanks that have letters and no digit. In a script that is written without blanks, two
// letters count as a word.
double count_words(std::string_view text);

}  // namespace bary::io
