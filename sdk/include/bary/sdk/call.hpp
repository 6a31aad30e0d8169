// One call into a plugin: its arguments as C arrays, its sinks, and the checks on what comes back.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include <bary/sdk/host.hpp>
#include <bary/sdk/parts.hpp>

namespace bary::sdk {

// Of a space or an encoder.
struct PluginName {
  template <class Descriptor>
  PluginName(const Descriptor& plugin) : text(plugin.name) {}

  const char* text;
};

inline Error plugin_fault(PluginName plugin, std::string_view what) {
  return Error(concat("the plugin '", plugin.text, "' ", what));
}

inline void require_finite(const bary_plugin& plugin, std::span<const double> values, std::string_view what) {
  if (std::all_of(values.begin(), values.end(), [](double value) { return std::isfinite(value); })) return;
  throw plugin_fault(plugin, concat("returned NaN or infinity in ", what));
}

inline Decoded checked(const bary_plugin& plugin, const bary_decoded& result) {
  const ArrayView output = result.output;
  if (output.size() > 0 && output.data() == nullptr) throw plugin_fault(plugin, "returned a null output");
  require_finite(plugin, output.span(), "a prediction");
  require_finite(plugin, {&result.objective, 1}, "an objective");
  const bary_verdict verdict = result.verdict > BARY_APPROXIMATE ? BARY_FALLBACK : result.verdict;
  return {Array(output), result.objective, static_cast<Verdict>(verdict)};
}

// Of `count` rows that a plugin has given.
inline Features copy_features(PluginName plugin, const bary_features& raw, std::size_t count) {
  Features rows{raw.width};
  if (raw.starts != nullptr) {
    rows.starts.assign(raw.starts, raw.starts + count + 1);
    rows.indices.assign(raw.indices, raw.indices + rows.starts.back());
  }
  rows.values.assign(raw.values, raw.values + (rows.sparse() ? rows.indices.size() : count * rows.width));
  const auto within = [&](std::uint32_t index) { return index < rows.width; };
  if (!std::ranges::is_sorted(rows.starts) || !std::ranges::all_of(rows.indices, within))
    throw plugin_fault(plugin, "returned features of a wrong shape");
  if (!std::ranges::all_of(rows.values, [](float x) { return std::isfinite(x); }))
    throw plugin_fault(plugin, "returned NaN or infinity in a feature");
  return rows;
}

// The items of a batch that one call handles.
struct Slice {
  std::size_t first = 0;
  std::size_t count = 0;

  // Empty cells if there are no `items`.
  std::vector<bary_cells> of(std::span<const Cells> items) const {
    std::vector<bary_cells> raw(count);
    for (std::size_t i = 0; i < count && !items.empty(); ++i) raw[i] = CellsView(items[first + i]).raw();
    return raw;
  }
  std::vector<bary_array> of(std::span<const Array> items) const {
    std::vector<bary_array> raw(count);
    for (std::size_t i = 0; i < count; ++i) raw[i] = ArrayView(items[first + i]).raw();
    return raw;
  }
};

class Call {
 public:
  // `first` is the position of the call's first item in the whole batch.
  explicit Call(PluginName plugin, std::size_t first = 0) : plugin_(plugin), first_(first) {}

  bary_error* error() { return &error_; }

  // Runs host code on the plugin's behalf; `finish` throws what it throws.
  template <class Work>
  bary_status attempt(Work&& work) {
    return failure_.attempt(0, work);
  }

  // A C sink that forwards to `take`.
  template <class Sink, class Take>
  Sink sink(Take take) {
    auto guarded = [this, take](auto... values) { return this->attempt([&] { take(values...); }); };
    using Guarded = decltype(guarded);
    closures_.push_back(std::make_shared<Guarded>(guarded));
    return {closures_.back().get(),
            [](void* closure, auto... values) { return (*static_cast<Guarded*>(closure))(values...); }};
  }

  // A sink that must get one value for each item of the slice. `take` gets the position in the batch.
  template <class Sink, class Value, class Take>
  Sink collect(Slice slice, Take take) {
    auto& seen = seen_.emplace_back(slice.count, false);
    return sink<Sink>([this, slice, take, &seen](std::size_t item, const Value* value) {
      if (item >= slice.count) throw plugin_fault(plugin_, "answered for an item that it was not given");
      take(slice.first + item, *value);
      seen[item] = true;
    });
  }

  void finish(bary_status status) {
    failure_.rethrow();
    error_.message[sizeof error_.message - 1] = '\0';
    if (status == BARY_CANCELLED) throw Cancelled();
    if (status == BARY_BAD_INPUT && error_.item == BARY_NO_ITEM) throw InputError(error_.message);
    if (status == BARY_BAD_INPUT) throw InputError(error_.message, first_ + error_.item);
    if (status != BARY_OK) throw plugin_fault(plugin_, concat("failed: ", error_.message));
    for (const auto& seen : seen_) {
      if (std::find(seen.begin(), seen.end(), false) != seen.end()) {
        throw plugin_fault(plugin_, "left an item without a result");
      }
    }
  }

 private:
  PluginName plugin_;
  std::size_t first_;
  bary_error error_{BARY_NO_ITEM, ""};
  FirstFailure failure_;
  std::vector<std::shared_ptr<void>> closures_;
  std::deque<std::deque<bool>> seen_;  // not vector<bool>: threads mark neighbouring items
};

}  // namespace bary::sdk
