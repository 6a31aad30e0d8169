// The calling side of the parts and scores capabilities.
#pragma once

#include <bary/encoder.h>
#include <bary/sdk/instance.hpp>
#include <bary/sdk/parts.hpp>

namespace bary::sdk {

inline bool has_parts(const Instance& space) { return space.find<bary_parts>(BARY_PARTS) != nullptr; }

inline bool has_part_outputs(const Instance& space) {
  return has_parts(space) && space.require<bary_parts>(BARY_PARTS).outputs != nullptr;
}

inline PartList list_parts(const Instance& space, CellsView input, ArrayView output) {
  const auto& table = space.require<bary_parts>(BARY_PARTS);
  PartList list;
  space.once([&](Call& call) {
    const auto sink =
        call.sink<bary_part_sink>([&](const std::size_t* parts, const double* priorities, std::size_t count) {
          list.parts.insert(list.parts.end(), parts, parts + count);
          if (priorities != nullptr) {
            list.priorities.resize(list.parts.size() - count, 1);
            list.priorities.insert(list.priorities.end(), priorities, priorities + count);
          }
          if (!list.priorities.empty()) list.priorities.resize(list.parts.size(), 1);
        });
    return table.list(space.handle(), &input.raw(), &output.raw(), &sink, call.error());
  });
  require_finite(space.plugin(), list.priorities, "a priority");
  return list;
}

inline Features part_features(const Instance& space, CellsView input, std::span<const std::size_t> parts) {
  const auto& table = space.require<bary_parts>(BARY_PARTS);
  Features rows;
  space.once([&](Call& call) {
    const auto sink = call.sink<bary_features_sink>(
        [&](const bary_features* raw) { rows = copy_features(space.plugin(), *raw, parts.size()); });
    return table.features(space.handle(), &input.raw(), parts.data(), parts.size(), &sink, call.error());
  });
  if (rows.size() != parts.size()) throw plugin_fault(space.plugin(), "returned features of a wrong shape");
  return rows;
}

// The places that a part has for rows of the input; 0 if encoders cannot serve the space's parts.
inline std::size_t row_slots(const Instance& space) {
  const auto* table = space.find<bary_part_rows>(BARY_PART_ROWS);
  return table != nullptr ? table->slots(space.handle()) : 0;
}

// For each of the parts, the row in each of its slots, or BARY_NO_ITEM.
inline std::vector<std::size_t> part_rows(const Instance& space, CellsView input,
                                          std::span<const std::size_t> parts) {
  const auto& table = space.require<bary_part_rows>(BARY_PART_ROWS);
  std::vector<std::size_t> rows(parts.size() * row_slots(space), BARY_NO_ITEM);
  space.once([&](Call& call) {
    return table.rows(space.handle(), &input.raw(), parts.data(), parts.size(), rows.data(), call.error());
  });
  const auto is_sound = [&](std::size_t row) { return row == BARY_NO_ITEM || row < input.shape().rows; };
  if (!std::ranges::all_of(rows, is_sound))
    throw plugin_fault(space.plugin(), "named a row that the input does not have");
  return rows;
}

// Only if has_part_outputs.
inline std::vector<Array> part_outputs(const Instance& space, CellsView input, ArrayView output,
                                       std::span<const std::size_t> parts) {
  const auto& table = space.require<bary_parts>(BARY_PARTS);
  std::vector<Array> pieces(parts.size());
  space.once([&](Call& call) {
    const auto sink = call.collect<bary_array_sink, bary_array>(
        {0, parts.size()}, [&](std::size_t i, ArrayView piece) { pieces[i] = Array(piece); });
    return table.outputs(space.handle(), &input.raw(), &output.raw(), parts.data(), parts.size(), &sink,
                         call.error());
  });
  return pieces;
}

// Nothing if the space, with its settings, has no scores.
inline std::optional<Widths> score_widths(const Instance& space) {
  const auto* table = space.find<bary_scores>(BARY_SCORES);
  if (table == nullptr) return std::nullopt;
  Widths widths;
  table->widths(space.handle(), &widths.block, &widths.shared);
  return widths;
}

inline std::vector<Term> joint_terms(const Instance& space, CellsView input, ArrayView output) {
  const auto& table = space.require<bary_scores>(BARY_SCORES);
  std::vector<Term> terms;
  space.once([&](Call& call) {
    const auto sink = call.sink<bary_term_sink>(
        [&](const Term* first, std::size_t count) { terms.insert(terms.end(), first, first + count); });
    return table.joint(space.handle(), &input.raw(), &output.raw(), &sink, call.error());
  });
  Widths widths;
  table.widths(space.handle(), &widths.block, &widths.shared);
  for (const Term& term : terms) {
    if (term.column < (term.part == kShared ? widths.shared : widths.block) && std::isfinite(term.value))
      continue;
    throw plugin_fault(space.plugin(), "returned a joint feature that is out of range or not finite");
  }
  return terms;
}

// The first row of each piece of an example but the first. None without the capability.
inline std::vector<std::size_t> cuts_of(const Instance& space, CellsView input, ArrayView output) {
  const auto* table = space.find<bary_cuts>(BARY_CUTS);
  std::vector<std::size_t> rows;
  if (table == nullptr) return rows;
  space.once([&](Call& call) {
    const auto sink =
        call.sink<bary_part_sink>([&](const std::size_t* first, const double* /*priorities*/,
                                      std::size_t count) { rows.insert(rows.end(), first, first + count); });
    return table->cut(space.handle(), &input.raw(), &output.raw(), &sink, call.error());
  });
  if (rows.empty()) return rows;
  const std::size_t length = input.shape().rows;
  if (output.shape().rows != length || list_parts(space, input, output).parts.size() != length)
    throw plugin_fault(space.plugin(),
                       "cut an example whose rows of input, rows of output and parts differ in number");
  const bool rises = std::ranges::adjacent_find(rows, std::greater_equal()) == rows.end();
  if (!rises || rows.front() == 0 || rows.back() >= length)
    throw plugin_fault(space.plugin(), "returned cuts that leave a piece without rows");
  return rows;
}

// `truths` has one for each query, unless the mode is plain.
inline std::vector<Decoded> search(const Instance& space, const Queries& scores,
                                   std::span<const double> shared, Mode mode = Mode::plain,
                                   std::span<const Array> truths = {}) {
  const auto& table = space.require<bary_scores>(BARY_SCORES);
  return space.decode_with(scores, [&](Slice slice, auto... arguments) {
    const auto raw_truths = mode == Mode::plain ? std::vector<bary_array>() : slice.of(truths);
    const bary_goal goal{static_cast<bary_mode>(mode), shared.data(), raw_truths.data()};
    return table.search(space.handle(), &goal, arguments...);
  });
}

}  // namespace bary::sdk
