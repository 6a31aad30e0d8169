// The laws of decoding from signed weights. A case that breaks one is shrunk before it is shown.
#pragma once

#include <chrono>

#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// Weights on a few of the samples.
struct Case {
  const Subject* subject;
  std::vector<std::size_t> samples;
  std::vector<double> weights;

  std::vector<Array> outputs() const {
    std::vector<Array> own(samples.size());
    for (std::size_t k = 0; k < own.size(); ++k) own[k] = subject->outputs[samples[k]];
    return own;
  }
  Decoded decode(std::size_t wanted = 1) const {
    Queries query = Queries::from_rows(weights, weights.size());
    query.wanted = wanted;
    return Bound(subject->space, outputs()).decode(query).front();
  }
  // Σ αᵢ [φ(yᵢ), 1, c′(yᵢ)], to which a gap adds nothing.
  std::vector<double> fold() const {
    const std::size_t width = subject->space.layout().value_or(Layout()).folded_width();
    std::vector<double> rows(samples.size() * width);
    subject->space.embed(outputs(), rows);
    std::vector<double> folded(width);
    for (std::size_t k = 0; k < rows.size(); ++k) {
      if (!std::isnan(rows[k])) folded[k % width] += weights[k / width] * rows[k];
    }
    return folded;
  }
  // Nothing is promised of an approximate decode on a grid, so that skips the case.
  Decoded decode_folded() const {
    const Instance& space = subject->space;
    const std::vector<double> folded = fold();
    Decoded result = space.decode_folded(Queries::from_rows(folded, folded.size())).front();
    if (space.folds_on_grid() && weaker(result.verdict, Verdict::approximate) == result.verdict)
      throw Skipped("every decode on the grid was approximate");
    return result;
  }
  // Σ αᵢ ℓ(z, yᵢ) and Σ |αᵢ ℓ(z, yᵢ)|.
  std::pair<double, double> objective(const Array& z) const {
    const auto losses = subject->space.losses({&z, 1}, outputs());
    std::pair<double, double> sums{0, 1e-6};
    for (std::size_t k = 0; k < losses.size(); ++k) {
      sums.first += weights[k] * losses[k];
      sums.second += std::abs(weights[k] * losses[k]);
    }
    return sums;
  }

  // Spreads what the sum lacks of 1 over the weights from `first` on.
  void normalise(std::size_t first = 0) {
    const double rest =
        (1 - std::reduce(weights.begin(), weights.end())) / static_cast<double>(weights.size() - first);
    for (double& weight : std::span(weights).subspan(first)) weight += rest;
  }
  // With an output fewer, or with rounder weights.
  std::vector<Case> simpler() const {
    std::vector<Case> cases;
    for (std::size_t k = 0; k < samples.size() && samples.size() > 1; ++k) {
      for (const bool evenly : {true, false}) {
        Case& less = cases.emplace_back(*this);
        less.samples.erase(less.samples.begin() + static_cast<std::ptrdiff_t>(k));
        less.weights.erase(less.weights.begin() + static_cast<std::ptrdiff_t>(k));
        less.normalise(evenly ? 0 : less.weights.size() - 1);
      }
    }
    for (const double steps : {10, 100}) {
      Case round = *this;
      for (double& weight : round.weights) weight = std::round(weight * steps) / steps;
      round.normalise(weights.size() - 1);
      if (round.show().size() < show().size()) cases.push_back(std::move(round));
    }
    return cases;
  }

  std::string show() const {
    std::vector<std::string> terms(samples.size());
    for (std::size_t k = 0; k < terms.size(); ++k)
      terms[k] = concat(weights[k], " on ", subject->show(samples[k]));
    return join(terms, ", ");
  }
};

// All weigh the same samples.
inline std::vector<Case> cases_of(const Subject& subject) {
  Random random(subject.options.seed);
  const std::size_t count = subject.options.outputs;
  std::vector<Case> cases(subject.options.trials, {&subject, indices(count), std::vector<double>(count)});
  for (Case& one : cases) {
    for (double& weight : one.weights) weight = 0.25 * random.normal();
    one.normalise();
  }
  return cases;
}

// The law is skipped if every case is.
template <void (*Check)(const Case&)>
void for_all_cases(const Subject& subject) {
  std::string complaint;
  std::string why_skipped;
  bool is_tested = false;
  const auto fails = [&](const Case& one) {
    try {
      Check(one);
      is_tested = true;
      return false;
    } catch (const Skipped& skipped) {
      why_skipped = skipped.what();
      return false;
    } catch (const Error& fault) {
      complaint = concat(fault.what(), ", with the weights ", one.show());
      return true;
    }
  };
  for (auto cases = cases_of(subject);;) {
    const auto failed = std::ranges::find_if(cases, fails);
    if (failed == cases.end()) break;
    cases = failed->simpler();
  }
  if (!complaint.empty()) throw Error(complaint);
  if (!is_tested) throw Skipped(why_skipped);
}

// A grid that cannot hold all the samples gets another chance, with a few.
template <void (*Check)(const Case&)>
void for_all_folds(const Subject& subject) {
  try {
    for_all_cases<Check>(subject);
  } catch (const Skipped&) {
    if (!subject.space.folds_on_grid()) throw;
    LawOptions few = subject.options;
    few.rivals = 2 * few.outputs;
    for_all_cases<Check>(Subject(subject.create, few));
  }
}

// Without one, the host's own search would be all that is tested.
inline void skip_without_decoder(const Instance& space) {
  if (space.find<bary_weighted>(BARY_WEIGHTED) == nullptr && !space.layout())
    throw Skipped("the space has no decoder");
}

// Many calls on all threads, against one item at a time.
inline void threads_equal_single_calls(const Subject& subject) {
  constexpr std::size_t kRepeats = 8;
  skip_without_decoder(subject.space);
  const auto cases = cases_of(subject);
  const Bound bound(subject.space, cases[0].outputs());
  std::vector<Array> singly(cases.size());
  for (std::size_t t = 0; t < cases.size(); ++t) singly[t] = bound.decode(cases[t].weights).output;
  std::vector<double> repeated;
  for (std::size_t k = 0; k < kRepeats * cases.size(); ++k)
    std::ranges::copy(cases[k % cases.size()].weights, std::back_inserter(repeated));
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(subject.options.patience);
  do {
    const auto together = bound.decode(Queries::from_rows(repeated, subject.options.outputs));
    for (std::size_t k = 0; k < together.size(); ++k) {
      if (together[k].output == singly[k % cases.size()]) continue;
      throw Error(concat("a threaded batch and a single call decode differently, with the weights ",
                         cases[k % cases.size()].show(),
                         "; const methods run on several threads at once, unless the plugin is serial"));
    }
  } while (std::chrono::steady_clock::now() < end);
}

inline void objective_is_as_reported(const Case& one) {
  skip_without_decoder(one.subject->space);
  const Decoded result = one.decode();
  const auto [value, scale] = one.objective(result.output);
  one.subject->require_close(result.objective, value, scale, "the reported objective");
}

inline void exact_beats_brute_force(const Case& one) {
  const Subject& subject = *one.subject;
  skip_without_decoder(subject.space);
  const Decoded result = one.decode();
  if (result.verdict != Verdict::exact) throw Skipped("no decode was called exact");
  if (std::ranges::count(subject.outputs, result.output) == std::ssize(subject.outputs))
    throw Skipped("the samples are all alike");
  const auto [value, scale] = one.objective(result.output);
  std::vector<double> rivals(subject.outputs.size());
  for (std::size_t k = 0; k < one.samples.size(); ++k) {
    const auto losses =
        subject.space.losses(subject.outputs, std::vector(rivals.size(), subject.outputs[one.samples[k]]));
    for (std::size_t i = 0; i < rivals.size(); ++i) rivals[i] += one.weights[k] * losses[i];
  }
  const auto best = std::ranges::min_element(rivals);
  if (*best >= value - subject.options.tolerance * scale) return;
  throw Error(concat("the decode called exact has the objective ", value, ", but ",
                     subject.show(best - rivals.begin()), " has ", *best));
}

inline void folded_equals_weighted(const Case& one) {
  const Subject& subject = *one.subject;
  const Decoded result = one.decode_folded();
  const auto [value, scale] = one.objective(result.output);
  subject.require_close(result.objective, value, scale, "the objective from the embedding");
  const Decoded weighted = one.decode();
  if (result.verdict == Verdict::exact && weighted.verdict == Verdict::exact)
    subject.require_close(value, weighted.objective, scale, "the minimum from the embedding");
}

inline void runners_up_are_the_next_best(const Case& one) {
  constexpr std::size_t kWanted = 3;
  skip_without_decoder(one.subject->space);
  const Decoded found = one.decode(kWanted);
  if (!has_order(found)) throw Skipped(kNoOrder);
  require_best_first(*one.subject, found, kWanted, 0, 1,
                     [&](const Array& z) { return one.objective(z).first; });
}

}  // namespace bary::sdk::laws
