// One call into a plugin: its arguments as C arrays, its sinks, and the checks on what comes back.
#pragma once

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include <bary/sdk/host.hpp>

namespace bary::sdk {

inline Error plugin_fault(const bary_plugin& plugin, std::string_view what) {
  return Error(concat("the plugin '", plugin.name, "' ", what));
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
  return {Array(output), result.objective, static_cast<Verdict>(std::min(result.verdict, BARY_FALLBACK))};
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
  explicit Call(const bary_plugin& plugin, std::size_t first = 0) : plugin_(plugin), first_(first) {}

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
  const bary_plugin& plugin_;
  std::size_t first_;
  bary_error error_{BARY_NO_ITEM, ""};
  FirstFailure failure_;
  std::vector<std::shared_ptr<void>> closures_;
  std::deque<std::deque<bool>> seen_;  // not vector<bool>: threads mark neighbouring items
};

}  // namespace bary::sdk
