// Every method that the class of a space may have, and their groups. <bary/space.hpp> explains them.
#pragma once

#include <optional>

#include <bary/sdk/bytes.hpp>
#include <bary/sdk/drawing.hpp>
#include <bary/sdk/parts.hpp>
#include <bary/sdk/random.hpp>
#include <bary/sdk/signatures/group.hpp>
#include <bary/sdk/signatures/options.hpp>

namespace bary::sdk::detail {
namespace methods {

// These stand for a type and a number of the class's choice.
struct Cache {};
inline constexpr std::size_t N = 1;

// A name that is new to this table gets the sign `signature`, or `company` if a helper might well have the
// same declaration. So no plugin that compiles today is stopped by it.
// clang-format off
BARY_SIGNATURE(read,                 name,      input, Array read(CellsView target) const);
BARY_SIGNATURE(write,                name,      input, Cells write(ArrayView output) const);
BARY_SIGNATURE(loss,                 name,      none,  double loss(ArrayView z, ArrayView y) const);

BARY_SIGNATURE(observe,              name,      input, void observe(CellsView target));
BARY_SIGNATURE(save,                 generic,   none,  void save(ByteWriter&) const);
BARY_SIGNATURE(merge,                arguments, none,  void merge(ByteReader&));
BARY_SIGNATURE(name_columns,         generic,   none,  void name_columns(CellsView names));
BARY_SIGNATURE(freeze,               name,      none,  void freeze());

BARY_SIGNATURE(bind,                 generic,   none,  Cache bind(std::span<const ArrayView> outputs) const);
namespace of_weights {
BARY_SIGNATURE(decode,               arguments, query, Decoded decode(const Cache&, std::span<const double> weights) const);
}
BARY_SIGNATURE(decodes_weights,      name,      none,  bool decodes_weights() const);

BARY_SIGNATURE(layout,               name,      none,  std::optional<Layout> layout() const);
BARY_SIGNATURE(embed,                arguments, none,  double embed(ArrayView y, std::span<double> phi) const);
BARY_SIGNATURE(decode,               arguments, query, Decoded decode(const Folded&) const);
BARY_SIGNATURE(folded_objective,     signature, none,  double folded_objective(const Folded&, ArrayView z) const);

BARY_SIGNATURE(parts,                arguments, none,  PartList parts(CellsView input, ArrayView output) const);
BARY_SIGNATURE(features,             arguments, none,  Features features(CellsView input, std::span<const std::size_t> parts) const);
BARY_SIGNATURE(part_outputs,         name,      none,  std::vector<Array> part_outputs(CellsView input, ArrayView output,
                                                                                       std::span<const std::size_t> parts) const);
BARY_SIGNATURE(part_rows,            signature, none,  std::array<std::size_t, N> part_rows(CellsView input, std::size_t part) const);

BARY_SIGNATURE(widths,               name,      none,  std::optional<Widths> widths() const);
BARY_SIGNATURE(joint,                arguments, input, std::vector<Term> joint(ArrayView output) const);
BARY_SIGNATURE(search,               arguments, none,  Decoded search(const sdk::Query&, const Goal&) const);
BARY_SIGNATURE(expect,               arguments, none,  double expect(const sdk::Query&, std::span<const double> shared, Moments) const);
BARY_SIGNATURE(least_risk,           name,      none,  Decoded least_risk(const sdk::Query&, std::span<const double> shared) const);
BARY_SIGNATURE(cuts,                 signature, none,  std::vector<std::size_t> cuts(CellsView input, ArrayView output) const);

BARY_SIGNATURE(listed_outputs,       name,      none,  std::size_t listed_outputs() const);
BARY_SIGNATURE(ball,                 name,      none,  Metrics ball(ArrayView centre, double radius) const);
BARY_SIGNATURE(predicted_columns,    signature, none,  Cells predicted_columns(CellsView target_names) const);

BARY_SIGNATURE(labels_are_exclusive, company,   none,  bool labels_are_exclusive() const);
BARY_SIGNATURE(label_names,          signature, none,  Cells label_names(CellsView target_names) const);
BARY_SIGNATURE(labels_of,            company,   none,  Array labels_of(ArrayView output) const);
BARY_SIGNATURE(label_evidence,       signature, none,  Array label_evidence(const sdk::Query&, EvidenceSource,
                                                                            std::span<const double> shared) const);

BARY_SIGNATURE(quantities,           company,   none,  std::size_t quantities() const);
BARY_SIGNATURE(quantity_of,          signature, none,  Quantity quantity_of(ArrayView output, std::size_t target, double loss) const);

BARY_SIGNATURE(marks_spans,          company,   none,  bool marks_spans() const);
BARY_SIGNATURE(spans_of,             signature, none,  std::vector<Span> spans_of(ArrayView output, ArrayView probabilities) const);

BARY_SIGNATURE(corrects,             company,   none,  bool corrects() const);
BARY_SIGNATURE(correction_counters,  company,   none,  std::size_t correction_counters() const);
BARY_SIGNATURE(count_held_out,       signature, none,  void count_held_out(const sdk::HeldOutExample&, std::span<double> totals) const);
BARY_SIGNATURE(save_corrected,       signature, none,  void save_corrected(std::span<const double> totals, ByteWriter&) const);

BARY_SIGNATURE(counters,             name,      none,  std::size_t counters() const);
BARY_SIGNATURE(count,                arguments, input, void count(ArrayView z, ArrayView y, std::span<double> totals) const);
BARY_SIGNATURE(finish,               arguments, none,  Metrics finish(std::span<const double> totals) const);

BARY_SIGNATURE(draw,                 name,      input, Drawing draw(ArrayView output) const);
BARY_SIGNATURE(draws,                name,      none,  bool draws() const);
BARY_SIGNATURE(sample,               generic,   none,  Sample sample(Random&) const);
BARY_SIGNATURE(traits,               name,      none,  Traits traits() const);

//                            needed                         optional              borrowed
using StateGroup      = Group<All<observe, save, merge>,     All<name_columns>>;
using FreezeGroup     = Group<All<freeze>>;
using WeightsGroup    = Group<All<bind, of_weights::decode>, All<decodes_weights>>;
using EmbeddingGroup  = Group<All<layout, embed, decode>>;
using ObjectiveGroup  = Group<All<folded_objective>,         All<>,                All<layout>>;
using PartsGroup      = Group<All<parts, features>,          All<part_outputs>>;
using EncodersGroup   = Group<All<part_rows>,                All<>,                All<parts>>;
using ScoresGroup     = Group<All<widths, joint, search>>;
using MarginalsGroup  = Group<All<expect, least_risk>,       All<>,                All<widths>>;
using CutsGroup       = Group<All<cuts>,                     All<>,                All<widths, parts>>;
using RunnersUpGroup  = Group<All<listed_outputs>>;
using BallsGroup      = Group<All<ball>>;
using ColumnsGroup    = Group<All<predicted_columns>>;
using LabelsGroup     = Group<All<labels_are_exclusive, label_names, labels_of, label_evidence>>;
using QuantitiesGroup = Group<All<quantities, quantity_of>>;
using SpansGroup      = Group<All<marks_spans, spans_of>,    All<>,                All<label_evidence>>;
using CorrectionGroup = Group<All<corrects, correction_counters, count_held_out, save_corrected>>;
using MetricsGroup    = Group<All<counters, count, finish>>;
using DrawingGroup    = Group<All<draw>,                     All<draws>>;
using LawsGroup       = Group<All<sample>>;
using HintsGroup      = Group<All<traits>>;
// clang-format on

using Groups = Signatures<StateGroup, FreezeGroup, WeightsGroup, EmbeddingGroup, ObjectiveGroup, PartsGroup,
                          EncodersGroup, ScoresGroup, MarginalsGroup, CutsGroup, RunnersUpGroup, BallsGroup,
                          ColumnsGroup, LabelsGroup, QuantitiesGroup, SpansGroup, CorrectionGroup,
                          MetricsGroup, DrawingGroup, LawsGroup, HintsGroup>;

}  // namespace methods

// clang-format off
// Any object is a cache, any list of arrays holds the outputs of parts, and N may be any number.
template <class Result>
inline constexpr bool kServesAs<Result, methods::Cache> = std::is_object_v<Result>;
template <class Result>
inline constexpr bool kServesAs<Result, std::vector<Array>> = requires {
  std::declval<Result>().size();
  { std::declval<Result>()[0] } -> std::convertible_to<ArrayView>;
};
template <class Result>
inline constexpr bool kServesAs<Result, std::array<std::size_t, methods::N>> = requires {
  std::tuple_size<Result>::value;
  { *std::declval<Result>().begin() } -> std::convertible_to<std::size_t>;
};

template <class S>
using CacheOf = decltype(std::declval<S&>().bind(std::span<const ArrayView>()));

// Where `bind` is at fault, a decoder of the weights is known by taking any cache but the other decoder's Folded.
struct AnyCache {
  template <class T> requires (!std::same_as<std::remove_cv_t<T>, Folded>)
  operator T&() const;
};

template <class S>
struct Passed<S, const methods::Cache&> {
  using Type = const AnyCache&;
};
template <class S> requires std::is_object_v<CacheOf<S>>
struct Passed<S, const methods::Cache&> {
  using Type = const CacheOf<S>&;
};
// clang-format on

template <class S, class Group>
concept Has = Group::template kBegun<S, methods::Groups::kIsRecent<S>>;

template <class S>
constexpr bool verify_space() {
  constexpr bool kHasAbout = requires {
    typename std::bool_constant<std::string_view(S::about.name).empty()>;
  };
  static_assert(kHasAbout,
                "bary: this class needs a public `static constexpr sdk::About about{.name = ...}`");
  constexpr bool kConstructs = has_constructor<S, Settings>();
  static_assert(kConstructs, "bary: this class needs a public `explicit Class(const sdk::Settings&)`");
  // Without scores, the outputs of parts are all that there is to learn.
  constexpr bool kNeedsPartOutputs = Has<S, methods::PartsGroup> && !Has<S, methods::ScoresGroup>;
  return kHasAbout && kConstructs && verify_options<S>() &&
         std::conjunction_v<Demand<S, methods::read>, Demand<S, methods::write>, Demand<S, methods::loss>,
                            methods::Groups::Demands<S>, Demand<S, methods::part_outputs, kNeedsPartOutputs>>;
}

}  // namespace bary::sdk::detail
