// The readers of text behind TableReader.
#pragma once

#include "dialect.hpp"

namespace bary::io {

// Reads the pieces of one file in turn.
class DelimitedReader {
 public:
  // Hands over that much of the start of the text.
  using Take = std::function<std::string(std::size_t length)>;

  DelimitedReader(TableOptions options, Monitor monitor)
      : options_(std::move(options)), monitor_(std::move(monitor)) {}

  // Takes the whole records of the text; nothing, if it has no row yet.
  Table read(const Source& source, std::string_view text, bool last, const Take& take);

 private:
  struct Index;

  // Only the `first` piece has titles and a header.
  Index index_records(const Source& source, std::string_view text, bool first, bool last);
  // Removes it from the records, with any second row of it, and settles the width so far.
  std::optional<Record> take_header(const Source& source, Index& index, bool last, std::size_t& width);
  // Removes a last row that adds up the others.
  void drop_total(const Source& source, std::string_view text, bool whole, Index& index,
                  Matrix<double>& numbers) const;
  // Each record has at least `width` cells. Returns the most that one fills.
  std::size_t fill(const Source& source, std::string_view text, std::span<const std::size_t> offsets,
                   std::span<const std::size_t> lines, std::size_t width, View<double> numbers) const;

  TableOptions options_;
  Monitor monitor_;
  Dialect dialect_;
  std::size_t width_ = 0;  // until the first row is read
  std::vector<std::string> names_;
  std::string header_line_;  // which recurs where files were joined
};

bool looks_like_arff(std::string_view text);
// Up to and with the @data line; 0 if there is none.
std::size_t arff_header_length(std::string_view text);
Table read_arff(const Source& source, std::string text, const Monitor& monitor);

bool looks_like_libsvm(std::string_view text);
Table read_libsvm(const Source& source, std::string_view text);

}  // namespace bary::io
