// Turns a C++ class into a descriptor. Authors include <bary/space.hpp>, which explains the class.
#pragma once

#include <bary/sdk/answer_tables.hpp>
#include <bary/sdk/tables.hpp>
#include <bary/sdk/unused.hpp>

namespace bary::sdk::detail {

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
    if constexpr (Fits<S, methods::name_columns>) {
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
    return guard_each(count, error, [&](std::size_t i) {
      losses[i] = self<S>(space).loss(ArrayView(predictions[i]), ArrayView(truths[i]));
    });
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

template <class S, class Group, template <class> class Table>
const void* offer([[maybe_unused]] const bary_space* space) {
  if constexpr (Has<S, Group>) {
    if constexpr (requires { &Table<S>::offered; }) {
      if (space != nullptr && !Table<S>::offered(self<S>(space))) return nullptr;
    }
    return &Table<S>::kTable;
  } else {
    return nullptr;
  }
}

template <class S>
inline constexpr UnusedTable kUnusedTable{methods::Groups::unused<S>};

template <class S>
const void* capability(const bary_plugin* /*plugin*/, const bary_space* space, const char* wanted) {
  const std::string_view name = wanted;
  if (name == BARY_WEIGHTED) return offer<S, methods::WeightsGroup, WeightedTable>(space);
  if (name == BARY_EMBEDDING) return offer<S, methods::EmbeddingGroup, EmbeddingTable>(space);
  if (name == BARY_OBJECTIVE) return offer<S, methods::ObjectiveGroup, ObjectiveTable>(space);
  if (name == BARY_PARTS) return offer<S, methods::PartsGroup, PartsTable>(space);
  if (name == BARY_PART_ROWS) return offer<S, methods::EncodersGroup, PartRowsTable>(space);
  if (name == BARY_SCORES) return offer<S, methods::ScoresGroup, ScoresTable>(space);
  if (name == BARY_MARGINALS) return offer<S, methods::MarginalsGroup, MarginalsTable>(space);
  if (name == BARY_CUTS) return offer<S, methods::CutsGroup, CutsTable>(space);
  if (name == BARY_RUNNERS_UP) return offer<S, methods::RunnersUpGroup, RunnersUpTable>(space);
  if (name == BARY_BALLS) return offer<S, methods::BallsGroup, BallsTable>(space);
  if (name == BARY_COLUMNS) return offer<S, methods::ColumnsGroup, ColumnsTable>(space);
  if (name == BARY_LABELS) return offer<S, methods::LabelsGroup, LabelsTable>(space);
  if (name == BARY_QUANTITIES) return offer<S, methods::QuantitiesGroup, QuantitiesTable>(space);
  if (name == BARY_SPANS) return offer<S, methods::SpansGroup, SpansTable>(space);
  if (name == BARY_CORRECTION) return offer<S, methods::CorrectionGroup, CorrectionTable>(space);
  if (name == BARY_METRICS) return offer<S, methods::MetricsGroup, MetricsTable>(space);
  if (name == BARY_DRAWING) return offer<S, methods::DrawingGroup, DrawingTable>(space);
  if (name == BARY_SAMPLES) return offer<S, methods::LawsGroup, SamplesTable>(space);
  if (name == BARY_UNUSED) return &kUnusedTable<S>;
  return nullptr;
}

template <class S>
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
  plugin.options = options_of<S>().data();
  plugin.option_count = options_of<S>().size();
  plugin.create = Lifetime<S>::create;
  plugin.destroy = Lifetime<S>::destroy;
  if constexpr (Has<S, methods::StateGroup>) {
    plugin.observe = Lifetime<S>::observe;
    plugin.save = Lifetime<S>::save;
    plugin.merge = Lifetime<S>::merge;
  }
  if constexpr (Has<S, methods::FreezeGroup>) plugin.freeze = Lifetime<S>::freeze;
  plugin.read = Basics<S>::read;
  plugin.write = Basics<S>::write;
  plugin.loss = Basics<S>::loss;
  if constexpr (Has<S, methods::HintsGroup>) plugin.traits = Basics<S>::traits;
  plugin.capability = capability<S>;
  return plugin;
}

// A class that is refused gets no adapter, whose errors would bury the one that helps.
template <class S>
constexpr bary_plugin verify_and_describe() {
  if constexpr (verify_space<S>()) {
    return describe<S>();
  } else {
    return {};
  }
}

#undef BARY_METHOD

}  // namespace bary::sdk::detail
