// The laws that need no decoder.
#pragma once

#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// A space that has lost its `traits` takes tables, and so would never get the inputs that it expects.
inline void samples_have_the_form(const Subject& subject) {
  const Traits traits = subject.space.traits();
  for (const std::size_t i : subject.smallest_first(SIZE_MAX)) {
    const Cells& input = subject.inputs[i];
    if (traits.form == Form::table && input.size() > 0) {
      throw Error(concat(subject.show(i), " has an input, and the rows of a table give none; ",
                         "`Traits traits() const` must name the form"));
    }
    const std::size_t tokens = input.shape().rows;
    if (traits.form == Form::sequences && subject.targets[i].size() != tokens * traits.token_targets) {
      throw Error(concat(subject.show(i), " is the target of ", tokens, " tokens, and `token_targets` is ",
                         traits.token_targets));
    }
  }
}

inline void text_round_trip(const Subject& subject) {
  const Instance& space = subject.space;
  const auto again = space.read(subject.inputs, space.write(subject.inputs, subject.outputs));
  for (const std::size_t i : subject.smallest_first(SIZE_MAX)) {
    const Array& output = subject.outputs[i];
    subject.require_close(subject.loss(again[i], output), subject.loss(output, output), 1,
                          concat("the loss of ", subject.show(i), " against itself, once rewritten,"));
  }
}

inline void merged_equals_observed(const Subject& subject) {
  if (subject.space.plugin().observe == nullptr) throw Skipped("the space observes nothing");
  const std::span inputs(subject.inputs);
  const std::span targets(subject.targets);
  const std::size_t half = targets.size() / 2;
  Instance first = subject.create();
  Instance second = subject.create();
  first.observe({}, inputs.first(half), targets.first(half));
  second.observe({}, inputs.subspan(half), targets.subspan(half));
  first.merge(second.save());
  first.freeze();
  Instance restored = subject.create();
  restored.merge(first.save());
  restored.freeze();
  const auto against_first = [&](const Instance& space) {
    auto outputs = space.read(inputs, targets);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (!(inputs[i] == inputs[0])) outputs[i] = outputs[0];
    }
    return space.losses({outputs.data(), 1}, outputs);
  };
  const auto expected = against_first(subject.space);
  const auto actual = against_first(restored);
  for (const std::size_t i : subject.smallest_first(SIZE_MAX))
    subject.require_close(actual[i], expected[i], 1,
                          concat("after merging and saving, the loss against ", subject.show(i)));
}

inline void counts_add_up(const Subject& subject) {
  const Instance& space = subject.space;
  const std::size_t count = std::min(subject.options.trials, subject.outputs.size());
  const auto inputs = std::span(subject.inputs).first(count);
  const auto outputs = std::span(subject.outputs).first(count);
  std::vector<double> together(space.counters());
  std::vector<double> singly(together.size());
  space.count(inputs, outputs, outputs, together);
  for (std::size_t i = count; i-- > 0;)
    space.count(inputs.subspan(i, 1), outputs.subspan(i, 1), outputs.subspan(i, 1), singly);
  for (std::size_t j = 0; j < together.size(); ++j)
    subject.require_close(singly[j], together[j], 1, concat("added one at a time, counter ", j));
  for (const auto& [name, value] : space.finish(together)) {
    if (std::isnan(value)) throw Error(concat("the metric ", name, " of perfect predictions is NaN"));
  }
}

inline void drawings_are_finite(const Subject& subject) {
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const Drawing drawing = subject.space.draw(subject.inputs[i], subject.outputs[i]);
    double sum = drawing.width + drawing.height;
    for (const Mark& mark : drawing.marks) sum += mark.x0 + mark.y0 + mark.x1 + mark.y1 + mark.thickness;
    if (std::isfinite(sum) && drawing.width >= 1 && drawing.height >= 1) continue;
    throw Error(concat("the drawing of ", subject.show(i), " has no size, or a mark that is not finite"));
  }
}

inline void balls_keep_their_names(const Subject& subject) {
  const Metrics first = subject.space.ball(subject.outputs[0], 0);
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const Metrics own = subject.space.ball(
        subject.outputs[i], subject.loss(subject.outputs[i], subject.outputs[i]) + static_cast<double>(i));
    const auto name = &Metrics::value_type::first;
    if (!std::ranges::equal(first, own, {}, name, name))
      throw Error(concat("the bounds around ", subject.show(i), " have other names than those around ",
                         subject.show(0)));
  }
}

}  // namespace bary::sdk::laws
