#include <bary/io/columns/categories.hpp>
#include <bary/io/text/unicode.hpp>
#include <bary/sdk/missing.hpp>
#include <bary/sdk/records.hpp>

namespace bary::io {

namespace {

// Python spells a list as ['a', 'b'], and JSON as ["a","b"].
std::string bare_list(std::string list) {
  std::erase_if(list, [](char c) { return c == ' ' || c == '\'' || c == '"'; });
  return list;
}

}  // namespace

Categories::Categories(const Column& column)
    : known_(column.categories),
      is_version_one_(column.spelling == Spelling::by_value),
      written_(known_, Spelling::written),
      caseless_(known_, Spelling::caseless) {
  for (std::size_t k = 0; k < known_.size(); ++k) {
    if (known_[k].starts_with('[')) lists_.emplace(bare_list(known_[k]), k);
    const double number = to_number(known_[k]);
    // A double would merge long codes.
    const bool is_exact = std::abs(number) < 1e15 || (std::isfinite(number) && known_[k] == spell(number));
    if (is_exact && !by_value_.emplace(number, k).second) spelling_matters_ = true;
  }
}

std::optional<std::size_t> Categories::find(const std::string& word, double number) const {
  if (is_version_one_) return find_as_version_one(std::isnan(number) ? word : spell(number));
  if (const auto found = exactly(word)) return found;
  if (const auto found = written_.find(word)) return found;
  if (!std::isnan(number) && by_value_.contains(number) && !spelling_matters_) return by_value_.at(number);
  if (const auto found = caseless_.find(word)) return found;
  if (word.starts_with('[') && lists_.contains(bare_list(word))) return lists_.at(bare_list(word));
  if (word.size() == 1 && (word[0] | 0x20) >= 'a' && (word[0] | 0x20) <= 'z')
    return written_.find(std::string(1, static_cast<char>(word[0] ^ 0x20)));
  return sdk::is_missing(word) ? written_.find("") : std::nullopt;
}

std::optional<std::size_t> Categories::exactly(const std::string& word) const {
  const auto same = std::ranges::lower_bound(known_, word);
  return same != known_.end() && *same == word ? std::optional(same - known_.begin()) : std::nullopt;
}

// Such a schema has the apostrophes that are now taken off, and knows no other spelling but another case.
std::optional<std::size_t> Categories::find_as_version_one(const std::string& word) const {
  if (const auto found = exactly(sdk::is_missing(word) ? "" : word)) return found;
  if (const auto found = exactly("'" + word); found && sdk::needs_apostrophe(word)) return found;
  const auto alike = std::ranges::find_if(known_, [&, folded = caseless(word)](const std::string& known) {
    return known.size() == word.size() && caseless(known) == folded;
  });
  return alike != known_.end() ? std::optional(alike - known_.begin()) : std::nullopt;
}

}  // namespace bary::io
