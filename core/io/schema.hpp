// What the columns of the training file meant. A model carries it, to read later files in the same way.
#pragma once

#include <bary/io/encoding.hpp>
#include <bary/io/pictures/picture.hpp>

namespace bary::io {

inline bool has_tokens(Form form) { return form == Form::sequences || form == Form::trees; }

struct Schema {
  std::size_t width = 0;             // of the training table
  std::vector<std::string> names{};  // of its columns; none without a header
  std::vector<ColumnEncoding> features{};
  std::vector<std::size_t> targets{};  // none if they were labels, or in a second file
  std::vector<std::size_t> kept{};
  std::vector<std::string> target_names{};
  // Set if the rows were sparse; the features are then the indices from this one up to `width`.
  std::optional<std::size_t> index_base{};

  Form form = Form::table;
  PictureFormat picture{};  // of the targets, if they were pictures

  // Sequences and trees. The inputs after the word list their values as `categories`, if they are few.
  Format format = Format::automatic;  // of the training file, if it held sentences
  std::vector<std::string> tags{};    // values of its target column, sorted; none if they are many
  std::vector<std::size_t> group{};   // if it was a table: the columns that join its rows into examples

  // Ratings. The `features` are the columns of the user, the item and the rating.
  std::string raters{};  // what is known of the users; see raters.hpp

  // For a model that a host trained: its features are numbers, and the targets follow them.
  static Schema plain(std::size_t features, const std::vector<std::string>& target_names);

  std::string save() const;
  static Schema load(std::string_view bytes);

  // Where those columns of the training table are in `table`: by name if both have names, and otherwise by
  // position, in a table with all the columns, with all but the targets, or with the features alone.
  // Throws if one is absent.
  std::vector<std::size_t> locate(const Table& table, std::span<const std::size_t> columns) const;
};

}  // namespace bary::io
