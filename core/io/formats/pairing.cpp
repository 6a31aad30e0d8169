#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/formats/pairing.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

using Positions = std::vector<std::size_t>;

// One way to count the rows of a file: any number from `least` on, as its last rows are empty.
struct Count {
  Count(const Table& table, Positions all) : rows(std::move(all)), least(rows.size()) {
    while (least > 0 && table.has_lines && is_empty_row(table, rows[least - 1])) --least;
  }
  Positions rows;
  std::size_t least;
};

Positions without_blank_lines(const Table& table, Positions rows) {
  std::erase_if(rows, [&](std::size_t i) { return std::ranges::binary_search(table.blank_lines, i); });
  return rows;
}

// The first row that holds anything becomes the names.
Table under_header(const Table& table) {
  std::size_t top = 0;
  while (top + 1 < table.size() && is_empty_row(table, top)) ++top;
  Table below = table.select(indices(table.size() - top - 1, top + 1));
  table.spellings(top, below.names);
  for (const std::size_t i : table.blank_lines) {
    if (i > top) below.blank_lines.push_back(i - top - 1);
  }
  return below;
}

// A word at the top is likely a name, and a 0 likely a target.
bool leans_to_header(const Table& outputs) {
  return outputs.first_may_be_header && std::isnan(RowCursor(outputs, 0).number(0));
}

// What is empty on both sides is no example.
Table joined(const Table& inputs, Positions rows, const Table& outputs, Positions their_rows) {
  std::size_t kept = 0;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (outputs.has_lines && is_empty_row(outputs, their_rows[k]) && is_empty_row(inputs, rows[k])) continue;
    rows[kept] = rows[k];
    their_rows[kept++] = their_rows[k];
  }
  rows.resize(kept);
  their_rows.resize(kept);
  Table table = inputs.select(std::move(rows));
  table.outputs = std::make_shared<const Table>(outputs.select(std::move(their_rows)));
  return table;
}

// Rows are paired by position, so identifiers that both files have must agree.
Table with_keys_checked(Table table) {
  const auto key = shared_key(table, *table.outputs);
  if (!key) return table;
  RowCursor input(table);
  RowCursor output(*table.outputs);
  for (std::size_t i = 0; i < table.size(); ++i) {
    input.move_to(i);
    output.move_to(i);
    if (input.number(*key) == output.number(0) || input.text(*key) == output.text(0)) continue;
    throw InputError(concat(table.outputs->place(i), ": ", table.title(*key), " is ", quote(output.text(0)),
                            ", and ", quote(input.text(*key)), " in ", table.place(i),
                            "; sort both files alike"));
  }
  return table;
}

struct Fit {
  Table table;
  bool exact;  // without the empty rows that end a file
};

// Blank lines are empty rows if the counts then agree, and otherwise they only set rows apart.
std::optional<Fit> fit(const Table& inputs, const Table& outputs) {
  const Count all_inputs(inputs, indices(inputs.size()));
  const Count all_outputs(outputs, indices(outputs.size()));
  const Count bare_inputs(inputs, without_blank_lines(inputs, all_inputs.rows));
  const Count bare_outputs(outputs, without_blank_lines(outputs, all_outputs.rows));
  for (const bool exact : {true, false}) {
    for (const auto& [own, their] :
         {std::pair(&all_inputs, &all_outputs), std::pair(&bare_inputs, &all_outputs),
          std::pair(&bare_inputs, &bare_outputs)}) {
      const std::size_t count = std::max(own->least, their->least);
      const bool padded_by_blanks = own == &all_inputs && count > own->least;
      if (exact ? own->least != their->least : padded_by_blanks) continue;
      if (count > own->rows.size() || count > their->rows.size()) continue;
      const auto first = [count](const Count* side) {
        return Positions(side->rows.data(), side->rows.data() + count);
      };
      return Fit{joined(inputs, first(own), outputs, first(their)), exact};
    }
  }
  return std::nullopt;
}

// The counts also tell whether a doubtful first row of the targets is their header.
Table pair_whole(const Table& inputs, const Table& outputs) {
  std::optional<Fit> likely = fit(inputs, outputs);
  std::optional<Fit> other = outputs.first_may_be_header ? fit(inputs, under_header(outputs)) : std::nullopt;
  if (leans_to_header(outputs)) std::swap(likely, other);
  if (likely && (likely->exact || !other)) return likely->table;
  if (other && !likely) return other->table;
  if (other) {
    throw InputError(outputs.place(0) +
                     ": this may be a header or a target, as the file ends with empty rows; " +
                     "remove those, or give it the header `target`");
  }
  const auto count = [](const Table& table) { return table.size() - table.blank_lines.size(); };
  throw InputError(concat(outputs.source, ": there are ", count(outputs) - (leans_to_header(outputs) ? 1 : 0),
                          " targets for ", count(inputs), " examples"));
}

}  // namespace

std::size_t PairedTables::Queue::fill() {
  while (done == rows.size()) {
    piece = {};
    const std::optional<Table> read = next();
    if (!read) return 0;
    piece = leans_to_header(*read) ? under_header(*read) : *read;
    if (names.empty()) names = piece.names;
    piece.names = names;
    rows = piece.width() > 1 ? without_blank_lines(piece, indices(piece.size())) : indices(piece.size());
    done = 0;
  }
  return rows.size() - done;
}

Positions PairedTables::Queue::take(std::size_t count) {
  done += count;
  return {rows.data() + done - count, rows.data() + done};
}

std::optional<std::string> PairedTables::Queue::surplus() {
  while (fill() > 0) {
    if (const std::size_t i = take(1)[0]; !is_empty_row(piece, i)) return piece.place(i);
  }
  return std::nullopt;
}

PairedTables::PairedTables(const InputPath& file, const ReadOptions& options, Expectation expected,
                           const std::vector<std::string>& target_names, std::size_t piece_bytes,
                           const Monitor& monitor)
    : inputs_(file, options, std::move(expected), piece_bytes, monitor),
      outputs_name_(options.outputs),
      whole_(piece_bytes == kWholeFile) {
  if (options.outputs.empty()) return;
  ReadOptions own = for_further_file(options);
  own.outputs = options.outputs;
  // A short target takes a hundred times its bytes as cells.
  const Expectation targets{.names = target_names, .targets = true};
  outputs_.emplace(options.outputs, own, targets, whole_ ? kWholeFile : piece_bytes / 32, monitor);
}

std::optional<Table> PairedTables::next() {
  if (!outputs_ || whole_) {
    std::optional<Table> table = inputs_.next();
    if (!table || !outputs_) return table;
    return with_keys_checked(pair_whole(*table, outputs_->next().value_or(Table())));
  }
  while (const std::size_t count = std::min(inputs_.fill(), outputs_->fill())) {
    Table piece = joined(inputs_.piece, inputs_.take(count), outputs_->piece, outputs_->take(count));
    if (piece.size() > 0) return with_keys_checked(std::move(piece));
  }
  if (const auto place = inputs_.surplus())
    throw InputError(concat(outputs_name_, ": there are fewer targets than examples; ", *place, " has none"));
  if (outputs_->surplus()) throw InputError(outputs_name_ + ": there are more targets than examples");
  return std::nullopt;
}

}  // namespace bary::io
