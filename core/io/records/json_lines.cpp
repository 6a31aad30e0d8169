#include <list>

#include <bary/algebra/machine.hpp>
#include <bary/io/formats/typed_columns.hpp>
#include <bary/io/records/json_lines.hpp>
#include <bary/io/records/layout.hpp>

namespace bary::io {
namespace {

// A list of objects is no JSON Lines, but is told so here.
bool looks_like_json(const Clues& clues) {
  std::string_view text = clues.start;
  if (text.starts_with("\ufeff")) text.remove_prefix(3);
  text = trim(text);
  if (text.starts_with('[')) return trim(text.substr(1)).starts_with('{');
  return text.starts_with('{') && trim(text.substr(1)).find_first_of("\"}") == 0;
}

JsonLines take_lines(TextPieces& text, const ReadOptions& options) {
  const Source source = text.source();
  JsonLines lines{
      .places = {.source = source.name, .format = Format::jsonl, .keeps_faults = options.keeps_faults}};
  for_each_line(text.take(), [&](std::string_view line, std::size_t number) {
    if (trim(line).empty()) return;
    lines.places.lines.push_back(source.lines_before + number);
    Value& record = lines.records.emplace_back();
    try {
      record = parse_json(line);
    } catch (const InputError& fault) {
      const bool is_cut = trim(line).find_last_of("[{,") + 1 == trim(line).size();
      const std::string_view advice = is_cut ? "; JSON Lines has a whole record on each line" : "";
      lines.places.reject(lines.records.size() - 1, source.error(number, concat(fault.what(), advice)));
    }
  });
  return lines;
}

// The values of one column, by row; null pointers where a record has no such field.
struct Gathered {
  std::string name;
  std::vector<const Value*> values{};
  bool is_seen = false;  // in any piece so far
};

bool is_absent(const Value* value) { return value == nullptr || value->is_null(); }

// Lists of one length, with fractions among their numbers, are features. Any other list is one cell: a set of
// labels, or a bag. Returns that length, or 0.
std::size_t length_of_vectors(const Gathered& column) {
  std::size_t length = 0;
  bool has_fraction = false;
  for (const Value* value : column.values) {
    if (is_absent(value)) continue;
    if (!value->is_list() || value->list().empty() || (length > 0 && value->list().size() != length))
      return 0;
    length = value->list().size();
    for (const Value& item : value->list()) {
      if (!item.is_number() && !item.is_null()) return 0;
      has_fraction = has_fraction || item.cell().find_first_of(".eE") != std::string::npos;
    }
  }
  return has_fraction ? length : 0;
}

TypedColumn typed(const std::string& name, std::span<const Value* const> values, Table& table) {
  bool has_numbers = false;
  bool has_others = false;
  bool has_long = false;
  for (const Value* value : values) {
    if (is_absent(value)) continue;
    (value->is_number() ? has_numbers : has_others) = true;
    has_long = has_long || (value->is_number() && std::abs(value->number()) >= kLongestExact);
  }
  TypedColumn column{name};
  if (has_numbers != has_others) column.type = has_numbers ? Declared::number : Declared::text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!has_others && !has_long) {
      column.numbers.push_back(is_absent(values[i]) ? kNaN : values[i]->number());
      continue;
    }
    std::string& cell = column.texts.emplace_back();
    try {
      if (values[i] != nullptr) cell = cell_of(*values[i]);
    } catch (const InputError& fault) {
      table.reject(i, InputError(concat(table.place(i), ": ", fault.what())));
    }
  }
  return column;
}

// The columns are those that are expected, and the other fields. A new field goes after the one before it in
// its record, so that the last column does not depend on which fields the first record leaves out.
class JsonTableParser {
 public:
  explicit JsonTableParser(OpenFile& file) : file_(&file), layout_(file.expected.names, file.expected.needs) {
    const bool is_shard = !file.expected.trained && !file.expected.targets;
    takes_others_ = !is_shard || layout_.names().empty();
    for (std::size_t j = 0; j < layout_.names().size(); ++j) {
      columns_.push_back({.name = layout_.names()[j], .is_seen = is_shard || layout_.need(j) != Need::none});
      expected_.push_back(&columns_.back());
    }
  }

  Table next() {
    auto [records, table] = take_lines(*file_->text, file_->options);
    if (records.empty()) return {};
    for (Gathered& column : columns_) column.values.assign(records.size(), nullptr);
    for (std::size_t i = 0; i < records.size(); ++i) {
      try {
        if (!table.faults.contains(i)) gather(records, i);
      } catch (const InputError& fault) {
        table.reject(i, InputError(concat(table.place(i), ": ", fault.what())));
      }
    }
    std::vector<TypedColumn> columns;
    for (const Gathered& column : columns_) {
      if (column.is_seen) add_typed(column, table, columns);
    }
    fill_table(table, std::move(columns), records.size());
    return std::move(table);
  }

 private:
  void gather(const Value::List& records, std::size_t i) {
    if (records[i].is_list()) throw InputError("this is a list; JSON Lines has one object on each line");
    layout_.find(records[i].record("a line"), found_);
    for (std::size_t j = 0; j < found_.cells.size(); ++j) put(*expected_[j], i, found_.cells[j]);
    auto place = expected_.empty() ? columns_.begin() : columns_.end();
    for (const auto& [name, value] : found_.others) {
      if (!takes_others_)
        throw InputError(concat("the first lines lack ", quote(name), "; give them that field, with null"));
      if (!others_.contains(name)) others_[name] = columns_.insert(place, new_column(name, records.size()));
      place = std::next(others_[name]);
      Gathered& column = *others_[name];
      if (column.values[i] != nullptr) throw InputError(concat("the record has ", quote(name), " twice"));
      put(column, i, value);
    }
  }

  static void put(Gathered& column, std::size_t i, const Value* value) {
    column.values[i] = value;
    column.is_seen = column.is_seen || value != nullptr;
  }

  // Records that each have fields of their own would fill the memory with gaps.
  Gathered new_column(const std::string& name, std::size_t rows) const {
    constexpr std::size_t kBytesOfCell = 4 * sizeof(double);
    if ((columns_.size() + 1) * rows * kBytesOfCell > memory_)
      throw InputError(
          concat("the records have over ", columns_.size(), " different fields, too many for the memory"));
    return {name, std::vector<const Value*>(rows)};
  }

  void add_typed(const Gathered& column, Table& table, std::vector<TypedColumn>& columns) const {
    const bool is_expected = !others_.contains(column.name);
    const std::size_t length = is_expected ? 0 : length_of_vectors(column);
    // An object that is null in some records has the columns of its fields in the others.
    const auto is_part = [&](const Gathered& other) { return other.name.starts_with(column.name + "."); };
    if (!is_expected && std::ranges::all_of(column.values, is_absent) &&
        std::ranges::any_of(columns_, is_part))
      return;
    if (length == 0) columns.push_back(typed(column.name, column.values, table));
    std::vector<const Value*> items(column.values.size());
    for (std::size_t k = 0; k < length; ++k) {
      for (std::size_t i = 0; i < items.size(); ++i)
        items[i] = is_absent(column.values[i]) ? nullptr : &column.values[i]->list()[k];
      columns.push_back(typed(concat(column.name, ".", k + 1), items, table));
    }
  }

  OpenFile* file_;
  RecordLayout layout_;
  bool takes_others_;  // a later shard of training cannot add columns
  std::size_t memory_ = available_memory();
  std::list<Gathered> columns_;
  std::vector<Gathered*> expected_;
  std::unordered_map<std::string, std::list<Gathered>::iterator> others_;
  RecordLayout::Found found_;
};

TableParser open_json_table(OpenFile& file) {
  return std::bind_front(&JsonTableParser::next, std::make_shared<JsonTableParser>(file));
}

}  // namespace

const FormatEntry kJsonLines{.format = Format::jsonl,
                             .name = "jsonl",
                             .extensions = ".jsonl .ndjson",
                             .recognises = looks_like_json,
                             .open = open_json_table};

bool holds_json_lines(InputPath& file, const ReadOptions& options) {
  if (options.format != Format::automatic) return options.format == Format::jsonl;
  if (std::error_code absent; is_directory(file.path, absent)) return false;
  if (is_among(extension_of(file.path), kJsonLines.extensions)) return true;
  file.opened = file.open();
  return looks_like_json({file.opened->magic(), "", {}});
}

void read_json_lines(const InputPath& file, const ReadOptions& options,
                     const std::function<void(JsonLines&)>& visit) {
  constexpr std::size_t kPieceBytes = 1 << 18;
  const std::shared_ptr<Input> input = file.open();
  TextPieces text(*input, options, kPieceBytes);
  if (options.keeps_faults && options.encoding.empty())
    text.leave_unchecked();  // the parser checks each line
  while (text.extend()) {
    JsonLines piece = take_lines(text, options);
    if (!piece.records.empty()) visit(piece);
  }
}

}  // namespace bary::io
