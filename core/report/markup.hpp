// HTML and SVG. Every text that enters a page passes through `escape`.
#pragma once

#include <bary/sdk/drawing.hpp>

namespace bary::page {

// Safe between tags and within quotes.
std::string escape(std::string_view text);

// <name>inner</name>, where `inner` is markup already.
std::string element(std::string_view name, std::string_view inner, std::string_view style_class = "");

// The first cell of each line is its heading, and so is the whole first line if `has_header`.
using Lines = std::vector<std::vector<std::string>>;
std::string table_of(const Lines& lines, bool has_header = false);

// `body` is markup already.
std::string section(std::string_view title, std::string_view body, std::string_view caption = "");
std::string chart(std::string_view title, const Drawing& drawing, std::string_view caption = "");

// For a person: 0.0123, 12.3 and 12,300; and a share as 12.3%.
std::string rounded(double value);
std::string percent(double share);
// Its first characters, and an ellipsis if there are more.
std::string shortened(std::string_view text, std::size_t most);

// Rasters are embedded as PNG, thinned out if they are large.
std::string svg_of(const Drawing& drawing, std::string_view description);

}  // namespace bary::page
