// The laws of columns, labels and quantities.
#pragma once

#include <bary/sdk/answers.hpp>
#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// A sequence has a row of cells for each token, and the names are those of one row.
inline void columns_name_every_cell(const Subject& subject) {
  const Traits traits = subject.space.traits();
  const bool is_sequence = traits.form == Form::sequences;
  const Names targets(is_sequence ? traits.token_targets : subject.targets[0].size(), "target");
  const std::size_t rows = is_sequence ? subject.inputs[0].shape().rows : 1;
  const std::size_t names = predicted_columns(subject.space, targets).size();
  const std::size_t cells = subject.space.write({&subject.inputs[0], 1}, {&subject.outputs[0], 1})[0].size();
  if (rows * names != cells)
    throw Error(concat(subject.show(0), " is written in ", cells, " cells with ", names, " names"));
}

// The fold of one output gives its own labels more evidence than any other.
inline void evidence_finds_the_labels(const Subject& subject) {
  const Instance& space = subject.space;
  const Names names = label_names(space);
  std::vector<double> row(space.layout().value_or(Layout()).folded_width());
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const std::span output(&subject.outputs[i], 1);
    space.embed(output, row);
    const Queries fold = Queries::from_rows(row, row.size());
    const Array evidence = label_evidence(space, fold, names.size(), EvidenceSource::fold)[0];
    const LabelPositions own = labels_of(space, output, names.size())[0];
    for (const std::size_t label : own) {
      if (label == kUnknownLabel) throw Error(concat(subject.show(i), " has a label without a name"));
      for (std::size_t other = 0; other < names.size(); ++other) {
        if (evidence[label] > evidence[other] || std::ranges::count(own, other) > 0) continue;
        throw Error(concat("the fold of ", subject.show(i), " has no more evidence for '", names[label],
                           "' than for '", names[other], "'"));
      }
    }
  }
}

inline void names_read_as_their_labels(const Subject& subject) {
  const Names names = label_names(subject.space);
  for (std::size_t label = 0; label < names.size(); ++label) {
    const Cells target{names[label]};
    if (labels_of(subject.space, subject.space.read({}, {&target, 1}), names.size())[0] !=
        LabelPositions{label})
      throw Error(concat("'", names[label], "' does not read as the output with that label"));
  }
}

inline void quantities_are_in_order(const Subject& subject) {
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    for (const auto& [low, middle, high, reach] : quantities_of(subject.space, subject.outputs[i], 1)) {
      if (low > middle || middle > high || !(reach > 0))
        throw Error(concat("a quantity of ", subject.show(i), " is out of order, or has no reach"));
    }
  }
}

}  // namespace bary::sdk::laws
