#include <set>

#include <bary/io/columns/names.hpp>
#include <bary/io/schema.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

constexpr std::uint32_t kSchemaVersion = 3;

// The columns of the training table that a table of this width holds, in order.
std::vector<std::size_t> columns_held(const Schema& schema, const Table& table, std::size_t width) {
  std::vector<std::size_t> held = indices(schema.width);
  if (held.size() == width) return held;
  const std::set<std::size_t> targets(schema.targets.begin(), schema.targets.end());
  std::erase_if(held, [&](std::size_t j) { return targets.contains(j); });
  if (held.size() == width) return held;
  held.clear();
  for (const Column& feature : schema.features) held.push_back(feature.position);
  if (held.size() == width) return held;
  throw InputError(
      concat(table.source, ": there are ", width, " columns, and the model takes ", held.size(),
             held.size() == schema.width ? "" : concat(", or all ", schema.width, " of its training file")));
}

void write_rules(ByteWriter& writer, const Column& column) {
  writer(static_cast<std::uint8_t>(column.kind), static_cast<std::uint8_t>(column.spelling),
         static_cast<char>(column.decimal), column.whole, column.largest);
}

void read_rules(ByteReader& reader, Column& column) {
  column.kind = static_cast<Column::Kind>(reader.read<std::uint8_t>());
  column.spelling = static_cast<Spelling>(reader.read<std::uint8_t>());
  column.decimal = static_cast<sdk::Decimal>(reader.read<char>());
  reader(column.whole, column.largest);
}

// Version 1 holds no rules. It read a number in a name or a label by its value, words as their bytes, and
// the decimal mark and any second header from each file.
void supply_rules(Schema& schema) {
  for (Column& feature : schema.features) {
    feature.kind = feature.categories.empty() ? Column::Kind::numbers : Column::Kind::nominal;
    feature.spelling = schema.format == Format::automatic ? Spelling::by_value : Spelling::verbatim;
  }
  schema.target_columns = {{.kind = Column::Kind::nominal, .spelling = Spelling::by_value}};
  schema.second_header = true;
}

}  // namespace

std::string Schema::name_of(const Column& column) const {
  return names.empty() || names[column.position].empty() ? concat(column.position + 1)
                                                         : names[column.position];
}

bool Schema::has_encoders() const {
  return std::ranges::any_of(features, [](const Column& column) { return !column.encoders.empty(); });
}

std::string Schema::save() const {
  ByteWriter writer;
  writer(kSchemaVersion, width, names, targets, kept, target_names, index_base.has_value(),
         index_base.value_or(0), features.size());
  for (const Column& feature : features) writer(feature.position, feature.categories, feature.fill);
  writer(static_cast<std::uint8_t>(form), picture.extension, picture.bytes_each, picture.palette);
  writer(static_cast<std::uint8_t>(format), tags, group, raters);

  writer(split_by, missing.has_value(), missing.value_or(std::vector<std::string>()), semicolons,
         second_header, index_zero_counts, target_columns.size());
  for (const Column& column : target_columns) write_rules(writer, column);
  for (const Column& column : features) write_rules(writer, column);
  writer(weight.size());
  for (const Column& column : weight) {
    writer(column.position);
    write_rules(writer, column);
  }
  for (const Column& column : features) {
    writer(column.has_gaps, column.encoders.size());
    for (const auto& encoder : column.encoders) encoder->save(writer);
  }
  return writer.take();
}

Schema Schema::load(std::string_view bytes) {
  ByteReader reader(bytes);
  const auto version = reader.read<std::uint32_t>();
  if (version > kSchemaVersion) throw Error("a later release describes its columns; upgrade bary");
  Schema schema;
  bool sparse = false;
  std::size_t base = 0;
  reader(schema.width, schema.names, schema.targets, schema.kept, schema.target_names, sparse, base);
  if (sparse) schema.index_base = base;
  for (std::size_t left = reader.count(); left > 0; --left) {
    Column& feature = schema.features.emplace_back();
    reader(feature.position, feature.categories, feature.fill);
    ByteReader::require(feature.position < schema.width);
  }
  schema.form = static_cast<Form>(reader.read<std::uint8_t>());
  auto& [extension, bytes_each, palette] = schema.picture;
  reader(extension, bytes_each, palette);
  ByteReader::require(static_cast<std::size_t>(schema.form) < kFormNames.size() &&
                      std::has_single_bit(bytes_each) && is_picture_extension("a" + extension) &&
                      extension.find('/') == std::string::npos);
  schema.format = static_cast<Format>(reader.read<std::uint8_t>());
  reader(schema.tags, schema.group, schema.raters);
  ByteReader::require(static_cast<std::size_t>(schema.format) < format_names().size());

  if (version == 1) {
    supply_rules(schema);
  } else {
    bool has_codes = false;
    std::vector<std::string> codes;
    reader(schema.split_by, has_codes, codes, schema.semicolons, schema.second_header,
           schema.index_zero_counts);
    if (has_codes) schema.missing = std::move(codes);
    schema.target_columns.resize(reader.count(sizeof(double)));
    ByteReader::require(!schema.target_columns.empty());
    for (Column& column : schema.target_columns) read_rules(reader, column);
    for (Column& column : schema.features) read_rules(reader, column);
    schema.weight.resize(reader.count(sizeof(double)));
    for (Column& column : schema.weight) {
      reader(column.position);
      ByteReader::require(column.position < schema.width);
      read_rules(reader, column);
    }
  }
  for (std::size_t k = 0; k < schema.features.size() && version >= 3; ++k) {
    Column& column = schema.features[k];
    reader(column.has_gaps);
    const std::size_t count = reader.count();
    ByteReader::require(count <= Column::kMostEncoders);
    while (column.encoders.size() < count) column.encoders.push_back(SavedEncoder::load(reader));
  }
  for (const auto* columns : {&schema.targets, &schema.kept, &schema.group, &schema.split_by}) {
    for (const std::size_t j : *columns) ByteReader::require(j < schema.width);
  }
  ByteReader::require(base <= schema.width && schema.width <= (sparse ? kLargestIndex + 1 : kMostColumns) &&
                      (schema.names.empty() || schema.names.size() == schema.width));
  return schema;
}

std::vector<std::size_t> Schema::locate_features(const Table& table) const {
  std::vector<std::size_t> columns;
  columns.reserve(features.size());
  for (const Column& feature : features) columns.push_back(feature.position);
  return locate(table, columns);
}

std::vector<std::size_t> Schema::locate(const Table& table, std::span<const std::size_t> columns) const {
  const bool by_name = !names.empty() && !table.names.empty();
  if (by_name && names == table.names) return {columns.begin(), columns.end()};
  // The index of pandas, unless training had such a column too.
  const bool has_index = table.names.size() > 1 && table.names[0].empty();
  const std::size_t first = has_index && !features.empty() && features[0].position == 0 ? 1 : 0;
  const auto held = by_name ? std::vector<std::size_t>() : columns_held(*this, table, table.width() - first);
  const Names trained(by_name ? names : std::vector<std::string>());
  const Names given(by_name ? table.names : std::vector<std::string>());
  std::vector<std::size_t> positions;
  for (const std::size_t j : columns) {
    std::optional<std::size_t> found;
    if (by_name) {
      found = given.find(names[j], trained.repeats_before(j));
      // x11 does not stand in for x1_1 if training had both.
      if (found && table.names[*found] != names[j] && trained.has_exactly(table.names[*found])) found.reset();
    } else if (const auto at = std::lower_bound(held.begin(), held.end(), j); at != held.end() && *at == j) {
      found = first + (at - held.begin());
    }
    if (!found) {
      throw InputError(concat(table.source, ": the training file's column ",
                              names.empty() ? concat(j + 1) : quote(names[j]), " is missing"));
    }
    positions.push_back(*found);
  }
  return positions;
}

}  // namespace bary::io
