#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/targets.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// By the names of training, by --target, or all but an index or a key.
std::vector<std::size_t> output_columns(const Table& inputs, const std::vector<std::string>& names,
                                        const ReadOptions& options) {
  const Table& outputs = *inputs.outputs;
  if (!names.empty() && !outputs.names.empty())
    return Schema{.width = names.size(), .names = names}.locate(outputs, indices(names.size()));
  if (!options.target.empty() && !options.outputs.empty())
    return select_columns(outputs, options.target, "--target");
  const std::string first = outputs.names.size() > 1 ? outputs.names[0] : "no index";
  const bool has_index = names_index(first) || is_among(first, "id") || shared_key(inputs, outputs);
  return has_index ? indices(outputs.width() - 1, 1) : indices(outputs.width());
}

}  // namespace

Targets::Targets(const Table& table, const Schema& schema, const ReadOptions& options)
    : inputs_(table),
      table_(table.outputs ? table.outputs.get() : &table),
      schema_(schema),
      options_(options),
      codes_(schema.missing) {
  if (!table.outputs && schema.targets.empty())
    throw UsageError(
        "the training targets came from a second file; name that of these examples with --outputs");
  positions_ = table.outputs ? output_columns(table, schema.target_names, options)
                             : schema.locate(table, schema.targets);
}

Targets::Targets(const Table& table, std::vector<std::size_t> positions, const Schema& schema,
                 const ReadOptions& options)
    : inputs_(table),
      table_(&table),
      schema_(schema),
      options_(options),
      positions_(std::move(positions)),
      codes_(schema.missing) {}

bool Targets::is_coded(std::size_t k, const std::string& text, double number) const {
  const bool among_numbers = schema_.target_column(k).kind == Column::Kind::numbers;
  return codes_.has(number) || codes_.has(text) || (among_numbers && says_unknown(text));
}

std::vector<std::size_t> Targets::labelled_rows() const {
  const std::size_t count = positions_.size();
  const bool reads_empty = !options_.reads_empty_target || options_.reads_empty_target(count);
  // A space that reads empty cells in several columns, as of a partial ranking, also knows NA there.
  const bool doubts_codes = !schema_.missing && (count == 1 || !reads_empty);
  std::vector<char> labelled(table_->size());
  for_each_row(*table_, [&](RowCursor& row, std::size_t i) {
    std::size_t empty = 0;
    std::size_t coded = 0;
    for (std::size_t k = 0; k < count; ++k) {
      const double x = row.number(positions_[k]);
      if (!std::isnan(x) && !codes_.has(x)) continue;
      const std::string& text = row.text(positions_[k]);
      if (doubts_codes && schema_.target_column(k).kind == Column::Kind::words && says_unknown(text)) {
        throw InputError(concat(table_->place(i), ": in ", table_->title(positions_[k]), ", ", quote(text),
                                " may be a label or mean unknown; give --missing ", quote(text),
                                " to leave out such rows, or --missing '' to keep them"));
      }
      empty += text.empty() ? 1 : 0;
      coded += !text.empty() && is_coded(k, text, x) ? 1 : 0;
    }
    const bool is_empty_output = empty == count && reads_empty && !is_empty_row(inputs_, i);
    labelled[i] = static_cast<char>(empty + coded < count || is_empty_output);
  });
  std::vector<std::size_t> rows = indices(labelled.size());
  std::erase_if(rows, [&](std::size_t i) { return labelled[i] == 0; });
  return rows;
}

std::vector<Cells> Targets::cells() const {
  std::vector<Cells> rows(table_->size());
  for_each_row(*table_, [&](RowCursor& row, std::size_t i) {
    for (std::size_t k = 0; k < positions_.size(); ++k) {
      const double x = row.number(positions_[k]);
      if (!table_->spellings) {
        rows[i].add(codes_.has(x) ? kNaN : x);
      } else if (const std::string& text = row.text(positions_[k]); is_coded(k, text, x)) {
        rows[i].add("", kNaN);
      } else {
        rows[i].add(respelled(text, schema_.target_column(k).spelling), x);
      }
    }
  });
  return rows;
}

std::vector<Cells> read_baselines(Table table, const Schema& schema, const ReadOptions& options) {
  const auto positions = select_columns(table, options.baseline, "--baseline");
  const auto targets = Targets(table, schema, options).positions();
  if (positions.size() != targets.size())
    throw UsageError(concat("--baseline takes a column for each target, so ", targets.size(), " and not ",
                            positions.size()));
  std::vector<Located> columns;
  for (const std::size_t j : positions) {
    if (!table.outputs && std::ranges::count(targets, j) > 0)
      throw UsageError(concat("--baseline names ", table.title(j), ", which is a target"));
    columns.push_back({&schema.target_column(columns.size()), j});
  }
  settle_decimals(table, columns, schema, options.decimal, false);

  const Targets baselines(table, positions, schema, options);
  std::vector<Cells> cells = baselines.cells();
  const bool reads_empty = options.reads_empty_target && options.reads_empty_target(positions.size());
  std::vector<Cells> known(cells.size());
  for (const std::size_t i : baselines.labelled_rows()) {
    bool is_whole = true;
    for (std::size_t k = 0; k < cells[i].size(); ++k) is_whole = is_whole && !cells[i].text(k).empty();
    if (is_whole || reads_empty) known[i] = std::move(cells[i]);
  }
  return known;
}

}  // namespace bary::io
