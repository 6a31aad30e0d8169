// Lines of the form:  [label] [qid:N] index:value … [# comment]
#include <charconv>

#include "formats.hpp"

namespace bary::io {
namespace {

std::vector<std::string_view> tokens_of(std::string_view line) {
  return split(line.substr(0, line.find('#')), " \t");
}

std::optional<std::size_t> to_index(std::string_view text) {
  std::size_t index = 0;
  const auto [end, status] = std::from_chars(text.data(), text.data() + text.size(), index);
  return status == std::errc() && end == text.data() + text.size() ? std::optional(index) : std::nullopt;
}

using Entry = std::pair<std::size_t, double>;

std::optional<Entry> to_entry(std::string_view token) {
  const std::size_t colon = token.find(':');
  if (colon == std::string_view::npos) return std::nullopt;
  const auto index = to_index(token.substr(0, colon));
  const double value = to_number(token.substr(colon + 1));
  return index && !std::isnan(value) ? std::optional(Entry(*index, value)) : std::nullopt;
}

// The files of extreme classification begin with their numbers of rows, features and labels.
bool is_size_line(std::span<const std::string_view> tokens) {
  return tokens.size() == 3 &&
         std::ranges::all_of(tokens, [](auto token) { return to_index(token).has_value(); });
}

}  // namespace

bool looks_like_libsvm(std::string_view text) {
  std::size_t entries = 0;
  std::size_t others = 0;
  for_each_line(text.substr(0, 1 << 16), [&](std::string_view line, std::size_t number) {
    const auto tokens = tokens_of(line);
    if (number == 1 && is_size_line(tokens)) return;
    for (std::size_t k = 0; k < tokens.size(); ++k) {
      const bool entry = to_entry(tokens[k]) || tokens[k].starts_with("qid:");
      entries += entry;
      others += !entry && k > 0;
    }
  });
  return entries > others;
}

Table read_libsvm(const Source& source, std::string_view text) {
  Table table{source.name, Format::libsvm};
  SparseMatrix rows;
  std::vector<Entry> entries;
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    const auto tokens = tokens_of(line);
    if (tokens.empty() || (source.lines_before + number == 1 && is_size_line(tokens))) return;
    auto token = tokens.begin();
    Cells& label = table.labels.emplace_back();
    if (token->find(':') == std::string_view::npos) label.add(*token++);
    if (token != tokens.end() && token->starts_with("qid:")) {
      const auto id = to_index(token->substr(4));
      if (!id) throw source.error(number, concat(quote(*token), " is not a query's number"));
      table.query_ids.push_back(*id);
      ++token;
    }
    if (!table.query_ids.empty() && table.query_ids.size() != table.labels.size()) {
      throw source.error(number, "either every row has a qid or none has");
    }
    for (entries.clear(); token != tokens.end(); ++token) {
      const auto entry = to_entry(*token);
      if (!entry) throw source.error(number, concat(quote(*token), " is not of the form index:number"));
      if (entry->first > kLargestIndex) {
        throw source.error(number,
                           concat("the index ", entry->first, " is above the limit, ", kLargestIndex));
      }
      entries.push_back(*entry);
    }
    std::sort(entries.begin(), entries.end());
    for (std::size_t k = 0; k < entries.size(); ++k) {
      if (k > 0 && entries[k].first == entries[k - 1].first) {
        throw source.error(number, concat("the index ", entries[k].first, " occurs twice"));
      }
      rows.add(entries[k].first, entries[k].second);
      rows.columns = std::max(rows.columns, entries[k].first + 1);
    }
    rows.end_row();
    table.lines.push_back(number);
  });
  table.numbers = std::move(rows);
  return table;
}

}  // namespace bary::io
