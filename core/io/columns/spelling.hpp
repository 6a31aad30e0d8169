// Which cells are one value, and which are none.
#pragma once

#include <map>
#include <unordered_map>

#include <bary/io/schema.hpp>

namespace bary::io {

using Tally = std::map<std::string, std::size_t>;  // how often each value occurs

// As a label or a name shows it. Case stays, as no spelling of it is the plain one.
std::string respelled(std::string_view text, Spelling spelling);

// With one entry for each value, under its commonest spelling.
Tally merged(const Tally& spellings, Spelling spelling);

// For the categories or the names in a column that has these cells.
Spelling spelling_of_names(const Tally& cells);

// Finds known values in any spelling that a rule allows.
class Vocabulary {
 public:
  Vocabulary(std::vector<std::string> known, Spelling spelling);
  std::optional<std::size_t> find(std::string_view text) const;
  // As it is known, if it is.
  std::string spelled(std::string_view text) const;

 private:
  std::vector<std::string> known_;
  Spelling spelling_;
  std::unordered_map<std::string, std::size_t> positions_;
};

// The values that the user has said to be missing. A number counts however it is spelled.
class MissingCodes {
 public:
  explicit MissingCodes(const std::optional<std::vector<std::string>>& codes);

  const std::vector<double>& numbers() const { return numbers_; }
  bool has(double number) const { return std::ranges::find(numbers_, number) != numbers_.end(); }
  bool has(const std::string& text) const { return std::ranges::find(texts_, text) != texts_.end(); }

 private:
  std::vector<std::string> texts_;
  std::vector<double> numbers_;
};

// NA, ?, null and the like; but not `none` or a dash, which are as often labels.
bool says_unknown(std::string_view cell);

// A word where there should be a number.
InputError not_a_number(std::string_view place, std::string_view column, std::string_view word,
                        std::string_view way_out);

}  // namespace bary::io
