// Turns a C++ class into the descriptor of an encoder. Authors include <bary/encoder.hpp>, which explains it.
#pragma once

#include <bary/sdk/barrier.hpp>
#include <bary/sdk/signatures/encoder.hpp>

namespace bary::sdk {

// Valid in the constructor only.
class EncoderSettings : public Settings {
 public:
  EncoderSettings(const bary_encoder_plugin& plugin, const bary_encoder_setup& setup)
      : Settings({plugin.options, plugin.option_count}, setup.host, setup.settings), setup_(setup) {}

  Content content() const { return static_cast<Content>(setup_.content); }
  std::string folder() const { return setup_.folder; }

 private:
  bary_encoder_setup setup_;
};

namespace detail {

template <class E>
class EncoderAdapter {
 public:
  static constexpr bary_encoder_plugin describe() {
    bary_encoder_plugin plugin{};
    plugin.major = BARY_ENCODER_MAJOR;
    plugin.minor = BARY_ENCODER_MINOR;
    plugin.size = sizeof plugin;
    plugin.name = E::about.name;
    plugin.version = E::about.version;
    plugin.summary = E::about.summary;
    plugin.state_version = E::about.state_version;
    plugin.contents = E::about.contents;
    plugin.needs_folder = E::about.needs_folder;
    plugin.costly = E::about.costly;
    plugin.options = options_of<E>().data();
    plugin.option_count = options_of<E>().size();
    plugin.create = create;
    plugin.destroy = [](bary_encoder* handle) { delete &of(handle); };
    if constexpr (Fits<E, encoder_methods::observe>) plugin.observe = observe;
    if constexpr (EncoderHas<E, encoder_methods::StateGroup>) {
      plugin.save = save;
      plugin.merge = merge;
    }
    plugin.freeze = freeze;
    plugin.blocks = blocks;
    plugin.encode = encode;
    if constexpr (Fits<E, encoder_methods::sample>) plugin.sample = sample;
    return plugin;
  }

 private:
  explicit EncoderAdapter(const EncoderSettings& settings)
      : encoder_(construct(settings)), host_(settings.host()), content_(settings.content()) {}

  static E construct([[maybe_unused]] const EncoderSettings& settings) {
    if constexpr (std::constructible_from<E, const EncoderSettings&>) {
      return E(settings);
    } else {
      return E();
    }
  }
  static EncoderAdapter& of(bary_encoder* handle) { return *reinterpret_cast<EncoderAdapter*>(handle); }
  static const EncoderAdapter& of(const bary_encoder* handle) {
    return *reinterpret_cast<const EncoderAdapter*>(handle);
  }

  static bary_status create(const bary_encoder_plugin* plugin, const bary_encoder_setup* setup,
                            bary_encoder** handle, bary_error* error) {
    return guard(error, [&] {
      *handle = reinterpret_cast<bary_encoder*>(new EncoderAdapter(EncoderSettings(*plugin, *setup)));
    });
  }
  static bary_status observe(bary_encoder* handle, const bary_cells* items, std::size_t count,
                             bary_error* error) {
    return guard_each(count, error, [&](std::size_t i) { of(handle).encoder_.observe(CellsView(items[i])); });
  }
  static bary_status save(const bary_encoder* handle, const bary_bytes_sink* state, bary_error* error) {
    return guard(error, [&] {
      ByteWriter writer;
      of(handle).encoder_.save(writer);
      const std::string bytes = writer.take();
      put(state, bytes.data(), bytes.size());
    });
  }
  static bary_status merge(bary_encoder* handle, const char* state, std::size_t size, std::uint32_t version,
                           bary_error* error) {
    return guard(error, [&] {
      ByteReader reader({state, size}, version);
      of(handle).encoder_.merge(reader);
      ByteReader::require(reader.left() == 0);
    });
  }
  static bary_status freeze(bary_encoder* handle, bary_error* error) {
    EncoderAdapter& self = of(handle);
    return guard(error, [&] {
      if constexpr (Fits<E, encoder_methods::freeze>) self.encoder_.freeze();
      self.blocks_ = self.encoder_.blocks();
      self.raw_blocks_.clear();
      for (const Block& block : self.blocks_)
        self.raw_blocks_.push_back({block.name.c_str(), block.width, block.sparse});
    });
  }
  static std::size_t blocks(const bary_encoder* handle, const bary_block** blocks) {
    *blocks = of(handle).raw_blocks_.data();
    return of(handle).raw_blocks_.size();
  }

  static bary_status encode(const bary_encoder* handle, const bary_cells* items, std::size_t count,
                            const bary_block_sink* sink, bary_error* error) {
    const EncoderAdapter& self = of(handle);
    return guard(error, [&] {
      try {
        self.encode_into(sink, std::vector<CellsView>(items, items + count));
      } catch (const InputError& fault) {
        error->item = fault.item().value_or(BARY_NO_ITEM);
        throw;
      }
    });
  }
  void encode_into(const bary_block_sink* sink, std::span<const CellsView> items) const {
    if constexpr (Fits<E, encoder_methods::encode_all>) {
      const std::vector<std::vector<Features>> all = encoder_.encode_all(items);
      for (std::size_t i = 0; i < items.size(); ++i) put_rows(sink, i, items[i], all.at(i));
    } else {
      host_.parallel_for(items.size(), [&](std::size_t i) {
        try {
          put_rows(sink, i, items[i], encoder_.encode(items[i]));
        } catch (const InputError& fault) {
          throw InputError(fault.what(), i);
        }
      });
    }
  }
  void put_rows(const bary_block_sink* sink, std::size_t position, CellsView item,
                const std::vector<Features>& rows) const {
    if (rows.size() != blocks_.size())
      throw Error(concat("`encode` gave ", rows.size(), " blocks, and `blocks` lists ", blocks_.size()));
    const std::size_t count = rows_for(content_, item);
    std::vector<bary_features> raw;
    for (std::size_t b = 0; b < rows.size(); ++b) {
      const Block& block = blocks_[b];
      const bool fits = block.sparse ? rows[b].starts.size() == count + 1
                                     : !rows[b].sparse() && rows[b].values.size() == count * block.width;
      if (!fits) {
        throw Error(concat("block ", b + 1, " needs ", count, block.sparse ? " sparse" : " dense",
                           count == 1 ? " row" : " rows", " of width ", block.width));
      }
      raw.push_back({block.width, rows[b].values.data(), block.sparse ? rows[b].starts.data() : nullptr,
                     rows[b].indices.data()});
    }
    put(sink, position, raw.data());
  }

  static bary_status sample(const bary_encoder* handle, std::uint64_t seed, std::size_t count,
                            const bary_cells_sink* items, bary_error* error) {
    Random random(seed);
    return guard_each(count, error,
                      [&](std::size_t i) { put_cells(items, i, of(handle).encoder_.sample(random)); });
  }

  E encoder_;
  Host host_;
  Content content_;
  std::vector<Block> blocks_;
  std::vector<bary_block> raw_blocks_;
};

// As for a space.
template <class E>
constexpr bary_encoder_plugin verify_and_describe_encoder() {
  if constexpr (verify_encoder<E>()) {
    return EncoderAdapter<E>::describe();
  } else {
    return {};
  }
}

}  // namespace detail
}  // namespace bary::sdk
