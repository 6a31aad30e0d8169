// Finds a cell among the categories of its column.
#pragma once

#include <bary/io/columns/spelling.hpp>

namespace bary::io {

// Failing the word itself, it finds the category that a spreadsheet would have turned into the word, as it
// turns true into TRUE and 02134 into 2134.
class Categories {
 public:
  // The column must outlive this.
  explicit Categories(const Column& column);

  std::optional<std::size_t> find(const std::string& word, double number) const;

 private:
  std::optional<std::size_t> exactly(const std::string& word) const;
  std::optional<std::size_t> find_as_version_one(const std::string& word) const;

  const std::vector<std::string>& known_;
  bool is_version_one_;
  Vocabulary written_;
  Vocabulary caseless_;
  std::map<double, std::size_t> by_value_;
  std::map<std::string, std::size_t> lists_;
  bool spelling_matters_ = false;
};

}  // namespace bary::io
