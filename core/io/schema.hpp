// What training decided about the columns, once. A model carries it, and later files and single records are
// read by it alone: a row means the same by itself as in any company.
//
// From `town;size;y` with the rows `Oslo;1.037,5;a` and `oslo;NA;b`, it records that `town` has the one
// category Oslo, and that `size` holds numbers with a decimal comma, whose mean fills its gaps. A later 2.500
// there is 2500.
#pragma once

#include <bary/io/columns/saved_encoder.hpp>
#include <bary/io/pictures/picture.hpp>
#include <bary/io/table.hpp>

namespace bary::io {

// Which cells are one value. Models hold these numbers.
enum class Spelling : std::uint8_t {
  verbatim,  // those with the same bytes
  by_value,  // also 1.1 and 1.10
  written,   // those that look alike, whatever their Unicode form
  whole,     // also 6.0 and 6
  caseless   // also COCOA, cocoa and "Cocoa.", but not A and a
};

struct Column {
  enum class Kind : std::uint8_t {
    numbers,  // among which NA and the like are missing
    words,    // among which they are ambiguous
    nominal   // among which they are values, as the file or the user has said
  };

  std::size_t position = 0;               // in the training file
  std::vector<std::string> categories{};  // sorted; none for a column of numbers
  double fill = 0;                        // for a missing number: the training mean
  Kind kind = Kind::numbers;
  Spelling spelling = Spelling::written;
  sdk::Decimal decimal = sdk::Decimal::unknown;
  // These say whether 1.234 could be meant the other way, in a file that has the other decimal mark.
  bool whole = false;
  double largest = kInfinity;  // in magnitude
  bool has_gaps = false;       // in training, so that a missing cell gets an indicator
  // If there are any, they make its features.
  std::vector<std::shared_ptr<SavedEncoder>> encoders{};

  // More categories than these are a block of their own.
  static constexpr std::size_t kPlainCategories = 1000;
  static constexpr std::size_t kMostEncoders = 16;

  bool is_plain() const { return encoders.empty() && categories.size() <= kPlainCategories; }
  bool holds_pictures() const {
    return !encoders.empty() && encoders[0]->record().content == sdk::Content::picture;
  }
  // Of a column without encoders.
  std::size_t width() const { return std::max<std::size_t>(categories.size(), 1); }
};

struct Schema {
  std::size_t width = 0;             // of the training table
  std::vector<std::string> names{};  // of its columns; none without a header
  std::vector<Column> features{};
  std::vector<std::size_t> targets{};  // none if they were labels, or in a second file
  std::vector<std::size_t> kept{};
  std::vector<std::string> target_names{};
  // Set if the rows were sparse; the features are then the indices from this one up to `width`.
  std::optional<std::size_t> index_base{};

  Form form = Form::table;
  PictureFormat picture{};  // of the targets, if they were pictures

  // Sequences and trees. The inputs after the word list their values as `categories`, if they are few.
  Format format = Format::automatic;  // of the training file, if it held sentences
  std::vector<std::string> tags{};    // values of its target columns, sorted; none of a column with many
  std::vector<std::size_t> group{};   // if it was a table: the columns that join its rows into examples
  TokenColumns token_columns{};       // not saved, since the space says them

  // Ratings. The `features` are the columns of the user, the item and any rating.
  std::string raters{};  // what is known of the users; see forms/raters.hpp

  // How each cell of a target is read, wherever it stands. The last serves for any further ones.
  std::vector<Column> target_columns{{.kind = Column::Kind::nominal}};
  std::vector<std::size_t> split_by{};
  std::vector<Column> weight{};                       // one column, or none
  std::optional<std::vector<std::string>> missing{};  // the user's codes
  bool semicolons = false;                            // stood between the cells
  bool second_header = false;                         // a line below the names was skipped
  bool index_zero_counts = false;                     // the rows of a precomputed kernel

  const Column& target_column(std::size_t k) const {
    return target_columns[std::min(k, target_columns.size() - 1)];
  }

  bool has_encoders() const;
  // Its heading, or else its position from 1.
  std::string name_of(const Column& column) const;

  std::string save() const;
  static Schema load(std::string_view bytes);

  // Where those columns of the training table are in `table`: by name if both have names, and otherwise by
  // position, in a table with all the columns, with all but the targets, or with the features alone.
  // Throws if one is absent.
  std::vector<std::size_t> locate(const Table& table, std::span<const std::size_t> columns) const;
  std::vector<std::size_t> locate_features(const Table& table) const;
};

}  // namespace bary::io
