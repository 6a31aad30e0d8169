#include <bary/io/forms/tables.hpp>
#include <bary/io/records/rows.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// The columns of training, by their headings or positions, and then any other kept field.
RecordLayout record_layout(const RecordContext& context) {
  const Schema& schema = context.schema;
  if (schema.index_base) return {{}, {}};
  std::vector<std::string> names;
  for (std::size_t j = 0; j < schema.width; ++j) names.push_back(schema.name_of({.position = j}));
  for (const std::string& name : context.kept) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return {std::move(names), needs_of(schema)};
}

bool takes_numbers(const Column& column) { return column.categories.empty() && column.encoders.empty(); }

std::string_view type_of(const Column& column) {
  if (column.holds_pictures()) return "picture";
  if (column.encoders.empty()) return takes_numbers(column) ? "number" : "category";
  return column.encoders[0]->record().folder.empty() ? std::string_view(column.encoders[0]->title()) : "text";
}

// Many more would be names or addresses of the training rows.
bool shows_categories(const Column& column) {
  constexpr std::size_t kMostShown = 50;
  return !column.categories.empty() && column.categories.size() <= kMostShown;
}

class RowRecords final : public RecordForm {
 public:
  explicit RowRecords(const RecordContext& context) : context_(context), reader_(context) {}

  Reading read(std::span<const Value> records, const Monitor& monitor) const override {
    return {reader_.read(records, monitor)};
  }
  Record write(CellsView prediction) const override {
    return context_.fields_of(prediction, 0, prediction.size());
  }
  Record describe() const override { return {{"inputs", reader_.inputs()}, {"example", reader_.example()}}; }

 private:
  const RecordContext& context_;
  RowReader reader_;
};

}  // namespace

RowReader::RowReader(const RecordContext& context)
    : context_(context),
      schema_(context.schema),
      layout_(record_layout(context)),
      encoder_(schema_),
      positions_(indices(schema_.features.size())) {
  for (const Column& column : schema_.features) input_names_.push_back(schema_.name_of(column));
}

Dataset RowReader::read(std::span<const Value> records, const Monitor& monitor) const {
  if (schema_.index_base) return {.features = read_indexed(records)};
  const std::size_t width = positions_.size();
  Matrix<double> numbers(records.size(), width);
  std::vector<std::string> texts(records.size() * width);
  RecordLayout::Found found;
  for (std::size_t i = 0; i < records.size(); ++i) {
    find_cells(records[i], found);
    const auto own = std::span(texts).subspan(i * width, width);
    bool has_numerals = false;  // in strings
    for (std::size_t k = 0; k < width; ++k) {
      const Value* value = found.cells[schema_.features[k].position];
      numbers(i, k) = kNaN;
      if (value == nullptr) continue;
      read_cell(*value, k, numbers(i, k), own[k]);
      has_numerals = has_numerals || (value->is_text() && takes_numbers(schema_.features[k]));
    }
    if (has_numerals) settle_marks(found.cells, numbers.row(i), own);
  }
  const auto spellings = [&texts, width](std::size_t row, std::vector<std::string>& cells) {
    cells.assign(texts.data() + row * width, texts.data() + (row + 1) * width);
  };
  const Table table{.source = "record",
                    .names = input_names_,
                    .numbers = std::move(numbers),
                    .spellings = spellings,
                    .of_records = true,
                    .names_files = context_.names_files,
                    .most_samples = context_.limits.samples};
  Encoding encoding = encoder_.encode(table, positions_, monitor);
  return {.features = std::move(encoding.rows), .blocks = std::move(encoding.blocks)};
}

void RowReader::find_cells(const Value& record, RecordLayout::Found& found) const {
  if (record.is_record()) return layout_.find(record.record(), found);
  const std::span<const Value> values = record.is_list() ? std::span(record.list()) : std::span(&record, 1);
  if (values.size() != positions_.size() || record.is_null()) {
    throw InputError(concat("a record must be an object of names and values, or a list of the values of the ",
                            positions_.size(), " inputs",
                            record.is_list() ? concat(", not of ", values.size()) : ""));
  }
  found.cells.assign(schema_.width, nullptr);
  for (std::size_t k = 0; k < values.size(); ++k) found.cells[schema_.features[k].position] = &values[k];
}

void RowReader::read_cell(const Value& value, std::size_t k, double& number, std::string& text) const {
  const Column& column = schema_.features[k];
  if (value.is_number() && std::isfinite(value.number())) {
    number = value.number();
    if (takes_numbers(column)) return;
  }
  text = cell_of(value);
  if (!column.holds_pictures()) context_.require_short(text);
  if (value.is_truth()) number = value.truth() ? 1 : 0;
  if (value.is_text()) number = sdk::Numeral(text).under(sdk::Decimal::point);
  const auto is_list = [](const std::string& category) { return category.starts_with('['); };
  const bool is_whole = value.is_list() || value.is_record();
  if (is_whole && !column.categories.empty() && std::ranges::none_of(column.categories, is_list))
    throw InputError(concat(quote(input_names_[k]), " takes one value, not ", quote(text)));
}

// A string such as "1.234" is read as it would be in a file with this one row. A JSON number needs no guess.
void RowReader::settle_marks(std::span<const Value* const> cells, std::span<double> numbers,
                             std::span<const std::string> texts) const {
  Table row{.source = "record",
            .names = input_names_,
            .numbers = Rows(View<const double>{numbers.data(), 1, numbers.size()}),
            .spellings = [texts](std::size_t /*row*/, auto& own) { own.assign(texts.begin(), texts.end()); },
            .plain = false,
            .of_records = true};
  std::vector<Located> columns;
  for (std::size_t k = 0; k < numbers.size(); ++k) {
    const Value* value = cells[schema_.features[k].position];
    if (value != nullptr && value->is_text()) columns.push_back({&schema_.features[k], k});
  }
  settle_decimals(row, columns, schema_, context_.options.decimal, false);
  for (const Located& at : columns) numbers[at.position] = row.numbers.at(0, at.position);
}

// An object by index, as LIBSVM has them, or a list of all the features. As in a file, an index that training
// never reached is ignored.
Rows RowReader::read_indexed(std::span<const Value> records) const {
  const std::size_t base = schema_.index_base.value();
  const MissingCodes codes(schema_.missing);
  SparseMatrix rows(schema_.width - base);
  for (const Value& record : records) {
    std::map<std::size_t, const Value*> entries;
    if (record.is_list() && record.list().size() != rows.columns)
      throw InputError(
          concat("the list has ", record.list().size(), " values, and the model takes ", rows.columns));
    if (record.is_list()) {
      for (const Value& value : record.list()) entries.emplace(entries.size(), &value);
    } else {
      for (const auto& [name, value] : record.record("a record")) {
        if (std::ranges::count(context_.kept, name) > 0) continue;
        const double index = to_number(name) - static_cast<double>(base);
        if (!(index >= 0 && index <= kLargestIndex && index == std::floor(index)))
          throw InputError(concat(quote(name), " is not the index of a feature, from ", base));
        if (!entries.emplace(static_cast<std::size_t>(index), &value).second)
          throw InputError(concat("the record has ", quote(name), " twice"));
      }
    }
    for (const auto& [j, value] : entries) {
      const double x = value->is_null() ? 0 : value->number("a feature");
      if (j < rows.columns && x != 0 && !codes.has(x)) rows.add(j, x);
    }
    rows.end_row();
  }
  return rows;
}

Value::List RowReader::inputs() const {
  Value::List inputs;
  for (const Column& column : schema_.features) {
    Record input = input_field(schema_.name_of(column), type_of(column),
                               layout_.need(column.position) == Need::required);
    if (shows_categories(column))
      input.add("categories", Value::List(column.categories.begin(), column.categories.end()));
    inputs.emplace_back(std::move(input));
  }
  return inputs;
}

Record RowReader::example() const {
  constexpr int kDigits = 3;
  Record record;
  for (const Column& column : schema_.features) {
    Value value;
    if (takes_numbers(column))
      value = parse_number(spell(column.whole ? std::round(column.fill) : column.fill, kDigits));
    if (shows_categories(column)) value = column.categories.back();
    record.add(schema_.name_of(column), std::move(value));
  }
  return record;
}

std::unique_ptr<RecordForm> open_row_records(const RecordContext& context) {
  return std::make_unique<RowRecords>(context);
}

}  // namespace bary::io
