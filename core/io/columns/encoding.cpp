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

Encoding encode(const Table& table, const Schema& schema, const Monitor& monitor, const Memo& memo) {
  const MissingCodes codes(schema.missing);
  const auto positions = schema.locate_features(table);
  std::vector<Located> plain;
  std::vector<Located> with_gaps;
  std::vector<Located> others;
  for (std::size_t k = 0; k < positions.size(); ++k) {
    const Located at{&schema.features[k], positions[k]};
    (at.column->is_plain() ? plain : others).push_back(at);
    if (at.column->has_gaps) with_gaps.push_back(at);
  }

  EncodedBlocks blocks;
  if (!plain.empty()) {
    Rows rows = plain_features(table, plain, schema, monitor);
    if (with_gaps.empty() && others.empty()) return {std::move(rows)};
    const FeatureBlock block{kPlainBlock, 0, rows.width(), Kind::columns, rows.sparse()};
    blocks.push_back({block, rows});
  }
  if (!with_gaps.empty()) blocks.push_back(gap_indicators(table, with_gaps, codes));
  for (const Located& at : others) {
    const std::string name = schema.name_of(*at.column);
    if (at.column->encoders.empty()) {
      const FeatureBlock block{name, 0, at.column->width(), Kind::categories, true};
      blocks.push_back({block, plain_features(table, {&at, 1}, schema, monitor)});
    }
    for (const auto& saved : at.column->encoders) {
      const Items items = Items::of_column(table, at.position, saved->record().content, codes);
      const auto make = [&] { return encode_items(*saved, items, name, monitor); };
      std::ranges::move(memo ? memo(*saved, make) : make(), std::back_inserter(blocks));
    }
  }
  if (blocks.empty()) throw Error("the model's encoders give no features");
  return side_by_side(blocks);
}

void encode_for_training(const Table& table, const Schema& schema, const Monitor& monitor, Dataset& data) {
  const Encoding first = encode(table, schema, monitor);
  data.features = first.rows;
  data.blocks = first.blocks;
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
  };
}

}  // namespace bary::io
