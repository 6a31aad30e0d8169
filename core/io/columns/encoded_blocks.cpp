#include <unordered_map>

#include <bary/algebra/machine.hpp>
#include <bary/io/columns/encoded_blocks.hpp>

namespace bary::io {
namespace {

// Runs `work` on items that begin at those rows, and puts the place of the one at fault in front of an error.
template <class Work>
auto with_place(const Items& items, std::span<const std::size_t> rows, Work work) {
  try {
    return work();
  } catch (const InputError& fault) {
    const std::size_t item = std::min(fault.item().value_or(0), rows.size() - 1);
    throw InputError(concat(items.locate(rows[item]), ": in ", items.title, ", ", fault.what()));
  }
}

// Takes the rows of one block in their order. Those that it is not given are zeros.
class BlockBuilder {
 public:
  BlockBuilder(const sdk::Block& block, std::size_t rows)
      : is_sparse_(block.sparse), dense_(block.sparse ? 0 : rows, block.width), sparse_(block.width) {}

  void add(std::size_t row, const Features& features) {
    if (!is_sparse_) {
      std::ranges::copy(features.values, dense_.row(row).data());
      return;
    }
    pad_to(row);
    for (std::size_t i = 0; i < features.size(); ++i) {
      for (auto k = features.starts[i]; k < features.starts[i + 1]; ++k)
        sparse_.add(features.indices[k], features.values[k]);
      sparse_.end_row();
    }
  }

  void repeat(std::size_t row, std::size_t earlier) {
    if (!is_sparse_) {
      std::ranges::copy(dense_.row(earlier), dense_.row(row).data());
      return;
    }
    pad_to(row);
    for (auto k = sparse_.starts[earlier]; k < sparse_.starts[earlier + 1]; ++k)
      sparse_.add(sparse_.indices[k], sparse_.values[k]);
    sparse_.end_row();
  }

  Rows finish(std::size_t rows) {
    if (!is_sparse_) return std::move(dense_);
    pad_to(rows);
    return std::move(sparse_);
  }

 private:
  void pad_to(std::size_t row) { sparse_.starts.resize(row + 1, sparse_.indices.size()); }

  bool is_sparse_;
  Matrix<float> dense_;
  SparseMatrix sparse_;
};

template <class T>
Rows dense_side_by_side(const EncodedBlocks& blocks, const FeatureBlocks& places) {
  Matrix<T> joined(blocks.front().rows.size(), places.back().end());
  parallel_pieces(joined.rows(), 4096, [&](std::size_t first, std::size_t count) {
    for (std::size_t i = first; i < first + count; ++i) {
      for (std::size_t b = 0; b < blocks.size(); ++b) {
        T* const own = &joined(i, places[b].first);
        blocks[b].rows.for_each(i, [own](std::size_t j, double x) { own[j] = static_cast<T>(x); });
      }
    }
  });
  return joined;
}

Rows sparse_side_by_side(const EncodedBlocks& blocks, const FeatureBlocks& places) {
  const std::size_t count = blocks.front().rows.size();
  SparseMatrix joined(places.back().end());
  double entries = 0;
  for (const EncodedBlock& block : blocks) entries += block.rows.entries() * static_cast<double>(count);
  joined.indices.reserve(static_cast<std::size_t>(entries) + blocks.size());
  joined.values.reserve(joined.indices.capacity());
  for (std::size_t i = 0; i < count; ++i) {
    for (std::size_t b = 0; b < blocks.size(); ++b) {
      const FeatureBlock& place = places[b];
      blocks[b].rows.for_each(i, [&](std::size_t j, double x) {
        if (x != 0 || !place.sparse) joined.add(place.first + j, x);
      });
    }
    joined.end_row();
  }
  return joined;
}

}  // namespace

void observe(Encoder& encoder, const Items& items, const Monitor& monitor) {
  if (!encoder.observes()) return;
  items.for_each_batch([&](const ItemBatch& batch) {
    monitor.progress("reading " + items.title, batch.rows.front(), items.rows);
    with_place(items, batch.rows, [&] { encoder.observe(batch.items); });
  });
  monitor.progress("reading " + items.title, 1, 1);
}

std::shared_ptr<SavedEncoder> frozen(Encoder encoder, const Team& team, const std::string& subject,
                                     const Monitor& monitor) {
  try {
    if (team.size > 1) {
      sdk::State state = encoder.save();
      // Every process merges the same states in the same order.
      if (encoder.observes()) encoder = encoder.fresh();
      for (std::string& bytes : team.gather(state.bytes)) encoder.merge({state.version, std::move(bytes)});
    }
    encoder.freeze();
  } catch (const InputError& fault) {
    throw InputError(concat(subject, ": ", fault.what()));
  }
  encoder.tell(monitor, subject);
  return std::make_shared<SavedEncoder>(encoder);
}

EncodedBlocks encode_items(const SavedEncoder& saved, const Items& items, const std::string& column,
                           const Monitor& monitor) {
  const Encoder encoder = saved.encoder();
  const std::vector<sdk::Block> layout = encoder.blocks();
  std::vector<BlockBuilder> builders;
  builders.reserve(layout.size());
  for (const sdk::Block& block : layout) builders.emplace_back(block, items.rows);
  const bool remembers = encoder.plugin().costly != 0 && encoder.content() == sdk::Content::cell;
  std::unordered_map<std::string, std::size_t> first_rows;
  const std::string task = concat("encoding with ", saved.title());

  items.for_each_batch([&](const ItemBatch& batch) {
    monitor.progress(task, batch.rows.front(), items.rows);
    std::vector<std::size_t> sources = batch.rows;  // the first row with the same item
    ItemBatch unseen;
    for (std::size_t k = 0; k < sources.size() && remembers; ++k) {
      sources[k] = first_rows.emplace(batch.items[k].text(0), batch.rows[k]).first->second;
      if (sources[k] != batch.rows[k]) continue;
      unseen.items.push_back(batch.items[k]);
      unseen.rows.push_back(batch.rows[k]);
    }
    const ItemBatch& asked = remembers ? unseen : batch;
    const auto encoded = with_place(items, asked.rows, [&] { return encoder.encode(asked.items); });
    auto next = encoded.begin();
    for (std::size_t k = 0; k < sources.size(); ++k) {
      const bool is_new = sources[k] == batch.rows[k];
      for (std::size_t b = 0; b < builders.size(); ++b)
        is_new ? builders[b].add(batch.rows[k], (*next)[b]) : builders[b].repeat(batch.rows[k], sources[k]);
      if (is_new) ++next;
    }
  });
  monitor.progress(task, 1, 1);
  encoder.tell(monitor, items.title);

  EncodedBlocks blocks;
  for (std::size_t b = 0; b < layout.size(); ++b) {
    const std::string name = concat(column, ".", layout[b].name.empty() ? saved.title() : layout[b].name);
    const FeatureBlock block{.name = name, .width = layout[b].width, .sparse = layout[b].sparse};
    blocks.push_back({block, builders[b].finish(items.rows), &saved});
  }
  return blocks;
}

Encoding side_by_side(const EncodedBlocks& blocks) {
  Encoding joined;
  FeatureBlocks& places = joined.blocks;
  bool sparse = false;
  bool single = true;
  for (const auto& [block, rows, maker] : blocks) {
    FeatureBlock place = block;
    place.first = places.empty() ? 0 : places.back().end();
    for (int copy = 2; std::ranges::count(places, place.name, &FeatureBlock::name) > 0; ++copy)
      place.name = concat(block.name, copy);
    places.push_back(std::move(place));
    joined.makers.push_back(maker);
    sparse = sparse || rows.sparse();
    single = single && std::holds_alternative<View<const float>>(rows.storage());
  }
  if (places.back().end() > kLargestIndex)
    throw InputError(concat("the columns make more than ", kLargestIndex, " features"));
  if (blocks.size() == 1) {
    joined.rows = blocks.front().rows;
  } else if (sparse) {
    joined.rows = sparse_side_by_side(blocks, places);
  } else {
    joined.rows =
        single ? dense_side_by_side<float>(blocks, places) : dense_side_by_side<double>(blocks, places);
  }
  return joined;
}

}  // namespace bary::io
