// How users name columns.
#pragma once

#include <unordered_map>

#include <bary/io/table.hpp>

namespace bary::io {

// Whether that list of words in lower case, between blanks, has the word in any case.
bool is_among(std::string_view word, std::string_view list);

// "id" for customer_id, "Row ID" and PassengerId.
std::string_view last_word(std::string_view name);
bool names_identifier(std::string_view name);
// As pandas and R leave their row numbers.
bool names_index(std::string_view name);

// Finds a name exactly or else the only one that differs from it in case, blanks, dots, dashes and
// apostrophes.
class Names {
 public:
  explicit Names(const std::vector<std::string>& names);

  // Of equal names, `skip` are passed over.
  std::optional<std::size_t> find(std::string_view name, std::size_t skip = 0) const;
  bool has(std::string_view name) const { return find(name).has_value(); }
  bool has_exactly(const std::string& name) const { return exact_.contains(name); }
  // How many names before that one are equal to it.
  std::size_t repeats_before(std::size_t position) const { return repeats_[position]; }

 private:
  std::unordered_map<std::string, std::vector<std::size_t>> exact_;
  std::unordered_map<std::string, std::vector<std::size_t>> loose_;
  std::vector<std::size_t> repeats_;
};

// Where the inputs have the identifiers with which a table of their targets begins.
std::optional<std::size_t> shared_key(const Table& inputs, const Table& outputs);

// A list such as "age,3,low0..low127,last:6": names, positions from 1, ranges, and the last few columns.
// Throws UsageError, which names `option`.
std::vector<std::size_t> select_columns(const Table& table, std::string_view list, std::string_view option);

}  // namespace bary::io
