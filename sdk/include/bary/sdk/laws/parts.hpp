// The laws of parts.
#pragma once

#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// Decodes a sample with each part weighing its own output. A first decode shows which parts are pulled.
inline Array reassemble(const Instance& space, const Cells& input, const Array& truth) {
  const auto outputs_of = [&](auto parts) { return part_outputs(space, input, truth, parts); };
  if (space.folds()) {
    const std::size_t width = space.layout().value_or(Layout()).folded_width();
    const auto pull = [&](std::size_t, auto parts, double* out) {
      space.embed(outputs_of(parts), {out, parts.size() * width});
    };
    return space.decode_folded({1, width, {&input, 1}, pull}).front().output;
  }
  std::vector<std::size_t> pulled;
  std::mutex mutex;
  const auto record = [&](std::size_t, auto parts, double* out) {
    const std::scoped_lock lock(mutex);
    pulled.insert(pulled.end(), parts.begin(), parts.end());
    std::fill_n(out, parts.size(), 1);
  };
  const auto listed = list_parts(space, input, truth).parts;
  Bound(space, outputs_of(std::span(listed).first(1))).decode({1, 1, {&input, 1}, record});
  const auto own = [&](std::size_t, auto parts, double* out) {
    for (const std::size_t part : parts) {
      std::fill_n(out, pulled.size(), 0);
      out[std::find(pulled.begin(), pulled.end(), part) - pulled.begin()] = 1;
      out += pulled.size();
    }
  };
  return Bound(space, outputs_of(pulled)).decode({1, pulled.size(), {&input, 1}, own}).front().output;
}

inline void features_ignore_the_batch(const Subject& subject) {
  const Instance& space = subject.space;
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const Cells& input = subject.inputs[i];
    const auto parts = list_parts(space, input, subject.outputs[i]).parts;
    std::vector<float> singly;
    for (const std::size_t part : parts)
      std::ranges::copy(part_features(space, input, {&part, 1}).values, std::back_inserter(singly));
    if (singly != part_features(space, input, parts).values)
      throw Error(concat("the features of ", subject.show(i), " depend on the batch"));
  }
}

inline void parts_reassemble_the_truth(const Subject& subject) {
  const Instance& space = subject.space;
  if (!has_part_outputs(space)) throw Skipped("its parts have no outputs");
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const Cells& input = subject.inputs[i];
    const Array& truth = subject.outputs[i];
    subject.require_close(subject.loss(reassemble(space, input, truth), truth), subject.loss(truth, truth), 1,
                          concat("the loss of ", subject.show(i), ", reassembled from its parts,"));
  }
}

}  // namespace bary::sdk::laws
