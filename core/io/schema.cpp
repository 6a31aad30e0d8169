#include <bary/io/columns.hpp>
#include <bary/io/schema.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/random.hpp>

namespace bary::io {
namespace {

constexpr std::uint32_t kVersion = 1;

// The columns of the training table that a table of this width holds, in order.
std::vector<std::size_t> columns_held(const Schema& schema, const Table& table) {
  std::vector<std::size_t> held = indices(schema.width);
  if (held.size() == table.width()) return held;
  const std::set<std::size_t> targets(schema.targets.begin(), schema.targets.end());
  std::erase_if(held, [&](std::size_t j) { return targets.contains(j); });
  if (held.size() == table.width()) return held;
  held.clear();
  for (const ColumnEncoding& feature : schema.features) held.push_back(feature.position);
  if (held.size() == table.width()) return held;
  throw InputError(
      concat(table.source, ": there are ", table.width(), " columns, and the model takes ", held.size(),
             held.size() == schema.width ? "" : concat(", or all ", schema.width, " of its training file")));
}

}  // namespace

Schema Schema::plain(std::size_t features, const std::vector<std::string>& target_names) {
  const std::size_t targets = std::max<std::size_t>(target_names.size(), 1);
  Schema schema{
      .width = features + targets, .targets = indices(targets, features), .target_names = target_names};
  for (std::size_t j = 0; j < features; ++j) schema.features.push_back({j, {}, 0});
  return schema;
}

std::string Schema::save() const {
  ByteWriter writer;
  writer(kVersion, width, names, targets, kept, target_names, index_base.has_value(), index_base.value_or(0),
         features.size());
  for (const ColumnEncoding& feature : features) writer(feature.position, feature.categories, feature.fill);
  writer(static_cast<std::uint8_t>(form), picture.extension, picture.bytes_each, picture.palette);
  writer(static_cast<std::uint8_t>(format), tags, group, raters);
  return writer.take();
}

Schema Schema::load(std::string_view bytes) {
  ByteReader reader(bytes);
  if (reader.read<std::uint32_t>() > kVersion)
    throw Error("a later release describes its columns; upgrade bary");
  Schema schema;
  bool sparse = false;
  std::size_t base = 0;
  reader(schema.width, schema.names, schema.targets, schema.kept, schema.target_names, sparse, base);
  if (sparse) schema.index_base = base;
  for (std::size_t left = reader.count(); left > 0; --left) {
    ColumnEncoding& feature = schema.features.emplace_back();
    reader(feature.position, feature.categories, feature.fill);
    ByteReader::require(feature.position < schema.width);
  }
  schema.form = static_cast<Form>(reader.read<std::uint8_t>());
  auto& [extension, bytes_each, palette] = schema.picture;
  reader(extension, bytes_each, palette);
  ByteReader::require(schema.form <= Form::ratings && std::has_single_bit(bytes_each) &&
                      is_picture_extension("a" + extension) && extension.find('/') == std::string::npos);
  schema.format = static_cast<Format>(reader.read<std::uint8_t>());
  reader(schema.tags, schema.group, schema.raters);
  ByteReader::require(schema.format <= Format::plain);
  for (const auto* columns : {&schema.targets, &schema.kept, &schema.group}) {
    for (const std::size_t j : *columns) ByteReader::require(j < schema.width);
  }
  ByteReader::require(base <= schema.width && schema.width <= (sparse ? kLargestIndex + 1 : kMostColumns) &&
                      (schema.names.empty() || schema.names.size() == schema.width));
  return schema;
}

std::vector<std::size_t> Schema::locate(const Table& table, std::span<const std::size_t> columns) const {
  const bool by_name = !names.empty() && !table.names.empty();
  if (by_name && names == table.names) return {columns.begin(), columns.end()};
  const auto held = by_name ? std::vector<std::size_t>() : columns_held(*this, table);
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
      found = at - held.begin();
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
