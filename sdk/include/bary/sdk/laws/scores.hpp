// The laws of scores and marginals. The rivals of a sample are those with the same input.
#pragma once

#include <bary/sdk/laws/subject.hpp>

namespace bary::sdk::laws {

// Random scores for one sample: the shared ones, and then a block for each part.
struct Scored {
  Scored(const Subject& subject, std::size_t sample) : space(subject.space), input(subject.inputs[sample]) {
    const std::size_t parts =
        has_parts(space) ? list_parts(space, input, subject.outputs[sample]).parts.size() : 1;
    Random random(subject.options.seed + sample);
    scores.resize(widths.shared + parts * widths.block);
    for (double& score : scores) score = 0.5 * random.normal();
  }

  const double* block(std::size_t part) const { return &scores.at(widths.shared + part * widths.block); }
  // F(z)
  double of(const Array& z) const {
    double sum = 0;
    for (const Term& term : joint_terms(space, input, z))
      sum += term.value * (term.part == kShared ? scores.data() : block(term.part))[term.column];
    return sum;
  }
  Decoded best(Mode mode, const Array& truth, std::size_t wanted = 1) const {
    const auto pull = [&](std::size_t, auto parts, double* out) {
      for (const std::size_t part : parts) out = std::copy_n(block(part), widths.block, out);
    };
    return search(space, {1, widths.block, {&input, 1}, pull, wanted}, scores, mode, {&truth, 1}).front();
  }
  // `means` is laid out as the scores are.
  double log_partition(std::span<double> means) const {
    const std::span all(scores);
    return expect(space, input, all.subspan(widths.shared), all.first(widths.shared),
                  {means.subspan(widths.shared), means.first(widths.shared)});
  }

  const Instance& space;
  const Cells& input;
  Widths widths = score_widths(space).value_or(Widths());
  std::vector<double> scores;
};

// One search for a sample, against its own output.
struct Search {
  const Subject& subject;
  const Scored& scored;
  std::size_t sample;
  Mode mode;
  Decoded found = scored.best(mode, subject.outputs[sample]);
  double truth_score = scored.of(subject.outputs[sample]);

  double objective(const Array& z) const {
    return Goal{mode}.objective(scored.of(z), truth_score, subject.loss(z, subject.outputs[sample]));
  }
  void require_objective(double expected) const {
    constexpr std::array kModes{"plain", "margin", "slack"};
    subject.require_close(found.objective, expected, 1,
                          concat("the objective of the ", kModes.at(static_cast<std::size_t>(mode)),
                                 " search against ", subject.show(sample)));
  }
};

// In each mode that the space takes.
template <class Check>
void for_all_searches(const Subject& subject, Check check) {
  std::vector modes{Mode::plain, Mode::margin};
  if (!subject.space.traits().declines_slack) modes.push_back(Mode::slack);
  for (const std::size_t t : subject.smallest_first(subject.options.trials)) {
    const Scored scored(subject, t);
    for (const Mode mode : modes) check(Search{subject, scored, t, mode});
  }
}

inline void searches_report_their_objective(const Subject& subject) {
  for_all_searches(subject,
                   [](const Search& one) { one.require_objective(one.objective(one.found.output)); });
}

inline void searches_beat_brute_force(const Subject& subject) {
  bool has_exact = false;
  bool has_rival = false;
  for_all_searches(subject, [&](const Search& one) {
    if (one.found.verdict != Verdict::exact) return;
    has_exact = true;
    for (std::size_t i = 0; i < subject.outputs.size(); ++i) {
      if (!(subject.inputs[i] == one.scored.input) || subject.outputs[i] == one.found.output) continue;
      has_rival = true;
      one.require_objective(std::max(one.found.objective, one.objective(subject.outputs[i])));
    }
  });
  if (!has_exact) throw Skipped("no search was called exact");
  if (!has_rival) throw Skipped("no sample had the input of a search and another output");
}

inline void runners_up_score_the_next_best(const Subject& subject) {
  constexpr std::size_t kWanted = 4;
  bool is_tested = false;
  for (const std::size_t t : subject.smallest_first(subject.options.trials)) {
    const Scored scored(subject, t);
    const Decoded found = scored.best(Mode::plain, {}, kWanted);
    is_tested = is_tested || has_order(found);
    require_best_first(subject, found, kWanted, t, -1, [&](const Array& z) { return scored.of(z); });
  }
  if (!is_tested) throw Skipped(kNoOrder);
}

// The means of the joint features are the gradient of log Z.
inline void marginals_are_the_gradient(const Subject& subject) {
  constexpr double kStep = 1e-4;
  for (const std::size_t t : subject.smallest_first(4)) {
    Scored scored(subject, t);
    std::vector<double> means(scored.scores.size());
    std::vector<double> unused(means.size());
    scored.log_partition(means);
    for (const std::size_t k : Random(t).subset(means.size(), 100)) {
      const auto at = [&, centre = scored.scores[k]](double step) {
        scored.scores[k] = centre + step;
        return scored.log_partition(unused);
      };
      const double slope = (at(kStep) - at(-kStep)) / (2 * kStep);
      subject.require_close(means[k], slope, 100,
                            concat("the mean of joint feature ", k, " for ", subject.show(t)));
      at(0);
    }
  }
}

}  // namespace bary::sdk::laws
