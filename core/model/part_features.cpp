#include <bit>

#include <bary/model/part_features.hpp>

namespace bary {
namespace {

std::size_t required_slots(const Space& space) {
  const std::size_t slots = sdk::row_slots(space);
  if (slots > 0) return slots;
  throw UsageError(
      concat("encoders need the capability " BARY_PART_ROWS ", which the space '", space.name(), "' lacks"));
}

template <class T>
std::string_view bytes_of(const std::vector<T>& values, std::size_t first, std::size_t count) {
  return {reinterpret_cast<const char*>(values.data() + first), count * sizeof(T)};
}

}  // namespace

Features features_of_parts(const Space& space, const Dataset& data, std::size_t example,
                           std::span<const std::size_t> parts) {
  Features own = sdk::part_features(space, data.inputs[example], parts);
  if (data.encoded.empty()) return own;
  const Rows& encoded = data.encoded[example];
  const std::size_t slots = required_slots(space);
  const auto rows = sdk::part_rows(space, data.inputs[example], parts);
  if (encoded.size() != data.inputs[example].shape().rows)
    throw InputError("an input and what was encoded of it differ in their rows");

  Features joined{own.width + slots * encoded.width()};
  const bool sparse = own.sparse() || encoded.sparse();
  if (sparse) joined.starts = {0};
  if (!sparse) joined.values.resize(parts.size() * joined.width);
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const auto put = [&](std::size_t j, double x) {
      if (sparse) joined.indices.push_back(j);
      (sparse ? joined.values.emplace_back() : joined.values[p * joined.width + j]) = static_cast<float>(x);
    };
    if (own.sparse()) {
      for (auto k = own.starts[p]; k < own.starts[p + 1]; ++k) put(own.indices[k], own.values[k]);
    } else {
      for (std::size_t j = 0; j < own.width; ++j) put(j, own.values[p * own.width + j]);
    }
    for (std::size_t slot = 0; slot < slots; ++slot) {
      const std::size_t row = rows[p * slots + slot];
      const std::size_t first = own.width + slot * encoded.width();
      if (row != BARY_NO_ITEM) encoded.for_each(row, [&](std::size_t j, double x) { put(first + j, x); });
    }
    if (sparse) joined.starts.push_back(joined.indices.size());
  }
  return joined;
}

FeatureBlocks blocks_of_parts(const Space& space, const Dataset& data, std::size_t example,
                              std::size_t part) {
  if (data.encoded.empty() || data.blocks.empty()) return {};
  const Features own = sdk::part_features(space, data.inputs[example], {&part, 1});
  FeatureBlocks blocks{{kPlainBlock, 0, own.width, FeatureBlock::Kind::columns, own.sparse()}};
  for (std::size_t slot = 0; slot < required_slots(space); ++slot) {
    for (FeatureBlock block : data.blocks) {
      block.first = blocks.back().end();
      blocks.push_back(std::move(block));
    }
  }
  return blocks;
}

// By a hash table of the rows that are first, at most half full.
std::vector<std::size_t> first_twins(const Features& rows) {
  const auto bytes_in = [&](std::size_t i) {
    const std::size_t first = rows.sparse() ? rows.starts[i] : i * rows.width;
    const std::size_t count = rows.sparse() ? rows.starts[i + 1] - first : rows.width;
    return std::pair(rows.sparse() ? bytes_of(rows.indices, first, count) : "",
                     bytes_of(rows.values, first, count));
  };
  constexpr std::size_t kFree = SIZE_MAX;
  std::vector<std::size_t> table(std::bit_ceil(2 * rows.size()), kFree);
  std::vector<std::size_t> twins(rows.size());
  const std::hash<std::string_view> hash;
  for (std::size_t i = 0; i < twins.size(); ++i) {
    const auto own = bytes_in(i);
    std::size_t at = (hash(own.first) ^ hash(own.second)) & (table.size() - 1);
    while (table[at] != kFree && bytes_in(table[at]) != own) at = (at + 1) & (table.size() - 1);
    if (table[at] == kFree) table[at] = i;
    twins[i] = table[at];
  }
  return twins;
}

Rows stack_features(const Space& space, std::span<const Features> pieces) {
  const Features* first = pieces.data();
  std::size_t count = 0;
  std::size_t entries = 0;
  for (const Features& piece : pieces) {
    if (count == 0) first = &piece;
    if (piece.size() > 0 && (piece.width != first->width || piece.sparse() != first->sparse())) {
      throw sdk::plugin_fault(space.plugin(), "returned features of different widths or kinds");
    }
    count += piece.size();
    entries += piece.values.size();
  }
  if (!first->sparse()) {
    Matrix<float> rows(count, first->width);
    float* out = rows.span().data();
    for (const Features& piece : pieces) out = std::copy(piece.values.begin(), piece.values.end(), out);
    return rows;
  }
  SparseMatrix rows(first->width);
  rows.indices.reserve(entries);
  rows.values.reserve(entries);
  for (const Features& piece : pieces) {
    for (std::size_t i = 1; i < piece.starts.size(); ++i)
      rows.starts.push_back(rows.indices.size() + piece.starts[i]);
    rows.indices.insert(rows.indices.end(), piece.indices.begin(), piece.indices.end());
    rows.values.insert(rows.values.end(), piece.values.begin(), piece.values.end());
  }
  return rows;
}

}  // namespace bary
