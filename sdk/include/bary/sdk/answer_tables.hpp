// As tables.hpp, for the capabilities that shape an answer: its columns, labels, quantities, spans,
// correction and objective.
#pragma once

#include <bary/sdk/tables.hpp>

namespace bary::sdk::detail {

// Empty for a fold.
template <class S>
std::span<const double> shared_scores(const S& space, const double* shared) {
  if constexpr (Has<S, methods::ScoresGroup>) {
    if (shared != nullptr) return {shared, ScoresTable<S>::widths_of(space).value_or(Widths()).shared};
  }
  return {};
}

template <class S>
struct ColumnsTable {
  static bary_status names(const bary_space* space, const bary_cells* targets, const bary_cells_sink* names,
                           bary_error* error) {
    return guard(error, [&] { put_cells(names, 0, self<S>(space).predicted_columns(CellsView(*targets))); });
  }
  static constexpr bary_columns kTable{names};
};

template <class S>
struct LabelsTable {
  static int exclusive(const bary_space* space) { return self<S>(space).labels_are_exclusive() ? 1 : 0; }
  static bary_status names(const bary_space* space, const bary_cells* targets, const bary_cells_sink* names,
                           bary_error* error) {
    return guard(error, [&] { put_cells(names, 0, self<S>(space).label_names(CellsView(*targets))); });
  }
  static bary_status list(const bary_space* space, const bary_array* outputs, std::size_t count,
                          const bary_array_sink* positions, bary_error* error) {
    return guard_each(count, error, [&](std::size_t i) {
      put_array(positions, i, self<S>(space).labels_of(ArrayView(outputs[i])));
    });
  }
  static bary_status weigh(const bary_space* handle, bary_source source, const double* shared,
                           const bary_query* queries, std::size_t count, const bary_array_sink* evidence,
                           bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(count, error, [&](std::size_t i) {
      put_array(evidence, i,
                space.label_evidence(Query(queries[i]), static_cast<EvidenceSource>(source),
                                     shared_scores(space, shared)));
    });
  }
  static constexpr bary_labels kTable{exclusive, names, list, weigh};
};

template <class S>
struct QuantitiesTable {
  static std::size_t count(const bary_space* space) { return self<S>(space).quantities(); }
  static bary_status measure(const bary_space* space, const bary_array* output, double loss,
                             bary_quantity* quantities, bary_error* error) {
    return guard(error, [&] {
      for (std::size_t j = 0; j < count(space); ++j)
        quantities[j] = self<S>(space).quantity_of(ArrayView(*output), j, loss);
    });
  }
  static constexpr bary_quantities kTable{count, measure};
};

template <class S>
struct CorrectionTable {
  static bool offered(const S& space) { return space.corrects(); }
  static std::size_t counters(const bary_space* space) { return self<S>(space).correction_counters(); }
  static bary_status count(const bary_space* handle, bary_source source, const double* shared,
                           const bary_query* query, const bary_array* truth, double weight, double* totals,
                           bary_error* error) {
    const S& space = self<S>(handle);
    return guard(error, [&] {
      const HeldOutExample example{Query(*query), static_cast<EvidenceSource>(source),
                                   shared_scores(space, shared), *truth, weight};
      space.count_held_out(example, std::span(totals, counters(handle)));
    });
  }
  static bary_status correct(const bary_space* space, const double* totals, const bary_bytes_sink* state,
                             bary_error* error) {
    return guard(error, [&] {
      ByteWriter writer;
      self<S>(space).save_corrected(std::span(totals, counters(space)), writer);
      const std::string bytes = writer.take();
      put(state, bytes.data(), bytes.size());
    });
  }
  static constexpr bary_correction kTable{counters, count, correct};
};

template <class S>
struct ObjectiveTable {
  static bool offered(const S& space) { return EmbeddingTable<S>::offered(space); }
  static bary_status evaluate(const bary_space* handle, const double* folded, const bary_array* outputs,
                              std::size_t count, double* objectives, bary_error* error) {
    const S& space = self<S>(handle);
    const Folded fold({folded, EmbeddingTable<S>::layout_of(space).value_or(Layout()).folded_width()});
    return guard_each(count, error, [&](std::size_t k) {
      objectives[k] = space.folded_objective(fold, ArrayView(outputs[k]));
    });
  }
  static constexpr bary_objective kTable{evaluate};
};

template <class S>
struct SpansTable {
  static int marked(const bary_space* space) { return self<S>(space).marks_spans() ? 1 : 0; }
  static bary_status list(const bary_space* space, const bary_array* output, const bary_array* probabilities,
                          const bary_span_sink* sink, bary_error* error) {
    return guard(error, [&] {
      const std::vector<Span> spans = self<S>(space).spans_of(ArrayView(*output), ArrayView(*probabilities));
      std::vector<bary_span> raw;
      raw.reserve(spans.size());
      for (const Span& span : spans)
        raw.push_back({span.first, span.end, span.type.c_str(), span.probability});
      put(sink, raw.data(), raw.size());
    });
  }
  static constexpr bary_spans kTable{marked, list};
};

}  // namespace bary::sdk::detail
