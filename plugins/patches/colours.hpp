// The colours of a mask as labels. Red is "255:0:0", and a grey is its one number, so that masks in grey and
// in RGB may mix.
#pragma once

#include <bary/sdk/values.hpp>

namespace bary::patches {

// One cell.
Cells label_of_colour(ArrayView pixel);

// NaN for a label that names no colour of that many channels.
Array colour_of_label(std::string_view label, std::size_t channels);

}  // namespace bary::patches
