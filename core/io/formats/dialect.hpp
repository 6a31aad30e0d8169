// What the first records of a delimited file say about all of it: the delimiter, the header, and where the
// rows begin.
#pragma once

#include <bary/io/formats/formats.hpp>
#include <bary/sdk/records.hpp>

namespace bary::io {

using sdk::Record;

struct Dialect {
  char delimiter = ',';
  std::size_t width = 1;      // cells in a record
  Record names{};             // none without a header
  std::string header_line{};  // which recurs where files were joined
  bool first_may_be_header = false;
  bool second_header = false;
  std::size_t start = 0;                                            // of the rows, in the text
  std::vector<std::pair<std::size_t, std::string_view>> skipped{};  // lines before them, and what each is

  // `delimiter` is 0 unless it is known. Throws where the top of the file could be read in two ways.
  static Dialect detect(std::string_view text, char delimiter, const OpenFile& file, const Source& source);
};

// A line of dashes, as Markdown and databases draw.
bool is_rule(const Record& record);

}  // namespace bary::io
