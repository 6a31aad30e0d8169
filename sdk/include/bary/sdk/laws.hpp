// The laws that every space obeys, checked on its own random samples. `bary plugin check` runs them, and so
// can any test:
//
//     for (const auto& broken : bary::sdk::check_laws(create)) std::cerr << broken.law << broken.detail;
#pragma once

#include <bary/sdk/laws/answers.hpp>
#include <bary/sdk/laws/basics.hpp>
#include <bary/sdk/laws/parts.hpp>
#include <bary/sdk/laws/scores.hpp>
#include <bary/sdk/laws/weights.hpp>

namespace bary::sdk {

struct Law {
  std::string name;
  void (*check)(const laws::Subject&);  // throws an Error that shows the smallest case found, or Skipped
};

// Those of the capabilities that a frozen space has.
inline std::vector<Law> laws_of(const Instance& space) {
  using namespace laws;
  const bool weighs = !has_parts(space);
  const bool exact = space.layout().value_or(Layout{.exact = false}).exact || space.folds_on_grid();
  const bool true_objective = weighs && (exact || !space.folds());
  const bool scores = score_widths(space).has_value();
  std::vector<Law> found;
  const auto add = [&](bool applies, Law law) {
    if (applies) found.push_back(std::move(law));
  };
  add(true, {"samples have the form", samples_have_the_form});
  add(true, {"text round trip", text_round_trip});
  add(true, {"merged equals observed", merged_equals_observed});
  add(weighs, {"threads equal single calls", threads_equal_single_calls});
  add(true_objective, {"objective is as reported", for_all_cases<objective_is_as_reported>});
  add(weighs, {"exact beats brute force", for_all_cases<exact_beats_brute_force>});
  add(weighs && exact, {"folded equals weighted", for_all_folds<folded_equals_weighted>});
  add(true_objective && space.has_runners_up(),
      {"runners-up are the next best", for_all_cases<runners_up_are_the_next_best>});
  add(weighs && has_objective(space),
      {"decoded gets its objective", for_all_folds<decoded_gets_its_objective>});
  add(weighs && has_objective(space) && exact,
      {"folded objective is the sum", for_all_folds<folded_objective_is_the_sum>});
  add(has_parts(space), {"features ignore the batch", features_ignore_the_batch});
  add(has_parts(space), {"parts reassemble the truth", parts_reassemble_the_truth});
  add(scores, {"searches report their objective", searches_report_their_objective});
  add(scores, {"searches beat brute force", searches_beat_brute_force});
  add(scores && space.has_runners_up(), {"runners-up score the next best", runners_up_score_the_next_best});
  add(has_marginals(space), {"marginals are the gradient", marginals_are_the_gradient});
  add(space.counters() > 0, {"counts add up", counts_add_up});
  add(space.draws(), {"drawings are finite", drawings_are_finite});
  add(space.find<bary_balls>(BARY_BALLS) != nullptr, {"balls keep their names", balls_keep_their_names});
  add(space.find<bary_columns>(BARY_COLUMNS) != nullptr,
      {"columns name every cell", columns_name_every_cell});
  add(weighs && has_labels(space), {"evidence finds the labels", evidence_finds_the_labels});
  add(weighs && has_exclusive_labels(space), {"names read as their labels", names_read_as_their_labels});
  add(has_quantities(space), {"quantities are in order", quantities_are_in_order});
  add(space.find<bary_spans>(BARY_SPANS) != nullptr, {"spans are in order", spans_are_in_order});
  return found;
}

struct Violation {
  std::string law;
  std::string detail;
};

// `create` returns a new space that has observed nothing. The result is empty if no law is broken.
inline std::vector<Violation> check_laws(const std::function<Instance()>& create,
                                         const LawOptions& options = {}) {
  const laws::Subject subject(create, options);
  std::vector<Violation> broken;
  for (const Law& law : laws_of(subject.space)) {
    try {
      law.check(subject);
    } catch (const laws::Skipped&) {
      continue;
    } catch (const Error& fault) {
      broken.push_back({law.name, fault.what()});
    }
  }
  return broken;
}

}  // namespace bary::sdk
