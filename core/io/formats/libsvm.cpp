// Lines of the form:  [label] [qid:N] index:value … [# comment]
#include <charconv>

#include <bary/io/formats/formats.hpp>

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

bool looks_like_libsvm(const Clues& clues) {
  const std::string_view text = clues.start;
  // A time of day in a table passes for an entry.
  const bool named_table = clues.extension == ".csv" || clues.extension == ".tsv";
  if (named_table && text.find_first_of(",;|\t") != std::string_view::npos) return false;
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

// By rising index.
void read_entries(std::span<const std::string_view> tokens, std::vector<Entry>& entries) {
  for (const std::string_view token : tokens) {
    if (token == "0:?") continue;  // the number of a query's row, in a precomputed kernel
    const auto entry = to_entry(token);
    if (!entry) throw InputError(concat(quote(token), " is not of the form index:number"));
    if (entry->first > kLargestIndex)
      throw InputError(concat("the index ", entry->first, " is above the limit, ", kLargestIndex));
    entries.push_back(*entry);
  }
  std::sort(entries.begin(), entries.end());
  const auto twice = std::ranges::adjacent_find(entries, {}, &Entry::first);
  if (twice != entries.end()) throw InputError(concat("the index ", twice->first, " occurs twice"));
}

Table parse_libsvm(const Source& source, std::string_view text, bool keeps_faults) {
  Table table{.source = source.name, .format = Format::libsvm, .indexed = true, .keeps_faults = keeps_faults};
  std::vector<std::string> labels;
  SparseMatrix rows;
  std::vector<Entry> entries;
  for_each_line(text, [&](std::string_view line, std::size_t number) {
    const auto tokens = tokens_of(line);
    if (tokens.empty() || (source.lines_before + number == 1 && is_size_line(tokens))) return;
    auto token = tokens.begin();
    labels.emplace_back(token->find(':') == std::string_view::npos ? *token++ : "");
    if (token != tokens.end() && token->starts_with("qid:")) {
      const auto id = to_index(token->substr(4));
      if (!id) throw source.error(number, concat(quote(*token), " is not a query's number"));
      table.query_ids.push_back(*id);
      ++token;
    }
    if (!table.query_ids.empty() && table.query_ids.size() != labels.size()) {
      throw source.error(number, "either every row has a qid or none has");
    }
    try {
      entries.clear();
      read_entries({token, tokens.end()}, entries);
      for (const auto& [index, value] : entries) rows.add(index, value);
      if (!entries.empty()) rows.columns = std::max(rows.columns, entries.back().first + 1);
    } catch (const InputError& fault) {
      table.reject(rows.rows(), source.error(number, fault.what()));
    }
    rows.end_row();
    table.lines.push_back(source.lines_before + number);
  });
  table.numbers = std::move(rows);
  Table outputs = Table::of(source.name, {Declared::nothing}, std::move(labels));
  outputs.lines = table.lines;
  outputs.has_lines = true;
  table.outputs = std::make_shared<const Table>(std::move(outputs));
  return table;
}

// LightGBM lists the sizes of the queries in a file beside the rows. Returns the row at which each ends.
std::vector<std::size_t> read_query_ends(const std::string& path) {
  std::vector<std::size_t> ends;
  if (std::error_code absent; !std::filesystem::exists(path, absent)) return ends;
  const Source source = Source::read(path);
  for_each_line(source.bytes, [&](std::string_view line, std::size_t number) {
    const auto size = to_index(trim(line));
    if (!size && !trim(line).empty())
      throw source.error(number, concat(quote(line), " is not the size of a query"));
    if (size) ends.push_back(*size + (ends.empty() ? 0 : ends.back()));
  });
  return ends;
}

TableParser open_libsvm(OpenFile& file) {
  const std::string sizes = file.input.name() + ".query";
  return [&file, sizes, ends = read_query_ends(sizes), rows = std::size_t{0}]() mutable {
    const Source source = file.text->source();
    Table table = parse_libsvm(source, file.text->take(), file.options.keeps_faults);
    if (ends.empty() || !table.query_ids.empty()) return table;
    for (std::size_t i = 0; i < table.size(); ++i)
      table.query_ids.push_back(std::ranges::upper_bound(ends, rows++) - ends.begin());
    if (file.text->is_last() && rows != ends.back())
      throw source.error(
          concat("there are ", rows, " rows, and the queries of ", sizes, " have ", ends.back()));
    return table;
  };
}

}  // namespace

const FormatEntry kLibsvm{.format = Format::libsvm,
                          .name = "libsvm",
                          .extensions = ".libsvm .svm",
                          .recognises = looks_like_libsvm,
                          .open = open_libsvm};

}  // namespace bary::io
