// Turns a C++ class into a descriptor. Authors include <bary/space.hpp>, which explains the class.
#pragma once

#include <bary/sdk/answer_tables.hpp>
#include <bary/sdk/bytes.hpp>
#include <bary/sdk/tables.hpp>

namespace bary::sdk::detail {

// clang-format off
template <class S>
concept Space = requires(const S space, ArrayView output) {
  S::about.name;
  { space.loss(output, output) } -> std::convertible_to<double>;
};
template <class S>
concept Learns = requires(const S space, ByteWriter writer) { space.save(writer); };
// clang-format on

template <class S>
struct Lifetime {
  static bary_status create(const bary_plugin* plugin, const bary_host* host, const bary_setting* values,
                            bary_space** space, bary_error* error) {
    return guard(error, [&] {
      if constexpr (std::constructible_from<S, const Settings&>) {
        *space = reinterpret_cast<bary_space*>(new S(Settings(*plugin, host, values)));
      } else {
        *space = reinterpret_cast<bary_space*>(new S());
      }
    });
  }
  static void destroy(bary_space* space) { delete &self<S>(space); }

  static bary_status observe(bary_space* handle, const bary_cells* names, const bary_cells* inputs,
                             const bary_cells* targets, std::size_t count, bary_error* error) {
    S& space = self<S>(handle);
    if constexpr (requires { space.name_columns(CellsView()); }) {
      const auto status = guard(error, [&] { space.name_columns(CellsView(*names)); });
      if (status != BARY_OK) return status;
    }
    return guard_each(count, error, [&](std::size_t i) {
      with_input(BARY_METHOD(space, observe), inputs[i], CellsView(targets[i]));
    });
  }
  static bary_status save(const bary_space* space, const bary_bytes_sink* state, bary_error* error) {
    return guard(error, [&] {
      ByteWriter writer;
      self<S>(space).save(writer);
      const std::string bytes = writer.take();
      put(state, bytes.data(), bytes.size());
    });
  }
  static bary_status merge(bary_space* space, const char* state, std::size_t size, std::uint32_t version,
                           bary_error* error) {
    return guard(error, [&] {
      ByteReader reader({state, size}, version);
      self<S>(space).merge(reader);
      ByteReader::require(reader.left() == 0);
    });
  }
  static bary_status freeze(bary_space* space, bary_error* error) {
    return guard(error, [&] { self<S>(space).freeze(); });
  }
};

template <class S>
struct Basics {
  static bary_status read(const bary_space* handle, const bary_cells* inputs, const bary_cells* targets,
                          std::size_t count, const bary_array_sink* outputs, bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(count, error, [&](std::size_t i) {
      put_array(outputs, i, with_input(BARY_METHOD(space, read), inputs[i], CellsView(targets[i])));
    });
  }
  static bary_status write(const bary_space* handle, const bary_cells* inputs, const bary_array* outputs,
                           std::size_t count, const bary_cells_sink* targets, bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(count, error, [&](std::size_t i) {
      put_cells(targets, i, with_input(BARY_METHOD(space, write), inputs[i], ArrayView(outputs[i])));
    });
  }
  static bary_status loss(const bary_space* space, const bary_array* predictions, const bary_array* truths,
                          std::size_t count, double* losses, bary_error* error) {
    return guard_each(count, error,
                      [&](std::size_t i) { losses[i] = self<S>(space).loss(predictions[i], truths[i]); });
  }
  static void traits(const bary_space* space, bary_traits* raw) {
    const Traits traits = self<S>(space).traits();
    *raw = {traits.scale,
            traits.decode_cost,
            traits.ragged,
            traits.linear,
            static_cast<bary_form>(traits.form),
            traits.learner,
            traits.one_part,
            traits.exact_targets,
            traits.completion,
            traits.headline,
            traits.input_columns,
            traits.target_columns,
            traits.token_targets,
            traits.declines_slack,
            {}};
  }
};

template <class S, template <class> class Table>
const void* offer(const bary_space* space) {
  if constexpr (requires { &Table<S>::offered; }) {
    if (space != nullptr && !Table<S>::offered(self<S>(space))) return nullptr;
  }
  return &Table<S>::kTable;
}

template <class S>
const void* capability(const bary_plugin* /*plugin*/, [[maybe_unused]] const bary_space* space,
                       const char* wanted) {
  [[maybe_unused]] const std::string_view name = wanted;
  if constexpr (Binds<S>) {
    if (name == BARY_WEIGHTED) return offer<S, WeightedTable>(space);
  }
  if constexpr (Embeds<S>) {
    if (name == BARY_EMBEDDING) return offer<S, EmbeddingTable>(space);
  }
  if constexpr (Divides<S>) {
    if (name == BARY_PARTS) return offer<S, PartsTable>(space);
  }
  if constexpr (NamesRows<S>) {
    if (name == BARY_PART_ROWS) return offer<S, PartRowsTable>(space);
  }
  if constexpr (Searches<S>) {
    if (name == BARY_SCORES) return offer<S, ScoresTable>(space);
  }
  if constexpr (Expects<S>) {
    if (name == BARY_MARGINALS) return offer<S, MarginalsTable>(space);
  }
  if constexpr (Cuts<S>) {
    if (name == BARY_CUTS) return offer<S, CutsTable>(space);
  }
  if constexpr (Ranks<S>) {
    if (name == BARY_RUNNERS_UP) return offer<S, RunnersUpTable>(space);
  }
  if constexpr (Bounds<S>) {
    if (name == BARY_BALLS) return offer<S, BallsTable>(space);
  }
  if constexpr (NamesColumns<S>) {
    if (name == BARY_COLUMNS) return offer<S, ColumnsTable>(space);
  }
  if constexpr (HasLabels<S>) {
    if (name == BARY_LABELS) return offer<S, LabelsTable>(space);
  }
  if constexpr (HasQuantities<S>) {
    if (name == BARY_QUANTITIES) return offer<S, QuantitiesTable>(space);
  }
  if constexpr (Corrects<S>) {
    if (name == BARY_CORRECTION) return offer<S, CorrectionTable>(space);
  }
  if constexpr (Evaluates<S>) {
    if (name == BARY_OBJECTIVE) return offer<S, ObjectiveTable>(space);
  }
  if constexpr (MarksSpans<S>) {
    if (name == BARY_SPANS) return offer<S, SpansTable>(space);
  }
  if constexpr (Draws<S>) {
    if (name == BARY_DRAWING) return offer<S, DrawingTable>(space);
  }
  if constexpr (Measures<S>) {
    if (name == BARY_METRICS) return offer<S, MetricsTable>(space);
  }
  if constexpr (Samples<S>) {
    if (name == BARY_SAMPLES) return offer<S, SamplesTable>(space);
  }
  return nullptr;
}

template <Space S>
constexpr bary_plugin describe() {
  bary_plugin plugin{};
  plugin.major = BARY_INTERFACE_MAJOR;
  plugin.minor = BARY_INTERFACE_MINOR;
  plugin.size = sizeof plugin;
  plugin.name = S::about.name;
  plugin.version = S::about.version;
  plugin.summary = S::about.summary;
  plugin.state_version = S::about.state_version;
  plugin.serial = S::about.serial;
  if constexpr (requires { S::options.size(); }) {
    plugin.options = S::options.data();
    plugin.option_count = S::options.size();
  }
  plugin.create = Lifetime<S>::create;
  plugin.destroy = Lifetime<S>::destroy;
  if constexpr (Learns<S>) {
    plugin.observe = Lifetime<S>::observe;
    plugin.save = Lifetime<S>::save;
    plugin.merge = Lifetime<S>::merge;
  }
  if constexpr (requires(S space) { space.freeze(); }) plugin.freeze = Lifetime<S>::freeze;
  plugin.read = Basics<S>::read;
  plugin.write = Basics<S>::write;
  plugin.loss = Basics<S>::loss;
  if constexpr (requires(const S space) { space.traits(); }) plugin.traits = Basics<S>::traits;
  plugin.capability = capability<S>;
  return plugin;
}

#undef BARY_METHOD

}  // namespace bary::sdk::detail
