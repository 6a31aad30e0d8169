// Write an output space as a C++ class, and export it with BARY_EXPORT_SPACE(Class).
//
// Given signed weights αᵢ on training outputs yᵢ, a space finds argmin_z Σ αᵢ ℓ(z, yᵢ). It needs only
//
//     static constexpr sdk::About about{.name = "…", .summary = "…"};
//     Array read(CellsView target) const;             // throws InputError, which gets its file and line
//     Cells write(ArrayView output) const;
//     double loss(ArrayView z, ArrayView y) const;    // prediction first
//
// and is then decoded by search over the training outputs. Each group below is optional.
//
//   Options      static constexpr std::array options{sdk::choice(…), sdk::number(…), …};
//                explicit Class(const sdk::Settings&);
//   State        void observe(CellsView target);       void name_columns(CellsView names);  // optional
//                void save(ByteWriter&) const;         void merge(ByteReader&);
//                void freeze();                        // after the last observe or merge
//   Weights      Cache bind(std::span<const ArrayView> outputs) const;  // the arrays outlive the cache
//                Decoded decode(const Cache&, std::span<const double> weights) const;
//                bool decodes_weights() const;         // if only some settings do
//   Embedding    std::optional<Layout> layout() const; // for ℓ(z, y) = ⟨ψ(z), φ(y)⟩ + c(z) + c′(y)
//                double embed(ArrayView y, std::span<double> phi) const;  // phi starts as 0; returns c′(y)
//                Decoded decode(const Folded&) const;
//   Objective    double folded_objective(const Folded&, ArrayView z) const;  // Σ αᵢ ℓ(z, yᵢ), for candidates
//   Parts        PartList parts(CellsView input, ArrayView output) const;
//                Features features(CellsView input, std::span<const std::size_t> parts) const;
//                std::vector<Array> part_outputs(CellsView input, ArrayView output, parts) const;
//   Encoders     std::array<std::size_t, N> part_rows(CellsView input, std::size_t part) const;
//                                                      // the tokens that a part is about, or BARY_NO_ITEM
//   Scores       std::optional<Widths> widths() const;
//                std::vector<Term> joint(ArrayView output) const;
//                Decoded search(const sdk::Query&, const Goal&) const;
//   Marginals    double expect(const sdk::Query&, std::span<const double> shared, Moments) const;  // log Z
//                Decoded least_risk(const sdk::Query&, std::span<const double> shared) const;
//   Cuts         std::vector<std::size_t> cuts(CellsView input, ArrayView output) const;  // of long examples
//   Runners-up   std::size_t listed_outputs() const;   // how many there are, or 0 if they are too many;
//                                                      // decoders then give Query::wanted() outputs
//   Balls        Metrics ball(ArrayView centre, double radius) const;
//   Columns      Cells predicted_columns(CellsView target_names) const;  // if `write` gives other ones
//   Labels       bool labels_are_exclusive() const;    Cells label_names(CellsView target_names) const;
//                Array labels_of(ArrayView output) const;  // their positions
//                Array label_evidence(const sdk::Query&, EvidenceSource, shared) const;
//   Quantities   std::size_t quantities() const;
//                Quantity quantity_of(ArrayView output, std::size_t target, double loss) const;
//   Spans        bool marks_spans() const;
//                std::vector<Span> spans_of(ArrayView output, ArrayView probabilities) const;
//   Correction   bool corrects() const;                std::size_t correction_counters() const;
//                void count_held_out(const sdk::HeldOutExample&, std::span<double> totals) const;
//                void save_corrected(std::span<const double> totals, ByteWriter&) const;
//   Metrics      std::size_t counters() const;
//                void count(ArrayView z, ArrayView y, std::span<double> totals) const;
//                Metrics finish(std::span<const double> totals) const;
//   Drawing      Drawing draw(ArrayView output) const;  bool draws() const;  // if only some settings do
//   Laws         Sample sample(Random&) const;         // works before anything is observed
//   Hints        Traits traits() const;
//
// `observe`, `read`, `write`, `joint`, `count` and `draw` may take the example's input, a CellsView, as a
// first argument. Either `decode` may take a `const sdk::Query&` in the place of its last argument, to see
// the input and pull its own values. A method may be static or inherited, and its types may be others that
// convert. One with the wrong signature, or half of a group, is a compile error that shows what is needed;
// so make a helper private if it has one of these names.
//
// sdk::Instance::open gives a constructor another space to work with. Const methods are called from several
// threads at once. Any method but `layout`, `widths`, `counters`, `traits`, `draws`, `listed_outputs`,
// `decodes_weights`, `labels_are_exclusive`, `quantities`, `marks_spans`, `corrects` and
// `correction_counters` may throw.
#pragma once

#include <array>

#include <bary/sdk/adapter.hpp>

namespace bary::sdk {

struct About {
  const char* name;
  const char* version = "1.0";
  const char* summary = "";
  std::uint32_t state_version = 1;
  bool serial = false;
};

// `choices` is "a|b|c". A `fallback` of "" leaves the option unset.
constexpr bary_option choice(const char* name, const char* choices, const char* fallback, const char* help) {
  return {name, BARY_OPTION_CHOICE, fallback, choices, help, ""};
}
constexpr bary_option number(const char* name, const char* fallback, const char* help) {
  return {name, BARY_OPTION_NUMBER, fallback, "", help, ""};
}
constexpr bary_option integer(const char* name, const char* fallback, const char* help) {
  return {name, BARY_OPTION_INTEGER, fallback, "", help, ""};
}
constexpr bary_option text(const char* name, const char* fallback, const char* help) {
  return {name, BARY_OPTION_TEXT, fallback, "", help, ""};
}
constexpr bary_option file(const char* name, const char* help) {
  return {name, BARY_OPTION_FILE, "", "", help, ""};
}

// The option, with values for tuning to try; by default all its choices.
constexpr bary_option tuned(bary_option option, const char* candidates = nullptr) {
  option.candidates = candidates != nullptr ? candidates : option.values;
  return option;
}

// The descriptor of a class. A host may pass it to Registry::add, with no shared library.
template <class S>
inline constexpr bary_plugin kPlugin = detail::verify_and_describe<S>();

// For an unbounded space, whose objective has no minimum when Σα ≤ 0.
inline void require_positive_mass(double mass) {
  if (mass > 0) return;
  throw InputError(concat("the weights sum to ", mass, ", and this space needs a positive sum; ",
                          "a model with an intercept always has one"));
}

}  // namespace bary::sdk

#define BARY_EXPORT_SPACE(Class) \
  extern "C" const bary_plugin* bary_plugin_entry() { return &::bary::sdk::kPlugin<Class>; }
