#include <bary/data/budgets.hpp>
#include <bary/io/columns/cursor.hpp>
#include <bary/io/columns/encoding.hpp>
#include <bary/io/columns/plain_features.hpp>

namespace bary::io {
namespace {

using Kind = FeatureBlock::Kind;

EncodedBlock gap_indicators(const Table& table, std::span<const Located> columns, const MissingCodes& codes) {
  Matrix<float> flags(table.size(), columns.size());
  for_each_row(table, [&](RowCursor& row, std::size_t i) {
    for (std::size_t k = 0; k < columns.size(); ++k) {
      const double x = row.number(columns[k].position);
      const bool is_number = std::isfinite(x) && !codes.has(x);
      flags(i, k) = !is_number && is_gap(row.text(columns[k].position), x, codes) ? 1 : 0;
    }
  });
  const FeatureBlock block{
      .name = "missing", .width = columns.size(), .kind = Kind::indicators, .sparse = true};
  return {block, std::move(flags)};
}

// A column's features are among the plain ones, or are blocks of its own, and it may have a flag for its
// gaps. `block_counts` says how many blocks each column that is not plain has.
InputColumns input_columns(const Schema& schema, const FeatureBlocks& blocks,
                           std::span<const std::size_t> block_counts) {
  if (schema.features.size() > budget::kMostNamedColumns) return nullptr;
  std::size_t next_block = blocks.size() - std::reduce(block_counts.begin(), block_counts.end());
  std::size_t next_flag = next_block > 0 ? blocks[next_block - 1].first : 0;
  std::size_t next_plain = 0;
  auto count = block_counts.begin();
  std::vector<InputColumn> columns;
  columns.reserve(schema.features.size());
  for (const Column& column : schema.features) {
    std::vector<FeatureRun> features;
    if (column.is_plain()) {
      features.push_back({next_plain, column.width()});
      next_plain += column.width();
    } else {
      for (const FeatureBlock& block : std::span(blocks).subspan(next_block, *count))
        features.push_back({block.first, block.width});
      next_block += *count++;
    }
    if (column.has_gaps) features.push_back({next_flag++, 1});
    columns.push_back({schema.name_of(column), std::move(features)});
  }
  return std::make_shared<const std::vector<InputColumn>>(std::move(columns));
}

// With encoders in the place of those that learn, which have observed these rows alone.
Schema observed_anew(Schema schema, const Table& table, const Monitor& monitor) {
  const auto positions = schema.locate_features(table);
  for (std::size_t k = 0; k < positions.size(); ++k) {
    for (auto& saved : schema.features[k].encoders) {
      if (!saved->encoder().observes()) continue;
      Encoder encoder = saved->encoder().fresh();
      try {
        observe(encoder,
                Items::of_column(table, positions[k], encoder.content(), MissingCodes(schema.missing)),
                monitor);
        auto anew = frozen(encoder, {}, "", monitor);
        if (!encoder.blocks().empty()) saved = std::move(anew);
      } catch (const InputError&) {  // as where only the other rows tell the day from the month
      }
    }
  }
  return schema;
}

}  // namespace

RowEncoder::RowEncoder(const Schema& schema) : schema_(schema) {
  for (const Column& column : schema.features)
    categories_.push_back(column.categories.empty() ? nullptr : std::make_unique<const Categories>(column));
}

Encoding RowEncoder::encode(const Table& table, std::span<const std::size_t> positions,
                            const Monitor& monitor, const Memo& memo) const {
  const MissingCodes codes(schema_.missing);
  std::vector<Located> plain;
  std::vector<Located> with_gaps;
  std::vector<Located> others;
  plain.reserve(positions.size());
  for (std::size_t k = 0; k < positions.size(); ++k) {
    const Located at{&schema_.features[k], positions[k], categories_[k].get()};
    (at.column->is_plain() ? plain : others).push_back(at);
    if (at.column->has_gaps) with_gaps.push_back(at);
  }

  EncodedBlocks blocks;
  if (!plain.empty()) {
    Rows rows = plain_features(table, plain, schema_, monitor);
    if (with_gaps.empty() && others.empty()) return {std::move(rows)};
    const FeatureBlock block{kPlainBlock, 0, rows.width(), Kind::columns, rows.sparse()};
    blocks.push_back({block, rows});
  }
  if (!with_gaps.empty()) blocks.push_back(gap_indicators(table, with_gaps, codes));
  std::vector<std::size_t> block_counts;
  for (const Located& at : others) {
    const std::size_t before = blocks.size();
    const std::string name = schema_.name_of(*at.column);
    if (at.column->encoders.empty()) {
      const FeatureBlock block{name, 0, at.column->width(), Kind::categories, true};
      blocks.push_back({block, plain_features(table, {&at, 1}, schema_, monitor)});
    }
    for (const auto& saved : at.column->encoders) {
      const Items items = Items::of_column(table, at.position, saved->record().content, codes);
      const auto make = [&] { return encode_items(*saved, items, name, monitor); };
      std::ranges::move(memo ? memo(*saved, make) : make(), std::back_inserter(blocks));
    }
    block_counts.push_back(blocks.size() - before);
  }
  if (blocks.empty()) throw Error("the model's encoders give no features");
  Encoding encoding = side_by_side(blocks);
  encoding.block_counts = std::move(block_counts);
  return encoding;
}

Encoding encode(const Table& table, const Schema& schema, const Monitor& monitor, const Memo& memo) {
  Encoding encoding = RowEncoder(schema).encode(table, schema.locate_features(table), monitor, memo);
  encoding.columns = input_columns(schema, encoding.blocks, encoding.block_counts);
  return encoding;
}

void encode_for_training(const Table& table, const Schema& schema, const Monitor& monitor, Dataset& data) {
  const Encoding first = encode(table, schema, monitor);
  data.features = first.rows;
  data.blocks = first.blocks;
  data.columns = first.columns;
  const auto learns = [](const SavedEncoder* maker) {
    return maker != nullptr && maker->encoder().observes();
  };
  if (std::ranges::none_of(first.makers, learns)) return;

  // The blocks of the encoders that stay, such as a network, are cut from the first rows.
  const Memo memo = [first](const SavedEncoder& saved, const auto& make) {
    EncodedBlocks blocks;
    for (std::size_t b = 0; b < first.blocks.size(); ++b) {
      const FeatureBlock& block = first.blocks[b];
      if (first.makers[b] == &saved)
        blocks.push_back({block, columns_of(first.rows, block.first, block.width, block.sparse)});
    }
    return blocks.empty() ? make() : blocks;
  };
  data.encode_anew = [table, schema, memo](std::span<const std::size_t> observed, Dataset& all) {
    const Schema anew = observed_anew(schema, table.select({observed.begin(), observed.end()}), {});
    Encoding encoding = encode(table, anew, {}, memo);
    encoding.rows.set_origins(all.features.origins());
    all.features = std::move(encoding.rows);
    all.blocks = std::move(encoding.blocks);
    all.columns = encoding.columns;
  };
}

}  // namespace bary::io
