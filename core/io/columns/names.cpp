#include <bary/io/columns/names.hpp>
#include <bary/io/text/unicode.hpp>

namespace bary::io {
namespace {

std::string loosely(std::string_view name) {
  std::string key = caseless(name);
  std::erase_if(key, [](char c) { return std::string_view(" _-.'").find(c) != std::string_view::npos; });
  return key;
}

std::optional<std::size_t> count_within(std::string_view text, std::size_t largest) {
  const double number = parse_number(text);
  const bool valid = number >= 1 && number <= static_cast<double>(largest) && number == std::floor(number);
  return valid ? std::optional(static_cast<std::size_t>(number)) : std::nullopt;
}

std::optional<std::size_t> one_column(const Table& table, const Names& names, std::string_view word) {
  if (const auto named = names.find(word)) return named;
  if (word == "last") return table.width() - 1;
  const auto position = count_within(word, table.width());
  return position ? std::optional(*position - 1) : std::nullopt;
}

// The first and the last column of one item of a list.
std::optional<std::pair<std::size_t, std::size_t>> span_of(const Table& table, const Names& names,
                                                           std::string_view item) {
  const bool range = item.find("..") != std::string_view::npos && !names.has_exactly(std::string(item));
  if (const auto only = one_column(table, names, item); only && !range) return std::pair(*only, *only);
  if (item.starts_with("last:")) {
    const auto count = count_within(item.substr(5), table.width());
    return count ? std::optional(std::pair(table.width() - *count, table.width() - 1)) : std::nullopt;
  }
  const std::size_t dots = item.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const auto first = one_column(table, names, trim(item.substr(0, dots)));
  const auto last = one_column(table, names, trim(item.substr(dots + 2)));
  return first && last && *first <= *last ? std::optional(std::pair(*first, *last)) : std::nullopt;
}

std::string describe_columns(const Table& table) {
  constexpr std::size_t kShown = 12;
  if (table.names.empty()) return concat("it has no header, and columns 1 to ", table.width());
  std::vector<std::string> shown = table.names;
  if (shown.size() > kShown) {
    shown.erase(shown.begin() + kShown / 2, shown.end() - kShown / 2);
    shown[kShown / 2] = "...";
  }
  return concat("its ", table.width(), " columns are ", join(shown, ", "));
}

}  // namespace

bool is_among(std::string_view word, std::string_view list) {
  constexpr std::size_t kLongestWord = 16;
  if (word.empty() || word.size() > kLongestWord || word.find(' ') != std::string_view::npos) return false;
  const std::string lower = lower_case(word);
  for (auto at = list.find(lower); at != std::string_view::npos; at = list.find(lower, at + 1)) {
    const bool begins = at == 0 || list[at - 1] == ' ';
    const std::size_t end = at + lower.size();
    if (begins && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

std::string_view last_word(std::string_view name) {
  std::size_t start = name.find_last_of(" _-.") + 1;
  for (std::size_t at = start + 1; at < name.size(); ++at) {
    if (name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a' && name[at - 1] <= 'z') start = at;
  }
  return name.substr(start);
}

bool names_identifier(std::string_view name) {
  return is_among(last_word(name), "id uuid") || lower_case(name).starts_with("id_");
}

bool names_index(std::string_view name) {
  return name.empty() || lower_case(name).starts_with("unnamed: ") || is_among(name, "# rownames rowid ...1");
}

Names::Names(const std::vector<std::string>& names) {
  for (std::size_t j = 0; j < names.size(); ++j) {
    auto& equal = exact_[names[j]];
    repeats_.push_back(equal.size());
    equal.push_back(j);
    if (std::string key = loosely(names[j]); !key.empty()) loose_[std::move(key)].push_back(j);
  }
}

std::optional<std::size_t> Names::find(std::string_view name, std::size_t skip) const {
  if (const auto equal = exact_.find(std::string(name)); equal != exact_.end())
    return skip < equal->second.size() ? std::optional(equal->second[skip]) : std::nullopt;
  const auto alike = loose_.find(loosely(name));
  return alike != loose_.end() && alike->second.size() == 1 && skip == 0 ? std::optional(alike->second[0])
                                                                         : std::nullopt;
}

std::optional<std::size_t> shared_key(const Table& inputs, const Table& outputs) {
  if (outputs.names.size() < 2 || !names_identifier(outputs.names[0])) return std::nullopt;
  return Names(inputs.names).find(outputs.names[0]);
}

std::vector<std::size_t> select_columns(const Table& table, std::string_view list, std::string_view option) {
  if (list.empty()) return {};
  if (table.indexed) throw UsageError(concat(option, " does not apply to a LIBSVM file"));
  const Names names(table.names);
  if (const auto whole = names.find(list); whole && list.find(',') != std::string_view::npos) return {*whole};
  std::vector<std::size_t> columns;
  std::vector<bool> listed(table.width());
  for (const auto item : split(list, ",")) {
    const auto span = span_of(table, names, item);
    if (!span) {
      throw UsageError(
          concat(option, ": ", table.source, " has no column ", quote(item), "; ", describe_columns(table)));
    }
    for (std::size_t j = span->first; j <= span->second; ++j) {
      if (!listed[j]) columns.push_back(j);
      listed[j] = true;
    }
  }
  return columns;
}

}  // namespace bary::io
