// The calling side of encoder.h: an encoder of any plugin as a C++ object. Its results are checked, and a
// failure becomes an exception that names the plugin.
#pragma once

#include <bary/sdk/blocks.hpp>
#include <bary/sdk/instance.hpp>

namespace bary::sdk {

// The rows of one item, by block.
using Encoded = std::vector<Features>;

// Copies share one encoder.
class EncoderInstance {
 public:
  // `owner` keeps the plugin and the host alive.
  EncoderInstance(const bary_encoder_plugin& plugin, const bary_encoder_setup& setup,
                  std::shared_ptr<const void> owner = nullptr)
      : plugin_(&plugin), host_(setup.host), content_(static_cast<Content>(setup.content)) {
    if (!takes(plugin, content_))
      throw UsageError(concat("the encoder '", name(), "' does not take ", plural_of(content_)));
    bary_encoder* encoder = nullptr;
    try {
      Call call(plugin);
      call.finish(plugin.create(&plugin, &setup, &encoder, call.error()));
    } catch (const InputError& fault) {
      throw UsageError(concat(name(), ": ", fault.what()));
    }
    encoder_ = {encoder, [&plugin, owner = std::move(owner)](bary_encoder* e) { plugin.destroy(e); }};
  }

  std::string name() const { return plugin_->name; }
  const bary_encoder_plugin& plugin() const { return *plugin_; }
  Host host() const { return host_; }
  Content content() const { return content_; }
  bool observes() const { return plugin_->observe != nullptr; }

  // ---- Before use ----

  void observe(std::span<const Cells> items) {
    if (!observes()) return;
    Call call(*plugin_);
    call.finish(plugin_->observe(encoder_.get(), Slice{0, items.size()}.of(items).data(), items.size(),
                                 call.error()));
  }

  void merge(const State& state) {
    if (state.version > plugin_->state_version) {
      throw Error(concat("the state of the encoder '", name(), "' has version ", state.version,
                         ", and this plugin reads up to version ", plugin_->state_version));
    }
    if (plugin_->merge == nullptr) return;
    Call call(*plugin_);
    call.finish(
        plugin_->merge(encoder_.get(), state.bytes.data(), state.bytes.size(), state.version, call.error()));
  }

  void freeze() {
    Call call(*plugin_);
    if (plugin_->freeze != nullptr) call.finish(plugin_->freeze(encoder_.get(), call.error()));
  }

  State save() const {
    State state{plugin_->state_version, ""};
    if (plugin_->save == nullptr) return state;
    Call call(*plugin_);
    const auto sink = call.sink<bary_bytes_sink>(
        [&](const char* bytes, std::size_t size) { state.bytes.append(bytes, size); });
    call.finish(plugin_->save(encoder_.get(), &sink, call.error()));
    return state;
  }

  std::vector<Cells> samples(std::uint64_t seed, std::size_t count) const {
    if (plugin_->sample == nullptr)
      throw Error("the laws run on the encoder's own random items, and it has none; give it `sample`");
    std::vector<Cells> drawn(count);
    Call call(*plugin_);
    const auto sink = call.collect<bary_cells_sink, bary_cells>(
        {0, count}, [&](std::size_t i, CellsView cells) { drawn[i] = Cells(cells); });
    call.finish(plugin_->sample(encoder_.get(), seed, count, &sink, call.error()));
    return drawn;
  }

  // ---- Once frozen ----

  std::vector<Block> blocks() const {
    const bary_block* raw = nullptr;
    const std::size_t count = plugin_->blocks(encoder_.get(), &raw);
    std::vector<Block> blocks;
    for (const bary_block& block : std::span(raw, count)) {
      if (block.name == nullptr || block.width == 0 || block.width > INT32_MAX)
        throw plugin_fault(*plugin_, "lists a block without a name or a sound width");
      blocks.push_back({block.name, block.width, block.sparse != 0});
    }
    return blocks;
  }

  std::vector<Encoded> encode(std::span<const Cells> items) const {
    const std::vector<Block> layout = blocks();
    std::vector<Encoded> encoded(items.size());
    if (layout.empty()) return encoded;
    const Slice all{0, items.size()};
    Call call(*plugin_);
    const auto sink =
        call.collect<bary_block_sink, bary_features>(all, [&](std::size_t i, const bary_features& first) {
          encoded[i].clear();
          for (std::size_t b = 0; b < layout.size(); ++b)
            encoded[i].push_back(checked((&first)[b], layout[b], rows_for(content_, items[i])));
        });
    call.finish(plugin_->encode(encoder_.get(), all.of(items).data(), items.size(), &sink, call.error()));
    return encoded;
  }

 private:
  Features checked(const bary_features& raw, const Block& block, std::size_t count) const {
    if (raw.width != block.width || (raw.starts != nullptr) != block.sparse)
      throw plugin_fault(*plugin_, "returned a block that is not as it was listed");
    Features rows = copy_features(*plugin_, raw, count);
    for (std::size_t i = 0; i < count && block.sparse; ++i) {
      const auto own = std::span(rows.indices).subspan(rows.starts[i], rows.starts[i + 1] - rows.starts[i]);
      if (std::ranges::adjacent_find(own, std::greater_equal()) != own.end())
        throw plugin_fault(*plugin_, "returned indices that do not ascend");
    }
    return rows;
  }

  const bary_encoder_plugin* plugin_;
  Host host_;
  Content content_;
  std::shared_ptr<bary_encoder> encoder_;
};

}  // namespace bary::sdk
