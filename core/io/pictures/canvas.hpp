// Renders what a space draws.
#pragma once

#include <bary/sdk/drawing.hpp>

namespace bary::io {

// RGB, from 0 to 255. Lines and boxes are anti-aliased.
Array render(const Drawing& drawing);

}  // namespace bary::io
