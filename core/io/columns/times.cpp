#include <bary/data/timeline.hpp>
#include <bary/io/columns/encoded_blocks.hpp>
#include <bary/io/columns/encoder_choices.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/times.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// Nothing unless the column holds dates that differ. Throws InputError at a cell that is none.
std::optional<Rows> trend_of(const Table& table, std::size_t column, const ReadOptions& options) {
  const ReadOptions own{.encoder_options = options.encoder_options, .registry = options.registry};
  Encoder encoder = EncoderChoices(own, table).open(column, sdk::Content::cell, "date", false).front();
  const Items items = Items::of_column(table, column, sdk::Content::cell, MissingCodes(options.missing));
  observe(encoder, items, {});
  const auto dates = frozen(encoder, {}, table.title(column), {});
  for (const EncodedBlock& block : encode_items(*dates, items, "", {})) {
    if (block.block.name == ".trend") return block.rows;
  }
  return std::nullopt;
}

bool holds_numbers(const Table& table, std::size_t column) {
  return std::ranges::any_of(indices(table.size()),
                             [&](std::size_t i) { return std::isfinite(table.numbers.at(i, column)); });
}

void take_times(const Table& table, std::size_t column, const ReadOptions& options, Dataset& data) {
  const auto trend = holds_numbers(table, column) ? std::nullopt : trend_of(table, column, options);
  const MissingCodes codes(options.missing);
  for (const Cells& cell : table.cells({&column, 1})) {
    const std::size_t row = data.times.size();
    const double time = trend ? trend->at(row, 0) : cell.numbers()[0];
    if (std::isnan(time) || is_gap(cell.text(0), cell.numbers()[0], codes))
      throw InputError(
          concat(table.place(row), ": in ", table.title(column), ", ", quote(cell.text(0)), " is no time"));
    data.times.push_back(time);
    data.moments.push_back(cell.text(0));
  }
}

std::vector<std::size_t> dated_among(const Table& table, std::vector<std::size_t> columns,
                                     const ReadOptions& options) {
  std::erase_if(columns, [&](std::size_t column) {
    try {
      return holds_numbers(table, column) || !trend_of(table, column, options);
    } catch (const InputError&) {
      return true;
    }
  });
  return columns;
}

}  // namespace

void read_times(const Table& table, const Schema& schema, const ReadOptions& options, const Monitor& monitor,
                Dataset& data) {
  if (!options.time || *options.time == Timeline::kRows || schema.form != Form::table || table.indexed)
    return;
  const std::string& name = *options.time;
  if (!name.empty()) {
    if (data.columns && std::ranges::count(*data.columns, name, &InputColumn::name) > 0) return;
    const auto columns = select_columns(table, name, "--time");
    if (columns.size() != 1) throw UsageError("--time takes one column");
    return take_times(table, columns[0], options, data);
  }
  if (!date_columns(data).empty()) return;
  auto others = select_columns(table, options.ignore, "--ignore");
  std::ranges::copy(schema.kept, std::back_inserter(others));
  const auto dated = dated_among(table, others, options);
  if (dated.empty()) return;
  if (dated.front() != dated.back()) {
    throw UsageError(concat(table.title(dated.front()), " and ", table.title(dated.back()),
                            " both hold dates; name one with --time, or give --time rows"));
  }
  take_times(table, dated[0], options, data);
  monitor.note(concat("time follows the dates of ", table.title(dated[0]),
                      "; --time names another column, or the rows"));
}

}  // namespace bary::io
