#include <bary/data/budgets.hpp>
#include <bary/io/candidates.hpp>
#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/decimals.hpp>
#include <bary/io/columns/encoding.hpp>
#include <bary/io/columns/names.hpp>
#include <bary/io/columns/survey.hpp>
#include <bary/io/columns/targets.hpp>
#include <bary/io/columns/times.hpp>
#include <bary/io/columns/weights.hpp>
#include <bary/io/faults.hpp>
#include <bary/io/formats/pairing.hpp>
#include <bary/io/forms/tables.hpp>
#include <bary/io/pictures/listing.hpp>
#include <bary/sdk/hashing.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

// The indices from the schema's base on become the features from 0 on.
Rows rebase(const Table& table, const Schema& schema, std::size_t base, const Monitor& monitor) {
  const MissingCodes codes(schema.missing);
  SparseMatrix rows(schema.width - base);
  std::size_t unseen = 0;
  for (std::size_t i = 0; i < table.size(); ++i) {
    table.numbers.for_each(i, [&](std::size_t j, double x) {
      if (j < base && schema.index_zero_counts) return;
      if (j < base)
        throw InputError(table.place(i) + ": the index 0 occurs, but those of the training file began at 1");
      if (j < schema.width && x != 0 && !codes.has(x)) rows.add(j - base, x);
      unseen += j >= schema.width ? 1 : 0;
    });
    rows.end_row();
  }
  if (unseen > 0)
    monitor.note(concat(table.source, ": ignored ", unseen, " entries with indices unseen in training"));
  return rows;
}

// Sparse rows name their columns by their indices.
InputColumns indexed_columns(const Schema& schema, std::size_t base) {
  if (schema.width > budget::kMostNamedColumns) return nullptr;
  std::vector<InputColumn> columns;
  for (std::size_t j = base; j < schema.width; ++j) columns.push_back({concat(j), {{j - base, 1}}});
  return std::make_shared<const std::vector<InputColumn>>(std::move(columns));
}

void require_kind_of_training(const Table& table, const Schema& schema) {
  if (schema.index_base ? table.indexed || table.is_matrix : !table.indexed) return;
  throw InputError(concat(table.source, ": this is ", name_of(table.format),
                          ", and the model was trained on ", schema.index_base ? "LIBSVM rows" : "a table"));
}

Encoding features_of(const Table& table, const Schema& schema, const Monitor& monitor, const Memo& memo) {
  require_kind_of_training(table, schema);
  if (!schema.index_base) return encode(table, schema, monitor, memo);
  if (table.is_matrix) return {table.numbers};
  return {.rows = rebase(table, schema, *schema.index_base, monitor),
          .columns = indexed_columns(schema, *schema.index_base)};
}

void read_decimals(Table& table, const Schema& schema, Purpose purpose, const ReadOptions& options,
                   std::optional<std::size_t> weight) {
  const bool surveyed = purpose == Purpose::training || purpose == Purpose::fitting;
  std::vector<Located> columns;
  if (!schema.index_base && !table.indexed) {
    for (const std::size_t j : schema.locate_features(table))
      columns.push_back({&schema.features[columns.size()], j});
  }
  if (weight && !schema.weight.empty()) columns.push_back({&schema.weight[0], *weight});
  settle_decimals(table, columns, schema, options.decimal, surveyed);
  if (purpose == Purpose::prediction) return;
  // Apart from the inputs, which must read as they do without them.
  const Targets found(table, schema, options);
  Table own = found.table();
  std::vector<Located> targets;
  for (const std::size_t j : found.positions()) targets.push_back({&schema.target_column(targets.size()), j});
  settle_decimals(own, targets, schema, options.decimal, surveyed);
  if (table.outputs) {
    table.outputs = std::make_shared<const Table>(std::move(own));
  } else {
    table = std::move(own);
  }
}

std::vector<std::size_t> picture_columns(const Table& table, const Schema& schema) {
  std::vector<std::size_t> columns;
  for (const Column& column : schema.features) {
    if (column.holds_pictures()) columns.push_back(column.position);
  }
  return columns.empty() ? columns : schema.locate(table, columns);
}

std::vector<std::filesystem::path> pictures_in(const Table& table, const Schema& schema) {
  std::vector<std::filesystem::path> files;
  for (const Cells& row : table.cells(picture_columns(table, schema))) {
    for (const std::string& cell : texts_of(row)) files.push_back(picture_path(table, cell));
  }
  return files;
}

void spell_columns(const Table& table, const Schema& schema, Dataset& data) {
  if (!data.columns || schema.index_base) return;
  data.spell_columns = [rows = std::make_shared<const Table>(table),
                        columns = schema.locate_features(table)](std::size_t i) {
    RowCursor row(*rows, i);
    std::vector<std::string> cells;
    cells.reserve(columns.size());
    for (const std::size_t j : columns) cells.push_back(row.text(j));
    return cells;
  };
}

// The summary of the columns has said what they would.
Monitor without_notes(Monitor monitor) {
  monitor.on_message = [tell = monitor.on_message](Level level, const std::string& message) {
    if (tell && level != Level::note) tell(level, message);
  };
  return monitor;
}

// A folder of pictures, or one of them, stands for a table of their paths.
std::optional<Table> listing_for(const std::filesystem::path& path, const Request& request) {
  const Schema& schema = request.schema;
  const auto column = std::ranges::find_if(schema.features, &Column::holds_pictures);
  if (column == schema.features.end() || !(is_directory(path) || is_picture_extension(path)))
    return std::nullopt;
  Table table = request.with_targets ? list_classes(path) : list_files(path);
  if (schema.names.empty()) {
    table.names.clear();
  } else {
    table.names[0] = schema.names[column->position];
    if (request.with_targets && !schema.targets.empty()) table.names[1] = schema.names[schema.targets[0]];
  }
  return table;
}

Examples read_training_table(const Origin& origin, const ReadOptions& given, const Monitor& monitor) {
  Table table = whole_table(origin, given, {}, {}, monitor);
  ReadOptions options = given;
  if (is_directory(origin.path)) options.pictures = table.names[0];
  return training_rows(table, options, monitor);
}

// visit(piece, examples) for each run of its sound rows, and for each other row by itself.
void visit_around_faults(Table piece, const Schema& schema, const ReadOptions& options,
                         const Monitor& monitor, const std::function<void(const Table&, Examples&)>& visit) {
  // A column that the whole file lacks is no row's fault, and other rows can show a decimal mark to be wrong.
  require_kind_of_training(piece, schema);
  piece.keeps_faults = true;
  read_decimals(piece, schema, Purpose::prediction, options, std::nullopt);
  Examples kept{{}, schema};
  take_kept(piece, options, kept);
  const auto faults = std::exchange(piece.faults, {});
  piece.keeps_faults = false;

  const auto fail = [&](std::size_t i, const Error& fault) {
    Examples failed{.data = {},
                    .schema = schema,
                    .kept_names = kept.kept_names,
                    .kept = pick(kept.kept, {&i, 1}),
                    .fault = fault.what()};
    visit(piece, failed);
  };
  const auto read = [&](std::size_t first, std::size_t count) {
    Table run = piece.select(indices(count, first));
    return rows_of(run, schema, Purpose::prediction, options, monitor);
  };
  const auto take = [&](Examples& run) { visit(piece, run); };
  std::size_t first = 0;
  for (const auto& [i, fault] : faults) {
    isolate_faults(first, i - first, read, take, fail);
    fail(i, InputError(fault));
    first = i + 1;
  }
  isolate_faults(first, piece.size() - first, read, take, fail);
}

std::string counted(std::size_t rows) { return concat(rows, rows == 1 ? " row" : " rows"); }

Schema plain_numbers(std::size_t features, const std::vector<std::string>& target_names) {
  const std::size_t targets = std::max<std::size_t>(target_names.size(), 1);
  Schema schema{.width = features + targets, .targets = indices(targets, features)};
  for (std::size_t j = 0; j < features; ++j) schema.features.push_back({j});
  return schema;
}

}  // namespace

Expectation expectation_of(const Schema& schema) {
  Expectation expected{
      .trained = true,
      .names = schema.names,
      .widths = {schema.width, schema.width - schema.targets.size(), schema.features.size()}};
  for (const Column& feature : schema.features)
    expected.words.insert(feature.categories.begin(), feature.categories.end());
  expected.words.insert(schema.tags.begin(), schema.tags.end());
  expected.words.erase("");
  expected.second_header = schema.second_header;
  expected.one_decimal_comma =
      schema.features.size() == 1 && schema.features[0].decimal == sdk::Decimal::comma;
  if (!schema.names.empty()) expected.needs = needs_of(schema);
  return expected;
}

std::vector<Need> needs_of(const Schema& schema) {
  std::vector<Need> needs(schema.width, Need::none);
  for (const Column& column : schema.features) {
    const bool had_gaps = column.has_gaps || std::ranges::binary_search(column.categories, "");
    needs[column.position] = had_gaps ? Need::optional : Need::required;
  }
  return needs;
}

Table whole_table(const Origin& origin, const ReadOptions& options, const Expectation& expected,
                  const std::vector<std::string>& target_names, const Monitor& monitor) {
  if (origin.table) return *origin.table;
  if (is_directory(origin.path) && !expected.trained && options.outputs.empty()) {
    Table table = list_classes(origin.path);
    monitor.note(concat(table.source, ": a folder for each class, ", table.size(), " pictures"));
    return table;
  }
  Table table = PairedTables(origin.file(), options, expected, target_names, kWholeFile, monitor)
                    .next()
                    .value_or(Table());
  monitor.note(concat(describe(table), ", ", counted(table.size())));
  if (!options.outputs.empty()) monitor.note(describe(*table.outputs));
  return table;
}

Examples rows_of(Table& table, const Schema& schema, Purpose purpose, const ReadOptions& options,
                 const Monitor& monitor, const Memo& memo) {
  Examples examples{{}, schema};
  Dataset& data = examples.data;
  std::optional<std::size_t> weight;
  if (purpose != Purpose::prediction) {
    const bool is_test = purpose == Purpose::evaluation;
    weight = locate_weight(table, schema, is_test ? options.weight : "", !is_test);
    if (!weight && !schema.weight.empty())
      monitor.note(concat(table.source, ": the column of weights is absent, so every row counts once"));
    const auto rows = counted_rows(table, schema, weight, Targets(table, schema, options).labelled_rows());
    if (rows.size() < table.size()) data.origins = rows;
    table = table.select(rows);
    if (rows.empty()) return examples;
  }
  read_decimals(table, schema, purpose, options, weight);
  if (purpose == Purpose::training && schema.has_encoders() && !memo) {
    encode_for_training(table, schema, monitor, data);
  } else {
    Encoding encoding = features_of(table, schema, monitor, memo);
    data.features = std::move(encoding.rows);
    data.blocks = std::move(encoding.blocks);
    data.columns = encoding.columns;
  }
  examples.pictures = pictures_in(table, schema);
  data.features.set_origins(data.origins);
  data.locate = table.locator();
  if (!options.match.empty()) examples.keys = keys_in(table, options.match);
  if (purpose == Purpose::prediction) {
    take_kept(table, options, examples);
    return examples;
  }
  data.weights = weights_of(table, schema, weight);
  if (purpose == Purpose::fitting) return examples;
  const Targets targets(table, schema, options);
  data.targets = targets.cells();
  data.target_names = schema.target_names;
  if (!options.baseline.empty()) data.baselines = read_baselines(table, schema, options);
  // Training reads only dates there.
  if (purpose == Purpose::evaluation || schema.has_encoders()) spell_columns(table, schema, data);
  data.locate = targets.table().locator();  // later faults are those of the targets
  if (purpose == Purpose::training)
    data.groups = schema.split_by.empty() ? table.query_ids : keys_of(table, schema, schema.split_by);
  return examples;
}

Examples training_rows(Table& table, const ReadOptions& options, const Monitor& monitor) {
  const Survey found = survey(Pieces::of(table), options, true, monitor);
  if (const std::string columns = describe(found, table); !columns.empty()) monitor.note(columns.substr(1));
  Examples examples = rows_of(table, found.schema, Purpose::training, options, without_notes(monitor));
  read_times(table, found.schema, options, monitor, examples.data);
  for (const auto& [j, why] : found.left_out)
    examples.left_out.push_back(concat(table.title(j), " (", why, ")"));
  return examples;
}

void later_rows(const Origin& origin, const Request& request,
                const std::function<void(const Table&, Examples&)>& visit) {
  const auto& [schema, with_targets, given, piece_bytes, monitor] = request;
  ReadOptions options = given;
  if (!with_targets) options.outputs.clear();
  if (schema.index_base && options.format == Format::automatic) options.format = Format::libsvm;
  std::string source;
  std::size_t rows = 0;
  std::size_t examples = 0;
  bool weighted = !schema.weight.empty() || !options.weight.empty();
  std::optional<Table> listing = listing_for(origin.path, request);
  const bool is_listing = listing.has_value();
  const auto take = [&](Table& piece) {
    if (rows == 0 && request.piece_bytes != kWholeFile && !is_listing) request.monitor.note(describe(piece));
    source = piece.source;
    rows += piece.size();
    weighted = weighted || !piece.weights.empty();
    if (options.keeps_faults) {
      examples += piece.size();
      return visit_around_faults(piece, request.schema, options, request.monitor, visit);
    }
    Examples own =
        rows_of(piece, request.schema, request.with_targets ? Purpose::evaluation : Purpose::prediction,
                options, request.monitor);
    examples += piece.size();
    if (piece.size() > 0) visit(piece, own);
  };
  Expectation expected = expectation_of(schema);
  if (schema.features.size() == 1 && schema.has_encoders()) {
    if (!schema.names.empty()) expected.lone_input = schema.name_of(schema.features[0]);
    if (!with_targets) expected.lone_text = schema.features[0].position;
  }
  if (listing) {
    take(*listing);
  } else if (origin.table || piece_bytes == kWholeFile) {
    Table table = whole_table(origin, options, expected, schema.target_names, monitor);
    take(table);
  } else {
    PairedTables tables(origin.file(), options, expected, schema.target_names, piece_bytes, monitor);
    while (auto piece = tables.next()) take(*piece);
  }
  const std::string_view needed = weighted ? "a target and a weight above 0" : "a target";
  if (examples == 0) throw InputError(concat(source, ": no row has ", needed));
  if (examples < rows)
    monitor.note(concat(source, ": left out ", counted(rows - examples), " without ", needed));
}

void take_kept(const Table& table, const ReadOptions& options, Examples& examples) {
  const Schema& schema = examples.schema;
  auto kept = select_columns(table, options.keep, "--keep");
  if (options.keep.empty() && !schema.kept.empty()) kept = schema.locate(table, schema.kept);
  for (const std::size_t j : picture_columns(table, schema)) {
    if (std::ranges::count(kept, j) == 0) kept.push_back(j);
  }
  examples.kept = table.cells(kept);
  for (const std::size_t j : kept)
    examples.kept_names.push_back(table.names.empty() ? concat("column", j + 1) : table.names[j]);
}

std::vector<std::size_t> keys_of(const Table& table, const Schema& schema,
                                 std::span<const std::size_t> columns) {
  std::vector<std::size_t> keys;
  for (const Cells& key : table.cells(schema.locate(table, columns)))
    keys.push_back(sdk::hash_of(respelled(join(texts_of(key), "\n"), Spelling::written)));
  return keys;
}

const FormEntry kTableForm{
    .form = Form::table,
    .options =
        "outputs target ignore keep categorical numeric split-by weight decimal missing text date pictures "
        "encoder baseline",
    .read_training = read_training_table,
    .read =
        [](const Origin& origin, const Request& request, const VisitExamples& visit) {
          later_rows(origin, request, [&](const Table& /*piece*/, Examples& examples) { visit(examples); });
        },
    .open_records = open_row_records,
    .bare_schema = plain_numbers,
    .streams = true};

}  // namespace bary::io
