// The laws of columns, labels, quantities, spans and the objective.
#pragma once

#include <bary/sdk/answers.hpp>
#include <bary/sdk/laws/weights.hpp>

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
  bool is_tested = false;
  std::vector<double> row(space.layout().value_or(Layout()).folded_width());
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    const std::span output(&subject.outputs[i], 1);
    space.embed(output, row);
    const Queries fold = Queries::from_rows(row, row.size());
    const Array evidence = label_evidence(space, fold, names.size(), EvidenceSource::fold)[0];
    const LabelPositions own = labels_of(space, output, names.size())[0];
    is_tested = is_tested || !own.empty();
    for (const std::size_t label : own) {
      if (label == kUnknownLabel) throw Error(concat(subject.show(i), " has a label without a name"));
      for (std::size_t other = 0; other < names.size(); ++other) {
        if (evidence[label] > evidence[other] || std::ranges::count(own, other) > 0) continue;
        throw Error(concat("the fold of ", subject.show(i), " has no more evidence for '", names[label],
                           "' than for '", names[other], "'"));
      }
    }
  }
  if (!is_tested) throw Skipped("no sample has a label");
}

inline void names_read_as_their_labels(const Subject& subject) {
  const Names names = label_names(subject.space);
  if (names.empty()) throw Skipped("the space names no label");
  for (std::size_t label = 0; label < names.size(); ++label) {
    const Cells target{names[label]};
    if (labels_of(subject.space, subject.space.read({}, {&target, 1}), names.size())[0] !=
        LabelPositions{label})
      throw Error(concat("'", names[label], "' does not read as the output with that label"));
  }
}

inline void quantities_are_in_order(const Subject& subject) {
  if (quantities_of(subject.space, subject.outputs[0]).empty()) throw Skipped("the space counts no quantity");
  for (const std::size_t i : subject.smallest_first(subject.options.trials)) {
    for (const auto& [low, middle, high, reach] : quantities_of(subject.space, subject.outputs[i], 1)) {
      if (low > middle || middle > high || !(reach > 0))
        throw Error(concat("a quantity of ", subject.show(i), " is out of order, or has no reach"));
    }
  }
}

// A row for each place, with a random distribution over the labels.
inline Array random_probabilities(std::size_t places, std::size_t labels, Random& random) {
  Array probabilities = Array::filled({places, labels});
  for (std::size_t place = 0; place < places; ++place) {
    const std::span row(probabilities.data() + place * labels, labels);
    for (double& p : row) p = std::exp(2 * random.normal());
    const double sum = std::reduce(row.begin(), row.end());
    for (double& p : row) p /= sum;
  }
  return probabilities;
}

// By their first rows, then their ends and types. spans_of refuses one that is empty or beyond the input.
inline void spans_are_in_order(const Subject& subject) {
  const Instance& space = subject.space;
  if (!marks_spans(space)) throw Skipped("the samples mark no spans");
  const std::size_t labels = label_names(space).size();
  const auto place = [](const Span& span) { return std::tie(span.first, span.end, span.type); };
  Random random(subject.options.seed);
  bool is_tested = false;
  for (const std::size_t i : subject.smallest_first(SIZE_MAX)) {
    const std::size_t rows = subject.inputs[i].shape().rows;
    const auto bare = spans_of(space, subject.outputs[i], rows);
    const auto weighed =
        spans_of(space, subject.outputs[i], rows, random_probabilities(rows, labels, random));
    const auto require = [&](bool holds, const char* fault) {
      if (!holds) throw Error(concat("the spans of ", subject.show(i), " ", fault));
    };
    require(std::ranges::is_sorted(bare, {}, place), "are out of order");
    require(std::ranges::equal(bare, weighed, {}, place, place), "change with the probabilities");
    for (std::size_t k = 0; k < bare.size(); ++k) {
      is_tested = true;
      const double probability = weighed[k].probability;
      require(probability >= 0 && probability <= 1 + subject.options.tolerance,
              "have a probability outside [0, 1]");
      require(std::isnan(bare[k].probability), "have a probability, although their labels have none");
    }
  }
  if (!is_tested) throw Skipped("the samples mark no spans");
}

inline void decoded_gets_its_objective(const Case& one) {
  const Decoded result = one.decode_folded();
  if (result.verdict == Verdict::fallback) throw Skipped("every decode was a fallback");
  const double objective = folded_objectives(one.subject->space, one.fold(), {&result.output, 1})[0];
  one.subject->require_close(objective, result.objective, std::max(one.objective(result.output).second, 1.0),
                             "the folded objective of the decoded output");
}

// For any z, and not only the best.
inline void folded_objective_is_the_sum(const Case& one) {
  const Subject& subject = *one.subject;
  if (subject.space.folds_on_grid()) one.decode_folded();  // which skips the case, unless the grid is exact
  constexpr std::size_t kRivals = 200;                     // so that one call gets several
  const auto rivals = std::span(subject.outputs).first(std::min(kRivals, subject.outputs.size()));
  const std::vector<double> objectives = folded_objectives(subject.space, one.fold(), rivals);
  for (std::size_t i = 0; i < rivals.size(); ++i) {
    const auto [value, scale] = one.objective(rivals[i]);
    // The terms of an embedding may cancel, where the losses are all 0.
    subject.require_close(objectives[i], value, std::max(scale, 1.0),
                          concat("the folded objective of ", subject.show(i)));
  }
}

}  // namespace bary::sdk::laws
