// The calling side of the capabilities that shape an answer: columns, labels, quantities, spans, correction
// and objective.
#pragma once

#include <bary/sdk/instance.hpp>

namespace bary::sdk {

using Names = std::vector<std::string>;

namespace detail {

// Of a table whose routine `names` gets those of the targets.
template <class Table>
Names names_from(const Instance& space, const Table& table, const Names& targets) {
  Cells given;
  for (const std::string& name : targets) given.add(name);
  Names names;
  space.once([&](Call& call) {
    const auto sink = call.collect<bary_cells_sink, bary_cells>({0, 1}, [&](std::size_t, CellsView cells) {
      for (std::size_t k = 0; k < cells.size(); ++k) names.push_back(cells.text(k));
    });
    return table.names(space.handle(), &CellsView(given).raw(), &sink, call.error());
  });
  return names;
}

}  // namespace detail

// Of the cells that the space writes, given those of the targets that it reads.
inline Names predicted_columns(const Instance& space, const Names& targets) {
  const auto* table = space.find<bary_columns>(BARY_COLUMNS);
  return table != nullptr ? detail::names_from(space, *table, targets) : targets;
}

// ---- Labels ----

inline bool has_labels(const Instance& space) { return space.find<bary_labels>(BARY_LABELS) != nullptr; }

inline bool has_exclusive_labels(const Instance& space) {
  return has_labels(space) && space.require<bary_labels>(BARY_LABELS).exclusive(space.handle()) != 0;
}

inline Names label_names(const Instance& space, const Names& targets = {}) {
  return detail::names_from(space, space.require<bary_labels>(BARY_LABELS), targets);
}

inline constexpr std::size_t kUnknownLabel = SIZE_MAX;
using LabelPositions = std::vector<std::size_t>;

// Of each output, in a space of that many labels.
inline std::vector<LabelPositions> labels_of(const Instance& space, std::span<const Array> outputs,
                                             std::size_t labels) {
  const auto& table = space.require<bary_labels>(BARY_LABELS);
  std::vector<LabelPositions> found(outputs.size());
  space.spread(outputs.size(), [&](Call& call, Slice slice) {
    const auto sink = call.collect<bary_array_sink, bary_array>(slice, [&](std::size_t i, ArrayView listed) {
      for (const double position : listed) {
        if (!(position < static_cast<double>(labels)))
          throw plugin_fault(space.plugin(), "listed a label that it has not named");
        found[i].push_back(position < 0 ? kUnknownLabel : static_cast<std::size_t>(position));
      }
    });
    return table.list(space.handle(), slice.of(outputs).data(), slice.count, &sink, call.error());
  });
  return found;
}

// For each query, a row for each place and a column for each of that many labels.
inline std::vector<Array> label_evidence(const Instance& space, const Queries& queries, std::size_t labels,
                                         EvidenceSource source, std::span<const double> shared = {}) {
  const auto& table = space.require<bary_labels>(BARY_LABELS);
  std::vector<Array> found(queries.count);
  space.ask(queries, [&](Call& call, Slice slice, const bary_query* raw) {
    const auto sink = call.collect<bary_array_sink, bary_array>(slice, [&](std::size_t i, ArrayView rows) {
      const bool is_sound = std::ranges::all_of(rows, [](double value) { return value < kInfinity; });
      if (!is_sound || rows.shape() != Shape{rows.shape().rows, labels})
        throw plugin_fault(space.plugin(), "returned evidence that is NaN, or not one for each label");
      found[i] = Array(rows);
    });
    return table.weigh(space.handle(), static_cast<bary_source>(source),
                       source == EvidenceSource::fold ? nullptr : shared.data(), raw, slice.count, &sink,
                       call.error());
  });
  return found;
}

// ---- Quantities ----

inline bool has_quantities(const Instance& space) {
  return space.find<bary_quantities>(BARY_QUANTITIES) != nullptr;
}

// One for each target; none without the capability.
inline std::vector<Quantity> quantities_of(const Instance& space, ArrayView output, double loss = 0) {
  const auto* table = space.find<bary_quantities>(BARY_QUANTITIES);
  if (table == nullptr) return {};
  std::vector<Quantity> quantities(table->count(space.handle()));
  space.once([&](Call& call) {
    return table->measure(space.handle(), &output.raw(), loss, quantities.data(), call.error());
  });
  return quantities;
}

// ---- Spans ----

inline bool marks_spans(const Instance& space) {
  const auto* table = space.find<bary_spans>(BARY_SPANS);
  return table != nullptr && table->marked(space.handle()) != 0;
}

// Of an output for that many rows. With the probabilities of its labels, each span gets its own.
inline std::vector<Span> spans_of(const Instance& space, ArrayView output, std::size_t rows,
                                  ArrayView probabilities = {}) {
  const auto& table = space.require<bary_spans>(BARY_SPANS);
  std::vector<Span> spans;
  space.once([&](Call& call) {
    const auto sink = call.sink<bary_span_sink>([&](const bary_span* raw, std::size_t count) {
      for (const bary_span& span : std::span(raw, count)) {
        if (span.first >= span.end || span.end > rows || span.type == nullptr)
          throw plugin_fault(space.plugin(), "returned a span that is empty, untyped or beyond its input");
        spans.push_back({span.first, span.end, span.type, span.probability});
      }
    });
    return table.list(space.handle(), &output.raw(), &probabilities.raw(), &sink, call.error());
  });
  return spans;
}

// ---- Objective ----

inline bool has_objective(const Instance& space) {
  return space.find<bary_objective>(BARY_OBJECTIVE) != nullptr;
}

// Σ αᵢ ℓ(z, yᵢ) of each output z.
inline std::vector<double> folded_objectives(const Instance& space, std::span<const double> folded,
                                             std::span<const Array> outputs) {
  const auto& table = space.require<bary_objective>(BARY_OBJECTIVE);
  std::vector<double> objectives(outputs.size());
  space.spread(outputs.size(), [&](Call& call, Slice slice) {
    return table.evaluate(space.handle(), folded.data(), slice.of(outputs).data(), slice.count,
                          objectives.data() + slice.first, call.error());
  });
  require_finite(space.plugin(), objectives, "an objective");
  return objectives;
}

// ---- Correction ----

inline bool has_correction(const Instance& space) {
  const auto* table = space.find<bary_correction>(BARY_CORRECTION);
  return table != nullptr && table->counters(space.handle()) > 0;
}

// Adds a batch to the totals, which may start empty. Each slice has its own, added in order, so that threads
// do not change the sums.
inline void count_held_out(const Instance& space, const Queries& queries, EvidenceSource source,
                           std::span<const double> shared, std::span<const Array> truths,
                           std::span<const double> weights, std::vector<double>& totals) {
  const auto& table = space.require<bary_correction>(BARY_CORRECTION);
  totals.resize(table.counters(space.handle()));
  std::vector<std::vector<double>> partial(queries.count);
  space.ask(queries, [&](Call& call, Slice slice, const bary_query* raw) {
    std::vector<double>& own = partial[slice.first];
    own.resize(totals.size());
    bary_status status = BARY_OK;
    for (std::size_t i = slice.first; i < slice.first + slice.count && status == BARY_OK; ++i) {
      status = table.count(space.handle(), static_cast<bary_source>(source),
                           source == EvidenceSource::fold ? nullptr : shared.data(), raw++,
                           &ArrayView(truths[i]).raw(), weights.empty() ? 1 : weights[i], own.data(),
                           call.error());
    }
    return status;
  });
  for (const auto& counts : partial) {
    for (std::size_t j = 0; j < counts.size(); ++j) totals[j] += counts[j];
  }
}

inline State corrected_state(const Instance& space, std::span<const double> totals) {
  const auto& table = space.require<bary_correction>(BARY_CORRECTION);
  if (totals.size() != table.counters(space.handle()))
    throw plugin_fault(space.plugin(), "has other counters for its correction in each fold");
  State state{space.plugin().state_version, ""};
  space.once([&](Call& call) {
    const auto sink = call.sink<bary_bytes_sink>(
        [&](const char* bytes, std::size_t size) { state.bytes.append(bytes, size); });
    return table.correct(space.handle(), totals.data(), &sink, call.error());
  });
  return state;
}

}  // namespace bary::sdk
