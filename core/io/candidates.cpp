#include <bary/io/candidates.hpp>
#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/targets.hpp>
#include <bary/io/formats/table_reader.hpp>
#include <bary/sdk/labels.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

std::size_t key_column(const Table& table, std::string_view name) {
  const auto columns = select_columns(table, name, "--match");
  if (columns.size() != 1) throw UsageError("--match must name one column");
  return columns[0];
}

std::vector<std::size_t> candidate_targets(const Table& table, const Schema& schema,
                                           std::optional<std::size_t> key) {
  const std::vector<std::string>& names = schema.target_names;
  if (!names.empty() && !table.names.empty())
    return Schema{.width = names.size(), .names = names}.locate(table, indices(names.size()));
  std::vector<std::size_t> columns = indices(table.width());
  if (key) std::erase(columns, *key);
  // Targets that came from a second file without a header have no known number.
  const std::size_t count = std::max(names.size(), schema.targets.size());
  if (columns.size() < std::max<std::size_t>(count, 1)) {
    throw InputError(concat(table.source, ": the model has ", count, " target columns, and this file has ",
                            columns.size(), key ? " beside its key" : ""));
  }
  if (count > 0) columns.erase(columns.begin(), columns.end() - static_cast<std::ptrdiff_t>(count));
  return columns;
}

// An answer has the candidate's own cells, and must not have 80,5 among numbers with a point.
void spell_numbers_plainly(Cells& target) {
  Cells plain;
  for (std::size_t k = 0; k < target.size(); ++k) {
    const double number = target.numbers()[k];
    const bool is_plain = std::isnan(number) || parse_number(target.text(k)) == number;
    plain.add(is_plain ? target.text(k) : spell(number), number);
  }
  target = std::move(plain);
}

}  // namespace

std::vector<std::string> keys_in(const Table& table, std::string_view column) {
  std::vector<std::string> keys;
  keys.reserve(table.size());
  for (const Cells& cell : table.cells(std::array{key_column(table, column)})) {
    const std::string text = respelled(cell.text(0), Spelling::written);
    keys.push_back(sdk::plain_whole_number(text).value_or(text));
  }
  return keys;
}

CandidateTable read_candidates(const std::filesystem::path& path, const Schema& schema,
                               const ReadOptions& options, const Monitor& monitor) {
  const Expectation expected{.names = schema.target_names, .targets = options.match.empty()};
  Table table = read_table(path, for_further_file(options), expected, monitor);
  const auto key = options.match.empty() ? std::nullopt : std::optional(key_column(table, options.match));
  const std::vector<std::size_t> targets = candidate_targets(table, schema, key);

  const std::size_t rows = table.size();
  table = table.select(Targets(table, targets, schema, options).labelled_rows());
  monitor.note(
      concat(describe(table), ", ", table.size(), table.size() == 1 ? " candidate" : " candidates",
             table.size() < rows ? concat("; left out ", rows - table.size(), " without a target") : ""));
  if (table.size() == 0) throw InputError(concat(table.source, ": no row has a target"));

  CandidateTable found{{.locate = table.locator()}};
  std::vector<std::size_t> others = indices(table.width());
  std::erase_if(others, [&](std::size_t j) { return j == key || std::ranges::count(targets, j) > 0; });
  if (key) {
    others.insert(others.begin(), *key);
    std::vector<std::string>& keys = found.candidates.keys = keys_in(table, options.match);
    if (const auto empty = std::ranges::find(keys, ""); empty != keys.end()) {
      throw InputError(concat(table.place(empty - keys.begin()), ": ", table.title(*key),
                              " is empty, so this candidate is for no query"));
    }
  }
  found.others = table.cells(others);
  for (const std::size_t j : others) {
    const bool is_named = !table.names.empty() && !table.names[j].empty();
    found.other_names.push_back(is_named ? table.names[j] : concat("column", j + 1));
  }

  std::vector<Located> numbers;
  numbers.reserve(targets.size());
  for (const std::size_t j : targets) numbers.push_back({&schema.target_column(numbers.size()), j});
  settle_decimals(table, numbers, schema, options.decimal, false);
  found.candidates.targets = Targets(table, targets, schema, options).cells();
  if (!table.plain) std::ranges::for_each(found.candidates.targets, spell_numbers_plainly);
  return found;
}

}  // namespace bary::io
