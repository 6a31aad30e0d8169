// What a column is, by its declared type and its profile.
#pragma once

#include <bary/io/columns/profile.hpp>

namespace bary::io {

// A column of the training table, and all that is known of it.
struct Candidate {
  enum class Said { nothing, numeric, categorical, text, date, pictures, encoded };  // by the user

  const Table* heading;
  std::size_t position;
  Said said = Said::nothing;
  Profile profile{};

  bool is_asked_to_encode() const {
    return said != Said::nothing && said != Said::numeric && said != Said::categorical;
  }
  Declared type() const { return heading->type(position); }
  std::string title() const { return heading->title(position); }
  // Of the first pass. A column that proves to mix words and numbers needs a closer one.
  Scrutiny first_scrutiny() const;
};

// The mark that the column's cells prove, or else the one that the file's do. Throws if some cell is
// ambiguous and nothing tells.
struct FileMarks {
  bool points = false;
  bool commas = false;
  bool semicolons = false;
  sdk::Decimal given = sdk::Decimal::unknown;
  bool mixed = false;  // some files have semicolons, and some not
};
sdk::Decimal decimal_of(const Candidate& column, const FileMarks& file);

// Throws if it is numbers with a stray word.
bool holds_numbers(const Candidate& column);

// The name of the encoder that suits it; empty if it is numbers, categories or nothing of use. As a
// `last_resort`, even single words that never repeat are text.
std::string usual_encoder(const Candidate& column, bool last_resort);

// "dates", "identifier" and the like, if the column says nothing that carries over to new rows; else empty.
// `sorted`: the rows come in the order of their classes. `alone`: there is no other input.
std::string_view why_left_out(const Candidate& column, bool sorted, bool alone);
// Whether it could be the target only by a slip.
bool identifies_rows(const Candidate& column);

// Without `blocks` it is a plain column: it gets no indicator, and loses its rarest categories.
Column as_feature(const Candidate& column, const FileMarks& file, bool blocks = false);
Column as_target(const Candidate& column, const FileMarks& file);

}  // namespace bary::io
