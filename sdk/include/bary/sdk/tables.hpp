// The table of each capability, filled from the methods of a class.
#pragma once

#include <optional>

#include <bary/encoder.h>
#include <bary/sdk/barrier.hpp>
#include <bary/sdk/signatures/space.hpp>

namespace bary::sdk::detail {

inline void put_figures(const bary_figure_sink* sink, const Metrics& figures) {
  for (const auto& [name, value] : figures) put(sink, name.c_str(), value);
}

template <class S>
struct WeightedTable {
  using Cache = decltype(std::declval<const S>().bind(std::span<const ArrayView>()));

  static bool offered(const S& space) {
    if constexpr (Fits<S, methods::decodes_weights>) return space.decodes_weights();
    return true;
  }
  static bary_status bind(const bary_space* space, const bary_array* outputs, std::size_t count,
                          bary_bound** bound, bary_error* error) {
    return guard(error, [&] {
      const std::vector<ArrayView> views(outputs, outputs + count);
      *bound = reinterpret_cast<bary_bound*>(new Cache(self<S>(space).bind(std::span(views))));
    });
  }
  static void unbind(bary_bound* bound) { delete reinterpret_cast<Cache*>(bound); }
  static bary_status decode(const bary_space* handle, const bary_bound* bound, const bary_query* queries,
                            std::size_t count, const bary_decoded_sink* results, bary_error* error) {
    const S& space = self<S>(handle);
    const Cache& cache = *reinterpret_cast<const Cache*>(bound);
    return guard_each(count, error, [&](std::size_t i) {
      const Query query(queries[i]);
      if constexpr (requires { space.decode(cache, query); }) {
        put_decoded(results, i, space.decode(cache, query));
      } else {
        put_decoded(results, i, space.decode(cache, std::span<const double>(query.pull())));
      }
    });
  }
  static constexpr bary_weighted kTable{bind, unbind, decode};
};

template <class S>
struct EmbeddingTable {
  static std::optional<Layout> layout_of(const S& space) { return space.layout(); }
  static bool offered(const S& space) { return layout_of(space).has_value(); }
  static void layout(const bary_space* space, bary_layout* raw) {
    const Layout layout = layout_of(self<S>(space)).value_or(Layout());
    *raw = {layout.width, layout.exact,   layout.group,           layout.gaps,
            layout.prior, layout.gridded, layout.loss_per_square, {}};
  }
  static bary_status embed(const bary_space* handle, const bary_array* outputs, std::size_t count,
                           double* rows, bary_error* error) {
    const S& space = self<S>(handle);
    const std::size_t width = layout_of(space).value_or(Layout()).width;
    return guard_each(count, error, [&](std::size_t i) {
      double* row = rows + i * (width + 2);
      row[width] = 1;
      row[width + 1] = space.embed(ArrayView(outputs[i]), std::span(row, width));
    });
  }
  static bary_status decode(const bary_space* handle, const bary_query* queries, std::size_t count,
                            const bary_decoded_sink* results, bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(count, error, [&](std::size_t i) {
      const Query query(queries[i]);
      if constexpr (requires { space.decode(query); }) {
        put_decoded(results, i, space.decode(query));
      } else {
        put_decoded(results, i, space.decode(Folded(query.pull())));
      }
    });
  }
  static constexpr bary_embedding kTable{layout, embed, decode};
};

template <class S>
struct MetricsTable {
  static std::size_t counters(const bary_space* space) { return self<S>(space).counters(); }
  static bary_status count(const bary_space* handle, const bary_cells* inputs, const bary_array* predictions,
                           const bary_array* truths, std::size_t items, double* totals, bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(items, error, [&](std::size_t i) {
      with_input(BARY_METHOD(space, count), inputs[i], ArrayView(predictions[i]), ArrayView(truths[i]),
                 std::span(totals, space.counters()));
    });
  }
  static bary_status finish(const bary_space* space, const double* totals, const bary_figure_sink* metrics,
                            bary_error* error) {
    return guard(error,
                 [&] { put_figures(metrics, self<S>(space).finish(std::span(totals, counters(space)))); });
  }
  static constexpr bary_metrics kTable{counters, count, finish};
};

template <class S>
struct SamplesTable {
  static bary_status sample(const bary_space* space, std::uint64_t seed, std::size_t count,
                            const bary_cells_sink* inputs, const bary_cells_sink* targets,
                            bary_error* error) {
    Random random(seed);
    return guard_each(count, error, [&](std::size_t i) {
      const Sample drawn = self<S>(space).sample(random);
      put_cells(inputs, i, drawn.input);
      put_cells(targets, i, drawn.target);
    });
  }
  static constexpr bary_samples kTable{sample};
};

template <class S>
struct PartsTable {
  static bary_status list(const bary_space* space, const bary_cells* input, const bary_array* output,
                          const bary_part_sink* sink, bary_error* error) {
    return guard(error, [&] {
      const PartList found = self<S>(space).parts(CellsView(*input), ArrayView(*output));
      put(sink, found.parts.data(), found.priorities.empty() ? nullptr : found.priorities.data(),
          found.parts.size());
    });
  }
  static bary_status features(const bary_space* space, const bary_cells* input, const std::size_t* parts,
                              std::size_t count, const bary_features_sink* sink, bary_error* error) {
    return guard(error, [&] {
      const Features rows = self<S>(space).features(CellsView(*input), std::span(parts, count));
      if (rows.size() != count) throw Error(concat(count, " parts got ", rows.size(), " rows of features"));
      const bary_features raw{rows.width, rows.values.data(), rows.sparse() ? rows.starts.data() : nullptr,
                              rows.indices.data()};
      put(sink, &raw);
    });
  }
  static constexpr auto outputs() {
    decltype(bary_parts::outputs) routine = nullptr;
    if constexpr (Fits<S, methods::part_outputs>) {
      routine = [](const bary_space* space, const bary_cells* input, const bary_array* output,
                   const std::size_t* parts, std::size_t count, const bary_array_sink* sink,
                   bary_error* error) {
        return guard(error, [&] {
          const auto pieces =
              self<S>(space).part_outputs(CellsView(*input), ArrayView(*output), std::span(parts, count));
          for (std::size_t i = 0; i < pieces.size(); ++i) put_array(sink, i, pieces[i]);
        });
      };
    }
    return routine;
  }
  static constexpr bary_parts kTable{list, features, outputs()};
};

template <class S>
struct PartRowsTable {
  using Slots = decltype(std::declval<const S>().part_rows(CellsView(), 0));

  static std::size_t slots(const bary_space* /*space*/) { return std::tuple_size_v<Slots>; }
  static bary_status rows(const bary_space* space, const bary_cells* input, const std::size_t* parts,
                          std::size_t count, std::size_t* rows, bary_error* error) {
    return guard(error, [&] {
      for (std::size_t p = 0; p < count; ++p)
        std::ranges::copy(self<S>(space).part_rows(CellsView(*input), parts[p]), rows + p * slots(space));
    });
  }
  static constexpr bary_part_rows kTable{slots, rows};
};

template <class S>
struct CutsTable {
  static bary_status cut(const bary_space* space, const bary_cells* input, const bary_array* output,
                         const bary_part_sink* sink, bary_error* error) {
    return guard(error, [&] {
      const std::vector<std::size_t> rows = self<S>(space).cuts(CellsView(*input), ArrayView(*output));
      put(sink, rows.data(), nullptr, rows.size());
    });
  }
  static constexpr bary_cuts kTable{cut};
};

template <class S>
struct ScoresTable {
  static std::optional<Widths> widths_of(const S& space) { return space.widths(); }
  static bool offered(const S& space) { return widths_of(space).has_value(); }
  static void widths(const bary_space* space, std::size_t* block, std::size_t* shared) {
    const Widths both = widths_of(self<S>(space)).value_or(Widths());
    *block = both.block;
    *shared = both.shared;
  }
  static bary_status joint(const bary_space* handle, const bary_cells* input, const bary_array* output,
                           const bary_term_sink* sink, bary_error* error) {
    const S& space = self<S>(handle);
    return guard(error, [&] {
      const std::vector<Term> terms = with_input(BARY_METHOD(space, joint), *input, ArrayView(*output));
      put(sink, terms.data(), terms.size());
    });
  }
  static bary_status search(const bary_space* handle, const bary_goal* goal, const bary_query* queries,
                            std::size_t count, const bary_decoded_sink* results, bary_error* error) {
    const S& space = self<S>(handle);
    const std::span shared(goal->shared, widths_of(space).value_or(Widths()).shared);
    return guard_each(count, error, [&](std::size_t i) {
      const ArrayView truth = goal->mode == BARY_PLAIN ? ArrayView() : goal->truths[i];
      put_decoded(results, i,
                  space.search(Query(queries[i]), Goal{static_cast<Mode>(goal->mode), shared, truth}));
    });
  }
  static constexpr bary_scores kTable{widths, joint, search};
};

template <class S>
struct MarginalsTable {
  static Widths widths_of(const S& space) { return ScoresTable<S>::widths_of(space).value_or(Widths()); }
  static bool offered(const S& space) { return ScoresTable<S>::offered(space); }
  static bary_status expect(const bary_space* handle, const double* shared, const bary_query* query,
                            bary_moments* moments, bary_error* error) {
    const S& space = self<S>(handle);
    const Widths widths = widths_of(space);
    return guard(error, [&] {
      moments->log_partition = space.expect(
          Query(*query), std::span(shared, widths.shared),
          Moments{{moments->blocks, moments->parts * widths.block}, {moments->shared, widths.shared}});
    });
  }
  static bary_status decode(const bary_space* handle, const double* shared, const bary_query* queries,
                            std::size_t count, const bary_decoded_sink* results, bary_error* error) {
    const S& space = self<S>(handle);
    return guard_each(count, error, [&](std::size_t i) {
      put_decoded(results, i,
                  space.least_risk(Query(queries[i]), std::span(shared, widths_of(space).shared)));
    });
  }
  static constexpr bary_marginals kTable{expect, decode};
};

template <class S>
struct RunnersUpTable {
  static std::size_t outputs(const bary_space* space) { return self<S>(space).listed_outputs(); }
  static constexpr bary_runners_up kTable{outputs};
};

template <class S>
struct BallsTable {
  static bary_status bound(const bary_space* space, const bary_array* centre, double radius,
                           const bary_figure_sink* bounds, bary_error* error) {
    return guard(error, [&] { put_figures(bounds, self<S>(space).ball(ArrayView(*centre), radius)); });
  }
  static constexpr bary_balls kTable{bound};
};

template <class S>
struct DrawingTable {
  static bool offered(const S& space) {
    if constexpr (Fits<S, methods::draws>) return space.draws();
    return true;
  }
  static bary_status draw(const bary_space* handle, const bary_cells* input, const bary_array* output,
                          const bary_mark_sink* sink, bary_error* error) {
    const S& space = self<S>(handle);
    return guard(error, [&] {
      const Drawing drawing = with_input(BARY_METHOD(space, draw), *input, ArrayView(*output));
      std::vector<bary_mark> marks;
      marks.reserve(drawing.marks.size());
      for (const Mark& mark : drawing.marks) marks.push_back(mark.raw());
      put(sink, drawing.width, drawing.height, marks.data(), marks.size());
    });
  }
  static constexpr bary_drawing kTable{draw};
};

}  // namespace bary::sdk::detail
