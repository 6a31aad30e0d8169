// Names in a target column: classes, items, tags. A label is its text as written, so 345.1 and 345.10
// are two. Only among whole numbers is 6.0 the same as 6.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <bary/sdk/host.hpp>
#include <bary/sdk/missing.hpp>

namespace bary::sdk {

// "6.0000" becomes "6". Codes stay as they are: "02134", and those so long that a double would merge them.
inline std::string canonical_label(std::string_view text) {
  text = trim(text);
  const double number = parse_number(text);
  const bool padded = text.starts_with('0') && text.find_first_not_of("0123456789") == std::string_view::npos;
  return !padded && std::abs(number) < 1e15 ? spell(number) : std::string(text);
}

// "6" for "6", "+6" and "6.0". Nothing for a fraction, a word, or a code such as "06".
inline std::optional<std::string> plain_whole_number(std::string_view text) {
  const double number = parse_number(trim(text));
  if (number != std::floor(number) || canonical_label(text) != spell(number)) return std::nullopt;
  return spell(number);
}

// Says so if two of the words differ only in case; empty otherwise. Single letters may well mean to.
inline std::string differing_in_case(const std::vector<std::string>& words) {
  std::map<std::string, std::string_view> seen;
  for (const std::string& word : words) {
    const auto [first, fresh] = seen.emplace(lower_case(word), word);
    if (fresh || word.size() == 1) continue;
    return concat("'", first->second, "' and '", word, "' differ only in case, and count as two");
  }
  return "";
}

// Different labels, numbered from 0.
class Labels {
 public:
  static constexpr std::size_t kMost = 100'000;

  Labels() = default;
  explicit Labels(std::vector<std::string> names) : names_(std::move(names)) {
    require_few(names_.size());
    for (std::size_t i = 0; i < names_.size(); ++i) positions_.emplace(names_[i], i);
    for (std::size_t i = 0; i < names_.size(); ++i) {
      const auto plain = plain_whole_number(names_[i]);
      if (plain && by_value_.emplace(*plain, i).second) continue;
      by_value_.clear();
      break;
    }
  }

  // Their names, in one row.
  Cells cells() const {
    Cells row;
    for (const std::string& name : names_) row.add(name);
    return row;
  }

  // By value if all are numbers, and otherwise by their bytes.
  static Labels sorted(const std::set<std::string>& distinct) {
    std::vector<std::string> names(distinct.begin(), distinct.end());
    if (std::all_of(names.begin(), names.end(), is_number)) {
      std::stable_sort(names.begin(), names.end(),
                       [](const auto& a, const auto& b) { return parse_number(a) < parse_number(b); });
    }
    return Labels(std::move(names));
  }

  static void require_few(std::size_t count) {
    if (count > kMost)
      throw InputError(concat("there are more labels than the limit, ", kMost,
                              "; is the target an identifier or a measurement?"));
  }

  // Of labels that are probably slips of whoever made the file.
  void warn_of_doubts(const Host& host) const {
    if (const std::string doubt = differing_in_case(names_); !doubt.empty()) host.warn("the labels " + doubt);
  }

  static bool is_whole(std::string_view label) { return plain_whole_number(label).has_value(); }
  static bool is_number(std::string_view label) { return !std::isnan(parse_number(label)); }

  std::size_t size() const { return names_.size(); }
  const std::vector<std::string>& names() const { return names_; }
  const std::string& name(std::size_t position) const { return names_.at(position); }
  // By its text; or, if the labels are different whole numbers, by its value.
  std::optional<std::size_t> find(const std::string& label) const {
    if (const auto found = positions_.find(label); found != positions_.end()) return found->second;
    if (by_value_.empty()) return std::nullopt;
    const auto found = by_value_.find(canonical_label(label));
    return found == by_value_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  std::vector<std::string> names_;
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, std::size_t> by_value_;  // empty unless all are different whole numbers
};

}  // namespace bary::sdk
